"""What cells look like, and one way of reading a column of them."""

import re
from functools import lru_cache
from typing import Literal, NamedTuple, cast

import pyarrow as pa
import pyarrow.compute as pc

from analysis.tables.notes import Remark
from analysis.tables.values.spellings import MONTHS

# Spellings of "no value". They count only among numbers, dates and booleans.
PLAIN_MISSING = {"", "NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "NaT", "NULL", "null", r"\N"}
MISSING = PLAIN_MISSING | {
    *("-", "--", "---", "–", "—", "－", ".", "..", "...", "…", "?", "k.A.", "n.d."),
    *("na", "n.a.", "N.A.", "None", "none", "Null", "nil", "missing", "Missing", "MISSING"),
    *("#DIV/0!", "#VALUE!", "#REF!", "#NUM!", "#NAME?", "#NULL!", "#NV", "0000-00-00"),
    *("#SPILL!", "#CALC!", "#WERT!", "#BEZUG!", "#N/D", "#Н/Д", "#ДЕЛ/0!", "0000-00-00 00:00:00"),
    *(
        "N/a",
        "NAN",
        "(null)",
        "(blank)",
        "n/d",
        "N/D",
        "nd",
        "ND",
        "n.v.",
        ":",
        "―",
        "−",
        "‐",
        "ー",
    ),
    *("(NA)", "(X)", "(B)", "(D)", "(S)", "(Z)", "[x]", "[c]", "[z]", "k. A.", "/"),
    *("*" * length for length in range(1, 9)),
}
CURRENCY = (
    r"[A-Z]{0,2}[$¢£¥￥฿₠-₿]|[千万百]{0,2}[円元]|k[€$£]|TEUR|원|kr\.?|zł|Kč|Ft|Rs\.?|Rp|Fr\.|руб\.?|USD|EUR|GBP|JPY|CHF|CAD|AUD|NZD"
    r"|CNY|RMB|INR|KRW|SEK|NOK|DKK|PLN|CZK|HUF|BRL|MXN|ZAR|SGD|HKD|RUB|TRY|AED"
    r"|SAR|ILS|THB|IDR|MYR|PHP|VND|TWD|RON|UAH|NGN|KES|EGP|ARS|CLP|COP|lei|грн\.?|TL|RM|Euros?"
)
# Not K, M, B or m: after a number they are as often thousands and millions.
UNIT = (
    r"[kmµ]?g|t|lbs?|oz|[kcm]m|k?m[²³]|ha|mi|ft|m?[lL]|[kMG]?Wh|[kM]W|km/h|mph|h|hrs|min|ms|sec"
    r"|°[CF]|[℃℉]|pcs|units|hours|days|months|years|[KMGT]B|[人件個枚台歳명개건]|шт\.?|кг"
)
BOOLEANS = (
    ["false", "falsch", "faux", "falso", "onwaar", "ложь"],
    ["true", "wahr", "vrai", "verdadero", "waar", "истина"],
)

Kind = Literal["blank", "year", "code", "date", "number", "boolean", "word"]
_AFFIX = rf"(?:[-+−–△▲()%％￡＄－＋\s]|{CURRENCY})*"
_MONTH = rf"(?=[^\W\d]{{3}})(?:{'|'.join(MONTHS)})"  # the look ahead spares numbers the list
_WEEKDAY = r"(?:[^\W\d]{2,10}\.?, |(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.? )"
_DATE_STARTS = [
    r"\d{1,4}(?:[-/／年년] ?\d\d?|\. ?\d\d?\. ?\d(?!\d\d\b))",
    rf"\d{{1,4}}\w{{0,2}}[-/. ]*(?:de |of )?{_MONTH}[-/., ]*(?:de )?\d\d",
    rf"{_MONTH}[-/. ]*\d\d?\w{{0,2}}\b[-/., ]+\d\d",
    r"[令平昭][和成] ?[\d元]+年|[RHS]\d\d?[./]\d\d?[./]\d",
]
_KINDS: dict[Kind, str] = {
    "year": r"(?:19|20)\d\d(?:\.0)?",
    "code": r"0\d+",
    "date": rf"(?i:{_WEEKDAY}?(?:{'|'.join(_DATE_STARTS)})).{{0,40}}",
    "number": rf"{_AFFIX}[.,]?\d[\d.,，．'’\s]*(?:[eE][-+]?\d+)?(?:{UNIT})?{_AFFIX}",
    "boolean": f"(?i:{'|'.join(BOOLEANS[0] + BOOLEANS[1])})",
}
_KIND = re.compile("|".join(f"(?P<{kind}>{pattern})" for kind, pattern in _KINDS.items()))


class Reading(NamedTuple):
    """A column's values, null wherever a cell did not convert."""

    values: pa.ChunkedArray
    style: str = ""
    """The choice that it relies on, such as a decimal comma."""
    remarks: tuple[Remark, ...] = ()
    units: frozenset[str] = frozenset()
    """Those that its numbers were written with; "" for none."""


@lru_cache(maxsize=20_000)
def kind_of(cell: str) -> Kind:
    """A quick impression, good for choosing what to try. It converts nothing."""
    if cell in MISSING:
        return "blank"
    match = _KIND.fullmatch(cell) if len(cell) < 80 else None
    return cast(Kind, match.lastgroup) if match else "word"


def is_figure(cell: str) -> bool:
    return kind_of(cell) in ("year", "code", "date", "number")


def is_written(column: pa.ChunkedArray) -> bool:
    """True of cells as they came, and false once they have a type."""
    return bool(column.type == pa.string() or pa.types.is_struct(column.type))


def is_numeric(column: pa.ChunkedArray) -> bool:
    return bool(pa.types.is_integer(column.type) or pa.types.is_floating(column.type))


def text_of(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """The text of a column, which may be of stored cells."""
    text = pc.struct_field(column, "text") if pa.types.is_struct(column.type) else column
    return text.fill_null("") if text.null_count else text


def is_empty(column: pa.ChunkedArray) -> bool:
    return not any(pc.any(pc.not_equal(text_of(chunk), "")).as_py() for chunk in column.chunks)


def any_match(cells: pa.ChunkedArray, pattern: str) -> bool:
    return bool(len(cells) and pc.any(pc.match_substring_regex(cells, pattern)).as_py())


def all_match(cells: pa.ChunkedArray, pattern: str) -> bool:
    """The first few cells usually settle it."""
    matches = (pc.match_substring_regex(part, pattern) for part in (cells[:100], cells))
    return all(pc.all(each).as_py() is not False for each in matches)


def largest(values: pa.ChunkedArray) -> float:
    """The greatest size, whatever its sign."""
    return max(abs(end or 0) for end in pc.min_max(values).as_py().values())


def only(cells: pa.Array, keep: pa.Array) -> pa.Array:
    return pc.if_else(keep, cells, pa.scalar(None, cells.type))


def cast_or_none(cells: pa.Array, target: pa.DataType) -> pa.Array | None:
    try:
        cells[:20].cast(target)  # a failing cast is slow, so let it fail on a few
        return cells.cast(target)
    except (pa.ArrowInvalid, pa.ArrowNotImplementedError):
        return None
