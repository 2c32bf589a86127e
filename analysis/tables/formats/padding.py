"""Takes out the spaces that Arrow would read as content: before quotes, or between columns."""

import csv
import io
import re

from analysis.tables.cells import is_figure
from analysis.tables.formats.dialect import ONE_COLUMN, SAMPLE_BYTES, Dialect, first_lines

_WORD = re.compile(r'"[^"]*"|\S+')


def unpadded(text: bytes, dialect: Dialect) -> tuple[bytes, Dialect]:
    if dialect.separator == ONE_COLUMN and _is_spaced(first_lines(text)):
        dialect = Dialect(" ")
    elif re.search(re.escape(dialect.separator.encode()) + rb' +"[^"]', text[:SAMPLE_BYTES]):
        text = re.sub(rb'" +(?=%b|\n)' % re.escape(dialect.separator.encode()), b'"', text)
    else:
        return text, dialect
    lines = io.TextIOWrapper(output := io.BytesIO(), encoding="utf-8")
    writer = csv.writer(lines, delimiter=dialect.separator, lineterminator="\n")
    writer.writerows(dialect.whole_rows(text))
    lines.flush()
    return output.getvalue(), Dialect(dialect.separator)


def _is_spaced(lines: list[str]) -> bool:
    """As many words on every line, some of them figures. "Room 12" is one cell, though."""
    rows = [_WORD.findall(line) for line in lines if not line.startswith("#")]
    if len(rows) < 3 or len({len(row) for row in rows}) > 1 or len(rows[0]) < 2:
        return False
    figures = sum(all(map(is_figure, column)) for column in zip(*rows[1:], strict=True))
    is_one_value = all(map(is_figure, lines[1:])) and len(rows[0]) < 3  # a date and its time
    return figures > 1 and not is_one_value
