"""Parts a sheet that has tables side by side.

An empty column is as often a spacer within one table, whose rows must stay whole. So it takes a
further sign: the same names over other labels, or a table that ends well before its neighbour.
"""

from dataclasses import replace

import numpy as np
import pyarrow.compute as pc
from numpy.typing import NDArray

from analysis.tables.cells import is_empty, is_figure, kind_of, text_of
from analysis.tables.grid import Grid, Row, filled

_ROWS_SEEN = 12


def split(grid: Grid) -> list[Grid]:
    if grid.lengths.min() < len(grid.columns):  # ragged text, whose cells may be out of place
        return [grid]
    blocks = runs_between(np.array(list(map(is_empty, grid.columns))))
    spans = blocks[:1]
    for block in blocks[1:]:
        if _are_apart(_columns(grid, *spans[-1]), _columns(grid, *block)):
            spans.append(block)
        else:
            spans[-1][1] = block[1]
    return [_columns(grid, *span) for span in spans] if spans[1:] else [grid]


def runs_between(gaps: NDArray[np.bool_]) -> list[list[int]]:
    """The start and stop of each."""
    edges = np.flatnonzero(np.diff(gaps, prepend=True, append=True))
    return list(edges.reshape(-1, 2).tolist())


def _columns(grid: Grid, start: int, stop: int) -> Grid:
    lengths = np.full_like(grid.lengths, stop - start)
    return replace(grid, columns=grid.columns[start:stop], lengths=lengths)


def _are_apart(left: Grid, right: Grid) -> bool:
    ours, theirs = _full_rows(left), _full_rows(right)
    if min(len(ours), len(theirs)) < 2:
        return False
    top, other_top = _first_rows(left, ours), _first_rows(right, theirs)
    labels = [row[0] for row in other_top]
    if not any(is_figure(cell) for row in other_top for cell in row[1:]):
        return False
    if top[0] == other_top[0] and top[0][0] and not is_figure(top[0][0]):
        is_labelled = all(kind_of(label) in ("word", "date", "year") for label in labels)
        return is_labelled and labels != [row[0] for row in top]
    shorter, longer = sorted((ours, theirs), key=lambda rows: rows[-1])
    is_unbroken = np.isin(longer[(longer > shorter[0]) & (longer < shorter[-1])], shorter).all()
    ends_early = (longer > shorter[-1]).sum() > 1
    return bool(is_unbroken and ends_early and set(map(kind_of, labels)) == {"word"})


def _full_rows(grid: Grid) -> NDArray[np.int64]:
    """Those with more than half of their cells, unlike titles and footnotes."""
    counts = sum(pc.not_equal(text_of(column), "").to_numpy() for column in grid.columns)
    return np.flatnonzero(np.asarray(counts) > max(1, len(grid.columns) // 2))


def _first_rows(grid: Grid, full: NDArray[np.int64]) -> list[Row]:
    return [row for row in grid.rows(full[0], full[0] + _ROWS_SEEN) if filled(row) > 1]
