"""Separates the rows of data from blank rows, footnotes and rows that do not fit."""

import re

import numpy as np
import pyarrow.compute as pc

from analysis.results import Note, Problem
from analysis.tables.cells import is_figure, kind_of, text_of
from analysis.tables.grid import Grid, Mask, Row, Sheet, extent
from analysis.tables.header import Header
from analysis.tables.notes import excerpt
from analysis.tables.total_labels import mentions_total

_MOST_FOOTNOTES, _MOST_LONG_ROWS = 100, 1000
FOOTNOTE = re.compile(
    r"[*†‡©※]|# |[-_=`]{3}|[(\[]?\d[)\].]\s+\D|\(\d+ rows?\b|\S{1,3}\s[:=]\s\D"
    r"|(sources?|notes?|quelle|fuente|fonte|bron|注|出典|資料|资料来源|출처)\s*[:：]",
    re.IGNORECASE,
)


def keep_data(sheet: Sheet, header: Header) -> list[Note]:
    grid = sheet.grid
    grid.drop(grid.equal_to([]) | (np.arange(len(grid), dtype=np.int32) < header.end))
    notes = _drop_footnotes(grid, header) + _drop_repeated_headers(grid, header)
    return notes + _long_rows(grid, header) + _short_rows(sheet, header)


def _drop_footnotes(grid: Grid, header: Header) -> list[Note]:
    start = len(grid)
    for index in range(len(grid) - 1, max(0, len(grid) - _MOST_FOOTNOTES), -1):
        [row] = grid.rows(index, index + 1)
        if not _could_be_footnote(row, header.reach):
            break
        if _opens_footnotes(grid, index, row):
            start = index
    if start == len(grid):
        return []
    text = excerpt(grid.rows(start, len(grid)))
    grid.drop(np.arange(len(grid), dtype=np.int32) >= start)
    return [Note.of("lines_below_table", text=text)] if text else []


def _could_be_footnote(row: Row, reach: int) -> bool:
    if reach < 2:
        return False
    marked = FOOTNOTE.match(row[0]) and not any(map(is_figure, row))
    is_lone = reach > 2 and [kind_of(cell) for cell in row if cell] == ["word"]
    return bool(marked) or is_lone or extent(row) <= (2 if reach > 3 or row[0].endswith(":") else 1)


def _opens_footnotes(grid: Grid, index: int, row: Row) -> bool:
    """A name with nothing beside it is data, so it takes a gap, a mark or an unlikely text."""
    column, text = next((i, cell) for i, cell in enumerate(row) if cell)
    if re.fullmatch(r"\w", text) and row[extent(row) - 1].count(" ") > 1:  # a note's number
        column, text = extent(row) - 1, row[extent(row) - 1]
    if FOOTNOTE.match(text):
        return True
    if mentions_total(text) and is_figure(row[extent(row) - 1]):
        return False
    above = text_of(grid.columns[column][: min(index, 50)]).to_pylist()
    after_gap = grid.numbers[index] - grid.numbers[index - 1] > 1
    sentence = any(above) and text.count(" ") > 1 and len(text) > 1.5 * max(map(len, above))
    among_values = any(above) and all(kind_of(cell) != "word" for cell in above)
    return kind_of(text) == "word" and bool(after_gap or sentence or among_values)


def _drop_repeated_headers(grid: Grid, header: Header) -> list[Note]:
    """A printed report repeats its titles too, on every page."""
    repeats = np.zeros(len(grid), bool)
    for row in header.rows if header.reach > 1 else []:
        repeats |= grid.equal_to(row)
    if not repeats.any():
        return []
    for title in filter(any, header.titles[:10]):
        repeats |= grid.equal_to(title)
    grid.drop(repeats)
    return [Note.of("repeated_headers_left_out", count=int(repeats.sum()))]


def _long_rows(grid: Grid, header: Header) -> list[Note]:
    """A stray separator leaves no telling which cell is whose, and sums need every row."""
    named = max(map(extent, header.rows), default=header.width)
    long = grid.lengths > header.width
    spilled = np.zeros(int(long.sum()), bool)
    for column in grid.columns[named:] if long.any() else []:
        spilled |= pc.not_equal(text_of(column.filter(long)), "").to_numpy()
    long[long] = spilled
    if not long.any():
        del grid.columns[header.width :]
        return []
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
    short = grid.lengths < max(map(extent, header.rows), default=header.reach)
    if not short.any():
        return []
    first = int(short.argmax())
    row, [cells] = int(grid.numbers[first]), grid.rows(first, first + 1)
    if row == sheet.open_row and first > 0 and not mentions_total(cells[0]):
        raise Problem("last_row_cut_short", row=row, text=excerpt([cells], 80))
    return [Note.of("short_rows_kept", count=int(short.sum()), row=row)]
