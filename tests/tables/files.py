"""Writes test files with other libraries than those that read them."""

import io
import json
import zipfile
from datetime import date
from typing import NamedTuple

import openpyxl
import pyarrow as pa
import pyarrow.parquet
import xlwt
from odf import opendocument, style, table, text

ROWS = [["city", "units"], ["Leeds", 3], ["Perth", 4], ["Cork", 9]]


class Formatted(NamedTuple):
    number: float
    code: str
    shown: str


class Page(NamedTuple):
    rows: list
    hidden_rows: tuple = ()
    merges: tuple = ()
    """Each as its top, left, bottom and right, from 0."""
    is_hidden: bool = False


def xlsx(**pages):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, page in pages.items():
        sheet = book.create_sheet(title)
        sheet.sheet_state = "hidden" if page.is_hidden else "visible"
        for y, x, value in _cells(page):
            cell = sheet.cell(y + 1, x + 1, value.number if isinstance(value, Formatted) else value)
            cell.number_format = value.code if isinstance(value, Formatted) else cell.number_format
        for y in page.hidden_rows:
            sheet.row_dimensions[y + 1].hidden = True
        for merge in page.merges:
            sheet.merge_cells(None, *(edge + 1 for edge in merge))
    return _saved(book)


def xls(**pages):
    book = xlwt.Workbook()
    for title, page in pages.items():
        sheet = book.add_sheet(title)
        sheet.visibility = int(page.is_hidden)
        for y, x, value in _cells(page):
            code = "yyyy-mm-dd" if isinstance(value, date) else "General"
            value, code = value[:2] if isinstance(value, Formatted) else (value, code)
            sheet.write(y, x, value, xlwt.easyxf(num_format_str=code))
        for y in page.hidden_rows:
            sheet.row(y).hidden = True
        sheet.merged_ranges.extend(
            (top, bottom, left, right) for top, left, bottom, right in page.merges
        )
    return _saved(book)


def ods(**pages):
    book = opendocument.OpenDocumentSpreadsheet()
    hidden = style.Style(name="hidden", family="table")
    hidden.addElement(style.TableProperties(display="false"))
    book.automaticstyles.addElement(hidden)
    for title, page in pages.items():
        sheet = table.Table(name=title, **({"stylename": hidden} if page.is_hidden else {}))
        spans = {(y, x): (bottom - y + 1, right - x + 1) for y, x, bottom, right in page.merges}
        for y, values in enumerate(page.rows):
            row = table.TableRow(visibility="collapse" if y in page.hidden_rows else "visible")
            for x, value in enumerate(values):
                row.addElement(_ods_cell(value, *spans.get((y, x), (1, 1))))
            sheet.addElement(row)
        book.spreadsheet.addElement(sheet)
    return _saved(book)


def parquet(columns, **options):
    sink = io.BytesIO()
    pyarrow.parquet.write_table(pa.table(columns), sink, **options)
    return sink.getvalue()


def records(rows):
    return [dict(zip(rows[0], row, strict=True)) for row in rows[1:]]


def json_lines(values):
    return "".join(f"{json.dumps(value, default=str)}\n" for value in values)


def zipped(members):
    sink = io.BytesIO()
    with zipfile.ZipFile(sink, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return sink.getvalue()


def _cells(page):
    cells = ((y, x, value) for y, row in enumerate(page.rows) for x, value in enumerate(row))
    return [cell for cell in cells if cell[2] is not None]


def _ods_cell(value, down, across):
    stored, shown = {"valuetype": "string"}, str(value)
    if isinstance(value, Formatted):
        kind = {"%": "percentage", "€": "currency", "$": "currency"}.get(value.shown[-1], "float")
        stored, shown = {"valuetype": kind, "value": value.number}, value.shown
        stored |= {"currency": shown[-1]} if kind == "currency" else {}
    elif isinstance(value, bool):
        stored = {"valuetype": "boolean", "booleanvalue": shown.lower()}
    elif isinstance(value, int | float):
        stored = {"valuetype": "float", "value": value}
    elif isinstance(value, date):
        stored = {"valuetype": "date", "datevalue": value.isoformat()}
    cell = table.TableCell(
        numberrowsspanned=down, numbercolumnsspanned=across, **({} if value is None else stored)
    )
    if value is not None:
        cell.addElement(text.P(text=shown))
    return cell


def _saved(book):
    book.save(sink := io.BytesIO())
    return sink.getvalue()
