"""The analyst loop: ask the model, run its code, and send back whatever needs another step."""

from collections import Counter
from collections.abc import Callable

from analysis.checks.review import Retry, Review
from analysis.checks.runs import Result, Run
from analysis.model import Model
from analysis.prompts import ChatMessage, prompt, words_of
from analysis.results import Note, Problem, Progress, unwatched
from analysis.runner import Runner
from analysis.running import Question, run
from analysis.scripts import code_in, from_code_on, with_result
from analysis.steps import Steps, Unapproved
from analysis.transcript import Transcript

MOST_STEPS = 5
# The limits that cheaper code may keep within, each with the prompt that asks for it.
LIMITS = {"code_stopped_time": "too_slow", "code_stopped_memory": "too_large"}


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
        self._review = Review(_grounds(question), question.datasets, hides_cells=model.hides_cells)
        self._needs_approval = False
        self.steps = Steps(were_cells_hidden=model.hides_cells)
        self.model_calls = 0

    async def answer(self, approved: Steps | None = None) -> Result:
        """Given the steps that are approved so far, it raises Unapproved before any other run."""
        if approved:
            self._go_on_from(approved)
        if self._model.by_example:
            await self._point_out_mentions()
        told: Counter[str] = Counter()
        best: Retry | None = None
        for number in range(1, MOST_STEPS + 1):
            try:
                return await self._step(number)
            except Retry as retry:
                best = retry if best is None or retry.worth >= best.worth else best
                feedback = self._transcript.feedback_on(retry)
                told[feedback] += 1
                if told[feedback] > self._patience(retry):
                    break
                self._transcript.send_back(self.steps.replies[number - 1], feedback)
            except Problem:
                if best is None or isinstance(best.otherwise, Problem):
                    raise
                break
        assert best
        return best.settle()

    def _go_on_from(self, approved: Steps) -> None:
        """Code that was written in sight of cells may quote them, so it is written anew."""
        hides = self._model.hides_cells
        if approved.were_cells_hidden or not hides:
            self.steps = approved.model_copy(update={"were_cells_hidden": hides}, deep=True)
        self._needs_approval = True
        self._transcript.ask_for_approval(self.steps)

    async def _point_out_mentions(self) -> None:
        asked = words_of(self._question.exchange[-1])
        searched = [] if self._model.hides_cells else self._question.datasets
        mentions = await self._runner.mentions(asked, searched)
        self._transcript.point_out(mentions)
        self._review.hold_to_the_question(mentions)

    async def _step(self, number: int) -> Result:
        """Raises Retry if the model is to try again."""
        key = "step_writing" if number == 1 else "step_again"
        self._progress(Note.of(key, number=number, limit=MOST_STEPS))
        replies = self.steps.replies
        if is_new := number > len(replies):
            replies.append(await self._reply())
        if not (code := self._code_in(replies[number - 1])):
            return self._review.prose(replies[number - 1])
        if self._needs_approval and is_new and code not in self.steps.stopped:
            raise Unapproved(code, self.steps)
        return self._review.code(await self._run(code))

    def _patience(self, retry: Retry) -> int:
        """How often the same thing is said. A small model that has repeated itself goes on so."""
        has_result = isinstance(retry.otherwise, Result)
        return 1 if self._model.by_example or has_result or retry.cause in LIMITS else 2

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
        """A limit is slow to reach, so only the first to be hit goes back for repair."""
        stopped = self.steps.stopped
        if code not in stopped:
            self._progress(Note.of("step_running"))
            try:
                return await run(self._runner, code, self._question)
            except Problem as problem:
                if stopped or problem.note.key not in LIMITS:
                    raise
                stopped[code] = problem.note
        limit = stopped[code]
        raise Retry(prompt(LIMITS[limit.key]), Problem.of(limit), limit.key)


def _grounds(question: Question) -> list[ChatMessage]:
    """What a reply may rest on. Words that came before code were written with no result seen."""
    given = [ChatMessage(role="user", content=x) for x in (*question.terms, *question.unread)]
    return given + [
        ChatMessage(role="assistant", content=from_code_on(turn["content"]))
        if turn["role"] == "assistant"
        else turn
        for turn in question.exchange
    ]
