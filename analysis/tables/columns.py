"""Gives each column its type. A column converts wholly or stays text."""

import re
from collections import Counter

import pyarrow as pa
import pyarrow.compute as pc

from analysis.tables.cells import MISSING, PLAIN_MISSING, Reading, kind_of, only
from analysis.tables.dates import DAY_FIRST, MONTH_FIRST, read_dates, read_digits, read_iso
from analysis.tables.notes import Remark, quote
from analysis.tables.numbers import COMMA, POINT, are_ids, read_numbers, read_plain

_SAMPLE = 40
_MISSING = pa.array(sorted(MISSING))
_DATE_NAME = re.compile(r"(?<![a-z])(?i:date)|Date|(?i:datum|fecha)|日付|年月日|日期|일자|날짜")


def read_columns(cells: list[pa.ChunkedArray], names: list[str], separator: str) -> list[Reading]:
    options = [_readings(column, name) for column, name in zip(cells, names, strict=True)]
    proven = {readings[0].style for readings in options if len(readings) == 1}
    pairs = zip(options, cells, strict=True)
    return [_choose(readings, column, proven, separator) for readings, column in pairs]


def _readings(column: pa.ChunkedArray, name: str) -> list[Reading]:
    """Every reading that converts the whole column: two if it is ambiguous."""
    kind = _likely_kind(column)
    if kind == "word":
        return [_as_text(column)]
    missing = pc.is_in(column, _MISSING)
    markers = sorted(set(pc.unique(column.filter(missing)).to_pylist()) - PLAIN_MISSING)
    cells = only(column, pc.invert(missing)) if pc.any(missing).as_py() else column
    readings = _convert(cells.combine_chunks(), kind, name)
    if readings[0].values.type == pa.string() and kind != "blank":
        return [_as_text(column)._replace(remarks=readings[0].remarks)]
    said = (Remark("markers_read_as_missing", quote(markers[0])),) if markers else ()
    return [reading._replace(remarks=reading.remarks + said) for reading in readings]


def _likely_kind(column: pa.ChunkedArray) -> str:
    """Judged on cells from all over the column. Nothing converts until every cell is checked."""
    kinds = Counter(map(kind_of, _spread(column)))
    if not kinds.keys() - {"blank"}:
        present = column.filter(pc.invert(pc.is_in(column, _MISSING)))
        kinds = Counter(map(kind_of, _spread(present)))
    del kinds["blank"]
    if not kinds:  # "NA" or "None" throughout may well be meant
        return "word" if pc.any(pc.match_substring_regex(column, r"\pL")).as_py() else "blank"
    kinds["number"] += kinds.pop("year", 0) + kinds.pop("code", 0)
    return kinds.most_common(1)[0][0]


def _spread(column: pa.ChunkedArray) -> list[str]:
    step = len(column) // _SAMPLE + 1
    return [column[i].as_py() for i in range(0, len(column), step)]


def _convert(cells: pa.Array, kind: str, name: str) -> list[Reading]:
    if kind == "blank":
        return [Reading(cells)]
    if kind == "boolean":
        spelling = pc.index_in(pc.ascii_lower(cells), pa.array(["false", "true"]))
        return _complete([Reading(pc.equal(spelling, 1))], cells, "mostly_booleans_kept_as_text")
    if kind == "date":
        quick = read_iso(cells)
        return [quick] if quick else _by_distinct(cells, kind)
    quick = (_DATE_NAME.search(name) and read_digits(cells)) or read_plain(cells)
    if quick:
        return [quick]
    return [Reading(cells)] if are_ids(cells) else _by_distinct(cells, kind)


def _by_distinct(cells: pa.Array, kind: str) -> list[Reading]:
    """The slow readers see each different cell once."""
    encoded = pc.dictionary_encode(cells)
    read = read_dates if kind == "date" else read_numbers
    readings = [r._replace(values=r.values.take(encoded.indices)) for r in read(encoded.dictionary)]
    key = "mostly_dates_kept_as_text" if kind == "date" else "mostly_numbers_kept_as_text"
    return _complete(readings, cells, key) if readings else [Reading(cells)]


def _complete(readings: list[Reading], cells: pa.Array, key: str) -> list[Reading]:
    whole = [reading for reading in readings if reading.values.null_count == cells.null_count]
    if len(whole) == 2 and whole[0].values.equals(whole[1].values):
        return [whole[0]._replace(style="")]
    if whole:
        return whole
    best = min((reading.values for reading in readings), key=lambda values: values.null_count)
    failed = cells.filter(best.is_null()).drop_null()
    mostly = len(failed) <= len(best) - best.null_count
    return [Reading(cells, remarks=(Remark(key, quote(failed[0].as_py())),) if mostly else ())]


def _as_text(column: pa.ChunkedArray) -> Reading:
    filled = pc.not_equal(column, "")
    return Reading(column if pc.all(filled).as_py() else only(column, filled))


def _choose(
    readings: list[Reading], column: pa.ChunkedArray, proven: set[str], separator: str
) -> Reading:
    """Follows the file's other columns. Failing that, takes the likelier reading and says so."""
    backed = [reading for reading in readings if reading.style in proven]
    if len(readings) == 1 or len(backed) == 1:
        return (backed or readings)[0]
    first, second = (reading.values for reading in readings)
    if first.type != second.type:
        first, second = (values.cast(pa.float64(), safe=False) for values in (first, second))
    index = max(0, pc.index(pc.not_equal(first, second), True).as_py())
    example = column[index].as_py()
    # Semicolons are the mark of countries that write a decimal comma and the day first.
    likely = {COMMA, DAY_FIRST} if separator == ";" else {POINT, MONTH_FIRST}
    if "/" not in example:
        likely = likely - {MONTH_FIRST} | {DAY_FIRST}
    chosen = next(reading for reading in readings if reading.style in likely)
    remark = Remark(chosen.style, f"{quote(example)} → {chosen.values[index].cast(pa.string())}")
    return chosen._replace(remarks=(*chosen.remarks, remark))
