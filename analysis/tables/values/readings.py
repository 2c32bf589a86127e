"""Every way in which one column can be read. It converts wholly or stays text."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Sequence
from functools import partial

import pyarrow as pa
import pyarrow.compute as pc

from analysis.choices import MARKS, ODD_CELLS_BLANK, ODD_CELLS_KEPT, ORDERS, YEAR_FIRST
from analysis.tables.cells import (
    BOOLEANS,
    MISSING,
    PLAIN_MISSING,
    Reading,
    any_match,
    cast_or_none,
    kind_of,
    only,
    text_of,
)
from analysis.tables.notes import Remark, clip, quote
from analysis.tables.values import dates, ids, numbers

_SAMPLE, _SLICE = 40, 100_000
_MISSING = pa.array(sorted(MISSING))
_WITHHELD = ("x", "X", "ｘ", "Ｘ", "×")  # as statistics offices mark a confidential figure
_DATE_NAME = re.compile(
    r"(?<![a-z])(?<!\w[ _-](?i:to)[ _-])(?i:date)|(?<!To)(?<!(?i:to)[ _-])Date"
    r"|(?i:datum|fecha|дата)|日付|年月日|日期|일자|날짜"
)
# Under such a name 3.10 is not 3.1, and 20-10-15 is no date.
_CODE_NAME = re.compile(r"(?i)(?<![a-z])(code|version|wbs|icd\w*|sku)$")
_WIDENING = [pa.int64(), pa.float64(), pa.date32(), pa.timestamp("us"), pa.timestamp("us", "UTC")]
_KEPT_AS_TEXT = {
    "number": "mostly_numbers_kept_as_text",
    "date": "mostly_dates_kept_as_text",
    "boolean": "mostly_booleans_kept_as_text",
}


class StaysText(Exception):
    def __init__(self, *remarks: Remark) -> None:
        self.remarks = remarks


def readings_of(column: pa.ChunkedArray, name: str, choices: Collection[str]) -> list[Reading]:
    """More than one if the column is ambiguous. Raises `StaysText` if there is none."""
    text = text_of(column)
    sample = _sample(text)
    are_withheld = _are_withheld_numbers(text, sample)
    kind = "number" if are_withheld else _likely_kind(text, sample)
    if kind == "word" and not dates.may_be_months(text):
        raise StaysText
    if _CODE_NAME.search(name) and any_match(text, r"\d\.\d|^\d\d-\d\d-\d\d$"):
        raise StaysText
    missing = pc.is_in(text, _MISSING)
    cells = only(text, pc.invert(missing)) if pc.any(missing).as_py() else text
    disclosed = only(cells, _is_disclosed(cells)) if are_withheld else cells
    readings = _converted(disclosed, column, kind, name, choices)
    markers = sorted(set(pc.unique(text.filter(missing)).to_pylist()) - PLAIN_MISSING)
    said = tuple(Remark("markers_read_as_missing", quote(marker)) for marker in markers[:1])
    said += _odd_cells(readings[0].values, cells, kind, ODD_CELLS_BLANK in choices)
    if all(reading.values.equals(readings[0].values) for reading in readings[1:]):
        readings = [readings[0]._replace(style="")] if readings[1:] else readings
    return [reading._replace(remarks=reading.remarks + said) for reading in readings]


def _likely_kind(text: pa.ChunkedArray, sample: list[str]) -> str:
    """Judged on cells from all over the column. Nothing converts until every cell is checked."""
    kinds = Counter(map(kind_of, sample))
    if not kinds.keys() - {"blank"}:
        kinds = Counter(map(kind_of, _sample(text.filter(pc.invert(pc.is_in(text, _MISSING))))))
    del kinds["blank"]
    if not kinds:  # "NA" or "None" throughout may well be meant
        return "word" if any_match(text, r"^\pL") else "blank"
    kinds["number"] += kinds.pop("year", 0) + kinds.pop("code", 0)
    return kinds.most_common(1)[0][0]


def _are_withheld_numbers(text: pa.ChunkedArray, sample: list[str]) -> bool:
    """However few the figures are, the user should hear why they stay text."""
    if set(sample).isdisjoint(_WITHHELD):
        return False
    rest = text.filter(_is_disclosed(text))
    return _likely_kind(rest, _sample(rest)) == "number"


def _is_disclosed(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    return pc.invert(pc.is_in(cells, pa.array(_WITHHELD)))


def _sample(text: pa.ChunkedArray) -> list[str]:
    return [text[i].as_py() for i in range(0, len(text), len(text) // _SAMPLE + 1)]


def _converted(
    cells: pa.ChunkedArray, column: pa.ChunkedArray, kind: str, name: str, choices: Collection[str]
) -> list[Reading]:
    """The readings that leave the fewest cells unread."""
    if kind == "blank":
        return [Reading(cells.cast(pa.large_string()))]
    if kind == "boolean":
        spelling = pc.index_in(pc.utf8_lower(cells), pa.array(BOOLEANS[0] + BOOLEANS[1]))
        return [Reading(pc.greater_equal(spelling, len(BOOLEANS[0])))]
    if kind == "number":
        as_dates = _DATE_NAME.search(name) and dates.read_digits(cells)
        as_dates = as_dates or dates.read_months(cells)
        return [as_dates] if as_dates else _with_one_unit(_numbers(cells, column))
    if quick := dates.read_months(cells) or (kind == "date" and dates.read_iso(cells)):
        return [quick]
    if kind == "word":
        raise StaysText
    return _in_slices(cells, partial(dates.read_dates, asked=YEAR_FIRST in choices), ORDERS)


def _numbers(cells: pa.ChunkedArray, column: pa.ChunkedArray) -> list[Reading]:
    exact = pc.struct_field(column, "number") if pa.types.is_struct(column.type) else None
    if exact is None or exact.null_count == len(exact):
        return _written_numbers(cells)
    written = only(cells, exact.is_null())
    if ids.has_long_ones(written):
        return _written_numbers(cells)  # a float has no room for all of these digits
    signs = pc.replace_substring_regex(only(cells, exact.is_valid()), r"^\S+ |^[^%]*", "")
    units = set(pc.unique(signs).drop_null().to_pylist())
    if "%" in units and len(units) > 1:  # rates among amounts: the column has no one unit
        units = units - {"%"} if len(units - {"%", ""}) > 1 else {""}
    merged = []
    for reading in _written_numbers(written) if written.null_count < len(written) else [None]:
        reading = reading or Reading(exact)
        values = pc.coalesce(exact, reading.values.cast(pa.float64(), safe=False))
        whole = cast_or_none(values, pa.int64())
        values = values if whole is None else whole
        merged.append(reading._replace(values=values, units=reading.units | units))
    return merged


def _written_numbers(cells: pa.ChunkedArray) -> list[Reading]:
    if ids.are_rounded(cells):
        raise StaysText(Remark("ids_were_rounded", quote(cells.drop_null()[0].as_py())))
    if quick := numbers.read_plain(cells):
        return [quick]
    if ids.are_ids(cells):
        raise StaysText
    return _in_slices(cells, numbers.read_numbers, MARKS)


def _with_one_unit(readings: list[Reading]) -> list[Reading]:
    """A bare amount takes the column's currency, but a bare 5 among percentages could be 500%."""
    units = readings[0].units
    named = sorted(units - {""})
    if len(named) > 1 or {"%", ""} <= units:
        raise StaysText(Remark("mixed_units_kept_as_text", clip(", ".join(named))))
    if not named:
        return readings
    said = Remark("percentages_as_fractions") if named == ["%"] else Remark("currency", named[0])
    return [reading._replace(remarks=(*reading.remarks, said)) for reading in readings]


