"""Bytes to text, and the refusal of text that is something else."""

import io
import re
from collections.abc import Iterable, Iterator
from itertools import filterfalse, islice
from typing import Any, BinaryIO

import chardetng_py
import webencodings

from analysis.results import Problem

# Python loads a codec from disk on first use, which the sandbox forbids.
for _label in set(webencodings.LABELS.values()):
    webencodings.lookup(_label)

_MARKUP = {
    "file_is_web_page": rb"(?is)\s*(<\?xml[^>]*>\s*)?"
    rb"<(!doctype html|!--|(html|head|body|table|meta|div|script|style)[\s>])|MIME-Version:.*<html",
    "file_is_xml": rb"\s*<\?xml",
}
_CONTROLS = re.compile(rb"[\x00-\x08\x0e-\x19]")
# Left by fixed-width exports, DOS, files joined together and text copied from a screen.
_UNSEEN = "\0\x1a\ufeff\u200b\u200e\u200f"
# Made for prose, the detector takes the £ or ¥ of an amount for a Polish letter. It knows the €.
_CURRENCY_SIGN = re.compile(rb"(?<![\w\x80-\xff])[\xa3\xa5](?=[\0-?]|(m|k|bn)\b)")
_BLOCK, _PEEK = 1 << 20, 65_536


class Text:
    """A file's text as UTF-8, with every line ended by a line feed. It is decoded on each use."""

    def __init__(self, file: BinaryIO) -> None:
        detector = chardetng_py.EncodingDetector()
        # It reads 6 MB a second, and learns nothing from lines of plain ASCII.
        sample = b"".join(islice(_telling_lines(file), 2000))
        detector.feed(_CURRENCY_SIGN.sub(b"\x80", sample), last=False)
        self._encoding = detector.guess(tld=None, allow_utf8=True).replace("cp874", "windows-874")
        self._file = file
        self.start = next(iter(self))

    def __iter__(self) -> Iterator[bytes]:
        lines, is_first = io.IncrementalNewlineDecoder(None, translate=True), True
        try:
            for block in webencodings.iter_decode(_blocks(self._file), self._encoding, "strict")[0]:
                if is_first:
                    _refuse_other_kinds(block[:_PEEK].encode())
                    is_first = False
                for mark in filter(block.__contains__, _UNSEEN):
                    block = block.replace(mark, "")
                yield lines.decode(block).encode()
        except UnicodeError as error:
            raise Problem("file_is_not_text") from error
        yield lines.decode("", final=True).encode()


class _Joined(io.RawIOBase):
    def __init__(self, blocks: Iterable[bytes]) -> None:
        self._blocks, self._rest = filter(None, blocks), memoryview(b"")

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        self._rest = self._rest or memoryview(next(self._blocks, b""))
        count = min(len(buffer), len(self._rest))
        buffer[:count], self._rest = self._rest[:count], self._rest[count:]
        return count


def as_file(blocks: Iterable[bytes]) -> BinaryIO:
    return io.BufferedReader(_Joined(blocks))


def _blocks(file: BinaryIO) -> Iterator[bytes]:
    file.seek(0)
    while block := file.read(_BLOCK):
        yield block + file.readline(_BLOCK)


def _telling_lines(file: BinaryIO) -> Iterator[bytes]:
    for block in filterfalse(bytes.isascii, _blocks(file)):
        yield from filterfalse(bytes.isascii, block.splitlines(keepends=True))


def _refuse_other_kinds(start: bytes) -> None:
    for key, pattern in _MARKUP.items():
        if re.match(pattern, start):
            raise Problem(key)
    if len(_CONTROLS.findall(start)) > max(1, len(start) // 100):
        raise Problem("file_is_not_text")
