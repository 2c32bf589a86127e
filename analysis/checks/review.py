"""Accept a step's reply, or say what is wrong with it and what the user gets if that stands."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from analysis.checks import doubts
from analysis.checks.grounds import Grounds, Guesses
from analysis.checks.typed import Script
from analysis.outcome import Outcome
from analysis.prompts import ChatMessage, about, prompt
from analysis.results import Answer, Dataset, Note, Problem
from analysis.workings import Finding, Workings


class Run(NamedTuple):
    code: str
    outcome: Outcome
    kept: Sequence[Dataset] = ()


@dataclass(frozen=True)
class Result:
    answer: Answer
    kept: list[Dataset] = field(default_factory=list)


class Retry(Exception):
    """The model gets `feedback` and another step. If that does not help, the user gets the rest."""

    def __init__(self, feedback: str, otherwise: Result | Problem) -> None:
        self.feedback, self.otherwise = feedback, otherwise

    @property
    def worth(self) -> int:
        """A failed repair leaves standing what was found before it."""
        return int(isinstance(self.otherwise, Result | doubts.Withheld))

    def settle(self) -> Result:
        if isinstance(self.otherwise, Problem):
            raise self.otherwise
        return self.otherwise


class Review:
    def __init__(self, exchange: Sequence[ChatMessage], datasets: Sequence[Dataset]) -> None:
        self._grounds, self._datasets = Grounds(exchange, datasets), datasets
        self._question = exchange[-1]["content"]
        self._looks: list[Run] = []
        self._told: list[Finding] = []

    def code(self, run: Run) -> Result:
        outcome = run.outcome
        findings = doubts.findings(outcome, self._question)
        if outcome.error:
            raise self._failed(outcome.error, findings)
        script = Script(run.code)
        if not outcome.is_final:
            raise self._look(run, script, findings)
        if spoiling := [each for each in findings if doubts.spoils(each, outcome)]:
            raise Retry(self._tell(findings), doubts.Withheld(spoiling[0]))
        if missing := doubts.missing_value(outcome):
            feedback = f"{self._tell(findings)}\n{prompt('no_value', found=missing)}".strip()
            raise Retry(feedback, Problem("no_value"))
        said, drawn = self._grounds.in_code(script, outcome)
        if said.any or drawn.any:
            raise self._guessed(run, script, findings, said, drawn)
        result = self._result(run, findings)
        if new := [f for f in findings if f.kind not in doubts.ONLY_SAID and f not in self._told]:
            raise Retry(self._tell(new), result)
        if doubts.is_bare_and_empty(outcome) and not findings:
            raise Retry(prompt("empty"), result)
        return self._in_their_language(outcome.text, result)

    def prose(self, text: str) -> Result:
        """Talk, or the explanation of what earlier steps printed."""
        if (guesses := self._grounds.in_prose(text)).any:
            raise Retry(_feedback(guesses), Problem("unsupported_figures"))
        if not self._looks:
            return self._in_their_language(text, Result(Answer(text=text)))
        last = self._looks[-1].outcome
        spoiling = [f for f in doubts.findings(last, self._question) if doubts.spoils(f, last)]
        if spoiling and re.search(r"\d", text.replace(spoiling[0].value, "")):
            raise Retry(self._tell(spoiling), doubts.Withheld(spoiling[0]))
        return self._in_their_language(text, self._result(Run("", Outcome(text=text)), []))

    def _failed(self, error: str, findings: list[Finding]) -> Retry:
        lacking = [f for f in findings if f.kind in ("misspelt", "absent", "no_column")]
        asked = [each for each in lacking if doubts.is_asked(each, self._question)]
        asked = [each for each in asked if not each.elsewhere]
        feedback = prompt("failed", error=f"{error}\n{self._tell(lacking, ask=False)}".strip())
        return Retry(feedback, doubts.Withheld(asked[0]) if asked else Problem("code_failed"))

    def _look(self, run: Run, script: Script, findings: list[Finding]) -> Retry:
        if not run.outcome.printed.strip():
            return Retry(prompt("no_result"), Problem("code_failed"))
        self._looks.append(run)
        self._grounds.add_look(script, run.outcome)
        noticed = self._tell(findings, ask=False)
        feedback = prompt("printed", output=run.outcome.printed.rstrip(), noticed=noticed)
        return Retry(feedback, Problem("no_conclusion"))

    def _guessed(
        self, run: Run, script: Script, findings: list[Finding], said: Guesses, drawn: Guesses
    ) -> Retry:
        """What was computed can still be shown, without what was typed."""
        outcome = run.outcome
        feedback = _feedback(Guesses(said.figures + drawn.figures, said.claims + drawn.claims))
        feedback = f"{self._tell(findings, ask=False)}\n{feedback}".strip()
        bare = outcome.model_copy(update={"charts": []} if drawn.any else {})
        if said.any:
            bare = _without_typed(bare, script, said)
        if not (bare.has_result or bare.charts):
            return Retry(feedback, Problem("unsupported_figures"))
        return Retry(feedback, self._result(run._replace(outcome=bare), findings, "left_out"))

    def _in_their_language(self, text: str, result: Result) -> Result:
        if language := self._grounds.language_missed(text):
            raise Retry(prompt("language", language=language), result)
        return result

    def _tell(self, findings: list[Finding], *, ask: bool = True) -> str:
        self._told += findings
        self._grounds.add(lines := "\n".join(map(about, findings)))
        return prompt("noticed", findings=lines) if ask and lines else lines

    def _result(self, run: Run, findings: list[Finding], *notes: str) -> Result:
        runs = [run] if run.outcome.used else [*self._looks, run]
        if runs[1:]:  # a reply that read no table itself rests on the steps that did
            found = [doubts.findings(look.outcome, self._question) for look in self._looks]
            findings = [f for each in found for f in each if f.kind in doubts.ONLY_SAID] + found[-1]
        # The model may have put another value in the place of the one that was asked for.
        lacking = [f for f in self._told if f.kind in ("absent", "misspelt") and not f.elsewhere]
        findings = findings + [f for f in lacking if doubts.was_replaced(f, self._question)]
        cautions = {repr(note): note for note in map(doubts.note_on, findings)}
        code = "\n\n".join(filter(None, dict.fromkeys(each.code for each in runs)))
        answer = _together([each.outcome for each in runs]).answer(
            code, self._datasets, [*map(Note.of, notes), *cautions.values()]
        )
        kept = {each.name: each for step in [*self._looks, run] for each in step.kept}
        return Result(answer, list(kept.values()))


def _together(outcomes: list[Outcome]) -> Outcome:
    if not outcomes[1:]:
        return outcomes[0]
    selections = {repr(x): x for each in outcomes for x in each.workings.selections}
    later = [condition for each in outcomes for condition in each.workings.later]
    parts = {
        "charts": next((each.charts for each in outcomes[::-1] if each.charts), []),
        "used": [name for each in outcomes for name in each.used],
        "workings": Workings(selections=list(selections.values()), later=later),
        "behind": outcomes[-2].behind if len(selections) == 1 else None,
    }
    return outcomes[-1].model_copy(update=parts)


def _without_typed(outcome: Outcome, script: Script, guesses: Guesses) -> Outcome:
    def is_typed(part: object) -> bool:
        digits = str(part).replace(",", "")
        return any(each.replace(",", "") in digits for each in guesses.figures + guesses.claims)

    is_word = any(text.words == str(outcome.value) for text in script.said)
    value = None if is_word or is_typed(outcome.value) else outcome.value
    typed_cells = [text.words for text in script.said if is_typed(text.words)]
    cells = {str(cell) for row in (outcome.table.rows if outcome.table else []) for cell in row}
    has_typed = any(
        cell in cells or f"{cell}.0" in cells for cell in typed_cells if _is_figure(cell)
    )
    table = None if has_typed or not outcome.used else outcome.table
    return outcome.model_copy(
        update={"text": "", "value": value if outcome.used else None, "table": table}
    )


def _is_figure(text: str) -> bool:
    return any(map(str.isdigit, text))


def _feedback(guesses: Guesses) -> str:
    lines = [prompt("unsupported", guesses=", ".join(dict.fromkeys(guesses.figures)))]
    claims = prompt("claimed", claims=", ".join(f'"{each}"' for each in guesses.claims))
    return "\n".join(lines * bool(guesses.figures) + [claims] * bool(guesses.claims))
