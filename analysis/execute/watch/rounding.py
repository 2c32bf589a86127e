"""Round as Excel does, with a half going away from zero. Python would make 1234.5 into 1234."""

import builtins
from collections.abc import Callable
from typing import Any, Self

import numpy as np
import pandas as pd

# Excel keeps fifteen digits. A nudge beyond those decides a half, and a near miss in a long sum.
NUDGE, NOISE = 2**-49, 1e-14
LARGEST = 1e11  # above it, the nudge could reach a digit that is shown


class Shown(float):
    """A number on its way into text."""

    exact: float

    def __new__(cls, number: float) -> Self:
        shown = super().__new__(cls, _nudged(float(number)))
        shown.exact = float(number)
        return shown

    def __repr__(self) -> str:
        return repr(self.exact)

    def __format__(self, spec: str) -> str:
        return format(float(self) if "." in spec else self.exact, spec)


def shown(value: Any) -> Any:
    return Shown(value) if isinstance(value, float) else value


def formatted(value: Any, spec: str = "") -> str:
    """Stands in for `format`."""
    return format(shown(value), spec)


def filling(template: str) -> Callable[..., str]:
    """Stands in for a text's `format`."""
    return lambda *args, **named: template.format(*map(shown, args), **_all_shown(named))


def filled(template: str, values: Any) -> str:
    """Stands in for `%`."""
    if isinstance(values, tuple):
        return template % tuple(map(shown, values))
    return template % (_all_shown(values) if type(values) is dict else shown(values))


def rounded(number: Any, ndigits: Any = None) -> Any:
    """Stands in for `round`."""
    return _half_up(number, lambda each: builtins.round(each, ndigits))


def around(a: Any, decimals: Any = 0) -> Any:
    """Stands in for NumPy's and pandas' `round`."""
    numbers = a if hasattr(a, "round") else np.asarray(a)[()]
    return _half_up(numbers, lambda each: each.round(decimals))


def _half_up(numbers: Any, rounding: Callable[[Any], Any]) -> Any:
    plain = rounding(numbers)
    if isinstance(numbers, pd.DataFrame):
        for place in (n for n, kind in enumerate(numbers.dtypes) if kind.kind == "f"):
            column = numbers.iloc[:, place]
            plain.isetitem(place, _half_up(column, lambda x: rounding(x.to_frame()).iloc[:, 0]))
        return plain
    if isinstance(numbers, float):
        moved = rounding(_nudged(numbers))
        return moved if abs(moved - plain) > NOISE * abs(plain) else plain
    if isinstance(numbers, pd.Series | np.ndarray) and numbers.dtype in ("float64", "Float64"):
        moved = rounding(_nudged(numbers))
        differs = abs(moved - plain) > NOISE * abs(plain)
        return (
            plain.mask(differs, moved)
            if hasattr(plain, "mask")
            else np.where(differs, moved, plain)
        )
    return plain


def _nudged(numbers: Any) -> Any:
    return numbers * (1 + NUDGE * (abs(numbers) < LARGEST))


def _all_shown(named: dict[Any, Any]) -> dict[Any, Any]:
    return {name: shown(value) for name, value in named.items()}
