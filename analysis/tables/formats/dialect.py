"""How a text parts its cells."""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import NamedTuple

from clevercsv import Detector

from analysis.results import Problem
from analysis.tables.cells import kind_of
from analysis.tables.formats.text import as_file

DECLARATION = re.compile(rb'"?sep=([\t -~])"?[,;\t]*\n', re.IGNORECASE)
ONE_COLUMN = "\x1f"
SAMPLE_BYTES = 32_768
csv.field_size_limit(2**31 - 1)


class Dialect(NamedTuple):
    separator: str
    quote: str = '"'
    escapes_quotes: bool = False
    """With a backslash. Any other backslash is content, as in a path."""

    def rows(self, blocks: Iterable[bytes], strict: bool = False) -> Iterator[list[str]]:
        return csv.reader(
            io.TextIOWrapper(as_file(blocks), encoding="utf-8"),
            delimiter=self.separator,
            quotechar=self.quote,
            skipinitialspace=strict,
            strict=strict,
        )

    def whole_rows(self, blocks: Iterable[bytes], first: int = 1) -> Iterator[list[str]]:
        """Raises `Problem` at a quote that is not closed."""
        try:
            for row in self.rows(blocks, strict=True):
                first += 1
                yield row
        except csv.Error as error:
            raise Problem("quote_not_closed", row=first) from error


def dialect_of(text: bytes) -> Dialect:
    if declared := DECLARATION.match(text):
        return Dialect(declared[1].decode())
    lines = first_lines(text)
    if _is_one_column(lines):
        return Dialect(ONE_COLUMN)
    sample = "\n".join(lines)
    candidates = _candidates(sample)
    if not (found := Detector().detect(sample, delimiters=candidates)):
        return Dialect(max(candidates, key=sample.count))
    return Dialect(
        found.delimiter or ONE_COLUMN,
        "'" if found.quotechar == "'" else '"',
        found.escapechar == "\\",
    )


def first_lines(text: bytes) -> list[str]:
    lines = text[:SAMPLE_BYTES].decode(errors="ignore").split("\n")
    whole = lines[:-1] if len(text) > SAMPLE_BYTES and len(lines) > 1 else lines
    return list(islice(filter(str.strip, whole), 100))


def _candidates(sample: str) -> str:
    """Decimal commas can be on every row of data, but a separator is in the header too."""
    lines = re.sub(r'"[^"]*"', "", sample).split("\n")
    on = {mark: sum(mark in line for line in lines) for mark in ",;\t|"}
    return ";\t|" if max(on[";"], on["\t"] - 1, on["|"] - 1) >= on[","] > 0 else ",;\t|"


def _is_one_column(lines: list[str]) -> bool:
    """Under a single name, the commas in 1,5 and in Lee, Ann belong to the cells."""
    lines = [line for line in lines if line != '""']  # an empty cell
    if not lines or re.search(r"[,;\t|]", lines[0]):
        return False
    if all(kind_of(line) in ("number", "blank") for line in lines[1:]):
        return True
    counts = {line.count(",") for line in lines[1:]}
    is_prose = not any(re.search(r',\S|[;\t|"]', line) for line in lines)
    is_names = counts == {1} and " " not in lines[0] and not re.search(r"\d", "".join(lines))
    has_figures = any(kind_of(cell) != "word" for line in lines for cell in line.split(", ")[1:])
    return is_prose and (is_names or (len(counts) > 1 and not has_figures))
