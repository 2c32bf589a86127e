"""Rewrites the text that Arrow would misread: padded with spaces, escaped, or wrapped twice."""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from itertools import islice

from analysis.tables.cells import is_figure
from analysis.tables.formats.dialect import (
    ONE_COLUMN,
    SAMPLE_BYTES,
    Dialect,
    dialect_of,
    first_lines,
)
from analysis.tables.grid import extent

_ESCAPE = re.compile(rb'\\(["\\])')
_WORD = re.compile(r'"[^"]*"|\S+')


def unpadded(
    blocks: Iterable[bytes], start: bytes, dialect: Dialect
) -> tuple[Iterable[bytes], Dialect]:
    if dialect.escapes_quotes:
        blocks = (_ESCAPE.sub(lambda m: b'""' if m[1] == b'"' else m[1], block) for block in blocks)
    if inner := _wrapped_dialect(start, dialect):
        lines = (
            dialect.separator.join(row).rstrip(dialect.separator) for row in dialect.rows(blocks)
        )
        return _in_blocks(f"{line}\n" for line in lines), inner
    separator = re.escape(dialect.separator.encode())
    if dialect.separator == ONE_COLUMN and _is_spaced(first_lines(start)):
        dialect = Dialect(" ")
    elif re.search(separator + rb' +"[^"]', start[:SAMPLE_BYTES]):
        blocks = (re.sub(rb'" +(?=%b|\n)' % separator, b'"', block) for block in blocks)
    else:
        return blocks, dialect
    return _rewritten(dialect.whole_rows(blocks), dialect.separator), Dialect(dialect.separator)


def _wrapped_dialect(start: bytes, dialect: Dialect) -> Dialect | None:
    """Excel with another list separator puts each line in one cell, and saves it so."""
    rows = list(dialect.rows(["\n".join(first_lines(start)).encode()]))
    if len(rows) < 2 or max(map(extent, rows)) != 1 or not re.search(r"[,;\t|]\S", rows[0][0]):
        return None
    text = "\n".join(row[0] for row in rows if row).encode()
    inner = dialect_of(text)
    widths = set(map(len, inner.rows([text])))
    return inner if len(widths) == 1 and widths != {1} else None


def _in_blocks(lines: Iterator[str]) -> Iterator[bytes]:
    while block := "".join(islice(lines, 1000)):
        yield block.encode()


def _rewritten(rows: Iterator[list[str]], separator: str) -> Iterator[bytes]:
    while some := list(islice(rows, 1000)):
        csv.writer(lines := io.StringIO(), delimiter=separator, lineterminator="\n").writerows(some)
        yield lines.getvalue().encode()


def _is_spaced(lines: list[str]) -> bool:
    """As many words on every line, some of them figures. "Room 12" is one cell, though."""
    rows = [_WORD.findall(line) for line in lines if not line.startswith("#")]
    if len(rows) < 3 or len(widths := set(map(len, rows[1:]))) > 1 or len(rows[0]) < 2:
        return False
    if widths.pop() - len(rows[0]) not in (0, 1):  # R gives its row names no name
        return False
    figures = sum(all(map(is_figure, column)) for column in zip(*rows[1:], strict=True))
    is_one_value = all(map(is_figure, lines[1:])) and len(rows[0]) < 3  # a date and its time
    return figures > 1 and not is_one_value
