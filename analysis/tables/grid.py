"""Text to rows of text cells. Every row is kept, whatever its length."""

import csv
import io
import re
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
from clevercsv import Detector
from numpy.typing import NDArray

from analysis.results import Problem
from analysis.tables.cells import kind_of

Row = list[str]
Mask = NDArray[np.bool_]

_SEPARATORS = ",;\t|"
_DECLARATION = re.compile(rb'"?sep=([\t -~])"?[,;\t]*\n', re.IGNORECASE)
_NO_SEPARATOR = "\x1f"
_ESCAPED = re.compile(r'\\"[^,;\t|\n"]')
_SAMPLE_BYTES = 32_768
_BLOCK_BYTES = 4 << 20  # Arrow needs a row to fit in a block
csv.field_size_limit(2**31 - 1)


class Dialect(NamedTuple):
    separator: str
    quote: str = '"'
    escape: str | None = None


@dataclass(frozen=True)
class Grid:
    """Trimmed cells. One extra, last column gathers whatever lies beyond the table's width."""

    cells: pa.Table
    numbers: NDArray[np.int32]  # as a spreadsheet numbers the rows
    lengths: NDArray[np.int32]  # how many cells each row had in the file

    def __len__(self) -> int:
        return len(self.numbers)

    def row(self, index: int) -> Row:
        return [column[index].as_py() for column in self.cells.columns]

    def without(self, drop: Mask) -> Self:
        if not drop.any():
            return self
        kept = np.flatnonzero(~drop)
        unbroken = len(kept) and kept[-1] - kept[0] == len(kept) - 1  # then nothing is copied
        cells = self.cells.slice(kept[0], len(kept)) if unbroken else self.cells.filter(~drop)
        return type(self)(cells, self.numbers[kept], self.lengths[kept])


def detect_dialect(text: bytes) -> Dialect:
    if declared := _DECLARATION.match(text):
        return Dialect(declared[1].decode())
    sample = _sample(text)
    first, *rest = sample.split("\n")
    present = [separator for separator in _SEPARATORS if separator in sample]
    on_top = any(separator in first for separator in present)
    if not present or (not on_top and all(kind_of(line) in ("number", "blank") for line in rest)):
        return Dialect(_NO_SEPARATOR)  # one column, perhaps with decimal commas
    # An apostrophe or a backslash is usually just that, so the detector's word is not enough.
    single, escaped = re.search(r"(?m)^'.*'[,;\t|]|[,;\t|]'.*'$", sample), _ESCAPED.search(sample)
    if on_top and len(present) == 1 and not (single or escaped):
        return Dialect(present[0])  # nothing to choose between
    found = Detector().detect(sample, delimiters=present)
    return Dialect(
        (found and found.delimiter) or max(present, key=sample.count),
        "'" if single and found and found.quotechar == "'" else '"',
        "\\" if escaped and found and found.escapechar == "\\" else None,
    )


def unpad_quotes(text: bytes, dialect: Dialect) -> bytes:
    """Arrow takes a quote as such only if no space comes before it."""
    separator = re.escape(dialect.separator.encode())
    if not re.search(separator + rb' +"[^"]', text[:_SAMPLE_BYTES]):
        return text
    field = rb'(?m)(?:^|(?<=%b)) *("[^"]*(?:""[^"]*)*") *(?=%b|$)' % (separator, separator)
    return re.sub(field, rb"\1", text)


def _sample(text: bytes) -> str:
    lines = text[:_SAMPLE_BYTES].decode(errors="ignore").replace("\0", "").split("\n")
    whole = lines[:-1] if len(text) > _SAMPLE_BYTES and len(lines) > 1 else lines
    return "\n".join(islice(filter(str.strip, whole), 100))


def first_rows(text: bytes, dialect: Dialect) -> list[Row]:
    rows = [[cell.strip() for cell in row] for row in islice(_rows(text, dialect), 200)]
    return [[], *rows[1:]] if _DECLARATION.match(text) else rows


