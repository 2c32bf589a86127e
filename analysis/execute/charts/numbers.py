"""Write numbers plainly, and round them as Excel does: a half goes away from zero."""

import math
import re
from collections.abc import Iterable, Sequence
from decimal import ROUND_HALF_UP, Context, Decimal

from matplotlib.ticker import Formatter

ROUNDING = Context(prec=400, rounding=ROUND_HALF_UP)
UNITS = [(1e12, "T"), (1e9, "B"), (1e6, "M")]
FIGURE = re.compile(r"\d[\d,]*(?:\.(\d+))?(e\+\d+)?")


def rounded(number: float, places: int) -> Decimal:
    """From fifteen digits: the rest of a float is noise that would spoil rounding."""
    return ROUNDING.quantize(Decimal(f"{number:.15g}"), Decimal(1).scaleb(-places))


def plain(number: float) -> str:
    """Whole from a thousand up, and otherwise with no more decimals than a label needs."""
    if not 1e-9 < abs(number) < 1e18:
        return f"{number:zg}"
    places = 0 if abs(number) >= 1000 else max(2, 2 - math.floor(math.log10(abs(number))))
    return f"{rounded(number, places).normalize():,f}"


def reround(label: str, values: Iterable[float]) -> str:
    """Mend a label that shows one of the values with an exponent, or rounded as Python does."""
    figures = list(FIGURE.finditer(label))
    if len(figures) != 1:
        return label
    (figure,) = figures
    mended = {_mend(figure, abs(value)) for value in values if math.isfinite(value)} - {""}
    label = label.replace(figure[0], mended.pop()) if len(mended) == 1 else label
    return re.sub(r"^-(?=0(\.0+)?%?$)", "", label)


def _mend(figure: re.Match[str], value: float) -> str:
    places, comma = len(figure[1] or ""), "," * ("," in figure[0])
    if figure[2]:
        return plain(value) if f"{value:.{places}e}" == figure[0] else ""
    is_shown = f"{value:{comma}.{places}f}" == figure[0]
    return f"{rounded(value, places):{comma}f}" if is_shown else ""


class Plain(Formatter):
    """1.5M or 20,000, where matplotlib would write 1.5 under a small "1e6"."""

    def __init__(self, *, even: bool = True) -> None:
        self.even = even

    def __call__(self, x: float, pos: int | None = None) -> str:
        return _alike([x])[0]

    def format_ticks(self, values: Sequence[float]) -> list[str]:
        return _alike(values) if self.even else [self(value) for value in values]


def _alike(values: Sequence[float]) -> list[str]:
    """Ticks share one unit and one number of decimals."""
    top = max(map(abs, values), default=0)
    if top and not 1e-7 < top < 1e16:
        return [f"{value:z.6g}" for value in values]
    if len(values) > 1 and all(1800 <= value <= 2200 and value % 1 == 0 for value in values):
        return [f"{value:.0f}" for value in values]  # years
    unit, suffix = next(
        (each for each in UNITS if top >= each[0] and _places(values, each[0]) <= 2), (1, "")
    )
    places = _places(values, unit)
    return [
        f"{rounded(value / unit, places):z,f}{suffix}" if abs(value) > top * 1e-12 else "0"
        for value in values
    ]


def _places(values: Sequence[float], unit: float) -> int:
    """The fewest decimals that show every value as it is."""
    scaled = [value / unit for value in values]
    span = (max(scaled) - min(scaled) or abs(scaled[0])) if scaled else 0
    exact = (n for n in range(12) if all(abs(round(v, n) - v) <= span * 1e-4 for v in scaled))
    return next(exact, 12)
