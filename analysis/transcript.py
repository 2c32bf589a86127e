"""The messages that the model is sent for one question, cut to what its context can hold."""

import re
from collections.abc import Callable, Sequence

from analysis import hidden
from analysis.checks.review import Retry
from analysis.model import Model
from analysis.outcome import Mention
from analysis.prompts import ChatMessage, opening, prompt, quoted, words_of
from analysis.prompts.tables import columns_asked_for, describe
from analysis.results import Column, Dataset, Note
from analysis.running import Question
from analysis.steps import Steps

SMALLEST_ROOM = 4000  # characters
DROPPED_AT_ONCE = 4  # turns; the start then changes seldom, and stays in the provider's cache


class Transcript:
    def __init__(
        self, model: Model, voice: str, question: Question, word: Callable[[Note], str]
    ) -> None:
        exchange, datasets, self._terms = question.exchange, question.datasets, question.terms
        self._room, self._by_example = model.room, model.by_example
        self._hides_cells, self._kept = model.hides_cells, ""
        self._hints = [question.hint]
        if model.hides_cells:  # a hint holds saved code, which may quote cells
            datasets, self._kept = hidden.outlines(datasets), hidden.about_kept(datasets)
            self._hints = []
        self._voice, self._exchange, self._datasets, self._word = voice, exchange, datasets, word
        self._shown = list(map(_with_fewer_figures, datasets)) if model.by_example else datasets
        self._steps: list[ChatMessage] = []

    def point_out(self, mentions: Sequence[Mention]) -> None:
        self._hints += [
            prompt("mention", value=quoted(m.value), column=quoted(m.column)) for m in mentions
        ]

    def ask_for_approval(self, steps: Steps) -> None:
        self._hints += [] if self._by_example else [prompt("approval")]
        if steps.declined:
            self._add(steps.declined, prompt("change", words=quoted(steps.change)))

    def feedback_on(self, retry: Retry) -> str:
        return hidden.feedback(retry) if self._hides_cells else retry.feedback

    def send_back(self, reply: str, retry: Retry) -> None:
        self._add(reply, self.feedback_on(retry))

    def _add(self, reply: str, feedback: str) -> None:
        self._steps.append({"role": "assistant", "content": reply})
        self._steps.append({"role": "user", "content": feedback})

    def messages(self) -> list[ChatMessage]:
        tables = describe(self._shown, self._word, self._room // 3, may_print=not self._hides_cells)
        tables += f"\n\n{self._kept}" if self._kept else ""
        terms = "\n".join(f"{n}. {quoted(each)}" for n, each in enumerate(self._terms, 1))
        known = f"{tables}\n\n{prompt('terms', terms=terms)}" if terms else tables
        start = opening(
            self._voice, known, by_example=self._by_example, hides_cells=self._hides_cells
        )
        if not self._exchange:
            return start
        *earlier, question = (
            map(_as_in_examples, self._exchange) if self._by_example else self._exchange
        )
        more = columns_asked_for(words_of(question), self._datasets, tables)
        lines = filter(None, [question["content"], more, *self._hints])
        question = {"role": "user", "content": "\n".join(lines)}
        share = self._room // 3 // max(len(self._steps), 1)
        now = [question, *(_clipped(each, share) for each in self._steps)]
        return [*start, *_newest(earlier, self._room - _size(start) - _size(now)), *now]

    def shrink(self) -> bool:
        """After the provider has found them too long. False if nothing more can go."""
        size = _size(self.messages())
        self._room = min(self._room, size) // 2
        return self._room >= SMALLEST_ROOM // 4 and _size(self.messages()) < size


def _with_fewer_figures(dataset: Dataset) -> Dataset:
    """A small model is slow to read them, and copies them into its code."""

    def plain(column: Column) -> Column:
        common = column.common if (column.distinct or 99) <= 6 else []
        ends = {} if column.type.startswith("date") else {"minimum": None}
        return column.model_copy(update={"common": common, "mean": None, **ends})

    tables = [t.model_copy(update={"columns": list(map(plain, t.columns))}) for t in dataset.tables]
    return dataset.model_copy(update={"tables": tables})


def _as_in_examples(turn: ChatMessage) -> ChatMessage:
    """Shown a result after the code, a small model makes one up."""
    code, fence, _ = turn["content"].partition("\n```\n")
    return (
        {"role": "assistant", "content": code + fence.rstrip()}
        if turn["role"] == "assistant"
        else turn
    )


def _newest(earlier: list[ChatMessage], room: int) -> list[ChatMessage]:
    """The last turn always stays, if only in part, since a follow-up leans on it."""
    kept = earlier
    while _size(kept) > room and kept[2:]:
        kept = kept[2 * DROPPED_AT_ONCE :] or kept[2:]
    if _size(kept) > room:
        kept = [_clipped(each, max(room, SMALLEST_ROOM // 2) // 2) for each in kept]
    if len(kept) < len(earlier):
        kept = [
            {"role": "user", "content": f"{prompt('dropped')}\n{kept[0]['content']}"},
            *kept[1:],
        ]
    return kept


def _clipped(message: ChatMessage, most: int) -> ChatMessage:
    """Between words, since half a number would be read as a figure."""
    text, half = message["content"], max(most, 600) // 2
    if len(text) <= 2 * half:
        return message
    start, end = re.sub(r"[\d.,]+$", "", text[:half]), re.sub(r"^[\d.,]+", "", text[-half:])
    return {"role": message["role"], "content": f"{start}\n[…]\n{end}"}


def _size(messages: Sequence[ChatMessage]) -> int:
    return sum(len(message["content"]) for message in messages)
