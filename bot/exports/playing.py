"""Run a report's script: each run in a fresh process, with no model."""

from collections.abc import AsyncIterator

from analysis import running
from analysis.checks import doubts
from analysis.checks.review import EMPTY
from analysis.checks.runs import Run, together
from analysis.checks.typed import Script
from analysis.results import Dataset, Note, Problem, main_table
from analysis.runner import Runner
from bot.exports.inputs import Inputs
from bot.exports.plan import Cell, Plan
from cards.reply import Reply


async def play(runner: Runner, plan: Plan, inputs: Inputs) -> AsyncIterator[tuple[Cell, Reply]]:
    """A cell that fails does not stop the others."""
    shown: set[object] = set()
    for cell in plan.cells:
        datasets = inputs.of(cell)
        try:
            reply = await _cell(runner, cell, datasets, inputs)
        except Problem as problem:
            yield cell, Reply(problems=[*_lacks(cell, datasets, inputs), problem.note])
            continue
        new = [each for each in datasets if not each.is_kept and each.path not in shown]
        shown.update(each.path for each in new)
        reply.files = list(new)
        reply.notes += [why for each in new for why in each.unread]
        yield cell, reply


async def _cell(runner: Runner, cell: Cell, datasets: list[Dataset], inputs: Inputs) -> Reply:
    runs = []
    for code in cell.runs:
        runs.append(await running.on(runner, code, datasets, cell.today, inputs.new_path))
        if error := runs[-1].outcome.error:
            raise Problem("script_failed", error=error)
    reply = _reply(cell, runs, datasets)
    inputs.keep(cell, next((each.kept for each in reversed(runs) if each.kept), []))
    return reply


def _reply(cell: Cell, runs: list[Run], datasets: list[Dataset]) -> Reply:
    found = [each for run in runs for each in doubts.findings(run.outcome, cell.question)]
    cautions = list({repr(note): note for note in map(doubts.note_on, found)}.values())
    output = "\n".join(filter(None, (each.outcome.printed.rstrip() for each in runs)))
    outcome = together([each.outcome for each in runs])
    outcome = outcome.model_copy(update={part: EMPTY[part] for part in cell.without})
    cautions += [Note.of("left_out")] if cell.without else []
    code = "\n\n".join(cell.runs)
    if runs[-1].outcome.is_final:
        _refuse_what_misleads(runs[-1], cell.question)
        said = [Note.of("script_printed", output=output)] if output else []
        return Reply(said=said, answer=outcome.answer(code, datasets, cautions))
    if not output:
        raise Problem("script_no_result")
    printed = outcome.model_copy(update={"text": output})
    return Reply(answer=printed.answer(code, datasets, cautions))


def _refuse_what_misleads(run: Run, question: str) -> None:
    """As in a conversation, where code that chose its words for there being no rows may stand."""
    is_chosen = any(text.is_chosen for text in Script(run.code).parts.get("text", []))
    handled = ("absent", "outside") if is_chosen and not doubts.shows_zero(run.outcome) else ()
    for finding in doubts.findings(run.outcome, question):
        if finding.kind not in handled and doubts.spoils(finding, run.outcome):
            raise doubts.Withheld(finding)


def _lacks(cell: Cell, datasets: list[Dataset], inputs: Inputs) -> list[Note]:
    """What may explain a failure."""
    notes = [Note.of("script_lacks_kept", name=x.name or x.kept) for x in inputs.lacking(cell)]
    if cell.main and not notes and not main_table(datasets):
        notes.append(Note.of("script_lacks_main", name=cell.main))
    return notes
