"""Run a plan's cells: each run in a fresh process, with no model."""

from collections.abc import AsyncIterator, Mapping
from dataclasses import dataclass, field
from datetime import datetime

from analysis import running
from analysis.checks import doubts
from analysis.checks.review import EMPTY, Retry, Review
from analysis.checks.runs import Result, Run, recipe_of, together
from analysis.checks.typed import Script
from analysis.prompts import ChatMessage
from analysis.results import Answer, Dataset, Note, Problem
from analysis.runner import Runner
from bot.replay import headlines
from bot.replay.fitting import Fitting
from bot.replay.inputs import Inputs
from bot.replay.periods import Period
from bot.replay.plan import Cell, Headline, Plan, key_of
from cards.reply import Reply

WHY_UNCHANGED = ("replay_same_days", "replay_fixed_period")


@dataclass(frozen=True)
class Played:
    cell: Cell
    reply: Reply
    result: Result | None = None
    headline: Headline | None = None


@dataclass(frozen=True)
class Player:
    runner: Runner
    plan: Plan
    inputs: Inputs
    now: datetime
    is_new: bool
    """The files or the periods are not those of the first time, so nothing is taken on trust."""
    changes: Mapping[Period, Period] = field(default_factory=dict)

    async def play(self) -> AsyncIterator[Played]:
        """A cell that fails does not stop the others."""
        confirmed = {new: old for old, new in self.changes.items()}
        for cell in self.plan.cells:
            fitting = Fitting(cell, self.plan, self.inputs.of(cell), confirmed)
            reply = Reply(question=cell.question, problems=self._obstacles(fitting))
            try:
                yield Played(cell, reply) if reply.problems else await self._cell(fitting, reply)
            except Problem as problem:
                reply.problems.append(problem.note)
                yield Played(cell, reply)

    def _obstacles(self, fitting: Fitting) -> list[Note]:
        cell = fitting.cell
        read = {need.table for need in cell.needs}
        kept = [each.table for each in self.inputs.lacking(cell) if each.table in read]
        if kept:
            return [Note.of("script_lacks_kept", name=name) for name in kept]
        return fitting.obstacles() if self.is_new else []

    async def _cell(self, fitting: Fitting, reply: Reply) -> Played:
        cell, datasets, runs = fitting.cell, fitting.in_saved_order(), []
        now = self.now if self.is_new else cell.today or self.now
        for code in cell.runs:
            runs.append(await running.run(self.runner, code, self.inputs.question(datasets, now)))
            if error := runs[-1].outcome.error:
                raise Problem("script_failed", error=error)
        kept = next((each.kept for each in reversed(runs) if each.kept), [])
        is_reviewed = self.is_new and runs[-1].outcome.is_final
        found = (
            self._reviewed(cell, runs[-1], datasets)
            if is_reviewed
            else _as_first(cell, runs, datasets, reply)
        )
        recipe = recipe_of(runs, datasets, kept)
        reply.answer = answer = found.answer.model_copy(update={"recipe": recipe})
        line = headlines.headline(answer, str(self.now.date()), key_of(datasets))
        if self.is_new and recipe:
            more = [*fitting.cautions(recipe.needs)]
            if not any(each.key in WHY_UNCHANGED for each in more):
                more = _if_unchanged(answer, line, cell) + more
            reply.answer = answer.model_copy(update={"cautions": [*more, *answer.cautions]})
        reply.notes += [Note.of("term_used", text=each) for each in cell.terms]
        self.inputs.keep(cell, kept)
        return Played(cell, reply, Result(reply.answer, kept), line)

    def _reviewed(self, cell: Cell, run: Run, datasets: list[Dataset]) -> Result:
        """With no sight of earlier results, so that what was typed from them does not pass."""
        asked = [each.question for each in self.plan.cells if each.number <= cell.number]
        exchange = [ChatMessage(role="user", content=each) for each in [*cell.terms, *asked]]
        try:
            return Review(exchange, datasets).code(run)
        except Retry as retry:
            return retry.settle()


def _if_unchanged(answer: Answer, line: Headline, cell: Cell) -> list[Note]:
    """However a filter spells its period, on a file that grows it gives the old figure again."""
    is_filtered = any(each.conditions for each in answer.workings.selections)
    is_suspect = is_filtered and headlines.is_unchanged(line, cell.was)
    return [Note.of("replay_same_figure")] if is_suspect else []


def _as_first(cell: Cell, runs: list[Run], datasets: list[Dataset], reply: Reply) -> Result:
    """Where the model put printed output into words, the output itself."""
    found = [each for run in runs for each in doubts.findings(run.outcome, cell.question)]
    cautions = list({repr(note): note for note in map(doubts.note_on, found)}.values())
    cautions += [Note.of("left_out")] if cell.without else []
    output = "\n".join(filter(None, (each.outcome.printed.rstrip() for each in runs)))
    outcome = together([each.outcome for each in runs])
    outcome = outcome.model_copy(update={part: EMPTY[part] for part in cell.without})
    _refuse_what_misleads(runs[-1], cell.question)
    if runs[-1].outcome.is_final:
        reply.said += [Note.of("script_printed", output=output)] if output else []
    elif output:
        outcome = outcome.model_copy(update={"text": output})
    else:
        raise Problem("script_no_result")
    return Result(outcome.answer("\n\n".join(cell.runs), datasets, cautions))


def _refuse_what_misleads(run: Run, question: str) -> None:
    handled = doubts.dealt_with(Script(run.code), run.outcome)
    for finding in doubts.findings(run.outcome, question):
        if finding.kind not in handled and doubts.spoils(finding, run.outcome):
            raise doubts.Withheld(finding)
