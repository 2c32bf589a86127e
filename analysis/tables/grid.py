"""Cells in rows and columns, as every format gives them and before any has a type."""

from dataclasses import dataclass, field
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from analysis.results import Note, Problem
from analysis.tables.cells import text_of

Row = list[str]
Mask = NDArray[np.bool_]


@dataclass
class Grid:
    """It is changed in place, a column at a time, so that a large file is never held twice."""

    columns: list[pa.ChunkedArray]
    numbers: NDArray[np.int32]  # as a spreadsheet numbers the rows
    lengths: NDArray[np.int16]  # how many cells each row had in the file

    @classmethod
    def of(
        cls,
        columns: list[pa.ChunkedArray],
        first_row: int = 1,
        lengths: NDArray[np.int16] | None = None,
    ) -> Self:
        count = len(columns[0]) if columns else 0
        numbers = np.arange(first_row, first_row + count, dtype=np.int32)
        lengths = np.full(count, len(columns), np.int16) if lengths is None else lengths
        return cls(columns, numbers, lengths)

    def __len__(self) -> int:
        return len(self.numbers)

    @property
    def size(self) -> int:
        return len(self) * len(self.columns)

    def rows(self, start: int, stop: int) -> list[Row]:
        lengths = self.lengths[start:stop]
        columns = self.columns[: lengths.max(initial=1)]
        cells = zip(*(text_of(column[start:stop]).to_pylist() for column in columns), strict=True)
        return [list(row[:length]) for row, length in zip(cells, lengths, strict=True)]

    def part(self, start: int, stop: int) -> Self:
        columns = [column[start:stop] for column in self.columns]
        return type(self)(columns, self.numbers[start:stop], self.lengths[start:stop])

    def equal_to(self, row: Row) -> Mask:
        """The rows with these cells and no others."""
        same = np.ones(len(self), bool)
        for i, column in enumerate(self.columns):
            if not same.any():
                break
            cells = text_of(column if same.all() else column.filter(same))
            same[same] = pc.equal(cells, row[i] if i < len(row) else "").to_numpy()
        return same

    def drop(self, rows: Mask) -> None:
        if not rows.any():
            return
        start, stop = int(rows.argmin()), len(rows) - int(rows[::-1].argmin())
        kept = ~rows if rows[start:stop].any() else slice(start, stop)  # a slice copies nothing
        self.numbers, self.lengths = self.numbers[kept], self.lengths[kept]
        for i, column in enumerate(self.columns):
            self.columns[i] = column[kept] if isinstance(kept, slice) else _without(column, rows)


@dataclass
class Sheet:
    """A grid, and what else its format tells of it."""

    grid: Grid
    title: str = ""
    names: list[str] | None = None
    """The columns' names, where the format keeps them apart from the rows."""
    separator: str = ""
    open_row: int = 0
    """The number of the last row, if no line break ends it."""
    is_hidden: bool = False
    hidden: list[range] = field(default_factory=list)
    """Rows, counted from 0."""
    notes: list[Note] = field(default_factory=list)

    def hidden_rows(self) -> Mask:
        mask = np.zeros(len(self.grid), bool)
        ends = np.array([(rows.start, rows.stop) for rows in self.hidden], np.int64) + 1
        for start, stop in np.searchsorted(self.grid.numbers, ends) if self.hidden else []:
            mask[start:stop] = True
        return mask


def extent(row: Row) -> int:
    return next((i for i in range(len(row), 0, -1) if row[i - 1]), 0)


def filled(row: Row) -> int:
    return sum(map(bool, row))


def check_width(count: int, limit: int) -> None:
    if count > limit:
        raise Problem("too_many_columns", count=count, limit=limit)


def _without(column: pa.ChunkedArray, rows: Mask) -> pa.ChunkedArray:
    """Copies only the chunks that lose a row."""
    chunks, start = [], 0
    for chunk in column.chunks:
        lost = rows[start : (start := start + len(chunk))]
        chunks.append(chunk.filter(~lost) if lost.any() else chunk)
    return pa.chunked_array(chunks, column.type)
