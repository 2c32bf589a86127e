"""Separates the rows of data from blank rows, footnotes and rows that do not fit."""

import re

import numpy as np
import pyarrow.compute as pc

from analysis.results import Note, Problem
from analysis.tables.cells import kind_of
from analysis.tables.grid import Grid, Mask, Row
from analysis.tables.header import Header, extent
from analysis.tables.notes import excerpt

_MOST_FOOTNOTES = 100
_FOOTNOTE = re.compile(
    r"[*†‡©※]|# |[-_=]{3}|[(\[]?\d[)\]]\s|\(\d+ rows?\b"
    r"|(sources?|notes?|quelle|fuente|fonte|bron|注|出典|資料|资料来源|출처)\s*[:：]",
    re.IGNORECASE,
)


def data_rows(grid: Grid, header: Header) -> tuple[Grid, list[Note]]:
    grid = grid.without((grid.numbers <= header.end) | _equal(grid, [""] * (header.width + 1)))
    notes: list[Note] = []
    for step in (_footnotes, _repeated_headers):
        drop, note = step(grid, header)
        if note:
            grid = grid.without(drop)
            notes.append(note)
    _refuse_overlong_rows(grid, header)
    return grid, notes + _short_rows(grid, header)


def _equal(grid: Grid, row: Row) -> Mask:
    same = np.ones(len(grid), bool)
    for column, cell in zip(grid.cells.columns, row, strict=False):
        if same.any():
            same &= pc.equal(column, cell).to_numpy()
    return same


def _footnotes(grid: Grid, header: Header) -> tuple[Mask, Note | None]:
    start, last = len(grid), len(grid) - 1
    for index in range(last, max(0, last - _MOST_FOOTNOTES), -1):
        row = grid.row(index)
        if not _could_be_footnote(row, header.reach):
            break
        if _opens_footnotes(grid, index, row[0]):
            start = index
    drop = np.arange(len(grid)) >= start
    text = excerpt(map(grid.row, range(start, len(grid))))
    return drop, Note.of("lines_below_table", text=text or "…") if drop.any() else None


def _could_be_footnote(row: Row, reach: int) -> bool:
    if reach < 2:
        return False
    marked = _FOOTNOTE.match(row[0]) and all(kind_of(c) in ("word", "blank") for c in row)
    return bool(marked) or extent(row) <= (2 if reach > 3 or row[0].endswith(":") else 1)


def _opens_footnotes(grid: Grid, index: int, text: str) -> bool:
    """A name with nothing beside it is data, so it takes a gap, a mark or an unlikely text."""
    if _FOOTNOTE.match(text):
        return True
    above = grid.cells.column(0)[: min(index, 50)].to_pylist()
    after_gap = grid.numbers[index] - grid.numbers[index - 1] > 1
    sentence = text.count(" ") > 1 and len(text) > 1.5 * max(map(len, above))
    among_values = all(kind_of(cell) != "word" for cell in above)
    return kind_of(text) == "word" and bool(after_gap or sentence or among_values)


def _repeated_headers(grid: Grid, header: Header) -> tuple[Mask, Note | None]:
    drop = np.zeros(len(grid), bool)
    for row in header.rows if header.reach > 1 else []:
        drop |= _equal(grid, row + [""] * (header.width - len(row)))
    return drop, Note.of("repeated_headers_left_out", count=int(drop.sum())) if drop.any() else None


def _refuse_overlong_rows(grid: Grid, header: Header) -> None:
    """Nothing tells which cell belongs to which column, and without the row sums would be short."""
    long = pc.not_equal(grid.cells.column(header.width), "").to_numpy()
    if header.rows and extent(header.rows[-1]) < header.width:  # lines end in a separator
        spilled = pc.not_equal(grid.cells.column(header.width - 1), "").to_numpy()
        long = long | (spilled & (grid.lengths > header.width))
    if long.any():
        first = int(long.argmax())
        row, text = int(grid.numbers[first]), excerpt([grid.row(first)], 80)
        raise Problem("rows_longer_than_header", count=int(long.sum()), row=row, text=text)


def _short_rows(grid: Grid, header: Header) -> list[Note]:
    short = grid.lengths < max(map(extent, header.rows), default=header.reach)
    if not short.any():
        return []
    row = int(grid.numbers[short.argmax()])
    return [Note.of("short_rows_kept", count=int(short.sum()), row=row)]
