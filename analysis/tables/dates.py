"""Reads dates and times in the usual spellings."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from analysis.tables.cells import Reading, cast_or_none
from analysis.tables.notes import Remark, quote

DAY_FIRST, MONTH_FIRST = "assumed_day_first", "assumed_month_first"

_MONTH_NAMES = (
    "january januar janvier enero gennaio janeiro januari",
    "february februar février febrero febbraio fevereiro februari",
    "march märz mrz mars marzo março maart mrt",
    "april avril abril aprile",
    "may mai mayo maggio maio mei",
    "june juni juin junio giugno junho",
    "july juli juillet julio luglio julho",
    "august août agosto augustus",
    "september septembre septiembre settembre setembro",
    "october oktober octobre octubre ottobre outubro",
    "november novembre noviembre novembro",
    "december dezember décembre diciembre dicembre dezembro",
)
_MONTHS = {
    spelling: number
    for number, names in enumerate(_MONTH_NAMES, 1)
    for name in names.split()
    for spelling in (name, name[:3], name[:4], str(number), f"{number:02}")
    if spelling != "jui"  # juin or juillet
}
_DAY, _YEAR = r"(?P<day>\d\d?)(?:st|nd|rd|th|er)?", r"(?P<year>\d{4}|\d\d)"
_NAME, _GAP = r"(?P<month>\pL{3,10})", r"(?: de |[-/., ]+)"
_UNAMBIGUOUS = (
    r"(?P<year>\d{4})[-/.年년] ?(?P<month>\d\d?|\pL{3})[-/.月월] ?(?P<day>\d\d?)[日일.]?",
    f"{_DAY}{_GAP}{_NAME}{_GAP}{_YEAR}",
    f"{_NAME}[-/. ]*{_DAY}{_GAP}{_YEAR}",
)
_BY_ORDER = {
    DAY_FIRST: rf"(?P<day>\d\d?)[-/.] ?(?P<month>\d\d?)[-/.] ?{_YEAR}",
    MONTH_FIRST: rf"(?P<month>\d\d?)[-/.] ?(?P<day>\d\d?)[-/.] ?{_YEAR}",
}
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*[., ]+)?"
_TIME = (
    r"(?:(?:t|,? +| at )(?P<hour>\d\d?):(?P<minute>\d\d)"
    r"(?::(?P<second>\d\d)(?:[.,](?P<fraction>\d{1,6})\d*)?)?[ \x{202f}]?(?P<half>[ap]m)? ?"
    r"(?P<zone>z|utc|gmt|(?:utc|gmt)?(?P<sign>[-+])(?P<hours>[01]\d):?(?P<minutes>[0-5]\d)?)?)?"
)
_VERSION = r"^(\d\.\d\d?|\d\d\.\d)\.\d\d$"
_SERIAL_1970 = 25_569
_IN_UTC = (Remark("times_converted_to_utc"),)

Fields = dict[str, pa.Array]


def read_iso(cells: pa.Array) -> Reading | None:
    """The quick way, for ISO 8601. None if a closer look is needed."""
    if pc.any(pc.starts_with(cells, "0000")).as_py():  # Arrow has a year 0, and Python has none
        return None
    for target in (pa.date32(), pa.timestamp("us"), pa.timestamp("us", "UTC")):
        if (values := cast_or_none(cells, target)) is not None:
            shifted = getattr(target, "tz", None) and not pc.all(pc.ends_with(cells, "Z")).as_py()
            return Reading(values, remarks=_IN_UTC if shifted else ())
    return None


def read_digits(cells: pa.Array) -> Reading | None:
    """For a column named as a date: 20240131, or a spreadsheet's count of days such as 45322."""
    if pc.all(pc.match_substring_regex(cells, r"^[12]\d{7}$")).as_py():
        return read_iso(pc.utf8_replace_slice(pc.utf8_replace_slice(cells, 6, 6, "-"), 4, 4, "-"))
    if not pc.all(pc.match_substring_regex(cells, r"^[34]\d{4}$")).as_py():
        return None
    days = pc.subtract(cells.cast(pa.int32()), pa.scalar(_SERIAL_1970, pa.int32())).view(
        pa.date32()
    )
    example = f"{cells.drop_null()[0]} → {days.drop_null()[0]}"
    return Reading(days, remarks=(Remark("day_counts_read_as_dates", example),))


