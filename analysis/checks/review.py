"""Accept a step's reply, or say what is wrong with it and what the user gets if that stands."""

import re
from collections.abc import Collection, Sequence
from dataclasses import replace

from analysis.checks import asking, doubts
from analysis.checks.figures import Known
from analysis.checks.grounds import Grounds, Guesses
from analysis.checks.runs import Result, Run, result_of
from analysis.checks.typed import Script
from analysis.outcome import Mention, Outcome
from analysis.prompts import ChatMessage, about, prompt, words_of
from analysis.results import Dataset, Problem, tables_in
from analysis.workings import Finding

EMPTY: dict[str, object] = {"text": "", "value": None, "table": None, "charts": []}
SENTENCE_END = re.compile(r"(?<=[.!?] )(?<!^\d\. )|(?<=[。\n])", re.MULTILINE)


class Retry(Exception):
    """The model gets `feedback` and another step. If that does not help, the user gets the rest."""

    def __init__(
        self, feedback: str, otherwise: Result | Problem, cause: str = "", failed: Run | None = None
    ) -> None:
        """Where cells are hidden, `cause` and `failed` choose a fixed text to send instead."""
        self.feedback, self.otherwise = feedback.strip(), otherwise
        self.cause, self.failed = cause, failed

    @property
    def worth(self) -> int:
        """A failed repair leaves standing what was found before it."""
        return int(isinstance(self.otherwise, Result | doubts.Withheld))

    def settle(self) -> Result:
        if isinstance(self.otherwise, Problem):
            raise self.otherwise
        return self.otherwise


