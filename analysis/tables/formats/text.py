"""Bytes to text, and the refusal of text that is something else."""

import io
import re
from collections.abc import Iterator
from itertools import filterfalse, islice
from typing import BinaryIO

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


def decode(file: BinaryIO) -> bytes:
    """The file's text as UTF-8, with every line ended by a line feed."""
    detector = chardetng_py.EncodingDetector()
    # It reads 6 MB a second, and learns nothing from lines of plain ASCII.
    sample = b"".join(islice(_telling_lines(file), 2000))
    detector.feed(_CURRENCY_SIGN.sub(b"\x80", sample), last=False)
    encoding = detector.guess(tld=None, allow_utf8=True).replace("cp874", "windows-874")
    output, lines = io.BytesIO(), io.IncrementalNewlineDecoder(None, translate=True)
    try:
        for block in webencodings.iter_decode(_blocks(file), encoding, errors="strict")[0]:
            if not output.tell():
                _refuse_other_kinds(block[:_PEEK].encode())
            for mark in _UNSEEN:
                block = block.replace(mark, "")
            output.write(lines.decode(block).encode())
    except UnicodeError as error:
        raise Problem("file_is_not_text") from error
    output.write(lines.decode("", final=True).encode())
    return output.getvalue()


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
