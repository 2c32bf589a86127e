"""Separates the rows of data from blank rows, footnotes and rows that do not fit."""

from collections.abc import Collection

import numpy as np
import pyarrow.compute as pc

from analysis.results import Note, Problem
from analysis.tables.cells import is_figure, kind_of, text_of
from analysis.tables.grid import Grid, Mask, Sheet, extent
from analysis.tables.layout import footnotes
from analysis.tables.layout.header import Header
from analysis.tables.notes import excerpt
from analysis.tables.sums.labels import mentions_total

_MOST_LONG_ROWS = 1000


def keep_data(sheet: Sheet, header: Header, choices: Collection[str]) -> list[Note]:
    grid = sheet.grid
    grid.drop(grid.equal_to([]) | (grid.numbers < grid.numbers[0] + header.end))
    notes = footnotes.drop(grid, header.shape, choices) + _drop_repeated_headers(grid, header)
    return notes + _long_rows(sheet, header) + _short_rows(sheet, header)


def _drop_repeated_headers(grid: Grid, header: Header) -> list[Note]:
    """A printed report repeats its titles too, on every page."""
    repeats = np.zeros(len(grid), bool)
    for row in header.rows if header.shape.reach > 1 else []:
        repeats |= grid.equal_to(row)
    if not repeats.any():
        return []
    for title in filter(any, header.titles[:10]):
        repeats |= grid.equal_to(title)
    grid.drop(repeats)
    return [Note.of("repeated_headers_left_out", count=int(repeats.sum()))]


def _long_rows(sheet: Sheet, header: Header) -> list[Note]:
    """A stray separator leaves no telling which cell is whose, and sums need every row."""
    grid, named = sheet.grid, max(map(extent, header.rows), default=header.width)
    long = grid.lengths > header.width
    spilled = np.zeros(int(long.sum()), bool)
    for column in grid.columns[named:] if long.any() else []:
        spilled |= pc.not_equal(text_of(column.filter(long)), "").to_numpy()
    long[long] = spilled
    if not long.any():
        del grid.columns[header.width :]
        return []
    if long.all() and len(grid.columns) == named + 1 and sheet.separator != ",":
        for row in header.rows:  # as R writes a table. After a comma it could be half a number
            row.insert(0, "")
        return [Note.of("first_column_unnamed")]
    first = int(long.argmax())
    found = {"count": int(long.sum()), "row": int(grid.numbers[first])}
    if not _are_remarks(grid, long, named):
        raise Problem(
            "rows_longer_than_header", text=excerpt(grid.rows(first, first + 1), 80), **found
        )
    return [Note.of("long_rows_kept", **found)]


def _are_remarks(grid: Grid, long: Mask, named: int) -> bool:
    """Words past the last column moved nothing, if that column still holds its figure."""
    if long.sum() > _MOST_LONG_ROWS or long.all():
        return False
    last = grid.columns[named - 1]
    usual = text_of(last.filter(~long)[:50]).to_pylist()
    beyond = [
        c for column in grid.columns[named:] for c in text_of(column.filter(long)).to_pylist()
    ]
    return (
        "word" not in map(kind_of, usual)
        and all(map(is_figure, text_of(last.filter(long)).to_pylist()))
        and not any(map(is_figure, beyond))
    )


def _short_rows(sheet: Sheet, header: Header) -> list[Note]:
    grid = sheet.grid
    short = grid.lengths < max(map(extent, header.rows), default=header.shape.reach)
    if not short.any():
        return []
    first = int(short.argmax())
    row, [cells] = int(grid.numbers[first]), grid.rows(first, first + 1)
    if row == sheet.open_row and first > 2 and not mentions_total(cells[0]):
        raise Problem("last_row_cut_short", row=row, text=excerpt([cells], 80))
    return [Note.of("short_rows_kept", count=int(short.sum()), row=row)]
