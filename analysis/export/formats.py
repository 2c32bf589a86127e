"""How a column looks in Excel, judged from its first cells."""

import math
import unicodedata
from collections.abc import Sequence
from typing import NamedTuple

from analysis.export.order import Heading, Value

TOO_LONG = 10**15  # Excel keeps fifteen digits
NARROWEST, WIDEST = 9, 60


class Style(NamedTuple):
    whole: str
    """The format of a whole number."""
    fraction: str
    width: float
    is_numeric: bool
    has_long_ids: bool


def style_of(heading: Heading, sample: Sequence[Value]) -> Style:
    numbers = [x for x in sample if type(x) in (int, float) and isinstance(x, int | float)]
    finite = [x for x in numbers if isinstance(x, int) or math.isfinite(x)]
    are_whole = all(x % 1 == 0 for x in finite)
    fraction = _fraction(heading["unit"], finite)
    whole = _whole(heading, finite) if are_whole and heading["unit"] != "%" else fraction
    has_long_ids = any(isinstance(x, int) and abs(x) >= TOO_LONG for x in finite)
    widest = max([width_of(heading["text"]) + 2, *map(_width, sample)])
    width = min(max(widest + 2, NARROWEST), WIDEST)
    is_numeric = bool(numbers) and not has_long_ids and not any(isinstance(x, str) for x in sample)
    return Style(whole, fraction, width, is_numeric, has_long_ids)


def width_of(text: str) -> int:
    return sum(1 + (unicodedata.east_asian_width(each) in "WF") for each in text)


def _whole(heading: Heading, numbers: list[int | float]) -> str:
    are_years = all(1800 <= number <= 2200 for number in numbers)
    is_plain = not heading["unit"] and (heading["is_label"] or are_years)
    return "0" if is_plain else f"{_sign(heading['unit'])}#,##0"


def _fraction(unit: str, numbers: list[int | float]) -> str:
    if unit == "%":
        return "0.0#%"
    least = min((abs(number) for number in numbers if number), default=1)
    if not unit and least < 0.001:
        return "General"
    are_small = all(abs(number) < 1 for number in numbers)
    return f"{_sign(unit)}#,##0.00{'##' * (are_small or least < 0.01)}"


def _sign(unit: str) -> str:
    """A currency's. Any other unit stands in the heading alone."""
    is_sign = unit and unicodedata.category(unit[-1]) == "Sc" and len(unit) <= 4
    return f'"{unit}"' if is_sign and (not unit[:-1] or unit[:-1].isalpha()) else ""


def _width(value: Value) -> int:
    if isinstance(value, float):
        return len(f"{value:,.2f}") + 4
    if isinstance(value, int):
        return len(f"{value:,}") + 3
    if isinstance(value, list):
        return min(len(value[0]), 19) + 1
    return width_of((value or "")[:WIDEST])
