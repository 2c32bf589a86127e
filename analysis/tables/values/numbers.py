"""Reads numbers as people write them: with either decimal mark, signs, currencies, percentages."""

import re
from collections.abc import Sequence
from functools import cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from analysis.choices import COMMA, POINT
from analysis.tables.cells import CURRENCY, UNIT, Reading, all_match, cast_or_none
from analysis.tables.values import ids
from analysis.tables.values.outlines import Group, groups_of

Figures = NDArray[np.float64]

_MARKS = {POINT: ".", COMMA: ","}
_EITHER_MARK = r"^[-+]?([1-9]\d{0,2}\.\d{3}|\d+)$"
_PARTS = re.compile(r"(?P<before>[^9]*?)(?P<digits>(?<![^\W\d])[.,]9+|9(?:.*9)?)(?P<after>[^9]*)")
_SIGNS = re.compile(r"[-+−–△▲]?#|#[-+]|\(#\)")
_UNIT = re.compile(rf"(?<![^\W\d])(?:{CURRENCY}|%|(?<=#)\s?(?:{UNIT}))(?![^\W\d])")
_NO_CENTS = re.compile(r"#[.,][-–]+")  # as in 12,-
_ZERO = re.compile(rf"({CURRENCY})\s*-\?*|-\s*({CURRENCY})")  # as accounting formats show it


def read_plain(cells: pa.ChunkedArray) -> Reading | None:
    """The quick way, for numbers as programs write them. None if a closer look is needed."""
    values = cast_or_none(cells, pa.int64())
    values = cast_or_none(cells, pa.float64()) if values is None else values
    if values is None or ids.were_cast(cells, values):
        return None
    if values.type == pa.int64():
        return Reading(values, units=frozenset([""]))
    if not pc.all(pc.is_finite(values)).as_py() or all_match(cells, _EITHER_MARK):
        return None
    return Reading(values, POINT, units=frozenset([""]))


def read_numbers(cells: pa.StringArray, styles: Sequence[str]) -> list[Reading]:
    """One reading for each decimal mark."""
    values, units = np.full((len(styles), len(cells)), np.nan), set()
    outlines = []
    for group in groups_of(cells):
        if _ZERO.fullmatch(group.outline):
            values[:, group.rows] = 0
        elif (parts := _PARTS.fullmatch(group.outline)) and (affixes := _affixes(parts)):
            sign, unit = affixes
            outlines.append(parts["digits"])
            for row, style in zip(values, styles, strict=True):
                magnitudes = _magnitudes(group, parts, style == POINT, unit == "%")
                row[group.rows] = sign * magnitudes + 0.0  # never -0
            # A bare zero is the same in any unit.
            units |= {unit} if np.nan_to_num(values[:, group.rows]).any() else set()
    digits = "".join(outlines)
    are_whole = ["%" not in units and _MARKS[s] not in digits for s in styles]
    return [Reading(array, units=frozenset(units)) for array in map(_as_array, values, are_whole)]


def _affixes(parts: re.Match[str]) -> tuple[int, str] | None:
    """The sign and unit around the digits, if they are a number's: ($#) gives -1 and $."""
    shape = _NO_CENTS.sub("#", f"{parts['before']}#{parts['after']}")
    unit = _UNIT.search(shape)
    bare = "".join(_UNIT.sub("", shape, count=1).split())
    is_whole = not parts["digits"].strip("9")
    bare = bare.replace("#.", "#") if is_whole else bare
    if not _SIGNS.fullmatch(bare) or (is_whole and bare == "#+"):  # 65+ is no 65
        return None
    return (1 if bare.strip("+") == "#" else -1), (unit[0].strip() if unit else "")


def _magnitudes(group: Group, parts: re.Match[str], point: bool, percent: bool) -> Figures | float:
    """NaN for a cell that is no number with this decimal mark."""
    found = _digits_pattern(point).fullmatch(group.outline, *parts.span("digits"))
    if not found or (percent and found["exponent"]) or found["whole"].count("9") > 15:
        return np.nan

    def digits(part: str) -> NDArray[np.uint8]:
        outline, places = group.outline.encode(), group.places(*found.span(part))
        return group.cells[:, [i for i in places if outline[i] == ord("9")]]

    def letters(text: str) -> NDArray[np.uint8]:
        return np.tile(np.frombuffer(text.encode(), np.uint8), (len(group.rows), 1))

    whole, exponent = digits("whole"), group.cells[:, group.places(*found.span("exponent"))]
    # An exponent is exact where a division by 100 would leave 0.07000000000000001.
    text = np.hstack([whole, letters("."), digits("fraction"), exponent, letters("e-2" * percent)])
    cells = pa.array(np.ascontiguousarray(text).view(f"S{text.shape[1]}").ravel())
    is_padded = (text[:, 0] == ord("0")) & (whole.shape[1] > 1)  # an id, or 0,123 as thousands
    return np.where(is_padded, np.nan, cells.cast(pa.string()).cast(pa.float64()).to_numpy())


@cache
def _digits_pattern(point: bool) -> re.Pattern[str]:
    decimal, thousands = ".," if point else ",."
    lakhs = "|9{1,2}(,99)+,999" if point else ""
    whole = rf"9*|9{{1,3}}([{thousands}\s'’]999)+{lakhs}"
    return re.compile(
        rf"(?P<whole>{whole})(?P<fraction>([{decimal}]9+)?)(?P<exponent>([eE][-+]?99?)?)"
    )


def _as_array(figures: Figures, is_whole: bool) -> pa.Array:
    values = pa.array(figures, from_pandas=True)
    whole = cast_or_none(values, pa.int64()) if is_whole else None
    return values if whole is None else whole
