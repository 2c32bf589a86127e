"""Lay pages out as sheets: words, then pictures, then a table that may go on in further sheets."""

import math
from itertools import accumulate, islice
from pathlib import Path
from typing import Any

from xlsxwriter.utility import quote_sheetname

from analysis.export.book import RIGHT, Book
from analysis.export.formats import Style, style_of, width_of
from analysis.export.order import Cells, Look, Order, Page, Picture, Value, rows_of

MOST_ROWS, MOST_COLUMNS = 1_048_576, 16_384
SAMPLE = 1000
PAGE_WIDTH, PLAIN_WIDTH = 90, 8.43  # characters
PICTURE_WIDTH, ROW_HEIGHT = 600, 20  # pixels
LINES_A_ROW = 16  # a row cannot be taller than 409 points
HEADER = {"bold": True, "bg_color": "#E8EEF4", "bottom": 1, "num_format": "@"}
LOOKS: dict[Look, dict[str, Any]] = {
    "title": {"font_size": 14, "bold": True},
    "lead": {"font_size": 12, "bold": True, "font_color": "#00649E"},
    "plain": {"font_size": 11},
    "caution": {"font_size": 11, "font_color": "#9A4A00"},
    "small": {"font_size": 10, "font_color": "#565E69"},
}


def write_workbook(order: Order) -> None:
    book = Book(Path(order["target"]), order["words"])
    names = [book.name(page["name"]) for page in order["pages"]]
    for page, name in zip(order["pages"], names, strict=True):
        sheet, cells = book.sheet(name), page["cells"]
        styles = _styles(cells) if cells else []
        top = _pictures(sheet, _lines(book, sheet, page, styles), page["pictures"])
        if cells:
            _table(book, sheet, top, cells, styles, names[1:] if page["is_contents"] else [])
    book.close()


def _styles(cells: Cells) -> list[Style]:
    sample = list(islice(rows_of(cells), SAMPLE))
    return [style_of(x, [row[n] for row in sample]) for n, x in enumerate(cells["headings"])]


def _lines(book: Book, sheet: Any, page: Page, styles: list[Style]) -> int:
    """Each runs across the page. Returns the first free row."""
    edges = accumulate([*(each.width for each in styles), *[PLAIN_WIDTH] * PAGE_WIDTH])
    last, width = next((n, edge) for n, edge in enumerate(edges) if edge >= PAGE_WIDTH)
    row = 0
    for look, text in page["lines"]:
        size, style = LOOKS[look]["font_size"], LOOKS[look] | {"valign": "top", "text_wrap": True}
        room = int(width * 10 / size)
        for piece in _pieces(text, room * LINES_A_ROW):
            # Excel does not fit a row to merged cells.
            sheet.set_row(row, min(409, math.ceil(width_of(piece) / room) * size * 1.35 + 4))
            sheet.merge_range(row, 0, row, last, "", book.format(**style))
            book.text(sheet, row, 0, piece, book.format(**style))
            row += 1
    if row:
        sheet.hide_gridlines(2)
    return row + bool(row)


def _pieces(text: str, most: int) -> list[str]:
    lines = [line for line in text.splitlines() if line.strip()]
    return [line[start : start + most] for line in lines for start in range(0, len(line), most)]


def _pictures(sheet: Any, row: int, pictures: list[Picture]) -> int:
    for each in pictures:
        scale = min(1, PICTURE_WIDTH / each["width"])
        options = {"x_scale": scale, "y_scale": scale, "description": each["description"]}
        sheet.insert_image(row, 0, each["path"], options | {"object_position": 2})
        row += math.ceil(each["height"] * scale / ROW_HEIGHT) + 1
    return row


def _table(
    book: Book, sheet: Any, top: int, cells: Cells, styles: list[Style], links: list[str]
) -> None:
    name = sheet.name
    for left in range(0, len(styles), MOST_COLUMNS):
        band, rows = slice(left, left + MOST_COLUMNS), rows_of(cells)
        shown, row = styles[band], top if not left else MOST_ROWS
        if not left:
            _header(book, sheet, top, cells, band, shown)
        for done, values in enumerate(rows):
            if (row := row + 1) >= MOST_ROWS:
                sheet, row = book.sheet(book.name(name)), 1
                _header(book, sheet, 0, cells, band, shown)
            for column, (value, style) in enumerate(zip(values[band], shown, strict=True)):
                book.value(sheet, row, column, value, style)
            if links:
                _link(book, sheet, row, links[done], values)


def _header(
    book: Book, sheet: Any, row: int, cells: Cells, band: slice, styles: list[Style]
) -> None:
    for column, (heading, style) in enumerate(zip(cells["headings"][band], styles, strict=True)):
        sheet.set_column(column, column, style.width)
        side = RIGHT if style.is_numeric else {}
        book.text(sheet, row, column, heading["text"], book.format(**HEADER, **side))
    sheet.repeat_rows(row)
    if row < 5:  # any lower, and the frozen part would fill the window
        sheet.freeze_panes(row + 1, 0)


def _link(book: Book, sheet: Any, row: int, name: str, values: tuple[Value, ...]) -> None:
    """A row of the contents: a number, a question that leads to its sheet, and its answer."""
    look = book.format(font_color="#00649E", underline=1, text_wrap=True)
    sheet.write_url(row, 1, f"internal:{quote_sheetname(name)}!A1", look, name)
    book.text(sheet, row, 1, str(values[1]), look)
    book.text(sheet, row, 2, str(values[2]), book.format(text_wrap=True))
