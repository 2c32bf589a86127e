"""Cuts delimited text into stretches of whole rows, which can be parsed side by side."""

from collections import deque
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from analysis.tables.formats.dialect import Dialect

SIZE = 2 << 20


class Stretch(NamedTuple):
    blocks: deque[bytes]
    lines_so_far: int


class Stretches:
    """What it says of the whole text holds once it has been gone through."""

    def __init__(self, blocks: Iterable[bytes], dialect: Dialect) -> None:
        self._blocks, self._dialect = filter(None, blocks), dialect
        self._breaks, self._ending = 0, b""
        self.are_well_quoted = True

    def __iter__(self) -> Iterator[Stretch]:
        rest = b""
        while text := self._enough(rest):
            whole, rest = self._cut(text)
            if not whole or not _is_well_quoted(whole, self._dialect):
                # Only a parser can tell any longer which line breaks are inside a cell.
                self.are_well_quoted = False
                yield self._counted([text, *self._blocks])
                return
            yield self._counted([whole])

    @property
    def is_open(self) -> bool:
        """No line break ends the text."""
        return not self._ending.endswith(b"\n")

    @property
    def lines(self) -> int:
        return self._breaks + self.is_open

    @property
    def last_line(self) -> bytes:
        return self._ending[self._ending.rfind(b"\n", 0, -1) + 1 :]

    def _enough(self, start: bytes) -> bytes:
        blocks, size = [start], len(start)
        while size < SIZE and (block := next(self._blocks, b"")):
            blocks.append(block)
            size += len(block)
        return b"".join(blocks)

    def _cut(self, text: bytes) -> tuple[bytes, bytes]:
        """After the last line break that has an even number of quotes before it."""
        if len(text) < SIZE:
            return text, b""
        quote, end = self._dialect.quote.encode(), text.rfind(b"\n") + 1
        quotes = _count(text, quote) - text.count(quote, end) if quote in text else 0
        while quotes % 2:
            start = text.rfind(b"\n", 0, end - 1) + 1
            quotes, end = quotes - text.count(quote, start, end), start
        return text[:end], text[end:]

    def _counted(self, blocks: list[bytes]) -> Stretch:
        self._breaks += sum(_count(block, b"\n") for block in blocks)
        self._ending = b"".join(blocks[-2:])
        return Stretch(deque(blocks), self._breaks)


def _count(text: bytes, mark: bytes) -> int:
    """Several times as quick as `bytes.count`."""
    return int(np.count_nonzero(np.frombuffer(text, np.uint8) == ord(mark)))


def _is_well_quoted(text: bytes, dialect: Dialect) -> bool:
    """Each quote that opens a cell is closed, at the cell's end."""
    if dialect.quote.encode() not in text:
        return True
    quote, ends = dialect.quote, rf"\x{ord(dialect.separator):02x}\n"
    cell = rf"(?:{quote}(?:[^{quote}]|{quote}{quote})*{quote}| *(?:[^ {quote}{ends}][^{ends}]*)?)"
    found = pc.match_substring_regex(pa.array([text]), rf"\A{cell}(?:[{ends}]{cell})*\z")
    return bool(found[0].as_py())
