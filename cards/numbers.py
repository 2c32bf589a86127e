"""Show figures as a spreadsheet's user expects them, leaving years and ids alone."""

import re
import unicodedata
from collections.abc import Sequence
from decimal import ROUND_HALF_UP, Context, Decimal

from analysis.data import Cell
from cards.wording import say

LABEL_WORDS = {"id", "code", "zip", "postcode", "phone", "sku", "no", "nr", "number", "index"}
LABEL_ENDINGS = ("番号", "コード", "번호", "코드", "编号", "代码")
SIGNIFICANT = 4
ROUNDING = Context(prec=60, rounding=ROUND_HALF_UP)


def is_label(name: str) -> bool:
    """True for a column whose numbers name things rather than measure them."""
    words = re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", name)
    if name.lower() == "year" or name.endswith(LABEL_ENDINGS):
        return True
    return bool(words) and words[-1].lower() in LABEL_WORDS


def is_number(cell: object) -> bool:
    return isinstance(cell, int | float) and not isinstance(cell, bool)


def format_column(name: str, cells: Sequence[Cell], unit: str = "") -> list[str]:
    if unit == "%":
        return [f"{_percentage(cell)}%" if is_number(cell) else _other(cell) for cell in cells]
    numbers = [_decimal(cell) for cell in cells if is_number(cell)]
    whole = all(number == number.to_integral_value() for number in numbers)
    are_years = all(1800 <= number <= 2200 for number in numbers)
    plain = whole and not unit and (is_label(name) or are_years)
    return [
        _number(_decimal(cell), whole=whole, plain=plain) if is_number(cell) else _other(cell)
        for cell in cells
    ]


def with_unit(value: Cell, unit: str) -> str:
    [shown] = format_column("", [value], unit)
    if unit in ("", "%") or not is_number(value):
        return shown
    if unicodedata.category(unit[-1]) == "Sc":
        return re.sub("^-?", lambda minus: minus[0] + unit, shown)
    gap = say("join_wide_unit") if unicodedata.east_asian_width(unit[0]) == "W" else " "
    return f"{shown}{gap}{unit}"


def tidy_sentence(text: str) -> str:
    """Round what was put into it with all of a float's digits."""

    def rounded(match: re.Match[str]) -> str:
        is_noisy = len(match[0].replace(".", "").lstrip("0")) > 14
        return format_column("", [float(match[0])])[0] if is_noisy else match[0]

    return re.sub(r"(?<![\w.,])\d{1,300}\.\d{4,}(?![\w]|\.\d)", rounded, text, flags=re.ASCII)


def _percentage(cell: Cell) -> str:
    shown = _number(_decimal(cell) * 100, whole=False, plain=False)
    return re.sub(r"\.?0+$", "", shown) if "." in shown and "e" not in shown else shown


def _decimal(cell: Cell) -> Decimal:
    """Fifteen digits, as in Excel: the rest of a float is noise that would spoil rounding."""
    return Decimal(cell) if isinstance(cell, int) else Decimal(f"{cell:.15g}")


def _number(number: Decimal, *, whole: bool, plain: bool) -> str:
    if not -7 < number.adjusted() < 20:
        return f"{number:.{SIGNIFICANT}g}"
    places = 0 if whole else 2
    if abs(number) < 1 and not whole:
        needed = -int(number.normalize().as_tuple().exponent)
        places = max(2, min(needed, SIGNIFICANT - 1 - number.adjusted()))
    rounded = ROUNDING.quantize(number, Decimal(1).scaleb(-places))
    return f"{rounded:zf}" if plain else f"{rounded:z,f}"


def _other(cell: Cell) -> str:
    return "" if cell is None else re.sub(r"^(\d{4}-\d\d-\d\d)T(?=\d\d:)", r"\1 ", str(cell))
