"""Round as Excel does, with a half going away from zero. Python would make 1234.5 into 1234."""

import builtins
import math
from typing import Any, Self

import numpy as np
import pandas as pd

LARGEST = 1e12  # beyond it, the nudge could reach a digit that is shown


class Shown(float):
    """A number on its way into text."""

    exact: float

    def __new__(cls, number: float) -> Self:
        shown = super().__new__(cls, nudged(number))
        shown.exact = float(number)
        return shown

    def __repr__(self) -> str:
        return repr(self.exact)

    def __format__(self, spec: str) -> str:
        return format(float(self) if "." in spec else self.exact, spec)


def shown(value: Any) -> Any:
    return Shown(value) if isinstance(value, float) else value


def rounded(number: Any, ndigits: Any = None) -> Any:
    """Stands in for `round`."""
    return builtins.round(nudged(number), ndigits)


def nudged(numbers: Any) -> Any:
    """Moved from zero by less than is ever shown, so that an exact half is no longer one."""
    if isinstance(numbers, pd.DataFrame):
        floats = numbers.copy(deep=False)
        for place in (n for n, kind in enumerate(numbers.dtypes) if kind.kind == "f"):
            floats.isetitem(place, nudged(numbers.iloc[:, place]))
        return floats
    if isinstance(numbers, float):
        # Excel keeps fifteen digits, and so is spared the noise of a long sum.
        snapped = float(f"{numbers:.15g}")
        moved = snapped + math.copysign(2 * math.ulp(snapped), snapped)
        return type(numbers)(moved) if 0 < abs(numbers) < LARGEST else numbers
    if isinstance(numbers, pd.Series | np.ndarray) and numbers.dtype in ("float64", "Float64"):
        return numbers * (1 + 2**-51 * (np.abs(numbers) < LARGEST))
    return numbers
