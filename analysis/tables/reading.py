"""The bytes of a CSV file as a typed table, with notes on what was assumed.

It opens no file and starts no thread, provided that Arrow's I/O thread is already running.
"""

import pyarrow as pa
import pyarrow.compute as pc

from analysis.results import Note, Problem
from analysis.tables.body import data_rows
from analysis.tables.columns import read_columns
from analysis.tables.decoding import decode
from analysis.tables.grid import Grid, detect_dialect, first_rows, parse, unpad_quotes
from analysis.tables.header import Header, find_header, header_notes, labels_of, unique_names
from analysis.tables.notes import by_kind
from analysis.tables.totals import find_totals


def read_table(data: bytes, max_columns: int) -> tuple[pa.Table, list[Note]]:
    """Raises `Problem` if the file is not a table that can be read without guessing."""
    grid, header, separator = _split(data, max_columns)
    grid, row_notes = data_rows(grid, header)
    if not len(grid):
        raise Problem("no_data_rows")
    labels = labels_of(header)
    table, column_notes = _typed(grid, labels, separator)
    totals, total_notes = find_totals(table, grid)
    if totals.any():  # a label such as "Total" may have kept a column of dates as text
        table, column_notes = _typed(grid.without(totals), labels, separator)
    return _widen(table), header_notes(header) + row_notes + total_notes + column_notes


def _split(data: bytes, max_columns: int) -> tuple[Grid, Header, str]:
    text = decode(data)
    dialect = detect_dialect(text)
    text = unpad_quotes(text, dialect)
    rows = first_rows(text, dialect)
    if not any(map(any, rows)):
        raise Problem("file_is_empty")
    if (count := max(map(len, rows))) > max_columns:
        raise Problem("too_many_columns", count=count, limit=max_columns)
    header = find_header(rows)
    return parse(text, dialect, header.usual, header.width), header, dialect.separator


def _typed(grid: Grid, labels: list[str], separator: str) -> tuple[pa.Table, list[Note]]:
    """Leaves out columns with neither name nor content, which trailing separators make."""
    pairs = zip(labels, grid.cells.columns, strict=False)
    kept = [(label, c) for label, c in pairs if label or pc.any(pc.not_equal(c, "")).as_py()]
    names, notes = unique_names([label for label, _ in kept])
    readings = read_columns([cells for _, cells in kept], names, separator)
    remarks = [(name, x) for name, r in zip(names, readings, strict=True) for x in r.remarks]
    return pa.table([r.values for r in readings], names=names), notes + by_kind(remarks)


def _widen(table: pa.Table) -> pa.Table:
    columns = [c.cast(pa.large_string()) if c.type == pa.string() else c for c in table.columns]
    return pa.table(columns, names=table.column_names)
