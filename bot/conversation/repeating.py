"""`run NAME`: repeat a saved analysis on this conversation's files, with no model."""

import asyncio
from collections.abc import Mapping
from dataclasses import dataclass

from analysis import choices
from analysis.checks.runs import Result
from analysis.prompts import recap
from analysis.results import Dataset, Note, Problem, current, tables_in
from bot.conversation import approval, kept, terms
from bot.conversation.clock import noon
from bot.conversation.corrections import doubtful_readings, load_and_keep
from bot.conversation.files import described
from bot.conversation.history import as_typed, clean_replay
from bot.conversation.questions import Asking
from bot.replay import binding, dating, headlines, pairing, renaming
from bot.replay.boxes import Boxes
from bot.replay.inputs import Inputs
from bot.replay.periods import Period
from bot.replay.plan import Cell, Plan, SeenFile
from bot.replay.playing import Played, Player
from bot.storage.conversation import Turn
from bot.storage.conversations import digest
from bot.storage.options import Waiting
from bot.storage.shared import Analysis, Shelf
from cards.reply import Act, Form, Item, Reply
from cards.wording import clip, word


@dataclass(frozen=True)
class Repeating:
    asking: Asking
    shelf: Shelf[Analysis]
    asked: Waiting
    """Who wants it, and with what in its boxes."""

    async def run(self, analysis: Analysis, new: list[Dataset], *, is_approved: bool) -> None:
        changes, stand_ins = self._typed_changes(analysis.plan)
        files = self._approved_files() if is_approved else self._paired(analysis, new)
        plan = binding.bound(dating.changed(analysis.plan, changes), files)
        plan = renaming.with_stand_ins(plan, stand_ins, list(tables_in(files.values())))
        if self._must_wait(analysis, plan, files, is_approved):
            return
        for number, file in files.items():
            read = await self._as_saved(plan, number, file)
            files |= {n: read for n, each in files.items() if each is file}
        reply, names = self.asking.reply, clip(", ".join(_names(files)), 300)
        boxes = Boxes(binding.bound(analysis.plan, files), list(files.values()))
        reply.form = self._form(analysis, boxes, files)
        if not self._typed and _are_new(plan, files) and (doubts := boxes.to_confirm()):
            reply.said[:0] = [Note.of("confirm_first", name=analysis.name, files=names), *doubts]
            return
        reply.said.insert(0, Note.of("replayed", name=analysis.name, files=names))
        reply.said += [] if changes else _seen_before(analysis, files)
        steps = await self._play(analysis, plan, files, changes)
        for old, stand_in in stand_ins.items():
            _tell_of_stand_in(old, stand_in, reply, steps)
        if self._typed and not any(each.problems or each.cautions for each in reply.items):
            reply.form = None
        await asyncio.to_thread(self._remember, analysis, steps, files)

    @property
    def _typed(self) -> dict[str, str]:
        return {label: text.strip() for label, text in self.asked.periods.items() if text.strip()}

    def _typed_changes(self, plan: Plan) -> tuple[dict[Period, Period], dict[str, str]]:
        """Of periods, and of columns."""
        typed, columns = self._typed, renaming.askable(plan)
        periods = {label: text for label, text in typed.items() if label not in columns}
        stand_ins = {old: new for old, new in typed.items() if old in columns and old != new}
        return dating.changes_in(periods, plan), stand_ins

    async def _play(
        self,
        analysis: Analysis,
        plan: Plan,
        files: Mapping[int, Dataset],
        changes: Mapping[Period, Period],
    ) -> list[Played]:
        runner, is_new = self.asking.runner, _are_new(plan, files) or bool(changes)
        inputs = Inputs(runner, self.asking.conversation.new_table_path, files)
        now = noon(self.asked.day, self.asked.zone)
        steps = []
        async for played in Player(runner, plan, inputs, now, is_new, changes).play():
            self.asking.reply.items.append(self._take(played, analysis))
            steps.append(played)
        return steps

    def _paired(self, analysis: Analysis, new: list[Dataset]) -> dict[int, Dataset]:
        """No older file stands in, unsaid, for a newer one that does not fit."""
        plan, datasets = analysis.plan, self.asking.conversation.datasets
        files = pairing.paired(plan, datasets, new)
        if lacking := [x.name for x in plan.files if not x.optional and x.number not in files]:
            raise Problem("replay_lacks_files", name=analysis.name, files=", ".join(lacking))
        used = list(files.values())
        later = datasets[min(map(datasets.index, used), default=0) :]
        for each in (x for x in current([*later, *new]) if x.tables and x not in used):
            if each in new and any(x not in new for x in used):
                raise Problem("replay_misfit", name=analysis.name, file=each.name)
            if not each.is_kept:
                self.asking.reply.said.append(Note.of("replay_passed_over").about(each.name))
        return files

    def _must_wait(
        self, analysis: Analysis, plan: Plan, files: Mapping[int, Dataset], is_approved: bool
    ) -> bool:
        code = "\n\n".join(code for cell in plan.cells for code in cell.runs)
        if is_approved and digest(code) != self.asked.code:
            raise Problem("analysis_changed")
        if is_approved or not self.asking.needs_approval:
            return False
        paired = {number: file.path.stem for number, file in files.items()}
        changes = {"saved": analysis.id, "code": digest(code), "paired": paired}
        proposal = approval.propose(
            self.asked.model_copy(update=changes), code, self.asking.conversation, self.asking.reply
        )
        tables = [table.name for table in tables_in(files.values())]
        shown = {"sentence": "", "tables": tables, "columns": [], "saved": analysis.name}
        self.asking.reply.proposal = proposal.model_copy(update=shown)
        return True

    def _approved_files(self) -> dict[int, Dataset]:
        conversation = self.asking.conversation
        approval.files_of(self.asked, conversation)
        versions = {each.path.stem: each for each in conversation.datasets}
        if not versions.keys() >= set(self.asked.paired.values()):
            raise Problem("files_changed")
        return {number: versions[version] for number, version in self.asked.paired.items()}

    async def _as_saved(self, plan: Plan, number: int, file: Dataset) -> Dataset:
        """Read as the first file was, except where someone has corrected this one."""
        seen = (x for cell in plan.cells for x in cell.sees if isinstance(x, SeenFile))
        chosen = dict(next((each.choices for each in seen if each.file == number), {}))
        for name, made in file.choices.items():
            for choice in made:
                chosen[name] = choices.with_choice(chosen.get(name, []), choice)
        if chosen == file.choices:
            return file
        conversation, reply = self.asking.conversation, self.asking.reply
        target = conversation.new_table_path()
        new = await load_and_keep(self.asking.runner, file.name, file.original, target, chosen)
        conversation.datasets[conversation.datasets.index(file)] = new
        reply.files = [described([new])[0] if x.name == new.name else x for x in reply.files]
        made = sorted({choice for each in chosen.values() for choice in each})
        reply.notes.append(Note.of("replay_read_with", choice=", ".join(made)).about(file.name))
        return new

    def _take(self, played: Played, analysis: Analysis) -> Item:
        """A step's line on the summary."""
        cell, reply, label = played.cell, played.reply, clip(played.cell.question, 150)
        if not (played.result and played.headline):
            adapt = Act(
                title=Note.of("adapt"),
                words=cell.question if cell.question == label else "",
                act="adapt",
                about=f"{analysis.id} {cell.number}",
            )
            return Item(label=label, problems=reply.problems, acts=[adapt])
        gone = [each for each in cell.terms if not terms.stands(each, self.asking.terms)]
        stale = [Note.of("replay_term_gone", text=each) for each in gone]
        reply.notes += stale
        self._add_turn(cell, reply, played.result)
        return Item(
            label=label,
            text=headlines.now(played.headline),
            cautions=[*stale, *played.result.answer.cautions][:2],
            notes=headlines.before(played.headline, cell.was),
        )

    def _add_turn(self, cell: Cell, reply: Reply, result: Result) -> None:
        """An answered step becomes a reply and a turn of its own, which can be followed up."""
        conversation, summary, answer = self.asking.conversation, self.asking.reply, result.answer
        doubts = doubtful_readings(answer, conversation.datasets)
        reply.notes += doubts + kept.carry(result, doubts, conversation)
        reply.asker, reply.language = self.asked.sender, summary.language
        reply.downloads_of = digest(self.asked.id, str(cell.number))
        summary.more[reply.downloads_of] = reply
        summary.followed_by.append(reply.downloads_of)
        used = " ".join(each.version for each in answer.sources)
        question, said = cell.question, recap(answer, word)
        if self.asking.model.hides_cells:
            question, said = as_typed(question, conversation), clean_replay()
        who = self.asked.sender, self.asked.day
        conversation.turns.append(Turn(*who, question, said, self.asked.zone, used, is_free=True))

    def _form(self, analysis: Analysis, boxes: Boxes, files: Mapping[int, Dataset]) -> Form | None:
        names = _names(files)
        where = f" on {names[0]}" if len(names) == 1 else ""
        act = Act(title=Note.of("run_with_periods"), words=f"/run {analysis.name}{where}")
        filled = boxes.filled(self._typed)
        return Form(boxes=filled, act=act) if filled else None

    def _remember(
        self, analysis: Analysis, steps: list[Played], files: Mapping[int, Dataset]
    ) -> None:
        """It is read again, as another thread may have changed or deleted it meanwhile."""
        fresh = self.shelf.named(analysis.name)
        if not fresh or fresh.id != analysis.id:
            return
        last = [each.digest for each in files.values()]
        lines = {each.cell.number: each.headline for each in steps if each.headline}
        cells = [
            cell.model_copy(update={"was": headlines.added(lines[cell.number], cell.was)})
            if cell.number in lines
            else cell
            for cell in fresh.plan.cells
        ]
        plan = Plan(files=fresh.plan.files, cells=cells)
        self.shelf.put(fresh.model_copy(update={"plan": plan, "last": last}))


def _names(files: Mapping[int, Dataset]) -> list[str]:
    return list(dict.fromkeys(each.name for each in files.values()))


def _are_new(plan: Plan, files: Mapping[int, Dataset]) -> bool:
    return any(files[x.number].digest != x.digest for x in plan.files if x.number in files)


def _tell_of_stand_in(old: str, new: str, summary: Reply, steps: list[Played]) -> None:
    """On each answer too, as its headings still have the old name."""
    note = Note.of("replay_stand_in", column=old, stand_in=new)
    using = [x.reply for x in steps if x.result and any(new in n.order for n in x.cell.needs)]
    summary.said += [note] if using else []
    for reply in using:
        reply.notes.append(note)


def _seen_before(analysis: Analysis, files: Mapping[int, Dataset]) -> list[Note]:
    first = {each.digest for each in analysis.plan.files}
    return [
        Note.of("replay_same_file" if digest in first else "replay_file_as_last").about(name)
        for name, digest in {each.name: each.digest for each in files.values()}.items()
        if digest in first or digest in analysis.last
    ]
