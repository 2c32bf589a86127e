"""`save NAME` and `saved`: keep a conversation's answered questions for its channel or chat."""

from collections.abc import Collection

from analysis.results import Note, Problem
from bot.conversation.message import Message
from bot.conversation.terms import added_by
from bot.exports.entries import entries_of
from bot.replay import pairing, script
from bot.replay.binding import needs_in
from bot.replay.plan import Cell, Plan, SeenFile, SeenKept
from bot.replay.planning import plan_of
from bot.storage.conversations import Store, digest
from bot.storage.shared import Analysis, Shelf
from cards import downloads
from cards.reply import Act, Form, Item, Reply
from cards.wording import clip, speaking

MOST_ANALYSES, MOST_STEPS = 20, 20


def save(name: str, message: Message, store: Store, shelf: Shelf[Analysis], reply: Reply) -> None:
    if not name:
        raise Problem("save_as_what")
    if message.act == "update":
        return _update(message, shelf, reply)
    old = shelf.named(name)
    if old and old.id not in (message.id, message.about):
        reply.problems.append(Note.of("name_taken", name=old.name))
        replace = Act(title=Note.of("replace"), words=f"save {name}", act="replace", about=old.id)
        return reply.items.append(_item(old, [replace]))
    if not old and len(shelf.all()) >= MOST_ANALYSES:
        raise Problem("too_many_analyses", limit=MOST_ANALYSES)
    plan = plan_of(entries_of(store, message.conversation, store.history(message.conversation)))
    # What was run twice is saved once.
    runs = {cell.number: (cell.question, *cell.runs) for cell in plan.cells if cell.needs}
    if not (numbers := sorted({key: number for number, key in runs.items()}.values())):
        raise Problem("nothing_to_save")
    reply.notes += [Note.of("saved_last", limit=MOST_STEPS)] if numbers[MOST_STEPS:] else []
    plan = _only(_as_last_read(plan), numbers[-MOST_STEPS:], reply)
    who = {"by": message.sender, "member": digest(message.member)}
    shelf.put(analysis := Analysis(id=message.id, name=name, day=message.day, plan=plan, **who))
    return _show(analysis, reply)


def manage(message: Message, shelf: Shelf[Analysis], reply: Reply) -> None:
    if message.act and not (analysis := shelf.with_id(message.about)):
        reply.problems.append(Note.of("already_gone"))
    elif message.act == "script" and analysis:
        return _offer_script(analysis, message, reply)
    elif message.act == "delete" and analysis:
        shelf.delete(analysis)
        reply.said.append(Note.of("analysis_deleted", name=analysis.name))
    reply.items = [_item(each, _acts(each)) for each in shelf.all()]
    return reply.said.append(Note.of("saved_listed" if reply.items else "nothing_saved"))


def _update(message: Message, shelf: Shelf[Analysis], reply: Reply) -> None:
    if not (analysis := shelf.with_id(message.about)):
        raise Problem("already_gone")
    if analysis.member != digest(message.member):
        raise Problem("not_the_saver", name=analysis.by)
    plan = analysis.plan
    if not (ticked := [c.number for c in plan.cells if message.ticks.get(str(c.number), True)]):
        raise Problem("nothing_ticked")
    plan = _only(plan, ticked, reply)
    shelf.put(analysis := analysis.model_copy(update={"plan": plan}))
    _show(analysis, reply)


def _show(analysis: Analysis, reply: Reply) -> None:
    cells = analysis.plan.cells
    reply.said += [Note.of("was_saved", name=analysis.name, count=len(cells)), Note.of("untick")]
    reply.form = Form(
        ticks={str(cell.number): clip(cell.question, 200) for cell in cells},
        small_print=Note.of("what_is_saved"),
        act=Act(
            title=Note.of("update"), words=f"save {analysis.name}", act="update", about=analysis.id
        ),
    )


def _only(plan: Plan, numbers: Collection[int], reply: Reply) -> Plan:
    """With any other answer that kept a table which those read."""
    wanted = set(numbers)
    for cell in reversed(plan.cells):
        if cell.number in wanted:
            wanted.update(_makers(cell))
        if cell.number in wanted and cell.number not in numbers:
            reply.notes.append(Note.of("step_needed", question=clip(cell.question, 100)))
    plan = Plan(files=plan.files, cells=[cell for cell in plan.cells if cell.number in wanted])
    files = [
        each.model_copy(update={"optional": not needs_in(plan, each), "same_as": None})
        for each in plan.files
    ]
    return pairing.with_twins(plan.model_copy(update={"files": files}))


def _makers(cell: Cell) -> list[int]:
    read = {need.table for need in cell.needs}
    return [x.answer for x in cell.sees if isinstance(x, SeenKept) and x.table in read]


def _as_last_read(plan: Plan) -> Plan:
    """A correction holds for the questions before it too, and `today` is the day of each run."""
    last = {x.file: x.choices for cell in plan.cells for x in cell.sees if isinstance(x, SeenFile)}

    def as_last(seen: SeenFile | SeenKept) -> SeenFile | SeenKept:
        if isinstance(seen, SeenKept):
            return seen
        return seen.model_copy(update={"choices": last[seen.file]})

    cells = [
        c.model_copy(update={"sees": list(map(as_last, c.sees)), "today": None}) for c in plan.cells
    ]
    return plan.model_copy(update={"cells": cells})


def _offer_script(analysis: Analysis, message: Message, reply: Reply) -> None:
    with speaking(reply.language):
        reply.script = script.written(analysis.plan, downloads.SCRIPT, [analysis.name], {})
    reply.downloads, reply.downloads_of = [downloads.SCRIPT], message.id
    reply.said.append(Note.of("script_offered", name=analysis.name))


def _item(analysis: Analysis, acts: list[Act]) -> Item:
    files = clip(", ".join(x.name for x in analysis.plan.files if not x.optional), 100)
    about = Note.of("analysis_about", count=len(analysis.plan.cells), files=files)
    notes = [about, added_by(analysis.by, str(analysis.day))]
    return Item(text=Note.of("headline_text", text=analysis.name), notes=notes, acts=acts)


def _acts(analysis: Analysis) -> list[Act]:
    return [
        Act(title=Note.of("decide_run"), words=f"/run {analysis.name}"),
        Act(title=Note.of("download_report_py"), words="saved", act="script", about=analysis.id),
        Act(title=Note.of("delete"), words="saved", act="delete", about=analysis.id),
    ]
