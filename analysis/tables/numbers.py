"""Reads numbers as people write them: with either decimal mark, signs, currencies, percentages."""

import re

import pyarrow as pa
import pyarrow.compute as pc

from analysis.tables.cells import CURRENCY, Reading, cast_or_none, only
from analysis.tables.notes import Remark, clip

POINT, COMMA = "assumed_decimal_point", "assumed_decimal_comma"

# As numbers these would lose zeros or digits, or are part numbers and telephone numbers.
_IDENTIFIER = r"^(-?0[\dxX]\w*|-?\d{16,}|\d+E\d+|\+\d{9,})$"
_EITHER_MARK = r"^[-+]?([1-9]\d{0,2}\.\d{3}|\d+)$"
_PARTS = r"^(?P<before>\D*?)(?P<digits>[.,]?\d(?:.*\d)?\.?)(?P<after>\D*)$"
_MINUS = "[-−–△▲]"
_AFFIXES = re.compile(rf"(?:\+|{_MINUS})?#|#-|\(#\)")
_UNIT = re.compile(f"{CURRENCY}|%")


def read_plain(cells: pa.Array) -> Reading | None:
    """The quick way, for numbers as programs write them. None if a closer look is needed."""
    values = cast_or_none(cells, pa.int64())
    values = cast_or_none(cells, pa.float64()) if values is None else values
    if values is None or not pc.all(pc.is_finite(values)).as_py() or _has_ids(cells, values):
        return None
    if values.type == pa.int64():
        return Reading(values)
    parts = (cells[:200], cells)
    unclear = all(
        pc.all(pc.match_substring_regex(p, _EITHER_MARK)).as_py() is not False for p in parts
    )
    return None if unclear else Reading(values, POINT)


def _has_ids(cells: pa.Array, values: pa.Array) -> bool:
    """Narrows by cheap tests first, since a regex over every cell costs more than the cast."""
    ordinary_zero = pc.or_(pc.equal(cells, "0"), pc.starts_with(cells, "0."))
    odd = pc.and_not(pc.less(cells, "1"), ordinary_zero)  # a sign or a zero comes first
    odd = pc.or_(odd, pc.greater_equal(values, pa.scalar(10**15).cast(values.type)))
    if values.type == pa.float64():
        odd = pc.or_(odd, pc.ascii_is_upper(cells))
    return bool(pc.any(pc.match_substring_regex(cells.filter(odd), _IDENTIFIER)).as_py())


def are_ids(cells: pa.Array) -> bool:
    return bool(
        pc.any(pc.match_substring_regex(cells, _IDENTIFIER)).as_py()
        and pc.all(pc.match_substring_regex(cells, r"^\+?[\w ]+$")).as_py()
    )


def read_numbers(cells: pa.Array) -> list[Reading]:
    """One reading for each decimal mark."""
    parts = pc.extract_regex(_normalise(cells), _PARTS)
    before, digits, after = parts.flatten()
    signs, units = _affixes(pc.binary_join_element_wise(before, after, "#"))
    # A bare zero is the same in any unit, and a bare amount takes the column's currency.
    used = pc.unique(units.filter(pc.not_equal(digits, "0"))).drop_null().to_pylist()
    named = sorted(filter(None, used))
    if len(named) > 1 or ("%" in used and "" in used):
        remark = Remark("mixed_units_kept_as_text", clip(", ".join(named)))
        return [Reading(cells, remarks=(remark,))]
    unit = "".join(named)
    remarks = (Remark("percentages_as_fractions") if unit == "%" else Remark("currency", unit),)
    return [
        Reading(_convert(signs, digits, mark, unit == "%"), style, remarks if unit else ())
        for style, mark in ((POINT, "."), (COMMA, ","))
    ]


def _normalise(cells: pa.Array) -> pa.Array:
    cells = only(cells, pc.invert(pc.match_substring_regex(cells, rf"{_IDENTIFIER}|\p{{No}}")))
    if not pc.all(pc.string_is_ascii(cells)).as_py():
        cells = pc.utf8_normalize(cells, "NFKC")  # would turn 10² into 102, hence the line above
    # Accounting formats show zero as a currency sign and a dash.
    return pc.replace_substring_regex(cells, r"^(\p{Sc}) *-$|^- *(\p{Sc})$", r"\1\2 0")


def _affixes(shapes: pa.Array) -> tuple[pa.Array, pa.Array]:
    """The sign and unit of shapes such as "($#)". The sign is null if the shape is no number's."""
    encoded = pc.dictionary_encode(shapes)
    signs, units = [], []
    for shape in encoded.dictionary.to_pylist():
        bare = _UNIT.sub("", shape, count=1).replace(" ", "")
        unit = _UNIT.search(shape)
        valid = _AFFIXES.fullmatch(bare)
        signs.append(("" if bare in ("#", "+#") else "-") if valid else None)
        units.append((unit[0] if unit else "") if valid else None)
    sign, unit_of = (pa.array(x, pa.string()).take(encoded.indices) for x in (signs, units))
    return sign, unit_of


def _convert(signs: pa.Array, digits: pa.Array, decimal: str, percent: bool) -> pa.Array:
    thousands = "," if decimal == "." else "."
    lakhs = r"|(,\d\d)+,\d{3}" if thousands == "," else ""
    groups = rf"[1-9]\d{{0,2}}(([{thousands} '’]\d{{3}})+{lakhs})"
    exponent = "" if percent else r"([eE][-+]?\d{1,2})?"
    pattern = rf"^(\d{{0,15}}|{groups})([{decimal}]\d*)?{exponent}$"
    digits = only(digits, pc.match_substring_regex(digits, pattern))
    for mark in (thousands, " ", "'", "’"):
        digits = pc.replace_substring(digits, mark, "")
    digits = pc.replace_substring(digits, decimal, ".")
    # An exponent is exact where a division by 100 would leave 0.07000000000000001.
    text = pc.binary_join_element_wise(signs, digits, "e-2" if percent else "", "")
    whole = cast_or_none(text, pa.int64())
    return text.cast(pa.float64()) if whole is None else whole
