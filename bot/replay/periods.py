"""A day, month, quarter or year as code writes it, with or without its year."""

import re
from calendar import monthrange
from collections.abc import Iterator
from datetime import date, timedelta
from typing import NamedTuple, Self

MONTHS = (
    "January", "February", "March", "April", "May", "June",
    "July", "August", "September", "October", "November", "December",
)  # fmt: skip
SHORT_FILE = timedelta(days=20)  # a file of less than this is taken to come by the week
MONTHLY_FILE = timedelta(days=50)  # and of less than this, by the month

Days = tuple[date, date]


class Period(NamedTuple):
    """A part that is not written is 0."""

    year: int = 0
    quarter: int = 0
    month: int = 0
    day: int = 0

    def __str__(self) -> str:
        if self.quarter:
            return f"{self.year or ''}Q{self.quarter}"
        if not self.year:
            return MONTHS[self.month - 1]
        return "-".join(f"{part:02}" for part in (self.year, self.month, self.day) if part)

    @classmethod
    def parse(cls, text: str) -> Self | None:
        text = text.strip().title()
        if months := [n for n, name in enumerate(MONTHS, 1) if text in (name, name[:3])]:
            return cls(month=months[0])
        if found := re.fullmatch(r"((?:19|20)\d\d)?[- ]?Q([1-4])", text):
            return cls(int(found[1] or 0), int(found[2]))
        if not (found := re.fullmatch(r"((?:19|20)\d\d)(?:[-/](\d\d?)(?:[-/](\d\d?))?)?", text)):
            return None
        try:
            date(*(int(part or 1) for part in found.groups()))
        except ValueError:
            return None
        return cls(int(found[1]), 0, int(found[2] or 0), int(found[3] or 0))

    @property
    def exists(self) -> bool:
        return any(self) and self.month <= 12 and Period.parse(str(self)) == self

    def is_like(self, other: "Period") -> bool:
        return list(map(bool, self)) == list(map(bool, other))

    def is_in(self, days: Days) -> bool:
        """A day may lie anywhere in the file's months, or be the bound that follows them."""
        first, last = days
        if self.day:
            day = date(self.year, self.month, self.day)
            return first.replace(day=1) <= day <= _last_of(last) + timedelta(days=1)
        return any(
            all(own in (0, other) for own, other in zip(self, each, strict=True))
            for each in _months(first, last)
        )

    def moved(self, old: Days, new: Days) -> "Period":
        """To where it would stand in the new file."""
        if self.day and old[1] - old[0] < SHORT_FILE and new[1] - new[0] < SHORT_FILE:
            day = date(self.year, self.month, self.day) + (new[0] - old[0])
            return Period(day.year, 0, day.month, day.day)
        size = 1 if self.month else 3 if self.quarter else 12
        before, after = _landmarks(old, new)
        steps = _number(after) // size - _number(before) // size
        start = self.month or 3 * self.quarter or 1
        year, month = divmod((self.year or 2000) * 12 + start - 1 + steps * size, 12)
        most = monthrange(year, month + 1)[1]
        is_last = self.day and self.day == monthrange(self.year, self.month)[1]
        whole = year, month // 3 + 1, month + 1, most if is_last else min(self.day, most)
        return Period(*(part if own else 0 for own, part in zip(self, whole, strict=True)))


def has_grown(then: Days, now: Days) -> bool:
    return then[0].replace(day=1) == now[0].replace(day=1)


def _landmarks(old: Days, new: Days) -> tuple[date, date]:
    """Their ends, or for two months their middles: December's orders are shipped in January."""
    lengths = [last - first for first, last in (old, new)]
    if max(lengths) < MONTHLY_FILE and not has_grown(old, new):
        return old[0] + lengths[0] / 2, new[0] + lengths[1] / 2
    return old[1], new[1]


def _months(first: date, last: date) -> Iterator[Period]:
    for year, month in (divmod(n, 12) for n in range(_number(first), _number(last) + 1)):
        yield Period(year, month // 3 + 1, month + 1)


def _number(day: date) -> int:
    return day.year * 12 + day.month - 1


def _last_of(day: date) -> date:
    return day.replace(day=monthrange(day.year, day.month)[1])
