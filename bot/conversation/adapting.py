"""Have the model adapt a saved step that no longer fits, and put its code in the step's place."""

import asyncio
from dataclasses import replace

from analysis.prompts import prompt
from analysis.results import Dataset, Note, Problem
from bot.conversation.message import Message
from bot.conversation.orders import Orders
from bot.conversation.questions import Asking
from bot.exports.entries import entries_of
from bot.replay import binding, headlines, pairing
from bot.replay.plan import Cell, Plan, SeenFile, SeenKept
from bot.replay.planning import plan_of
from bot.storage.shared import Analysis


async def ask(message: Message, orders: Orders, asking: Asking) -> None:
    _, cell = await asyncio.to_thread(_step, orders)
    orders.reply.question = question = message.text or cell.question
    hint = prompt("adapt", code="\n\n".join(cell.runs))
    await asking.ask(replace(message, text=question), hint=hint, adapts=message.about)


def keep(orders: Orders) -> None:
    """It blocks."""
    analysis, old = _step(orders)
    new = _under_saved_names(_adapted(orders), old, analysis.plan, orders.conversation.datasets)
    was = headlines.added(new.was[0], old.was)
    new = new.model_copy(update={"number": old.number, "sees": old.sees, "today": None, "was": was})
    cells = [new if each.number == old.number else each for each in analysis.plan.cells]
    plan = Plan(files=analysis.plan.files, cells=cells)
    orders.analyses.put(analysis.model_copy(update={"plan": plan}))
    orders.reply.said.append(Note.of("adapted_kept", name=analysis.name))


def _adapted(orders: Orders) -> Cell:
    """The answer that the button was on, whose id it names last."""
    store, key = orders.store, orders.conversation.key
    history, answered = store.history(key), orders.message.about.rpartition(" ")[2]
    if answered not in history:
        raise Problem("already_gone")
    until = history[: history.index(answered) + 1]
    if not (cells := plan_of(entries_of(store, key, until)).cells):
        raise Problem("already_gone")
    return cells[-1]


def _under_saved_names(new: Cell, old: Cell, plan: Plan, datasets: list[Dataset]) -> Cell:
    """Raises Problem if it reads a table that the saved step could not see."""
    files = pairing.paired(plan, datasets, [])
    seen = {each.file for each in old.sees if isinstance(each, SeenFile)}
    names = {files[x.number].name: x.name for x in plan.files if x.number in files.keys() & seen}
    new = binding.renamed(new, names)
    known = [*names.values(), *(each.kept for each in old.sees if isinstance(each, SeenKept))]
    if not all(any(binding.is_part(need.table, name) for name in known) for need in new.needs):
        raise Problem("adapted_elsewhere")
    return new


def _step(orders: Orders) -> tuple[Analysis, Cell]:
    """A button names the analysis and the number of its cell."""
    saved, number, *_ = [*orders.message.about.split(), "", ""]
    analysis = orders.analyses.with_id(saved)
    cells = [each for each in analysis.plan.cells if str(each.number) == number] if analysis else []
    if not (analysis and cells):
        raise Problem("already_gone")
    return analysis, cells[0]
