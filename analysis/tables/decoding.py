"""Bytes to text, and the refusal of files that are something else."""

import io
import re
from itertools import filterfalse, islice

import chardetng_py
import webencodings

from analysis.results import Problem

# Python loads a codec from disk on first use, which the sandbox forbids.
for _label in set(webencodings.LABELS.values()):
    webencodings.lookup(_label)

_SIGNATURES = {
    "file_is_workbook": rb"PK\x03\x04.*(xl/|opendocument\.spreadsheet|\.iwa)",
    "file_is_office_document": rb"\xd0\xcf\x11\xe0|PK\x03\x04.*(word/|ppt/|opendocument)",
    "file_is_archive": rb"PK\x03\x04|PK\x05\x06|\x1f\x8b|7z\xbc\xaf|Rar!\x1a|BZh\d1AY|\xfd7zXZ",
    "file_is_parquet": rb"PAR1\x15",
    "file_is_pdf": rb"%PDF-\d",
    "file_is_image": rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|RIFF....WEBP|II\*\0|MM\0\*|....ftyphei",
}
_TEXT_FORMATS = {
    "file_is_web_page": r"(?i)\s*<(!doctype html|!--|(html|head|body|table|meta|div|script)[\s>])",
    "file_is_xml": r"\s*<\?xml",
    "file_is_json": r'\s*(\[\s*)*\{\s*("[^"\n]*"\s*:|\})|\s*\[\s*(\[|["\d][^\]]*\]\s*\Z)',
}
_CONTROLS = re.compile(r"[\x00-\x08\x0e-\x19]")
_PEEK = 65_536


def decode(data: bytes) -> bytes:
    """The file's text as UTF-8, with every line ended by a line feed."""
    _refuse_by_signature(data)
    try:
        encoding = chardetng_py.detect(_telling_lines(data), allow_utf8=True)
        text: str = webencodings.decode(data, encoding, errors="strict")[0]
    except UnicodeError as error:
        raise Problem("file_is_not_text") from error
    _refuse_by_text(text[:_PEEK])
    if "\r" in text:
        text = text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
    return text.rstrip("\x1a\0").encode()


def _telling_lines(data: bytes) -> bytes:
    """The detector reads 6 MB a second, and learns nothing from lines of plain ASCII."""
    lines = filterfalse(bytes.isascii, io.BytesIO(data))
    return b"".join(islice(lines, 2000)) or data[:_PEEK]


def _refuse_by_signature(data: bytes) -> None:
    ends = data[:_PEEK] + data[-_PEEK:]  # a zip lists its members at the end
    for key, signature in _SIGNATURES.items():
        if re.match(signature, ends, re.DOTALL):
            raise Problem(key)


def _refuse_by_text(text: str) -> None:
    for key, pattern in _TEXT_FORMATS.items():
        if re.match(pattern, text):
            raise Problem(key)
    if len(_CONTROLS.findall(text)) > max(1, len(text) // 100):
        raise Problem("file_is_not_text")
