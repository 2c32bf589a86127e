"""The rows that may be totals: by their labels, by having none, or by their figures."""

from collections import defaultdict

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from analysis.tables.cells import is_numeric, is_written, text_of
from analysis.tables.grid import Grid, Mask
from analysis.tables.sums.labels import Candidates, labelled, opens_restatement


def candidates_in(grid: Grid, figures: list[pa.ChunkedArray]) -> Candidates:
    others = [_sum_of_the_rest(grid, figures), _without_label(grid, figures)]
    return Candidates.merged([*labelled(grid.columns), *others])


def restated_below(grid: Grid, total: int) -> Candidates:
    """Under a heading such as "Of which", the rows up to a gap count parts of the total again."""
    gaps = np.flatnonzero(np.diff(grid.numbers[total + 1 :]) > 1)
    rows = range(total + 1, total + 2 + gaps[0] if len(gaps) else len(grid))
    if not (0 < len(rows) <= total and opens_restatement(label_of(grid, rows[0]))):
        return Candidates.of([], [])
    return Candidates.of(rows, [label_of(grid, rows[0])] * len(rows))


def _without_label(grid: Grid, figures: list[pa.ChunkedArray]) -> Candidates:
    """The few rows with figures and nothing else; and the last, if only its first cell is empty."""
    bare = _gaps(grid.columns[0]) & bool(figures)
    if bare.sum() * 3 > len(grid):
        return Candidates.of([], [])
    for column in grid.columns[1:]:
        if bare.any() and not is_numeric(column):
            bare[:-1] &= _gaps(column)[:-1]
    rows = np.flatnonzero(bare)
    return Candidates.of(rows, [""] * len(rows))


def _gaps(column: pa.ChunkedArray) -> Mask:
    return np.asarray(pc.equal(text_of(column), "") if is_written(column) else column.is_null())


def _sum_of_the_rest(grid: Grid, figures: list[pa.ChunkedArray]) -> Candidates:
    """A row such as World, under any label, if its figures are too right to be chance."""
    matched: dict[int, set[float]] = defaultdict(set)
    for column in figures if len(grid) > 3 else []:
        half = (pc.sum(column).as_py() or 0) / 2
        largest = pc.max(column).as_py() or 0
        middle = [pc.index(column, largest).as_py()] if _is_same(largest, half) else []
        for row in {0, len(grid) - 1, *middle}:
            if _is_same(value := column[row].as_py() or 0, half):
                matched[row].add(abs(value))
    rows = [row for row, values in matched.items() if _is_convincing(grid, row, values)]
    return Candidates.of(rows, [label_of(grid, row) for row in rows])


def _is_same(value: float, half: float) -> bool:
    return abs(value - half) < 1e-6 * abs(value)


def _is_convincing(grid: Grid, row: int, values: set[float]) -> bool:
    digits = max(len(f"{value:.6f}".replace(".", "").strip("0")) for value in values)
    if len(values) > 1:
        return max(values) >= 100 and digits > 1
    return row in (0, len(grid) - 1) and digits > 3 and len(grid) > 8


def label_of(grid: Grid, row: int) -> str:
    return next(filter(None, (text_of(c)[row].as_py() for c in grid.columns if is_written(c))), "")
