"""What cells look like, and one way of reading a column of them."""

import re
from typing import Literal, NamedTuple, cast

import pyarrow as pa
import pyarrow.compute as pc

from analysis.tables.notes import Remark

# Spellings of "no value". They count only among numbers, dates and booleans.
PLAIN_MISSING = {"", "NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "NaT", "NULL", "null", r"\N"}
MISSING = PLAIN_MISSING | {
    *("-", "--", "---", "–", "—", "－", ".", "..", "...", "…", "?", "k.A.", "n.d."),
    *("na", "n.a.", "N.A.", "None", "none", "Null", "nil", "missing", "Missing", "MISSING"),
    *("#DIV/0!", "#VALUE!", "#REF!", "#NUM!", "#NAME?", "#NULL!", "#NV", "0000-00-00"),
    *("*" * length for length in range(1, 9)),
}
CURRENCY = (
    r"[A-Z]{0,2}[$¢£¥฿₠-₿円元원]|kr\.?|zł|Kč|Ft|Rs\.?|Rp|Fr\.|руб\.?|USD|EUR|GBP|JPY|CHF|CAD|AUD|NZD"
    r"|CNY|RMB|INR|KRW|SEK|NOK|DKK|PLN|CZK|HUF|BRL|MXN|ZAR|SGD|HKD|RUB|TRY|AED"
)

Kind = Literal["blank", "year", "code", "date", "number", "boolean", "word"]
_AFFIX = rf"(?:[-+−–△▲()%％￥￡＄－\s]|{CURRENCY})*"
_KINDS: dict[Kind, str] = {
    "year": r"(?:19|20)\d\d",
    "code": r"0\d+",
    "date": r"(?:[^\W\d]{3,9}[., ]+)?(?:\d{1,4}(?:[-/年년] ?\d\d?|\. ?\d\d?\. ?\d(?!\d\d\b))"
    r"|(?:\d{1,4}\w{0,2}[-/. ]+(?:de )?[^\W\d]{3,10}|[^\W\d]{3,10}[-/. ]*\d\d?\w{0,2}\b)"
    r"[-/., ]+(?:de )?\d\d).{0,40}",
    "number": rf"{_AFFIX}[.,]?\d[\d.,，．'’\s]*(?:[eE][-+]?\d+)?{_AFFIX}",
    "boolean": r"(?i:true|false)",
}
_KIND = re.compile("|".join(f"(?P<{kind}>{pattern})" for kind, pattern in _KINDS.items()))


class Reading(NamedTuple):
    """A column's values, null wherever a cell did not convert.

    `style` is the convention that the reading relies on, and is also the key of the note
    that owns up to it when the file would allow another.
    """

    values: pa.Array
    style: str = ""
    remarks: tuple[Remark, ...] = ()


def kind_of(cell: str) -> Kind:
    """A quick impression, good for choosing what to try. It converts nothing."""
    if cell in MISSING:
        return "blank"
    match = _KIND.fullmatch(cell) if len(cell) < 80 else None
    return cast(Kind, match.lastgroup) if match else "word"


def only(cells: pa.Array, keep: pa.Array) -> pa.Array:
    return pc.if_else(keep, cells, pa.scalar(None, cells.type))


def cast_or_none(cells: pa.Array, target: pa.DataType) -> pa.Array | None:
    try:
        cells[:20].cast(target)  # a failing cast is slow, so let it fail on a few
        return cells.cast(target)
    except pa.ArrowInvalid:
        return None
