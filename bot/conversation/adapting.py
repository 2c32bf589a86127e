"""Have the model adapt a saved step that no longer fits, and put its code in the step's place."""

import asyncio
from dataclasses import replace

from analysis.prompts import prompt
from analysis.results import Note, Problem
from bot.conversation.message import Message
from bot.conversation.orders import Orders
from bot.conversation.questions import Asking
from bot.exports.entries import entries_of
from bot.replay import binding, headlines, pairing
from bot.replay.plan import Cell, Plan
from bot.replay.planning import plan_of
from bot.storage.shared import Analysis


async def ask(message: Message, orders: Orders, asking: Asking) -> None:
    _, cell = await asyncio.to_thread(_step, orders)
    orders.reply.question = question = message.text or cell.question
    hint = prompt("adapt", code="\n\n".join(cell.runs))
    await asking.ask(replace(message, text=question), hint=hint, adapts=message.about)


def keep(orders: Orders) -> None:
    """It blocks."""
    (analysis, old), store, key = _step(orders), orders.store, orders.conversation.key
    history, answered = store.history(key), orders.message.about.rpartition(" ")[2]
    until = history[: history.index(answered) + 1] if answered in history else []
    if not (until and (made := plan_of(entries_of(store, key, until)).cells)):
        raise Problem("already_gone")
    new = made[-1]
    files = pairing.paired(analysis.plan, orders.conversation.datasets, [])
    seen = {getattr(each, "file", None) for each in old.sees}
    saved = [each for each in analysis.plan.files if each.number in files.keys() & seen]
    new = binding.renamed(new, {files[each.number].name: each.name for each in saved})
    known = [each.name for each in saved] + [getattr(each, "kept", "") for each in old.sees]
    if not all(any(binding.is_part(need.table, name) for name in known) for need in new.needs):
        raise Problem("adapted_elsewhere")
    held = {"number": old.number, "sees": old.sees, "today": None}
    new = new.model_copy(update=held | {"was": headlines.added(new.was[0], old.was)})
    cells = [new if each.number == old.number else each for each in analysis.plan.cells]
    orders.analyses.put(
        analysis.model_copy(update={"plan": Plan(files=analysis.plan.files, cells=cells)})
    )
    orders.reply.said.append(Note.of("adapted_kept", name=analysis.name))


def _step(orders: Orders) -> tuple[Analysis, Cell]:
    """A button names the analysis and the number of its cell."""
    saved, number, *_ = [*orders.message.about.split(), "", ""]
    analysis = orders.analyses.with_id(saved)
    cells = [each for each in analysis.plan.cells if str(each.number) == number] if analysis else []
    if not (analysis and cells):
        raise Problem("already_gone")
    return analysis, cells[0]
