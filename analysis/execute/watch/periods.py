"""Work out which dates a filter means, and whether the file covers them."""

import re
from calendar import month_name
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from analysis.execute.layout import words
from analysis.execute.watch.trail import Field, Test
from analysis.workings import Finding, FindingKind, TestKind

DAY = pd.Timedelta(days=1)
MONTHS: dict[object, int] = {name: number for number, name in enumerate(month_name) if name}
FOR_DATES: dict[TestKind, TestKind] = {
    "above": "after", "at_least": "since", "below": "before", "at_most": "until",
}  # fmt: skip


class Span(NamedTuple):
    """Whole days, with both ends in it."""

    start: pd.Timestamp | None = None
    end: pd.Timestamp | None = None


def span_of(tests: Sequence[Test], dates: "pd.Series[Any]") -> Span:
    """The days that pass all of these tests on one column, as far as that can be told."""
    spans = [_bounds(test, dates) for test in tests] + [_named_period(tests, dates)]
    starts, ends = ([end for end in ends if end is not None] for ends in zip(*spans, strict=True))
    return Span(max(starts, default=None), min(ends, default=None))


def plainly(tests: Sequence[Test], dates: "pd.Series[Any]") -> list[Test]:
    """A first and a last day read better than "on or after this and before that"."""
    bounds = [test for test in tests if test.kind in FOR_DATES and any(_bounds(test, dates))]
    start, end = span_of(bounds, dates)
    if start is None or end is None or not all(map(_is_on_a_day, bounds)):
        return [replace(test, kind=FOR_DATES.get(test.kind, test.kind)) for test in tests]
    assert bounds[0].field
    whole = Test("between", replace(bounds[0].field, part=""), (start, end))
    return [whole, *(test for test in tests if test not in bounds)]


class Coverage:
    """The days that a column of dates has."""

    def __init__(self, column: str, dates: "pd.Series[Any]") -> None:
        self._column, self._dates = words(column), dates
        self._first, self._last = (
            end.tz_localize(None).normalize() for end in (dates.min(), dates.max())
        )

    def of_span(self, span: Span) -> Iterator[Finding]:
        start, end = span.start or self._first, span.end or self._last
        if start > self._last or end < self._first:
            yield self._finding("outside")
        elif span.start and span.end and self._lacks_days(start, end):
            yield self._finding("partial", f"{words(start)} – {words(end)}")

    def of_groups(self, frequency: str, used: Span) -> Iterator[Finding]:
        """The first and the last month, say, if they are among those used."""
        for day in dict.fromkeys([self._first, self._last]):
            period = day.to_period(frequency)
            start, end = period.start_time, period.end_time.normalize()
            is_used = (used.start or start) <= end and (used.end or end) >= start
            if is_used and self._lacks_days(start, end):
                yield self._finding("partial", str(period))

    def _lacks_days(self, start: pd.Timestamp, end: pd.Timestamp) -> bool:
        """True if, at the file's usual pace, it would have had a row in the part that it lacks."""
        if self._first <= start and end <= self._last:
            return False
        days = self._days
        week = "1111100" if len(days) > 10 and np.is_busday(days).all() else "1111111"
        gaps = np.busday_count(days[:-1], days[1:], week)
        before = np.busday_count(start.date(), days[0], week)
        after = np.busday_count(days[-1] + 1, (end + DAY).date(), week)
        return bool(len(gaps) and max(before, after) >= np.quantile(gaps, 0.75, method="higher"))

    @cached_property
    def _days(self) -> Any:
        days = np.sort(pd.unique(_naive(self._dates).to_numpy("datetime64[D]").view(int)))
        days = days.view("datetime64[D]")
        return days[~np.isnat(days)]

    def _finding(self, kind: FindingKind, period: str = "") -> Finding:
        ends = [words(self._first), words(self._last)]
        return Finding(kind=kind, column=self._column, value=period, others=ends)


def lost_last_day(test: Test, dates: "pd.Series[Any]") -> Iterator[Finding]:
    """Up to "31 March" stops at the midnight with which that day begins."""
    if not (test.field and test.kind in ("at_most", "is") and _is_on_a_day(test)):
        return
    day = _bounds(test, dates).end
    if day is None or test.field.part or test.field.is_edited:
        return
    if count := int(_naive(dates).between(day, day + DAY, inclusive="neither").sum()):
        yield Finding(
            kind="last_day", column=words(test.field.column), value=words(day), count=count
        )


def _bounds(test: Test, dates: "pd.Series[Any]") -> Span:
    if not test.field or len(test.values) != 1 or isinstance(test.values[0], Field):
        return Span()
    value: Any = test.values[0]
    if test.kind not in ("is", *FOR_DATES):
        return Span()
    if test.field.part == "year" and pd.api.types.is_integer(value) and 1700 < value < 2200:
        period = pd.Period(year=int(value), freq="Y")
    elif isinstance(value, pd.Period) or (test.field.frequency and re.search(r"\d{4}", str(value))):
        period = pd.Period(value, test.field.frequency or None)
    elif not test.field.part:
        period = pd.Timestamp(value).tz_localize(None).to_period("D")
    else:
        return Span()
    start, end = period.start_time, period.end_time.normalize()
    is_whole = _is_on_a_day(test)
    after = end + DAY if is_whole and (test.field.part or _has_no_times(dates)) else start
    return {
        "is": Span(start, end),
        "at_least": Span(start=start),
        "at_most": Span(end=end),
        "above": Span(start=after),
        "below": Span(end=start - DAY if is_whole else end),
    }.get(test.kind, Span())


def _named_period(tests: Sequence[Test], dates: "pd.Series[Any]") -> Span:
    """A month or quarter by its number, in the year that is named or is the file's only one."""
    named: dict[str, Any] = {
        test.field.part: MONTHS.get(test.values[0], test.values[0])
        for test in tests
        if test.field and test.kind == "is" and len(test.values) == 1
        if test.values[0] in MONTHS or pd.api.types.is_integer(test.values[0])
    }
    part = next((part for part in ("month", "quarter") if part in named), None)
    if not part or ("year" not in named and dates.min().year != dates.max().year):
        return Span()
    year = named["year"] if "year" in named else dates.min().year
    period = pd.Period(year=year, freq=part[0].upper(), **{part: named[part]})
    return Span(period.start_time, period.end_time.normalize())


def _naive(dates: "pd.Series[Any]") -> "pd.Series[Any]":
    return dates.dt.tz_localize(None) if dates.dt.tz else dates


def _has_no_times(dates: "pd.Series[Any]") -> bool:
    some = dates.head(1000).dropna()
    return bool((some == some.dt.normalize()).all())


def _is_on_a_day(test: Test) -> bool:
    value: Any = test.values[0]
    if (test.field and test.field.part) or isinstance(value, pd.Period | Field):
        return True
    return bool(pd.Timestamp(value) == pd.Timestamp(value).normalize())