class Review:
    def __init__(
        self,
        exchange: Sequence[ChatMessage],
        datasets: Sequence[Dataset],
        *,
        hides_cells: bool = False,
    ) -> None:
        # What the model has not seen is no ground for its words: results, output and findings.
        seen = [each for each in exchange if each["role"] == "user" or not hides_cells]
        self._grounds, self._datasets = Grounds(seen, datasets), datasets
        self._hides_cells = hides_cells
        self._question = words_of(exchange[-1])
        self._mentions: list[Mention] | None = None
        self._looks: list[Run] = []
        self._told: list[Finding] = []

    def hold_to_the_question(self, mentions: list[Mention]) -> None:
        """For a small model, which often answers some other one."""
        self._mentions = mentions

    def code(self, run: Run) -> Result:
        outcome = run.outcome
        run = replace(run, findings=doubts.findings(outcome, self._question))
        if outcome.error:
            raise self._failed(run)
        script = Script(run.code)
        run.findings.extend(self._grounds.assumed(script, outcome.text))
        if not outcome.is_final:
            raise self._look(run, script)
        handled = doubts.dealt_with(script, outcome)
        open_doubts = [
            f for f in run.findings if f.kind not in handled and not doubts.is_only_said(f)
        ]
        self._refuse_what_misleads(run, open_doubts)
        if guesses := self._grounds.in_code(script, outcome):
            raise self._guessed(run, script, guesses)
        typed = " | ".join(text.words for part in script.parts.values() for text in part)
        result = self._result(run, typed)
        if new := [each for each in open_doubts if each not in self._told]:
            raise Retry(self._tell(new), result, new[0].kind)
        if doubts.is_bare_and_empty(outcome) and not run.findings:
            raise Retry(prompt("empty"), result)
        is_small, tables = self._mentions is not None, tables_in(self._datasets)
        if is_small and asking.gives_whole_rows(self._question, outcome, tables):
            raise Retry(prompt("columns_wanted"), result)
        return self._in_their_language(result)

    def prose(self, text: str) -> Result:
        """Talk, or the explanation of what earlier steps printed."""
        if missing := doubts.NO_VALUE.search(text) if self._looks else None:
            raise Retry(prompt("no_value", found=missing[0]), Problem("no_value"))
        if guesses := self._grounds.in_prose(text):
            raise Retry(_feedback([guesses]), self._sound_part(text), "typed")
        last = self._looks[-1].outcome if self._looks else Outcome()
        seen = self._looks[-1].findings if self._looks else []
        spoiling = [each for each in seen if doubts.spoils(each, last)]
        if spoiling and Known(self._question + about(spoiling[0])).unsupported(text):
            raise Retry(self._tell(spoiling), doubts.Withheld(spoiling[0]))
        for each in (each for each in self._told if each.kind == "misspelt"):
            rest = re.sub(rf"\b{re.escape(each.value)}\b", "", text)
            if rest != text and not any(other in rest for other in each.others):
                raise Retry(self._tell([each]), doubts.Withheld(each), each.kind)
        return self._in_their_language(self._result(Run("", Outcome(text=text)), text))

    def _refuse_what_misleads(self, run: Run, open_doubts: list[Finding]) -> None:
        # That no row has a value says nothing if it was the model's idea, and not the asker's.
        unasked = [
            f for f in open_doubts if f.kind == "absent" and not doubts.is_asked(f, self._question)
        ]
        if spoiling := [each for each in open_doubts if doubts.spoils(each, run.outcome)] + unasked:
            raise Retry(self._tell(run.findings), doubts.Withheld(spoiling[0]), spoiling[0].kind)
        if missing := doubts.missing_value(run.outcome):
            feedback = f"{self._tell(run.findings, ask=False)}\n{prompt('no_value', found=missing)}"
            raise Retry(feedback, Problem("no_value"), "no_value")
        if self._mentions is not None and (
            miss := asking.point_missed(self._question, self._mentions, run)
        ):
            raise Retry(miss, Problem("beside_the_point"))

    def _failed(self, run: Run) -> Retry:
        lacking = [each for each in run.findings if each.kind in doubts.LACKING]
        asked = [f for f in lacking if doubts.is_asked(f, self._question) and not f.elsewhere]
        error = f"{run.outcome.error}\n{self._tell(lacking, ask=False)}".strip()
        otherwise = doubts.Withheld(asked[0]) if asked else Problem("code_failed")
        return Retry(
            prompt("failed", error=error), otherwise, lacking[0].kind if lacking else "", run
        )

    def _look(self, run: Run, script: Script) -> Retry:
        if not run.outcome.printed.strip():
            return Retry(prompt("no_result"), Problem("code_failed"))
        if self._hides_cells:
            return Retry("", Problem("code_failed"), "printed")
        if "charts" in self._grounds.in_code(script, run.outcome):
            run = replace(run, outcome=run.outcome.model_copy(update={"charts": []}))
        self._looks.append(run)
        self._grounds.add_look(script, run.outcome)
        output = run.outcome.printed.rstrip().replace("</output", "< /output")
        feedback = prompt("printed", output=output, noticed=self._tell(run.findings, ask=False))
        return Retry(feedback, Problem("no_conclusion"))

    def _guessed(self, run: Run, script: Script, guesses: dict[str, Guesses]) -> Retry:
        """What was computed can still be shown, without the parts in which something was typed."""
        feedback = f"{self._tell(run.findings, ask=False)}\n{_feedback(guesses.values())}"
        parts = set(guesses)
        if "text" in parts and not run.outcome.text:  # a value stood in the sentence's place
            parts.add("value")
        if "value" in parts and "table" not in script.parts:  # it may have been laid out as one
            parts.add("table")
        if parts & {"value", "table"}:  # the sentence leans on them
            parts.add("text")
        bare = run.outcome.model_copy(update={part: EMPTY[part] for part in parts & EMPTY.keys()})
        if not (bare.used and (bare.has_result or bare.charts)):
            return Retry(feedback, Problem("unsupported_figures"), "typed")
        return Retry(feedback, self._result(replace(run, outcome=bare), "", "left_out"), "typed")

    def _sound_part(self, text: str) -> Result | Problem:
        """One bad figure need not cost the whole of an explanation."""
        sound = [each for each in SENTENCE_END.split(text) if not self._grounds.in_prose(each)]
        if not (self._looks and re.search(r"\d", rest := "".join(sound).strip())):
            return Problem("unsupported_figures")
        if any(doubts.spoils(f, look.outcome) for look in self._looks for f in look.findings):
            return Problem("unsupported_figures")
        return self._result(Run("", Outcome(text=rest)), rest, "left_out")

    def _in_their_language(self, result: Result) -> Result:
        if language := asking.language_missed(self._question, result.answer.text):
            raise Retry(prompt("language", language=language), result, "language")
        return result

    def _tell(self, findings: list[Finding], *, ask: bool = True) -> str:
        self._told += findings
        lines = "\n".join(map(about, findings))
        self._grounds.add("" if self._hides_cells else lines)
        return prompt("noticed", findings=lines) if ask and lines else lines

    def _result(self, run: Run, typed: str, *notes: str) -> Result:
        # The model may have put something else in the place of what was asked for.
        lacking = [each for each in self._told if doubts.was_replaced(each, self._question)]
        if self._grounds.is_outdated(typed):
            notes += ("from_before",)
        return result_of(run, typed, self._looks, self._datasets, lacking, notes)


def _feedback(guesses: Collection[Guesses]) -> str:
    figures = dict.fromkeys(figure for each in guesses for figure in each.figures)
    claims = dict.fromkeys(f'"{claim}"' for each in guesses for claim in each.claims)
    lines = [prompt("unsupported", guesses=", ".join(figures))] if figures else []
    return "\n".join(lines + ([prompt("claimed", claims=", ".join(claims))] if claims else []))
