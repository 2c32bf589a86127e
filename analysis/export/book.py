"""A workbook that takes any name and any cell: none is lost, and none becomes a formula."""

import math
import re
from datetime import datetime
from pathlib import Path
from typing import Any

import xlsxwriter
from xlsxwriter.utility import xl_rowcol_to_cell

from analysis.export.formats import TOO_LONG, Style
from analysis.export.order import Value

LONGEST_NAME, LONGEST_TEXT = 31, 32_767  # in UTF-16 units, of which an emoji takes two
PIECE = 16_000
RIGHT = {"align": "right", "indent": 1}  # clear of any text in the next column
FIRST_DAY = datetime.fromisoformat("1900-03-01")  # Excel's calendar is wrong before it
UNFIT = re.compile("[\ud800-\udfff]")


class Book:
    def __init__(self, target: Path, words: dict[str, str]) -> None:
        options = {"constant_memory": True, "tmpdir": str(target.parent), "use_zip64": True}
        self._book, self._words = xlsxwriter.Workbook(target, options), words
        self._names = {"history"}  # Excel's own
        self._formats: dict[object, Any] = {}
        self._overflow: list[tuple[str, str, str]] = []

    def name(self, wanted: str) -> str:
        """Reserves one that Excel allows, and that no other sheet has."""
        spaced = re.sub(r"[\[\]:*?/\\]", " ", wanted)
        plain = " ".join("".join(c if c.isprintable() else " " for c in spaced).split())
        for number in range(1, len(self._names) + 2):
            suffix = f" ({number})" if number > 1 else ""
            start = plain.encode("utf-16-le")[: 2 * (LONGEST_NAME - len(suffix))]
            name = (start.decode("utf-16-le", "ignore").strip("' ") or "_") + suffix
            if name.casefold() not in self._names:
                break
        self._names.add(name.casefold())
        return name

    def sheet(self, name: str) -> Any:
        sheet = self._book.add_worksheet(name)
        sheet.fit_to_pages(1, 0)
        sheet.ignore_errors({"number_stored_as_text": "A1:XFD1048576"})
        return sheet

    def format(self, **look: object) -> Any:
        if (key := tuple(look.items())) not in self._formats:
            self._formats[key] = self._book.add_format(look)
        return self._formats[key]

    def value(self, sheet: Any, row: int, column: int, value: Value, style: Style) -> None:
        if isinstance(value, str):
            # The format keeps it text even when someone edits the cell.
            self.text(sheet, row, column, value, self.format(num_format="@"))
        elif isinstance(value, bool):
            sheet.write_boolean(row, column, value)
        elif isinstance(value, list):
            self._moment(sheet, row, column, value[0])
        elif value is not None and _is_exact(value, style):
            shown = style.fraction if value % 1 else style.whole
            sheet.write_number(row, column, value, self.format(num_format=shown, **RIGHT))
        elif value is not None:
            self.value(sheet, row, column, str(value), style)

    def text(self, sheet: Any, row: int, column: int, text: str, look: Any = None) -> None:
        text = text if text.isascii() else UNFIT.sub("\ufffd", text)
        if len(text) > PIECE and len(text.encode("utf-16-le")) > 2 * LONGEST_TEXT:
            self._overflow.append((sheet.name, xl_rowcol_to_cell(row, column), text))
            text = f"{text[:PIECE]}… {self._words['goes_on']}"
        sheet.write_string(row, column, text, look)

    def close(self) -> None:
        if self._overflow:
            self._long_texts(self.sheet(self.name(self._words["long_texts"])))
        self._book.close()

    def _moment(self, sheet: Any, row: int, column: int, text: str) -> None:
        try:
            moment = datetime.fromisoformat(text)
        except ValueError:
            moment = None
        if moment is None or moment.tzinfo or moment < FIRST_DAY:
            self.text(sheet, row, column, text)
        else:
            shown = "yyyy-mm-dd hh:mm:ss" if text[10:] else "yyyy-mm-dd"
            sheet.write_datetime(row, column, moment, self.format(num_format=shown, align="left"))

    def _long_texts(self, sheet: Any) -> None:
        """A row for each: its sheet, its cell, and all of it in pieces."""
        sheet.set_column(0, 0, LONGEST_NAME)
        for row, (name, cell, text) in enumerate(self._overflow):
            pieces = [text[start : start + PIECE] for start in range(0, len(text), PIECE)]
            for column, piece in enumerate([name, cell, *pieces]):
                self.text(sheet, row, column, piece, self.format(num_format="@"))


def _is_exact(number: float, style: Style) -> bool:
    """Whether Excel can hold it as a number."""
    if isinstance(number, int):
        return abs(number) < TOO_LONG and not style.has_long_ids
    return math.isfinite(number)
