"""Parts a sheet that has tables side by side.

An empty column is as often a spacer within one table, whose rows must stay whole. So it takes a
further sign: the same names over other labels, or a short list beside a long one.
"""

from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from analysis.tables.cells import is_empty, is_figure, kind_of, text_of
from analysis.tables.grid import Grid, Row, filled
from analysis.tables.sums.labels import mentions_total

Positions = NDArray[np.int64]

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
        return is_labelled and not _share_labels(_labels(left, ours), _labels(right, theirs))
    is_list = _is_short_list(right, theirs, ours) or _is_short_list(left, ours, theirs)
    return is_list and set(map(kind_of, labels)) == {"word"}


def _share_labels(ours: pa.ChunkedArray, theirs: pa.ChunkedArray) -> bool:
    """Then each row may pair them, as home and away teams. Both tables may have a total."""
    shared = pc.unique(ours.filter(pc.is_in(ours, theirs)))
    return not all(mentions_total(label.as_py()) for label in shared)


def _is_short_list(grid: Grid, rows: Positions, beside: Positions) -> bool:
    """Unlike columns that are not yet filled in, it names each thing once and ends by halfway."""
    is_unbroken = np.isin(beside[(beside > rows[0]) & (beside < rows[-1])], rows).all()
    labels, below = _labels(grid, rows), text_of(grid.columns[0]).take(beside[beside > rows[-1]])
    ends_by_halfway = 1 < len(labels) <= np.count_nonzero(pc.equal(below, ""))
    return bool(is_unbroken and ends_by_halfway and len(pc.unique(labels)) == len(labels))


def _labels(grid: Grid, full: Positions) -> pa.ChunkedArray:
    return text_of(grid.columns[0]).take(full[1:])


def _full_rows(grid: Grid) -> Positions:
    """Those with more than half of their cells, unlike titles and footnotes."""
    counts = sum(pc.not_equal(text_of(column), "").to_numpy() for column in grid.columns)
    return np.flatnonzero(np.asarray(counts) > max(1, len(grid.columns) // 2))


def _first_rows(grid: Grid, full: Positions) -> list[Row]:
    return [row for row in grid.rows(full[0], full[0] + _ROWS_SEEN) if filled(row) > 1]
