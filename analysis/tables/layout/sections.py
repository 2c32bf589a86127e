"""Parts a sheet that has several tables."""

from dataclasses import replace
from itertools import pairwise

import numpy as np
import pyarrow.compute as pc

from analysis.results import Note
from analysis.tables.cells import is_figure, kind_of, text_of
from analysis.tables.grid import Grid, Row, Sheet, filled
from analysis.tables.layout import beside
from analysis.tables.layout.footnotes import is_marked

_MOST_BLOCKS = 1000  # with more gaps than these, they are only the file's spacing
_ROWS_SEEN = 12
_UNSETTLED = {"tbd", "tbc", "tba", "pending", "unknown", "free", "absent", "closed", "x"}


def split(sheet: Sheet) -> list[Sheet]:
    """The parts take the sheet's cells over."""
    if sheet.names is not None:
        return [sheet]
    if sheet.grid.equal_to([]).all():
        return []
    grids = [part for side in beside.split(sheet.grid) for part in _one_below_another(side)]
    parts = []
    for grid in grids:
        notes = [_place(grid, len(grids))] if grids[1:] else []
        parts.append(replace(sheet, grid=grid, notes=sheet.notes + notes))
    sheet.grid.columns.clear()
    return parts


def _place(grid: Grid, count: int) -> Note:
    first, last = grid.numbers[~grid.equal_to([])][[0, -1]].tolist()
    return Note.of("one_of_several", count=count, first=first, last=last)


def _one_below_another(grid: Grid) -> list[Grid]:
    blocks = beside.runs_between(grid.equal_to([]))
    if len(blocks) <= _MOST_BLOCKS:
        again = _corner_repeats(grid)
        blocks = [
            list(edges)
            for start, stop in blocks
            for edges in pairwise([start, *(i for i in again if start < i < stop), stop])
        ]
    cuts = _cuts(grid, blocks) if 1 < len(blocks) <= _MOST_BLOCKS else []
    return [grid.part(start, stop) for start, stop in pairwise([0, *cuts, len(grid)])]


def _corner_repeats(grid: Grid) -> list[int]:
    """Where the header's first cell comes again, as when a printed table goes on with no gap."""
    top = grid.rows(0, _ROWS_SEEN)
    first = next((i for i, row in enumerate(top) if filled(row) > 2 and row[0]), None)
    if first is None or not _is_wordy(top[first]):
        return []
    is_other = pc.not_equal(text_of(grid.columns[0]), top[first][0]).to_numpy()
    starts = np.flatnonzero(is_other[:-1] & ~is_other[1:]) + 1
    return list(starts[starts > first].tolist()) if len(starts) < _MOST_BLOCKS else []


def _cuts(grid: Grid, blocks: list[list[int]]) -> list[int]:
    """A table starts where, below data and a gap, new names stand over figures."""
    cuts, seen, has_data, title = [], list[Row](), False, None
    last: Row | None = None
    for start, stop in blocks:
        rows = grid.rows(start, min(stop, start + _ROWS_SEEN))
        depth = next((i for i, row in enumerate(rows) if not _is_wordy(row)), len(rows))
        figures = _figure_columns(rows[depth:])
        header = rows[depth - 1] if depth and _names(rows[depth - 1], figures) else None
        is_sibling = bool(header and set(header) & (set(last or []) - {""}))
        if header and (has_data or is_sibling) and header not in seen:
            cuts.append(title or start)
        has_data |= bool(figures) and len(rows) - depth > (1 if header and len(figures) > 1 else 2)
        seen, last = seen + rows[:depth], header or last
        title = start if _is_title(rows) else None
    return cuts


def _is_wordy(row: Row) -> bool:
    years = [cell for cell in row if kind_of(cell) == "year"]
    if len(years) > 1 and years in (sorted(set(years)), sorted(set(years), reverse=True)):
        return sum(map(is_figure, row)) == len(years)
    return filled(row) < 2 or not any(map(is_figure, row))


def _figure_columns(rows: list[Row]) -> list[int]:
    full = [row for row in rows if filled(row) > 1]
    columns = ([c for c in column if kind_of(c) != "blank"] for column in zip(*full, strict=False))
    return [i for i, cells in enumerate(columns) if cells and all(map(is_figure, cells))]


def _names(row: Row, figures: list[int]) -> bool:
    over = [row[i] if i < len(row) else "" for i in figures if i or row[0]]
    is_named = bool(over) and not row[0].endswith(":") and not any(map(_is_placeholder, over))
    return is_named and len(set(filter(None, row))) > 1 and (len(over) < 2 or len(set(over)) > 1)


def _is_placeholder(cell: str) -> bool:
    return kind_of(cell) == "blank" or cell.casefold() in _UNSETTLED


def _is_title(rows: list[Row]) -> bool:
    lines = [cell for row in rows for cell in row if cell]
    return len(lines) == len(rows) < 4 and not is_marked(lines[0])
