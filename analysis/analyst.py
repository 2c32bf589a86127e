"""The analyst loop: ask the model, run its code, and send back whatever needs another step."""

import re
import textwrap
from collections.abc import Sequence
from typing import TYPE_CHECKING

from analysis import figures
from analysis.prompts import ChatMessage, describe, prompt
from analysis.results import Answer, Dataset, Problem
from analysis.runner import Outcome, Runner

if TYPE_CHECKING:
    from analysis.model import Model

MOST_STEPS = 5
CODE_BLOCK = re.compile(
    r"```(?P<language>\w*)[ \t]*\r?\n(?P<code>.*?)(?:```[ \t\r]*$|\Z)", re.DOTALL | re.MULTILINE
)


class Retry(Exception):
    """The model gets `feedback` and another step. If none is left, the user gets `problem`."""

    def __init__(self, feedback: str, problem: str) -> None:
        self.feedback = feedback
        self.problem = problem


class Inquiry:
    """One question, from the messages array to an Answer or a Problem."""

    def __init__(
        self,
        model: "Model",
        runner: Runner,
        messages: Sequence[ChatMessage],
        datasets: Sequence[Dataset],
    ) -> None:
        self._model = model
        self._runner = runner
        self._messages = list(messages)
        self._datasets = datasets
        self._profiles = describe(datasets)
        self._evidence = [message["content"] for message in messages[1:]]
        self._has_guessed = False
        self._looks: dict[str, Outcome] = {}
        self.model_calls = 0

    async def answer(self) -> Answer:
        while True:
            self.model_calls += 1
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
        outcome = await self._runner.execute(code, self._datasets)
        if outcome.error:
            raise Retry(prompt("failed", error=outcome.error), "code_failed")
        if outcome.is_final:
            return self._without_guesses(code, outcome).answer(code, self._datasets)
        if not outcome.printed.strip():
            raise Retry(prompt("no_result"), "code_failed")
        self._looks[code] = outcome
        self._evidence += [code, outcome.printed]
        raise Retry(prompt("printed", output=outcome.printed), "no_conclusion")

    def _prose(self, text: str) -> Answer:
        """Talk, or the explanation of what earlier steps printed."""
        if invented := figures.unsupported(text, "\n".join([self._profiles, *self._evidence])):
            raise _not_computed(invented)
        if not self._looks:
            return Answer(text=text)
        outcomes = self._looks.values()
        charts = next((each.charts for each in reversed(outcomes) if each.charts), [])
        used = [name for each in outcomes for name in each.used]
        explained = Outcome(text=text, charts=charts, used=used)
        return explained.answer("\n\n".join(self._looks), self._datasets)

    def _without_guesses(self, code: str, outcome: Outcome) -> Outcome:
        """The sentence was written before the result existed, so what it types may be a guess."""
        typed, literals = figures.typed_into_answer(code)
        evidence = "\n".join([*self._evidence, literals])
        guesses = figures.unsupported(typed, evidence)
        guesses += figures.unsupported_names(typed, evidence, self._datasets)
        if not guesses:
            return outcome
        if self._has_guessed and (outcome.table or outcome.charts):
            return outcome.model_copy(update={"text": "", "value": None})
        self._has_guessed = True
        raise _not_computed(guesses)


def _not_computed(guesses: list[str]) -> Retry:
    return Retry(prompt("unsupported", guesses=", ".join(guesses)), "unsupported_figures")


def code_in(reply: str) -> str:
    """The reply's Python. Small models split it over blocks, or leave the language out."""
    blocks = [(m["language"].lower(), m["code"]) for m in CODE_BLOCK.finditer(reply)]
    python = [code for language, code in blocks if language in ("python", "python3", "py")]
    unnamed = [code for language, code in blocks if not language]
    return "\n".join(textwrap.dedent(code).strip() for code in python or unnamed[:1])