def read_dates(cells: pa.Array) -> list[Reading]:
    """One reading for each order of day and month, or one alone if the order plays no part."""
    if pc.any(pc.match_substring_regex(cells, _VERSION)).as_py():
        return []
    lower = pc.utf8_lower(cells)
    clear = _extract(lower, _UNAMBIGUOUS[0])
    for form in _UNAMBIGUOUS[1:]:
        clear = _fill(clear, lower, form)
    if not clear["day"].null_count:
        return [_assemble(clear, cells, "")]
    return [_assemble(_fill(clear, lower, form), cells, order) for order, form in _BY_ORDER.items()]


def _extract(cells: pa.Array, form: str) -> Fields:
    found = pc.extract_regex(cells, f"^{_WEEKDAY}{form}{_TIME}$")
    return dict(zip(found.type.names, found.flatten(), strict=True))


def _fill(fields: Fields, cells: pa.Array, form: str) -> Fields:
    if not fields["day"].null_count:
        return fields
    return {name: pc.coalesce(fields[name], new) for name, new in _extract(cells, form).items()}


def _assemble(fields: Fields, cells: pa.Array, style: str) -> Reading:
    days, valid = _days(fields)
    remarks: tuple[Remark, ...] = ()
    if (short := _short_years(fields)).any():
        first = int(short.argmax())
        remarks = (Remark("two_digit_years", f"{quote(cells[first].as_py())} → {days[first]}"),)
    if not _given(fields["hour"]).any():
        return Reading(pa.array(days, mask=~valid), style, remarks)
    time, valid_time = _time_of_day(fields)
    zoned = _given(fields["zone"])
    valid &= valid_time & (zoned == zoned.any())  # a time with no zone cannot be placed among them
    target = pa.timestamp("us", "UTC" if zoned.any() else None)
    remarks += _IN_UTC if _given(fields["sign"]).any() else ()
    return Reading(pa.array(days + time, mask=~valid).cast(target), style, remarks)


def _days(fields: Fields) -> tuple[NDArray[np.datetime64], NDArray[np.bool_]]:
    year, day = _integers(fields["year"]), _integers(fields["day"])
    year = np.where(_short_years(fields), year + np.where(year < 69, 2000, 1900), year)
    spelling = pc.index_in(fields["month"], pa.array(list(_MONTHS)))
    month = pa.array(list(_MONTHS.values())).take(spelling).fill_null(0).to_numpy()
    months = ((year - 1970) * 12 + month - 1).astype("datetime64[M]")
    days = months.astype("datetime64[D]") + (day - 1).astype("timedelta64[D]")
    return days, (year > 0) & (month > 0) & (days.astype("datetime64[M]") == months)


def _short_years(fields: Fields) -> NDArray[np.bool_]:
    return np.asarray(pc.equal(pc.binary_length(fields["year"].fill_null("")), 2))


def _time_of_day(fields: Fields) -> tuple[NDArray[np.timedelta64], NDArray[np.bool_]]:
    hour, minute, second = (_integers(fields[name]) for name in ("hour", "minute", "second"))
    twelve = _given(fields["half"])
    valid = (hour < np.where(twelve, 13, 24)) & (minute < 60) & (second < 60)
    hour = np.where(twelve, hour % 12 + 12 * _is(fields["half"], "pm"), hour)
    offset = _integers(fields["hours"]) * 60 + _integers(fields["minutes"])
    minute = minute + np.where(_is(fields["sign"], "-"), offset, -offset)
    fraction = _integers(pc.utf8_rpad(fields["fraction"], 6, "0"))
    return (((hour * 60 + minute) * 60 + second) * 10**6 + fraction).astype("m8[us]"), valid


def _integers(field: pa.Array) -> NDArray[np.int64]:
    return np.asarray(pc.utf8_lpad(field, 1, "0").cast(pa.int64()).fill_null(0))


def _is(field: pa.Array, text: str) -> NDArray[np.bool_]:
    return np.asarray(pc.equal(field.fill_null(""), text))


def _given(field: pa.Array) -> NDArray[np.bool_]:
    return ~_is(field, "")