def _in_slices(
    cells: pa.ChunkedArray,
    read: Callable[[pa.Array, Sequence[str]], list[Reading]],
    styles: Sequence[str],
) -> list[Reading]:
    """The slow readers see a slice's different cells once each, which also bounds their memory."""
    parts: dict[str, list[Reading]] = {style: [] for style in styles}
    unread, seen = Counter[str](), 0
    for start in range(0, len(cells), _SLICE):
        encoded = pc.dictionary_encode(cells[start : start + _SLICE].combine_chunks())
        seen += len(encoded) - encoded.null_count
        for style, reading in zip(parts, read(encoded.dictionary, list(parts)), strict=True):
            parts[style].append(reading._replace(values=reading.values.take(encoded.indices)))
            unread[style] += parts[style][-1].values.null_count - encoded.null_count
        fewest = min(unread[style] for style in parts)
        if fewest > seen / 2:
            raise StaysText
        parts = {style: readings for style, readings in parts.items() if unread[style] == fewest}
    return [_joined(readings, style) for style, readings in parts.items()]


def _joined(parts: list[Reading], style: str) -> Reading:
    target = max((part.values.type for part in parts), key=_WIDENING.index)
    zoned = target == _WIDENING[-1]  # then a time with no zone cannot be placed
    chunks = [
        pa.nulls(len(v), target) if zoned and v.type != target else v.cast(target, safe=False)
        for v in (part.values for part in parts)
    ]
    remarks = {remark.key: remark for part in reversed(parts) for remark in part.remarks}
    units = frozenset().union(*(part.units for part in parts))
    return Reading(pa.chunked_array(chunks), style, tuple(remarks.values()), units)


def _odd_cells(
    values: pa.ChunkedArray, cells: pa.ChunkedArray, kind: str, may_blank: bool
) -> tuple[Remark, ...]:
    if not (count := values.null_count - cells.null_count):
        return ()
    odd = cells.filter(values.is_null()).drop_null()
    if pc.sum(_is_disclosed(odd)).as_py() > len(values) - values.null_count:
        raise StaysText
    if count * 5 > len(cells) and len(pc.unique(odd)) > 5:
        raise StaysText  # codes, some of which happen to be digits
    detail = quote(odd[0].as_py()) + (f" … ×{count:,}" if count > 1 else "")
    if not may_blank:
        raise StaysText(Remark(_KEPT_AS_TEXT[kind], detail, ODD_CELLS_BLANK))
    return (Remark("odd_cells_read_as_missing", detail, ODD_CELLS_KEPT),)
