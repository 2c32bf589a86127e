"""CSV and its kin as a grid. Every row is kept, whatever its length."""

import re
from collections import Counter, deque
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from statistics import mode
from typing import BinaryIO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
from numpy.typing import NDArray

from analysis.results import Note, Problem
from analysis.tables.cells import is_figure
from analysis.tables.cores import VAST, spread
from analysis.tables.formats.dialect import (
    DECLARATION,
    Dialect,
    dialect_of,
    first_lines,
)
from analysis.tables.formats.padding import unpadded
from analysis.tables.formats.stretches import Stretch, Stretches
from analysis.tables.formats.text import Text, as_file
from analysis.tables.grid import Grid, Row, Sheet, check_width, extent

_BLOCK_BYTES = 4 << 20  # Arrow needs a row to fit in a block
_NARROW = 100
_WIDEST = 32_000  # with the empty columns that a spreadsheet may add

Piece = tuple[list[pa.Array], NDArray[np.int16]]
"""Some rows: their columns, and how many cells each had."""


def looks_like_table(start: bytes, *, alone: bool) -> bool:
    """Rows of one length, unlike prose or code. A file sent alone may also be a plain list."""
    sample = "\n".join(first_lines(start)).encode()
    try:
        blocks, dialect = _prepared([sample], sample)
        rows = [row for row in dialect.rows(blocks) if "".join(row).strip("+-= ")]
    except Problem:
        return False
    wide = Counter(len(row) for row in rows if extent(row) > 1)
    if not wide:
        return alone and all(re.fullmatch(r"[^\s#]([^=]{0,58}[^.:{])?", row[0]) for row in rows)
    [(width, count)] = wide.most_common(1)
    has_figures = any(is_figure(cell.strip()) for row in rows for cell in row)
    return count > max(1, len(rows) / 2) and (alone or has_figures or width > 2)


def read(text: Text, max_columns: int) -> Sheet:
    def blocks() -> Iterable[bytes]:
        return _prepared(text, text.start)[0]

    prepared, dialect = _prepared(text, text.start)
    first = list(islice(rest := iter(prepared), 3))
    usual = _usual_length(dialect.rows(first), max_columns)
    stretches, size = Stretches(chain(first, rest), dialect), len(text.start)
    try:
        parsed = spread(lambda x: list(_pieces(x, dialect, usual, max_columns)), stretches, size)
        grid = _joined(list(chain.from_iterable(parsed)))
    except pa.ArrowInvalid as error:
        _check_quotes(blocks(), dialect)
        raise Problem("row_too_large") from error
    spans_lines = len(grid) != stretches.lines
    if not stretches.are_well_quoted and spans_lines:
        _check_quotes(blocks(), dialect)
    elif not stretches.are_well_quoted:  # only the last line can have a quote open
        _check_quotes([stretches.last_line], dialect, first=stretches.lines)
    notes = _rows_in_a_cell(blocks(), dialect, usual) if spans_lines else []
    open_row = len(grid) if stretches.is_open else 0
    return Sheet(grid, separator=dialect.separator, open_row=open_row, notes=notes)


def _usual_length(rows: Iterator[Row], max_columns: int) -> int:
    first = [row for row in islice(rows, 200) if "".join(row).strip()]
    if not first:
        raise Problem("file_is_empty")
    check_width(max(map(extent, first)), max_columns)
    if (usual := mode(map(len, first))) > _WIDEST:
        check_width(usual, max_columns)
    return usual


def _prepared(blocks: Iterable[bytes], start: bytes) -> tuple[Iterable[bytes], Dialect]:
    if declared := DECLARATION.match(start):
        blocks = chain([start[declared.end() :]], islice(blocks, 1, None))
    return unpadded(blocks, start, dialect_of(start))


def _pieces(stretch: Stretch, dialect: Dialect, usual: int, max_columns: int) -> Iterator[Piece]:
    """Arrow parses the rows of the `usual` length, and hands back the others."""
    ragged: deque[tuple[int, str]] = deque()
    blocks = stretch.blocks
    trim = pc.ascii_trim_whitespace if all(map(bytes.isascii, blocks)) else pc.utf8_trim_whitespace
    text = as_file(blocks.popleft() for _ in range(len(blocks)))  # frees each as its cells come
    done = 0
    for batch in _batches(text, dialect, usual, ragged):
        count = len(batch[0])
        # As chunks of one array they take one call, however many they are.
        columns = trim(pa.chunked_array(batch).cast(pa.string())).chunks if count else batch
        others = {}
        while ragged and ragged[0][0] <= done + count:
            position, line = ragged.popleft()
            others[position - done] = line
            count += 1
        done += count
        lengths = np.full(count, usual, np.int16)
        if others:
            rows = list(dialect.rows(["\n".join(others.values()).encode()]))
            check_width(max(map(extent, rows)), max_columns)
            rows = [row[:max_columns] for row in rows]
            lengths[list(others)] = [len(row) for row in rows]
            columns = _merged(columns, rows, list(others))
        if count:
            yield columns, lengths
        if stretch.lines_so_far * usual > VAST:
            pa.default_memory_pool().release_unused()  # the allocator would keep what Arrow freed


def _batches(
    text: BinaryIO, dialect: Dialect, usual: int, ragged: deque[tuple[int, str]]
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
        newlines_in_values=True,
        ignore_empty_lines=False,
        invalid_row_handler=keep,
    )
    # For each column of strings Arrow sets a whole block's size aside. Dictionaries are slower.
    kind = pa.string() if usual <= _NARROW else pa.dictionary(pa.int32(), pa.string())
    convert = pyarrow.csv.ConvertOptions(default_column_type=kind, check_utf8=False)
    # Not read_csv, which starts a thread of its own whatever `use_threads` says.
    for batch in pyarrow.csv.open_csv(text, read, split, convert):
        if batch.num_rows:
            yield batch.columns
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


def _rows_in_a_cell(blocks: Iterable[bytes], dialect: Dialect, usual: int) -> list[Note]:
    """Two stray quotes, such as ditto marks, make one valid cell of the rows between them."""
    separator, first = dialect.separator.encode(), 0
    for number, line in enumerate(as_file(blocks), 1):
        if usual < 2 or (line.strip() and line.count(separator) != usual - 1):
            return []
        first = first or number * (line.count(b'"') % 2)
    return [Note.of("cell_holds_rows", row=first)]


def _check_quotes(blocks: Iterable[bytes], dialect: Dialect, first: int = 1) -> None:
    """Makes sure that a cell which spans lines was meant to, and did not swallow rows."""
    deque(dialect.whole_rows(blocks, first), maxlen=0)
