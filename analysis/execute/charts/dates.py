"""Read dates from labels, choose which to show, and word them briefly."""

import re
from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta
from itertools import pairwise
from typing import Literal

Grain = Literal["year", "quarter", "month", "day", "minute", "second"]

WRITTEN = re.compile(r"\d{4}-\d\d(-\d\d([ T]\d\d:\d\d(:\d\d)?([+-]\d\d:\d\d)?)?)?")
QUARTER = re.compile(r"(\d{4})Q([1-4])")
WEEK = re.compile(r"(\d{4}-\d\d-\d\d)/\d{4}-\d\d-\d\d")
MONTHS_APART = (1, 2, 3, 6, 12, 24, 60, 120, 240, 600)


def read(labels: Sequence[str]) -> tuple[list[datetime], Grain] | None:
    """The dates, if every label is one as pandas prints it."""
    try:
        moments = [_moment(label) for label in labels]
    except ValueError:
        return None
    if all(QUARTER.fullmatch(label) for label in labels):
        return moments, "quarter"
    if all(len(label) == len("2026-01") for label in labels):
        fiscal_years = all(moment.month == (moment.year + 1) % 100 for moment in moments)
        return None if fiscal_years else (moments, "month")
    return moments, grain_of(moments)


def _moment(label: str) -> datetime:
    if quarter := QUARTER.fullmatch(label):
        label = f"{quarter[1]}-{int(quarter[2]) * 3 - 2:02}"
    elif week := WEEK.fullmatch(label):
        label = week[1]
    if not WRITTEN.fullmatch(label):
        raise ValueError("not a date")
    return datetime.fromisoformat(f"{label}-01" if len(label) == 7 else label).replace(tzinfo=None)


def grain_of(moments: Sequence[datetime]) -> Grain:
    """Resampling names a month or a year by its first day or by its last."""
    if any(moment.second for moment in moments):
        return "second"
    if any(moment.hour or moment.minute for moment in moments):
        return "minute"
    for shift in (0, 1) if len(moments) > 1 else ():
        starts = [min(moment, datetime(9999, 1, 2)) + timedelta(shift) for moment in moments]  # noqa: DTZ001
        if all(start.day == 1 for start in starts):
            return "year" if all(start.month == 1 for start in starts) else "month"
    return "day"


def in_order(moments: Sequence[datetime]) -> bool:
    return all(a < b for a, b in pairwise(moments))


def whole(moment: datetime, grain: Grain) -> str:
    part, context = _parts(moment, grain)
    return f"{context} {part}" if grain in ("minute", "second") else f"{part} {context}".strip()


def brief(moments: Sequence[datetime], grain: Grain) -> list[str]:
    """The year, or for times the day, goes on a second line, and only where it changes."""
    parts = [("", ""), *(_parts(moment, grain) for moment in moments)]
    return [
        part if context == before else f"{part}\n{context}"
        for (_, before), (part, context) in pairwise(parts)
    ]


def landmarks(moments: Sequence[datetime], grain: Grain) -> Iterator[tuple[list[int], Grain]]:
    """Ever sparser choices of the moments: all, round months or hours, every so many."""
    yield list(range(len(moments))), grain
    coarse = grain in ("year", "quarter", "month")
    starts = [n for n, m in enumerate(moments) if coarse or (m.day, m.hour, m.minute) == (1, 0, 0)]
    for apart in MONTHS_APART if grain != "year" else ():
        months = {n: _month_number(moments[n], grain) for n in starts}
        chosen = [n for n in starts if months[n] % apart == 0]
        if len(chosen) > 2 and all(months[b] - months[a] == apart for a, b in pairwise(chosen)):
            yield chosen, grain if coarse else grain_of([moments[n] for n in chosen])
    for hours in (1, 2, 3, 6, 12, 24) if grain == "minute" else ():
        chosen = [n for n, m in enumerate(moments) if m.minute == 0 and m.hour % hours == 0]
        if len({moments[b] - moments[a] for a, b in pairwise(chosen)}) == 1 and len(chosen) > 2:
            yield chosen, "day" if hours == 24 else grain
    for step in strides(len(moments)):
        yield list(range(0, len(moments), step)), grain


def strides(count: int) -> Iterator[int]:
    """Steps through so many labels, from one that leaves a hundred to one that leaves one."""
    step = max(1, count // 100)
    while step < count:
        yield step
        step += 1 + step // 8
    yield max(count, 1)


def _month_number(moment: datetime, grain: Grain) -> int:
    number = moment.year * 12 + moment.month - 1
    return number - number % 3 if grain == "quarter" else number


def _parts(moment: datetime, grain: Grain) -> tuple[str, str]:
    day, year = f"{moment.day} {moment:%b}", str(moment.year)
    return {
        "year": (year, ""),
        "quarter": (f"Q{(moment.month + 2) // 3}", year),
        "month": (f"{moment:%b}", year),
        "day": (day, year),
        "minute": (f"{moment:%H:%M}", f"{day} {year}"),
        "second": (f"{moment:%H:%M:%S}", f"{day} {year}"),
    }[grain]
