"""What a reply may rest on, and which of its words rest on nothing."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from analysis.checks import claims
from analysis.checks.figures import Known
from analysis.checks.shape import Shape
from analysis.checks.typed import GAP, Script, Text
from analysis.outcome import Outcome
from analysis.prompts import ChatMessage, prompt
from analysis.results import Dataset
from analysis.workings import Finding

CALENDAR = {*range(13), 24, 28, 30, 31, 52, 60, 360, 365, 365.25, 3600, 86400}
CUSTOMARY = CALENDAR | {0.5, 1.5, 1.96, 2.5, 1024, *(10.0**n for n in range(-12, 13) if n != -1)}


@dataclass(frozen=True)
class Guesses:
    figures: list[str]
    """Numbers, names and currency signs."""
    claims: list[str]

    def __bool__(self) -> bool:
        return bool(self.figures or self.claims)


class Grounds:
    """The conversation and the tables' shape; then whatever this turn's steps have shown."""

    def __init__(self, exchange: Sequence[ChatMessage], datasets: Sequence[Dataset]) -> None:
        self._shape = Shape(datasets)
        self._questions = [each["content"] for each in exchange if each["role"] == "user"]
        self._history = [each["content"] for each in exchange]
        replies = (each["content"] for each in exchange if each["role"] == "assistant")
        self._has_results = any(each.startswith("```") for each in replies)
        self._printed: list[str] = []
        self._told: list[str] = []

    def add(self, feedback: str) -> None:
        self._told.append(feedback)

    def add_look(self, script: Script, outcome: Outcome) -> None:
        """A figure that was typed into `print` is no better for having been printed."""
        printed = outcome.printed
        for guess in self._figures(_all(script.printed), script.parameters):
            printed = re.sub(rf"(?<![\d.,]){re.escape(guess)}(?:\.0+)?(?![.,]?\d)", " ", printed)
        self._printed.append(printed)
        self._told += [*script.parameters, *_limits(outcome)]

    def in_prose(self, text: str) -> Guesses:
        columns, evidence = self._shape.columns, self._evidence()
        figures = self._figures(text, []) + claims.foreign_currencies(text, columns, evidence)
        found = [*claims.contradictions(text), *claims.reversed_signs(text, self._printed)]
        if self._printed or self._has_results:
            figures += claims.unsupported_names(text, evidence, columns, may_list=True)
        elif statements := claims.statements(text):  # nothing has been computed yet
            figures += claims.unsupported_names(statements, evidence, columns, may_list=True)
            found += claims.winners(statements, columns) + claims.movements(statements)
        return Guesses(figures, found)

    def in_code(self, script: Script, outcome: Outcome) -> dict[str, Guesses]:
        """By the part of the answer that they are in."""
        self._shape.sizes += [outcome.table.row_count] if outcome.table else []
        found = {
            part: self._in_part(texts, script, outcome) for part, texts in script.parts.items()
        }
        if denied := list(claims.contradictions(outcome.text)):
            found["text"] = Guesses(found["text"].figures if "text" in found else [], denied)
        is_given = outcome.used and outcome.value is not None and not self._printed
        if script.typed_value and is_given and not found["value"]:
            found["value"] = Guesses([str(outcome.value)[:80]], [])
        return {part: guesses for part, guesses in found.items() if guesses}

    def is_outdated(self, text: str) -> bool:
        """True if a figure is known only from a result whose table has changed since."""
        fresh = [each for each in self._history if not each.endswith(prompt("outdated"))]
        if len(fresh) == len(self._history):
            return False
        evidence = "\n".join([*fresh, *self._printed, *self._told, self._shape.facts])
        unsupported_now = Known(evidence, self._shape.sizes).unsupported(text)
        never_supported = Known("\n".join(self._history)).unsupported(text)
        return not set(unsupported_now) <= set(never_supported)

    def assumed(self, script: Script, said: str) -> list[Finding]:
        """Numbers that the calculation rests on, and that nobody gave it or is told of."""
        known, found = Known("\n".join([*self._history, *self._printed, said])), []
        for number in sorted(set(script.factors()) - CUSTOMARY)[:20]:
            # A rise of 7% is written as 1.07 or 0.07, and 5 million in full.
            forms = [number, abs(number - 1), number * 100, abs(number - 1) * 100]
            forms += [number / 10**power for power in (3, 4, 6, 8, 9) if number >= 10**power]
            if all(known.unsupported(f"{form:.8f}") for form in forms):
                found.append(Finding(kind="assumed", value=f"{number:,}"))
        return found[:3]

    def _in_part(self, texts: list[Text], script: Script, outcome: Outcome) -> Guesses:
        columns, certain = self._shape.columns, [each for each in texts if not each.is_chosen]
        # An earlier answer's table names every region, which is no ground for picking one now.
        named = "\n".join([*self._questions, *script.parameters, *self._printed, *self._told])
        figures = self._figures(_all(texts), [*script.parameters, *_limits(outcome)])
        if GAP in _all(texts):
            evidence = self._evidence(self._shape.facts, *script.parameters)
            figures += Known(evidence).unfounded_scales(_all(texts).split(GAP)[1:])
        figures += claims.unsupported_names(_all(certain), named, columns)
        figures += claims.foreign_currencies(_all(texts), columns, named)
        has_seen_it = self._printed and outcome.is_final and not self._figures(outcome.text, [])
        sentences = [] if has_seen_it else [each.words for each in certain]
        return Guesses(figures, [c for each in sentences for c in claims.typed(each, columns)])

    def _figures(self, text: str, more: Sequence[str]) -> list[str]:
        if not text:
            return []
        known = Known(self._evidence(self._shape.facts, *more), self._shape.sizes)
        return known.unsupported(self._shape.without_names(text))

    def _evidence(self, *more: str) -> str:
        return "\n".join([*self._history, *self._printed, *self._told, *more])


def _all(texts: Sequence[Text]) -> str:
    return " | ".join(text.words for text in texts)


def _limits(outcome: Outcome) -> list[str]:
    """The first and last days that its filters came to."""
    conditions = (each for chosen in outcome.workings.selections for each in chosen.conditions)
    return [str(end) for each in conditions if each.test == "between" for end in each.values]
