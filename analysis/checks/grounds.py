"""What a reply may rest on, and which of its words rest on nothing."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from analysis.checks import claims
from analysis.checks.figures import Known
from analysis.checks.typed import Script
from analysis.outcome import Outcome
from analysis.prompts import ChatMessage
from analysis.results import Dataset, tables_in

# Each of these has letters that no other language of the list uses.
SCRIPTS = {
    "Japanese": "[\u3040-\u30ff]",
    "Korean": "[\uac00-\ud7af]",
    "Chinese": "[\u4e00-\u9fff]",
    "the question's language": "[\u0370-\u06ff\u0900-\u0e7f]",
}


class Guesses(NamedTuple):
    figures: list[str]
    """Numbers, names and currency signs."""
    claims: list[str]

    @property
    def any(self) -> bool:
        return bool(self.figures or self.claims)


class Grounds:
    """The conversation and the tables' shape; then whatever this turn's steps have shown."""

    def __init__(self, exchange: Sequence[ChatMessage], datasets: Sequence[Dataset]) -> None:
        self._columns = [column for table in tables_in(datasets) for column in table.columns]
        self._questions = [each["content"] for each in exchange if each["role"] == "user"]
        self._history = [*(each["content"] for each in exchange), *_shapes(datasets)]
        self._shown: list[str] = []
        self._has_looked = False

    def add(self, feedback: str) -> None:
        self._shown.append(feedback)

    def add_look(self, script: Script, outcome: Outcome) -> None:
        """A figure that was typed into `print` is no better for having been printed."""
        printed, known = outcome.printed, self._known(script.parameters)
        for guess in known.unsupported(" | ".join(text.words for text in script.printed)):
            printed = re.sub(rf"(?<![\d.,]){re.escape(guess)}(?:\.0+)?(?![.,]?\d)", " ", printed)
        self._shown += [printed, *script.parameters, *_counts(outcome)]
        self._has_looked = True

    def in_prose(self, text: str) -> Guesses:
        evidence = "\n".join([*self._history, *self._shown])
        figures = self._known([]).unsupported(text)
        figures += claims.unsupported_names(text, evidence, self._columns, may_list=True)
        figures += claims.foreign_currencies(text, self._columns, evidence)
        found = list(claims.contradictions(text))
        if not (self._has_looked or self._questions[1:]):  # nothing has been computed yet
            found += claims.winners(text, self._columns)
        return Guesses(figures, found)

    def in_code(self, script: Script, outcome: Outcome) -> tuple[Guesses, Guesses]:
        """Those in what it says, and those in what it draws."""
        known = self._known([*script.parameters, *_counts(outcome)])
        # An earlier answer's table names every region, which is no ground for picking one now.
        named = "\n".join([*self._questions, *script.parameters, *self._shown])
        found = []
        for texts in (script.said, script.drawn):
            everything = " | ".join(text.words for text in texts)
            certain = [text.words for text in texts if not text.is_chosen]
            figures = known.unsupported(everything)
            figures += claims.unsupported_names(" | ".join(certain), named, self._columns)
            figures += claims.foreign_currencies(everything, self._columns, named)
            found.append(Guesses(figures, [] if self._has_looked else self._claims(certain)))
        found[0].claims.extend(claims.contradictions(outcome.text))
        return found[0], found[1]

    def language_missed(self, text: str) -> str:
        """The asker's language, if its letters are not in the reply. Latin ones tell nothing."""
        question = self._questions[-1].partition("\n")[2] or self._questions[-1]
        latin = len(re.findall("[A-Za-z]+", question))
        for language, letter in SCRIPTS.items():
            if len(re.findall(letter, question)) > 2 * latin:
                is_english = len(re.findall(r"\b[a-z]+\b", text)) >= 2
                return language if is_english and not re.search(letter, text) else ""
        return ""

    def _claims(self, sentences: list[str]) -> list[str]:
        # A lone word is a column's name or a label.
        sentences = [each for each in sentences if " " in each or not each.isascii()]
        for name in (column.name for column in self._columns if " " in column.name):
            sentences = [each.replace(name, "it") for each in sentences]
        return [
            claim
            for each in sentences
            for claim in [*claims.unfounded(each), *claims.winners(each, self._columns)]
        ]

    def _known(self, more: Sequence[str]) -> Known:
        return Known("\n".join([*self._history, *self._shown, *more]))


def _shapes(datasets: Sequence[Dataset]) -> list[str]:
    """Names, sizes and periods, which a sentence may state without computing them."""
    facts = [str(len(parts)) for d in datasets for parts in (d.tables, d.members) if parts[1:]]
    for profile in tables_in(datasets):
        dates = [column for column in profile.columns if column.type in ("date", "datetime")]
        facts += [profile.name, str(profile.row_count), str(len(profile.columns))]
        facts += [str(end) for column in dates for end in (column.minimum, column.maximum)]
        # A wide file may number its columns, and so hold every small number.
        facts += [column.name for column in profile.columns[:100]]
    return facts


def _counts(outcome: Outcome) -> list[str]:
    return [str(outcome.table.row_count)] if outcome.table else []
