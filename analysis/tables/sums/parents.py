"""A report's row that is the sum of its neighbours under a plain name, such as a region's.

With no word for total and no grand total to prove it, such a row is only ever a doubt.
"""

import math
from collections.abc import Collection, Iterator
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from analysis.choices import TOTALS_KEPT, TOTALS_OUT
from analysis.results import Note
from analysis.tables.cells import is_numeric, is_written
from analysis.tables.grid import Grid, Mask
from analysis.tables.notes import listing, quote
from analysis.tables.sums.candidates import label_of

Cents = NDArray[np.int64]

_MOST_ROWS, _MOST_PARTS, _MOST_COLUMNS, _MOST_LEVELS = 2000, 60, 12, 3
_ODDS = 1000  # against chance giving as many such rows


def find_parents(grid: Grid, totals: Mask, choices: Collection[str]) -> tuple[Mask, list[Note]]:
    """The rows to set aside, which takes a member's word, and the note on them."""
    parents, has_labels = np.zeros(len(grid), bool), any(map(is_written, grid.columns))
    if not (3 < len(grid) <= _MOST_ROWS and has_labels) or TOTALS_KEPT in choices:
        return parents, []
    cents = _cents([each for each in grid.columns if is_numeric(each)][:_MOST_COLUMNS], len(grid))
    for _ in range(_MOST_LEVELS):  # without the inner groups' rows, an outer one's adds up
        rows = np.flatnonzero(~(totals | parents) & cents.any(axis=1))
        heads, feet = _convincing(cents[rows]), _convincing(cents[rows[::-1]])
        if not (heads or feet):
            break
        parents[rows[heads] if len(heads) >= len(feet) else rows[::-1][feet]] = True
    if not parents.any():
        return parents, []
    names = [quote(label_of(grid, row) or "…") for row in np.flatnonzero(parents).tolist()]
    said: dict[str, Any] = {"count": len(names), "labels": listing(list(dict.fromkeys(names)))}
    if TOTALS_OUT in choices:
        return parents, [Note.of("totals_left_out", **said, instead=TOTALS_KEPT)]
    return np.zeros_like(parents), [Note.of("possible_totals_kept", **said, instead=TOTALS_OUT)]


def _cents(columns: list[pa.ChunkedArray], count: int) -> Cents:
    cents = np.zeros((count, len(columns)), np.int64)
    for i, column in enumerate(columns):
        figures = column.fill_null(0).to_numpy() * 100.0
        cents[:, i] = np.where(np.abs(figures) < 1e15, figures.round(), 0)
    return cents


def _convincing(cents: Cents) -> list[int]:
    """The rows that are the sum of the next few, unless chance could have made them so."""
    found = dict(_sums_of_what_follows(cents))
    # Each row is one more try, and each find is one of many ways to be lucky.
    telling = {row: odds / len(cents) for row, odds in found.items() if odds > 3 * len(cents)}
    return list(found) if math.prod(telling.values()) > _ODDS else []


def _sums_of_what_follows(cents: Cents) -> Iterator[tuple[int, float]]:
    """Each with the odds against it. Most columns must agree, since rates never add up."""
    if not cents.size:
        return
    steps = np.maximum(np.gcd.reduce(cents), 1)  # round figures agree more easily
    for row, stated in enumerate(cents[:-2]):
        parts = cents[row + 1 : row + 1 + _MOST_PARTS]
        agrees = (parts.cumsum(axis=0) == stated) & (stated != 0)
        last = int(agrees[1:].sum(axis=1).argmax()) + 1
        columns = np.flatnonzero(agrees[last])
        if len(columns) * 2 >= np.count_nonzero(stated) and len(columns):
            yield row, max(_odds(cents[:, n], row, last + 1, steps[n]) for n in columns)


def _odds(column: Cents, row: int, count: int, step: int) -> float:
    """A running sum lands on a given figure once in as many steps as its parts are long."""
    parts = column[row + 1 : row + 1 + count]
    # Prices from a list make multiples of each other, and one part with zeros is only a repeat.
    if np.count_nonzero(parts) < 2 or len(np.unique(column)) < 0.7 * len(column):
        return 1
    return float(np.abs(parts).mean() / step)
