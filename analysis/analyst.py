"""The analyst loop: ask the model, run its code, and send back whatever needs another step."""

from collections import Counter
from collections.abc import Callable

from analysis.checks.review import Retry, Review
from analysis.checks.runs import Result, Run
from analysis.model import Model
from analysis.prompts import ChatMessage, words_of
from analysis.results import Note, Problem, Progress, unwatched
from analysis.runner import Runner
from analysis.running import Question, run
from analysis.scripts import code_in, with_result
from analysis.steps import Steps, Unapproved
from analysis.transcript import Transcript

MOST_STEPS = 5


class Inquiry:
    """One question, from the conversation so far to a Result or a Problem."""

    def __init__(
        self,
        model: Model,
        runner: Runner,
        voice: str,
        question: Question,
        word: Callable[[Note], str],
        progress: Progress = unwatched,
    ) -> None:
        self._model, self._runner = model, runner
        self._question, self._progress = question, progress
        self._transcript = Transcript(model, voice, question, word)
        terms = [ChatMessage(role="user", content=each) for each in question.terms]
        self._review = Review(
            [*terms, *question.exchange], question.datasets, hides_cells=model.hides_cells
        )
        self.model_calls = 0

    async def answer(self, approved: Steps | None = None) -> Result:
        """Given the steps that are approved so far, it raises Unapproved before any other run."""
        approved = self._usable(approved) if approved else None
        await self._prepare(approved)
        told: Counter[str] = Counter()
        best: Retry | None = None
        replies = list(approved.replies) if approved else []
        for step in range(1, MOST_STEPS + 1):
            key = "step_writing" if step == 1 else "step_again"
            self._progress(Note.of(key, number=step, limit=MOST_STEPS))
            reply = ""
            try:
                if is_new := step > len(replies):
                    replies.append(await self._reply())
                if not (code := self._code_in(reply := replies[step - 1])):
                    return self._review.prose(reply)
                if approved and is_new:
                    raise Unapproved(code, approved.model_copy(update={"replies": replies}))
                return self._review.code(await self._run(code))
            except Retry as retry:
                best = retry if best is None or retry.worth >= best.worth else best
                told[feedback := self._transcript.feedback_on(retry)] += 1
                if told[feedback] > self._patience(retry):
                    break
                self._transcript.send_back(reply, retry)
            except Problem:
                if best is None or isinstance(best.otherwise, Problem):
                    raise
                break
        assert best
        return best.settle()

    def _usable(self, steps: Steps) -> Steps:
        """Code that was written in sight of cells may quote them, so it is written anew."""
        hides = self._model.hides_cells
        usable = Steps() if hides and not steps.were_cells_hidden else steps
        return usable.model_copy(update={"were_cells_hidden": hides})

    async def _prepare(self, approved: Steps | None) -> None:
        if approved:
            self._transcript.ask_for_approval(approved)
        if self._model.by_example:
            asked = words_of(self._question.exchange[-1])
            searched = [] if self._model.hides_cells else self._question.datasets
            mentions = await self._runner.mentions(asked, searched)
            self._transcript.point_out(mentions)
            self._review.hold_to_the_question(mentions)

    def _patience(self, retry: Retry) -> int:
        """How often the same thing is said. A small model that has repeated itself goes on so."""
        return 1 if self._model.by_example or isinstance(retry.otherwise, Result) else 2

    async def _reply(self) -> str:
        while True:
            self.model_calls += 1
            try:
                with self._runner.sandbox.expecting():
                    return await self._model.reply(self._transcript.messages())
            except Problem as problem:
                if problem.note.key != "model_context_full" or not self._transcript.shrink():
                    raise

    def _code_in(self, reply: str) -> str:
        code = code_in(reply)
        if code and not self._question.datasets:
            raise Problem("no_file")
        return with_result(code) if code and self._model.by_example else code

    async def _run(self, code: str) -> Run:
        self._progress(Note.of("step_running"))
        return await run(self._runner, code, self._question)
