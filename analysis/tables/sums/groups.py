"""A pivot table in its compact form: each group's sum is a row like any other, above its parts."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from analysis.tables.cells import is_numeric, is_written, text_of
from analysis.tables.grid import Grid
from analysis.tables.sums.labels import labelled, mentions_total

_MOST_ROWS, _MOST_LEVELS = 200_000, 4

Levels = NDArray[np.int8]
"""For each row, how many levels lie below it: 0 for data."""


def levels_of(grid: Grid) -> Levels:
    """Only if the rows make a whole multiple of the total, and every group adds up exactly."""
    levels, labels = np.zeros(len(grid), np.int8), grid.columns[0]
    if not (4 < len(grid) < _MOST_ROWS and is_written(labels)):
        return levels
    if not mentions_total(text_of(labels)[-1].as_py()):
        return levels
    if sum(len(found.rows) for found in labelled([labels])) > 1:
        return levels  # its totals say that they are
    for column in (c for c in grid.columns[::-1] if is_numeric(c) and c.null_count * 3 < len(c)):
        *values, total = column.fill_null(0).to_pylist()
        depth = round(sum(values) / total) - 1 if total else 0
        if 0 < depth <= _MOST_LEVELS and _is_same(sum(values), total * (depth + 1)):
            found = list(_nest(values, 0, len(values), depth))
            if len(found) == len(values) and found.count(0) > len(found) / (depth + 1):
                levels[:-1] = found
                break
    return levels


def group_columns(labels: pa.ChunkedArray, levels: Levels) -> Iterator[pa.Array]:
    """Each row's groups, from the outermost."""
    rows = np.arange(len(levels))
    for level in range(levels.max(), 0, -1):
        heads = np.maximum.accumulate(np.where(levels == level, rows, 0))
        yield text_of(labels).take(heads)


def _nest(values: list[float], start: int, stop: int, depth: int) -> Iterator[int]:
    """The levels of these rows. It stops short at a row that those below do not add up to."""
    while start < stop:
        end, below = start + 1, 0.0
        while (
            depth and end < stop and (not _is_same(below, values[start] * depth) or not values[end])
        ):
            below, end = below + values[end], end + 1
        if depth and not _is_same(below, values[start] * depth):
            return
        yield depth
        yield from _nest(values, start + 1, end, depth - 1)
        start = end


def _is_same(a: float, b: float) -> bool:
    return abs(a - b) <= 1e-9 * max(abs(a), abs(b))
