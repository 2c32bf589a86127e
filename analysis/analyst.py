"""The analyst loop: ask the model, run its code, and send back whatever needs another step."""

import re
from collections.abc import Callable, Sequence

from analysis import figures
from analysis.model import Model
from analysis.prompts import ChatMessage, describe, opening, prompt
from analysis.results import Answer, Dataset, Note, Problem, Progress, tables_in, unwatched
from analysis.runner import Outcome, Runner
from analysis.scripts import code_in, literals

MOST_STEPS = 5
# How Python writes a result that is missing, and what is left where an f-string lacks its f.
NO_VALUE = re.compile(r"\b(nan|NaT|inf)\b|<NA>|\{[a-z_][^{}'\"]*\}")


class Retry(Exception):
    """The model gets `feedback` and another step. If none is left, the user gets `problem`."""

    def __init__(self, feedback: str, problem: str) -> None:
        self.feedback = feedback
        self.problem = problem


class Inquiry:
    """One question, from the conversation so far to an Answer or a Problem."""

    def __init__(
        self,
        model: Model,
        runner: Runner,
        voice: str,
        exchange: Sequence[ChatMessage],
        datasets: Sequence[Dataset],
        word: Callable[[Note], str],
        progress: Progress = unwatched,
    ) -> None:
        self._progress = progress
        self._model = model
        self._runner = runner
        self._described = describe(datasets, word)
        self._messages = [*opening(voice, self._described, by_example=model.is_local), *exchange]
        self._datasets = datasets
        self._history = [message["content"] for message in exchange]
        self._questions = [message["content"] for message in exchange if message["role"] == "user"]
        self._has_guessed = False
        self._looks: dict[str, Outcome] = {}
        self.model_calls = 0

    async def answer(self) -> Answer:
        while True:
            self.model_calls += 1
            step = "step_writing" if self.model_calls == 1 else "step_again"
            self._progress(Note.of(step, number=self.model_calls, limit=MOST_STEPS))
            reply = await self._model.reply(self._messages)
            try:
                code = code_in(reply)
                return await self._run(code) if code else self._prose(reply)
            except Retry as retry:
                if self.model_calls == MOST_STEPS:
                    raise Problem(retry.problem) from None
                self._messages.append({"role": "assistant", "content": reply})
                self._messages.append({"role": "user", "content": retry.feedback})

    async def _run(self, code: str) -> Answer:
        if not self._datasets:
            raise Problem("no_file")
        self._progress(Note.of("step_running"))
        outcome = await self._runner.execute(code, self._datasets)
        if outcome.error:
            raise Retry(prompt("failed", error=outcome.error), "code_failed")
        if not outcome.is_final:
            raise self._look(code, outcome)
        if missing := NO_VALUE.search(outcome.text or str(outcome.value)):
            raise Retry(prompt("no_value", found=missing[0]), "no_value")
        outcome = self._without_guesses(code, outcome)
        if outcome.used:
            return outcome.answer(code, self._datasets)
        return self._after_looks(outcome, code)

    def _look(self, code: str, outcome: Outcome) -> Retry:
        if not outcome.printed.strip():
            return Retry(prompt("no_result"), "code_failed")
        self._looks[code] = outcome
        return Retry(prompt("printed", output=outcome.printed), "no_conclusion")

    def _prose(self, text: str) -> Answer:
        """Talk, or the explanation of what earlier steps printed."""
        evidence = self._evidence(*self._history)
        # A profile holds so many figures that, with nothing run, a guess would often match one.
        known = [self._described] if self._looks else _shapes(self._datasets)
        guesses = figures.unsupported(text, "\n".join([*known, evidence]))
        guesses += figures.unsupported_names(text, evidence, self._datasets, may_list=True)
        if guesses:
            raise _not_computed(guesses)
        return self._after_looks(Outcome(text=text)) if self._looks else Answer(text=text)

    def _after_looks(self, outcome: Outcome, *code: str) -> Answer:
        """A reply that read no table itself rests on the steps that did."""
        looks = list(self._looks.values())
        charts = next((each.charts for each in [outcome, *looks[::-1]] if each.charts), [])
        used = [name for each in looks for name in each.used]
        whole = outcome.model_copy(update={"charts": charts, "used": used})
        return whole.answer("\n\n".join([*self._looks, *code]), self._datasets)

    def _without_guesses(self, code: str, outcome: Outcome) -> Outcome:
        """The sentence was written before the result existed, so what it types may be a guess."""
        typed, others = literals(code)
        text, shapes = " | ".join(typed), _shapes(self._datasets)
        shapes += [str(outcome.table.row_count)] if outcome.table else []
        guesses = figures.unsupported(text, self._evidence(*self._history, *others, *shapes))
        # An earlier answer's table names every region, which is no ground for picking one now.
        named = self._evidence(*self._questions, *others)
        guesses += figures.unsupported_names(text, named, self._datasets)
        guesses += [] if self._looks else figures.picked_names(text, others, self._datasets)
        if not guesses:
            return outcome
        value = None if str(outcome.value) in typed else outcome.value
        bare = outcome.model_copy(update={"text": "", "value": value})
        if self._has_guessed and bare.is_final:
            return bare
        self._has_guessed = True
        raise _not_computed(guesses)

    def _evidence(self, *texts: str) -> str:
        looks = [f"{code}\n{outcome.printed}" for code, outcome in self._looks.items()]
        return "\n".join([*texts, *looks])


def _shapes(datasets: Sequence[Dataset]) -> list[str]:
    """Sizes and periods, which a sentence may state without computing them."""
    facts = [str(len(parts)) for d in datasets for parts in (d.tables, d.members) if parts[1:]]
    for profile in tables_in(datasets):
        dates = [column for column in profile.columns if column.type in ("date", "datetime")]
        facts += [str(profile.row_count), str(len(profile.columns))]
        facts += [str(end)[:4] for column in dates for end in (column.minimum, column.maximum)]
    return facts


def _not_computed(guesses: list[str]) -> Retry:
    return Retry(prompt("unsupported", guesses=", ".join(guesses)), "unsupported_figures")
