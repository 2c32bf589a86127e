"""Reads dates and times in the usual spellings."""

import re
from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from analysis.choices import DAY_FIRST, YEAR_FIRST
from analysis.tables.cells import Reading, all_match, cast_or_none
from analysis.tables.notes import Remark, read_as
from analysis.tables.values import spellings
from analysis.tables.values.moments import Moments
from analysis.tables.values.outlines import groups_of

_SERIAL_1970 = 25_569
_FIRST_MOMENT, _LAST_MOMENT = (
    np.array(["0001", "9999-12-31T23:59:59"], "M8[us]").astype(int).tolist()
)
_IN_UTC: tuple[Remark, ...] = (Remark("times_converted_to_utc"),)


def read_iso(cells: pa.ChunkedArray) -> Reading | None:
    """The quick way, for ISO 8601. None if a closer look is needed."""
    if pc.any(pc.starts_with(cells, "0000")).as_py():  # Arrow has a year 0, and Python has none
        return None
    for target in (pa.date32(), pa.timestamp("us"), pa.timestamp("us", "UTC")):
        if (values := cast_or_none(cells, target)) is not None:
            shifted = getattr(target, "tz", None) and not pc.all(pc.ends_with(cells, "Z")).as_py()
            return Reading(values, remarks=_IN_UTC if shifted else ())
    return None


def read_digits(cells: pa.ChunkedArray) -> Reading | None:
    """For a column named as a date: 20240131, or a spreadsheet's count of days such as 45322."""
    if all_match(cells, r"^[12]\d{7}$"):
        return read_iso(pc.utf8_replace_slice(pc.utf8_replace_slice(cells, 6, 6, "-"), 4, 4, "-"))
    if not all_match(cells, r"^[34]\d{4}(\.\d+)?$"):
        return None
    seconds = pc.round(pc.multiply(pc.subtract(cells.cast(pa.float64()), _SERIAL_1970), 86_400))
    has_times = pc.any(pc.match_substring(cells, ".")).as_py()
    moments = seconds.cast(pa.int64()).cast(pa.timestamp("s"))
    values = moments.cast(pa.timestamp("us") if has_times else pa.date32())
    return Reading(values, remarks=(Remark("day_counts_read_as_dates", _example(cells, values)),))


def may_be_months(cells: pa.ChunkedArray) -> bool:
    outline = re.sub(r"\d", "9", next(filter(None, cells[:20].to_pylist()), ""))
    return any(form.fullmatch(outline) for form in spellings.WHOLE_MONTHS)


def read_months(cells: pa.ChunkedArray) -> Reading | None:
    """Each as its first day, since "Apr 2026" would sort before "Jan 2026"."""
    if not may_be_months(cells):
        return None
    for sample in (cells[:50], cells):  # a column of prices can start like 10.2020
        names = pc.unique(sample).drop_null()
        months = Moments(len(names), groups_of(names), spellings.WHOLE_MONTHS)
        if not months.valid.all():
            return None
    if _are_no_months(months) or (len(names) < 2 and "." in names[0].as_py()):
        return None
    values = pa.array(months.days).take(pc.index_in(cells, names))
    return Reading(values, remarks=(Remark("months_as_first_days", _example(cells, values)),))


def _are_no_months(found: Moments) -> bool:
    """2010-11 may be a season, 4711-02 an account, and Jan-24 a day."""
    years, months = np.divmod(found.days.astype("datetime64[M]").astype(int), 12)
    if ((years + 1971) % 100 == months + 1).all() or not -70 <= years.min() <= years.max() < 130:
        return True
    may_be_days = found.has_short_year.any() and len(set(years)) >= len(set(months))
    return bool(may_be_days and (len(set(months)) < 12 or np.ptp(years) > 25))


def read_dates(cells: pa.StringArray, orders: Sequence[str], asked: bool = False) -> list[Reading]:
    """One reading for each order. The year comes first only if `asked`, or if that fits well."""
    groups = list(groups_of(cells))
    if any(spellings.VERSION.fullmatch(group.outline) for group in groups):
        groups = []
    found = {
        order: Moments(len(cells), groups, [*spellings.UNAMBIGUOUS, spellings.BY_ORDER[order]])
        for order in orders
    }
    if {YEAR_FIRST, DAY_FIRST} <= found.keys() and not asked:
        fits = _year_fits_first(found[YEAR_FIRST], found[DAY_FIRST])
        found[YEAR_FIRST] = (
            found[YEAR_FIRST] if fits else Moments(len(cells), groups, spellings.UNAMBIGUOUS)
        )
    return [_reading(moments, cells) for moments in found.values()]


def _year_fits_first(year_first: Moments, day_first: Moments) -> bool:
    """With the day first, 24/01/05 and 24/01/31 would be 26 years apart."""
    these, others = (each.days[each.valid] for each in (year_first, day_first))
    if not (len(these) and len(others)):
        return True
    is_yearly = np.isin((others - others.astype("datetime64[M]")).astype(int), [0, 29, 30]).all()
    narrow, wide = np.ptp(these.astype(int)), np.ptp(others.astype(int))
    return bool(wide > 3 * narrow + 366 and not is_yearly)


def _reading(moments: Moments, cells: pa.StringArray) -> Reading:
    remarks = _IN_UTC if moments.is_shifted else ()
    if (short := moments.has_short_year & moments.valid).any():
        first = int(short.argmax())
        example = read_as(cells[first].as_py(), moments.days[first].item())
        remarks = (Remark("two_digit_years", example), *remarks)
    return Reading(moments.as_array(), remarks=remarks)


def within_calendar(values: pa.ChunkedArray) -> pa.ChunkedArray:
    """An offset can push 0001-01-01 or 9999-12-31, which stand for "never", past Python's years."""
    if not getattr(values.type, "tz", None):
        return values
    raised = pc.max_element_wise(values.cast(pa.int64()), _FIRST_MOMENT, skip_nulls=False)
    return pc.min_element_wise(raised, _LAST_MOMENT, skip_nulls=False).cast(values.type)


def _example(cells: pa.ChunkedArray, values: pa.ChunkedArray) -> str:
    first = pc.index(cells.is_valid(), True).as_py()
    return read_as(cells[first].as_py(), values[first].as_py())
