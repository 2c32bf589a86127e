"""Excel and OpenDocument workbooks: a grid for each sheet, with its cells as they are shown."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import filterfalse

import pyarrow as pa
import python_calamine as calamine

from analysis.results import Note, Problem
from analysis.tables.cells import is_empty
from analysis.tables.formats import archive
from analysis.tables.formats.looks import Looks, looks_of
from analysis.tables.formats.merges import Rows, spread
from analysis.tables.formats.stored import Shown, stored
from analysis.tables.grid import Grid, Sheet, check_width

_FEW_CELLS, _MOST_CELLS = 5_000_000, 50_000_000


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
        if sheet.width * sheet.height > _FEW_CELLS:
            check_width(sheet.width, max_columns)
        if sheet.width * sheet.height > _MOST_CELLS:
            raise Problem("sheet_too_large")
        rows: Rows = sheet.to_python(preserve_errors=True, empty_as_none=True)
        top, left = sheet.start
        looks = self._looks.get(title, Looks(is_known=False))
        _show(rows, looks, top, left)
        merges = looks.merges if self._is_ods else sheet.merged_cell_ranges
        inside = [((a - top, b - left), (c - top, d - left)) for (a, b), (c, d) in merges]
        counts = {
            "merged_amounts_counted_once": spread(rows, inside),
            "formulas_without_results": looks.uncalculated,
            "formulas_all_zero": looks.zeros,
            "hidden_rows_unknown": int(not looks.is_known),
        }
        notes = [Note.of(key, count=count) for key, count in counts.items() if count]
        columns = [pa.chunked_array([stored(cells)]) for cells in zip(*rows, strict=True)]
        if len(columns) > max_columns:  # perhaps only for a stray space far to the right
            columns = list(filterfalse(is_empty, columns))
            check_width(len(columns), max_columns)
        grid = Grid.of(columns, first_row=top + 1)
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
