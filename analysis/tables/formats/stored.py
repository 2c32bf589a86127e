"""Cells whose format knows which are numbers. Those are never read from their text."""

import json
import math
from collections.abc import Callable, Sequence
from datetime import timedelta
from typing import Any, Self

import pyarrow as pa
import pyarrow.compute as pc
from python_calamine import CellError

_EXACT, _NO_EXPONENT = 2**53, 1e10
_PARTS = ["text", "number"]


class Shown(float):
    """A number, and the unit that its format shows."""

    unit: str

    def __new__(cls, number: float, unit: str) -> Self:
        shown = super().__new__(cls, number)
        shown.unit = unit
        return shown

    def __str__(self) -> str:
        return f"{self * 100:.15g}%" if self.unit == "%" else f"{_digits(self)} {self.unit}"


def stored(cells: Sequence[Any]) -> pa.StructArray:
    """Each cell's text, and its number if it is one."""
    kinds = set(map(type, cells)) - {type(None)}
    numbers = pa.nulls(len(cells), pa.float64())
    if kinds & {int, float, Shown}:
        numbers = pa.array([c if _is_exact(c) else None for c in cells], pa.float64())
    are_all_exact = kinds <= {int, float} and numbers.null_count == cells.count(None)
    if are_all_exact and (pc.max(pc.abs(numbers)).as_py() or 0) < _NO_EXPONENT:
        return pa.StructArray.from_arrays([numbers.cast(pa.string()), numbers], _PARTS)
    texts = cells if kinds <= {str} else list(map(text_for, cells))
    text = pc.utf8_trim_whitespace(pa.array(texts, pa.string()))
    return pa.StructArray.from_arrays([text, numbers], _PARTS)


def text_for(cell: object) -> str:
    return _WRITERS.get(type(cell), str)(cell)


def _is_exact(cell: object) -> bool:
    if isinstance(cell, float):
        return math.isfinite(cell)
    return type(cell) is int and -_EXACT < cell < _EXACT


def _digits(number: float) -> str:
    return f"{number:.0f}" if number.is_integer() and abs(number) < 1e21 else repr(number)


def _duration(span: timedelta) -> str:
    minutes, rest = divmod(abs(span), timedelta(minutes=1))
    seconds = f"{rest.total_seconds():09.6f}".rstrip("0").rstrip(".")
    return f"{'-' * (span.days < 0)}{minutes // 60}:{minutes % 60:02}:{seconds}"


def _json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, default=str)


_WRITERS: dict[type, Callable[[Any], str]] = {
    type(None): lambda _: "",
    float: _digits,
    timedelta: _duration,
    CellError: lambda error: error.value,
    bytes: bytes.hex,
    list: _json,
    dict: _json,
}