def parse(text: bytes, dialect: Dialect, usual: int, width: int) -> Grid:
    """Arrow parses the rows of the `usual` length, and hands back the few others."""
    table, ragged = _parse_usual(text, dialect, usual)
    count = table.num_rows + len(ragged)
    if count != text.count(b"\n") + 2:
        _check_quotes(text, dialect)
    table = _fit(table, width, text.isascii())
    lengths = np.full(count, usual, np.int32)
    if ragged:
        rows = list(_rows("\n".join(ragged.values()).encode(), dialect))
        lengths[list(ragged)] = [len(row) for row in rows]
        table = _merge(table, rows, list(ragged))
    return Grid(table, np.arange(1, count + 1, dtype=np.int32), lengths)


def _rows(text: bytes, dialect: Dialect, strict: bool = False) -> Iterator[Row]:
    lines = io.TextIOWrapper(io.BytesIO(text), encoding="utf-8")
    separator, quote, escape = dialect
    return csv.reader(lines, delimiter=separator, quotechar=quote, escapechar=escape, strict=strict)


def _parse_usual(text: bytes, dialect: Dialect, usual: int) -> tuple[pa.Table, dict[int, str]]:
    ragged: dict[int, str] = {}

    def keep(row: pyarrow.csv.InvalidRow) -> str:
        ragged[row.number - 1] = row.text
        return "skip"

    read = pyarrow.csv.ReadOptions(
        use_threads=False, block_size=_BLOCK_BYTES, column_names=[str(i) for i in range(usual)]
    )
    split = pyarrow.csv.ParseOptions(
        delimiter=dialect.separator,
        quote_char=dialect.quote,
        escape_char=dialect.escape or False,
        newlines_in_values=True,
        ignore_empty_lines=False,
        invalid_row_handler=keep,
    )
    convert = pyarrow.csv.ConvertOptions(default_column_type=pa.string(), check_utf8=False)
    try:
        # A quote left open swallows the added blank line, which shows in the count of rows.
        source = pa.BufferReader(text + b"\n\n")
        # Not read_csv, which starts a thread of its own whatever `use_threads` says.
        return pyarrow.csv.open_csv(source, read, split, convert).read_all(), ragged
    except pa.ArrowInvalid as error:
        _check_quotes(text, dialect)
        raise Problem("row_too_large") from error


def _check_quotes(text: bytes, dialect: Dialect) -> None:
    """Some cell spans lines: make sure that it was meant to, and did not swallow rows."""
    last: deque[tuple[int, Row]] = deque([(0, [])], maxlen=1)
    try:
        last.extend(enumerate(_rows(text, dialect, strict=True), 1))
    except csv.Error as error:
        raise Problem("quote_not_closed", row=last[0][0] + 1) from error


def _fit(table: pa.Table, width: int, is_ascii: bool) -> pa.Table:
    trim = pc.ascii_trim_whitespace if is_ascii else pc.utf8_trim_whitespace
    columns = [trim(column) for column in table.columns]
    blank = pa.repeat("", table.num_rows)
    beyond = pc.binary_join_element_wise(*columns[width:], "") if columns[width:] else blank
    fitted = [*columns[:width], *[blank] * (width - len(columns)), beyond]
    return pa.table(fitted, names=[str(i) for i in range(width + 1)])


def _merge(table: pa.Table, rows: list[Row], positions: list[int]) -> pa.Table:
    width = table.num_columns - 1
    columns = [[row[i] if i < len(row) else "" for row in rows] for i in range(width)]
    columns.append(["".join(row[width:]) for row in rows])
    trimmed = [pc.utf8_trim_whitespace(pa.array(column, pa.string())) for column in columns]
    both = pa.concat_tables([table, pa.table(trimmed, schema=table.schema)])
    is_ragged = np.zeros(both.num_rows, bool)
    is_ragged[positions] = True
    order = np.where(is_ragged, table.num_rows + is_ragged.cumsum(), (~is_ragged).cumsum())
    return both.take(order - 1)
