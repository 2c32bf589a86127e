"""CSV and its kin as a grid. Every row is kept, whatever its length."""

import re
from collections import Counter, deque
from collections.abc import Iterator
from itertools import islice
from statistics import mode

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
from numpy.typing import NDArray

from analysis.results import Problem
from analysis.tables.cells import is_figure
from analysis.tables.formats.dialect import (
    DECLARATION,
    Dialect,
    dialect_of,
    first_lines,
)
from analysis.tables.formats.padding import unpadded
from analysis.tables.grid import Grid, Row, Sheet, check_width, extent

_BLOCK_BYTES = 4 << 20  # Arrow needs a row to fit in a block
_NARROW = 100
_WIDEST = 32_000  # with the empty columns that a spreadsheet may add

Piece = tuple[list[pa.Array], NDArray[np.int16]]
"""Some rows: their columns, and how many cells each had."""


def looks_like_table(text: bytes, *, alone: bool) -> bool:
    """Rows of one length, unlike prose or code. A file sent alone may also be a plain list."""
    try:
        text, dialect = _prepared("\n".join(first_lines(text)).encode())
    except Problem:
        return False
    rows = [row for row in islice(dialect.rows(text), 200) if any(row)]
    wide = Counter(len(row) for row in rows if extent(row) > 1)
    if not wide:
        return alone and all(re.fullmatch(r"[^\s#]([^=]{0,58}[^.:{])?", row[0]) for row in rows)
    [(width, count)] = wide.most_common(1)
    has_figures = any(is_figure(cell.strip()) for row in rows for cell in row)
    return count > max(1, len(rows) / 2) and (alone or has_figures or width > 2)


def read(text: bytes, max_columns: int) -> Sheet:
    text, dialect = _prepared(text)
    rows = [row for row in islice(dialect.rows(text), 200) if "".join(row).strip()]
    if not rows:
        raise Problem("file_is_empty")
    check_width(max(map(extent, rows)), max_columns)
    if (usual := mode(map(len, rows))) > _WIDEST:
        check_width(usual, max_columns)
    pieces = list(_pieces(text, dialect, usual, max_columns))
    grid = _joined(pieces)
    is_open = not text.endswith(b"\n")
    if len(grid) == text.count(b"\n") + is_open:  # then only the last line can have a quote open
        _check_quotes(text[text.rfind(b"\n", 0, -1) + 1 :], dialect, first=len(grid))
    else:
        _check_quotes(text, dialect)
    return Sheet(grid, separator=dialect.separator, open_row=len(grid) if is_open else 0)


def _prepared(text: bytes) -> tuple[bytes, Dialect]:
    declared = DECLARATION.match(text)
    return unpadded(text[declared.end() :] if declared else text, dialect_of(text))


def _pieces(text: bytes, dialect: Dialect, usual: int, max_columns: int) -> Iterator[Piece]:
    """Arrow parses the rows of the `usual` length, and hands back the others."""
    ragged: deque[tuple[int, str]] = deque()
    trim = pc.ascii_trim_whitespace if text.isascii() else pc.utf8_trim_whitespace
    done = 0
    for batch in _batches(text, dialect, usual, ragged):
        columns, count = list(map(trim, batch)), len(batch[0])
        others = {}
        while ragged and ragged[0][0] <= done + count:
            position, line = ragged.popleft()
            others[position - done] = line
            count += 1
        done += count
        lengths = np.full(count, usual, np.int16)
        if others:
            rows = list(dialect.rows("\n".join(others.values()).encode()))
            check_width(max(map(extent, rows)), max_columns)
            rows = [row[:max_columns] for row in rows]
            lengths[list(others)] = [len(row) for row in rows]
            columns = _merged(columns, rows, list(others))
        yield columns, lengths


def _batches(
    text: bytes, dialect: Dialect, usual: int, ragged: deque[tuple[int, str]]
) -> Iterator[list[pa.Array]]:
    def keep(row: pyarrow.csv.InvalidRow) -> str:
        ragged.append((row.number - 1, row.text))
        return "skip"

    read = pyarrow.csv.ReadOptions(
        use_threads=False,
        block_size=_BLOCK_BYTES,
        column_names=[str(i) for i in range(usual)],
    )
    split = pyarrow.csv.ParseOptions(
        delimiter=dialect.separator,
        quote_char=dialect.quote,
        escape_char=dialect.escape or False,
        newlines_in_values=True,
        ignore_empty_lines=False,
        invalid_row_handler=keep,
    )
    # For each column of strings Arrow sets a whole block's size aside. Dictionaries are slower.
    kind = pa.string() if usual <= _NARROW else pa.dictionary(pa.int32(), pa.string())
    convert = pyarrow.csv.ConvertOptions(default_column_type=kind, check_utf8=False)
    try:
        # Not read_csv, which starts a thread of its own whatever `use_threads` says.
        for batch in pyarrow.csv.open_csv(pa.BufferReader(text), read, split, convert):
            yield [column.cast(pa.string()) for column in batch.columns]
    except pa.ArrowInvalid as error:
        _check_quotes(text, dialect)
        raise Problem("row_too_large") from error
    yield [pa.array([], pa.string())] * usual  # for ragged rows after the last batch


def _merged(columns: list[pa.Array], rows: list[Row], positions: list[int]) -> list[pa.Array]:
    count = len(columns[0])
    is_ragged = np.zeros(count + len(rows), bool)
    is_ragged[positions] = True
    order = np.where(is_ragged, count + is_ragged.cumsum(), (~is_ragged).cumsum()) - 1
    merged = []
    for i in range(max(len(columns), *map(len, rows))):
        usual = columns[i] if i < len(columns) else pa.repeat("", count)
        other = pa.array([row[i].strip() if i < len(row) else "" for row in rows], pa.string())
        merged.append(pa.concat_arrays([usual, other]).take(order))
    return merged


def _joined(pieces: list[Piece]) -> Grid:
    width = max(len(columns) for columns, _ in pieces)
    for columns, lengths in pieces:
        if missing := width - len(columns):
            columns += [pa.repeat("", len(lengths))] * missing
    chunks = zip(*(columns for columns, _ in pieces), strict=True)
    lengths = np.concatenate([lengths for _, lengths in pieces])
    return Grid.of(list(map(pa.chunked_array, chunks)), lengths=lengths)


def _check_quotes(text: bytes, dialect: Dialect, first: int = 1) -> None:
    """Makes sure that a cell which spans lines was meant to, and did not swallow rows."""
    deque(dialect.whole_rows(text, first), maxlen=0)
