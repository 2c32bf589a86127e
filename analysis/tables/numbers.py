"""Reads numbers as people write them: with either decimal mark, signs, currencies, percentages."""

import re
from collections.abc import Sequence
from functools import cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from analysis.choices import POINT
from analysis.tables.cells import CURRENCY, UNIT, Reading, cast_or_none
from analysis.tables.outlines import Group, groups_of

Figures = NDArray[np.float64]

# As numbers these would lose zeros or digits, or are part numbers and telephone numbers.
_IDENTIFIER = r"^(-?0[\dxX]\w*|\d+E\d+|\+\d{9,})$"
_LONG, _SHORT = r"^-?\d{16,}$", r"^-?\d{1,11}$"
_EITHER_MARK = r"^[-+]?([1-9]\d{0,2}\.\d{3}|\d+)$"
_PARTS = re.compile(r"(?P<before>[^9]*?)(?P<digits>(?<![^\W\d])[.,]9+|9(?:.*9)?)(?P<after>[^9]*)")
_SIGNS = re.compile(r"[-+−–△▲]?#|#[-+]|\(#\)")
_UNIT = re.compile(rf"(?<![^\W\d])(?:{CURRENCY}|%|(?<=#)\s?(?:{UNIT}))(?![^\W\d])")
_NO_CENTS = re.compile(r"#[.,][-–]*")  # as in 12,- and 12.
_ZERO = re.compile(rf"({CURRENCY})\s*-\?*|-\s*({CURRENCY})")  # as accounting formats show it


def read_plain(cells: pa.ChunkedArray) -> Reading | None:
    """The quick way, for numbers as programs write them. None if a closer look is needed."""
    values = cast_or_none(cells, pa.int64())
    values = cast_or_none(cells, pa.float64()) if values is None else values
    if values is None or _has_ids(cells, values):
        return None
    if values.type == pa.int64():
        return Reading(values, units=frozenset([""]))
    if not pc.all(pc.is_finite(values)).as_py() or all(
        _all(part, _EITHER_MARK) for part in (cells[:200], cells)
    ):
        return None
    return Reading(values, POINT, units=frozenset([""]))


def _has_ids(cells: pa.ChunkedArray, values: pa.ChunkedArray) -> bool:
    """Narrows by cheap tests first, since a regex over every cell costs more than the cast."""
    ordinary_zero = pc.or_(pc.equal(cells, "0"), pc.starts_with(cells, "0."))
    odd = pc.and_not(pc.less(cells, "1"), ordinary_zero)  # a sign or a zero comes first
    if values.type == pa.float64():
        odd = pc.or_(odd, pc.ascii_is_upper(cells))
    if _any(cells.filter(odd), _IDENTIFIER):
        return True
    if not (pc.max(pc.binary_length(cells)).as_py() or 0) > 15 or not _any(cells, _LONG):
        return False
    # Amounts vary in size, and ids do not. A float would lose the last digits of either.
    return not _any(cells, _SHORT) if values.type == pa.int64() else _all(cells, r"^-?\d+$")


def are_ids(cells: pa.ChunkedArray) -> bool:
    return _any(cells, f"{_IDENTIFIER}|{_LONG}") and _all(cells, r"^\+?[\w ]+$")


def are_rounded_ids(cells: pa.ChunkedArray) -> bool:
    """As Excel saves a long id: 4.00638E+12."""
    return all(_all(part, r"^\d(\.\d{1,5})?E\+1[1-9]$") for part in (cells[:20], cells))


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
                row[group.rows] = (
                    sign * _magnitudes(group, parts, style == POINT, unit == "%") + 0.0
                )
            # A bare zero is the same in any unit.
            units |= {unit} if np.nan_to_num(values[:, group.rows]).any() else set()
    return [
        Reading(
            _as_array(row, "%" in units or _has_decimals(outlines, style)), units=frozenset(units)
        )
        for row, style in zip(values, styles, strict=True)
    ]


def _any(cells: pa.ChunkedArray, pattern: str) -> bool:
    return bool(pc.any(pc.match_substring_regex(cells, pattern)).as_py())


def _all(cells: pa.ChunkedArray, pattern: str) -> bool:
    return pc.all(pc.match_substring_regex(cells, pattern)).as_py() is not False


def _affixes(parts: re.Match[str]) -> tuple[int, str] | None:
    """The sign and unit around the digits, if they are a number's: ($#) gives -1 and $."""
    shape = _NO_CENTS.sub("#", f"{parts['before']}#{parts['after']}")
    unit = _UNIT.search(shape)
    bare = "".join(_UNIT.sub("", shape, count=1).split())
    if not _SIGNS.fullmatch(bare):
        return None
    return (1 if bare.strip("+") == "#" else -1), (unit[0].strip() if unit else "")


def _magnitudes(group: Group, parts: re.Match[str], point: bool, percent: bool) -> Figures | float:
    """NaN for a cell that is no number with this decimal mark."""
    found = _digits_pattern(point).fullmatch(group.outline, *parts.span("digits"))
    if not found or (percent and found["exponent"]) or found["whole"].count("9") > 15:
        return np.nan

    def digits(part: str) -> NDArray[np.uint8]:
        outline = group.outline.encode()
        return group.cells[
            :, [i for i in group.places(*found.span(part)) if outline[i] == ord("9")]
        ]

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


def _has_decimals(outlines: list[str], style: str) -> bool:
    return any(("." if style == POINT else ",") in outline for outline in outlines)


def _as_array(figures: Figures, has_decimals: bool) -> pa.Array:
    values = pa.array(figures, from_pandas=True)
    whole = None if has_decimals else cast_or_none(values, pa.int64())
    return values if whole is None else whole
