"""The messages that the model is sent for one question, cut to what its context can hold."""

import re
from collections.abc import Callable, Sequence

from analysis import hidden
from analysis.checks.review import Retry
from analysis.model import Model
from analysis.outcome import Mention
from analysis.prompts import (
    ChatMessage,
    opening,
    prompt,
    quoted,
    without_repeated_headers,
    words_of,
)
from analysis.prompts.tables import columns_asked_for, describe
from analysis.results import Column, Dataset, Note
from analysis.running import Question
from analysis.scripts import up_to_code_end
from analysis.steps import Steps

SMALLEST_ROOM = 4000  # characters
DROPPED_AT_ONCE = 4  # turns; the start then changes seldom, and stays in the provider's cache


class Transcript:
    def __init__(
        self, model: Model, voice: str, question: Question, word: Callable[[Note], str]
    ) -> None:
        self._model, self._room, self._voice, self._word = model, model.room, voice, word
        self._exchange, self._datasets = question.exchange, question.datasets
        self._standing = _standing(question)
        """What follows the tables in the opening, where it is cached with them."""
        self._hints = [question.hint]
        """What follows this question alone."""
        self._steps: list[ChatMessage] = []
        if model.hides_cells:
            self._datasets = hidden.outlines(question.datasets)
            self._standing.insert(0, hidden.about_kept(question.datasets))
            self._hints = []  # a hint holds saved code, which may quote cells

    def point_out(self, mentions: Sequence[Mention]) -> None:
        self._hints += [
            prompt("mention", value=quoted(m.value), column=quoted(m.column)) for m in mentions
        ]

    def ask_for_approval(self, steps: Steps) -> None:
        self._standing += [] if self._model.by_example else [prompt("approval")]
        if steps.declined:
            self.send_back(steps.declined, prompt("change", words=quoted(steps.change)))

    def feedback_on(self, retry: Retry) -> str:
        return hidden.feedback(retry) if self._model.hides_cells else retry.feedback

    def send_back(self, reply: str, feedback: str) -> None:
        self._steps.append({"role": "assistant", "content": reply})
        self._steps.append({"role": "user", "content": feedback})

    def messages(self) -> list[ChatMessage]:
        model, datasets, exchange = self._model, self._datasets, self._exchange
        if model.by_example:
            datasets = list(map(_with_fewer_figures, datasets))
            exchange = list(map(_as_in_examples, exchange))
        tables = describe(datasets, self._word, self._room // 3, may_print=not model.hides_cells)
        known = "\n\n".join(filter(None, [tables, *self._standing]))
        start = opening(
            self._voice, known, by_example=model.by_example, hides_cells=model.hides_cells
        )
        if not exchange:
            return start
        earlier, question = exchange[:-1], self._with_hints(exchange[-1], tables)
        share = self._room // 3 // max(len(self._steps), 1)
        steps = [_clipped(each, share) for each in self._steps]
        kept = _newest(earlier, self._room - _size([*start, question, *steps]))
        turns = without_repeated_headers([*kept, question])
        if len(kept) < len(earlier):
            turns[0] = {"role": "user", "content": f"{prompt('dropped')}\n{turns[0]['content']}"}
        return [*start, *turns, *steps]

    def _with_hints(self, question: ChatMessage, tables: str) -> ChatMessage:
        more = columns_asked_for(words_of(question), self._datasets, tables)
        lines = filter(None, [question["content"], more, *self._hints])
        return {"role": "user", "content": "\n".join(lines)}

    def shrink(self) -> bool:
        """After the provider has found them too long. False if nothing more can go."""
        size = _size(self.messages())
        self._room = min(self._room, size) // 2
        return self._room >= SMALLEST_ROOM // 4 and _size(self.messages()) < size


def _standing(question: Question) -> list[str]:
    terms = "\n".join(f"{n}. {quoted(each)}" for n, each in enumerate(question.terms, 1))
    return [
        prompt("terms", terms=terms) if terms else "",
        prompt("unread", names=quoted(question.unread)) if question.unread else "",
    ]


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
    if turn["role"] == "user":
        return turn
    return {"role": "assistant", "content": up_to_code_end(turn["content"])}


def _newest(earlier: Sequence[ChatMessage], room: int) -> Sequence[ChatMessage]:
    """The last turn always stays, if only in part, since a follow-up leans on it."""
    kept = earlier
    while _size(kept) > room and kept[2:]:
        kept = kept[2 * DROPPED_AT_ONCE :] or kept[2:]
    if _size(kept) > room:
        kept = [_clipped(each, max(room, SMALLEST_ROOM // 2) // 2) for each in kept]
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
