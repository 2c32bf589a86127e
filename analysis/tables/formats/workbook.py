"""Excel and OpenDocument workbooks: a grid for each sheet, with its cells as they are shown."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import pyarrow as pa
import python_calamine as calamine

from analysis.results import Note, Problem
from analysis.tables.cells import kind_of
from analysis.tables.formats import archive
from analysis.tables.formats.looks import Looks, Merge, looks_of
from analysis.tables.formats.stored import Shown, stored
from analysis.tables.grid import Grid, Sheet, check_width

Rows = list[list[Any]]


class Book:
    def __init__(self, data: bytes, room: archive.Room) -> None:
        package = archive.opened(io.BytesIO(data), room) if data.startswith(b"PK") else None
        with _readable():
            self._book = calamine.CalamineWorkbook.from_filelike(io.BytesIO(data))
        sheets = [
            s for s in self._book.sheets_metadata if s.typ == calamine.SheetTypeEnum.WorkSheet
        ]
        self.titles = [sheet.name for sheet in sheets]
        self.hidden = [s.name for s in sheets if s.visible != calamine.SheetVisibleEnum.Visible]
        self._is_ods = bool(package and "mimetype" in package.namelist())
        self._looks = looks_of(data, package)

    def sheet(self, title: str, max_columns: int) -> Sheet:
        with _readable():
            sheet = self._book.get_sheet_by_name(title, load_merged_cells=not self._is_ods)
        if not (sheet.start and sheet.width):
            return Sheet(Grid.of([]), title)
        check_width(sheet.width, max_columns)
        rows: Rows = sheet.to_python(preserve_errors=True, empty_as_none=True)
        top, left = sheet.start
        looks = self._looks.get(title, Looks(is_known=False))
        _show(rows, looks, top, left)
        merges = looks.merges if self._is_ods else sheet.merged_cell_ranges
        _spread(rows, [((a - top, b - left), (c - top, d - left)) for (a, b), (c, d) in merges])
        columns = [pa.chunked_array([stored(cells)]) for cells in zip(*rows, strict=True)]
        grid = Grid.of(columns, first_row=top + 1)
        notes = [] if looks.is_known else [Note.of("hidden_rows_unknown")]
        if looks.uncalculated:
            notes.append(Note.of("formulas_without_results", count=looks.uncalculated))
        return Sheet(grid, title, is_hidden=title in self.hidden, hidden=looks.hidden, notes=notes)


@contextmanager
def _readable() -> Iterator[None]:
    try:
        yield
    except calamine.CalamineError as error:
        is_vast = "limit exceeded" in str(error)
        raise Problem("sheet_too_large" if is_vast else "file_is_damaged") from error


def _show(rows: Rows, looks: Looks, top: int, left: int) -> None:
    """A number's format may hold its unit, or an id's leading zeros."""
    height, width = len(rows), len(rows[0])
    for row, column, mark in looks.marks:
        y, x = row - top, column - left
        if 0 <= y < height and 0 <= x < width and type(number := rows[y][x]) in (int, float):
            rows[y][x] = _padded(number, mark) if mark[0] == "0" else Shown(number, mark)


def _padded(number: float, mask: str) -> str | float:
    digits = f"{number:.0f}".zfill(mask.count("0"))
    if number < 0 or number % 1:
        return number
    return mask.replace("0", "{}").format(*digits) if len(digits) == mask.count("0") else digits


def _spread(rows: Rows, merges: list[Merge]) -> None:
    """A merged label stands for each of its rows or columns. A merged amount counts once."""
    across = [top for (top, left), (_, right) in merges if right > left]
    for (top, left), (bottom, right) in merges:
        if not (0 <= top < len(rows) and 0 <= left < len(rows[0])):
            continue
        label = rows[top][left]
        if type(label) in (int, float, Shown) and kind_of(f"{label:g}") != "year":
            continue
        if not _heads_columns(rows[bottom + 1 : bottom + 2], left, right) or (
            left == 0 and across.count(top) < 2  # a title
        ):
            right = left
        for row in rows[top : bottom + 1]:
            row[left : right + 1] = [label] * len(row[left : right + 1])


def _heads_columns(below: Rows, left: int, right: int) -> bool:
    return any(None not in row[left : right + 1] for row in below)
