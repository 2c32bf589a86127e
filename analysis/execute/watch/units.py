"""Remember the unit of each lone figure, which can carry no trail of its own."""

import re
from collections.abc import Iterator

import pandas as pd

from analysis.execute.layout import words
from analysis.execute.watch.trail import Field
from analysis.workings import Finding

MOST_FIGURES = 1000


class Figures:
    def __init__(self) -> None:
        self._by_id: dict[int, tuple[object, Field]] = {}  # held, so that no id is used again
        self._fractions: dict[float, str] = {}

    def field_of(self, figure: object) -> Field | None:
        return self._by_id.get(id(figure), (None, None))[1]

    def add(self, figure: object, field: Field | None) -> None:
        if not (field and field.unit) or len(self._by_id) >= MOST_FIGURES:
            return
        # Python shares its small whole numbers, so their ids say nothing.
        if pd.api.types.is_number(figure) and not isinstance(figure, int):
            self._by_id[id(figure)] = figure, field
        if field.unit == "%":
            values = figure.head(100).tolist() if isinstance(figure, pd.Series) else [figure]
            self._fractions |= {each: field.column for each in values if isinstance(each, float)}

    def as_percentages(self, text: str) -> Iterator[Finding]:
        """A share of 0.3 that is written as "0.3%"."""
        for match in re.finditer(r"(?<![\d.,])\d\.(\d+)(?= ?[%％])", text):
            figure, half_step = float(match[0]), 0.5001 / 10 ** len(match[1])
            near = [
                c for share, c in self._fractions.items() if abs(abs(share) - figure) < half_step
            ]
            is_sound = any(abs(abs(share) * 100 - figure) < half_step for share in self._fractions)
            if near and not is_sound:
                yield Finding(kind="fraction", column=words(near[0]))
