"""Puts dates and times together from the fields that a spelling finds in each cell."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from analysis.tables.values import spellings
from analysis.tables.values.outlines import Group

_CENTURY_TURNS = 50
_WORDS = {
    "month": spellings.MONTHS,
    "era": spellings.ERAS,
    "reign": {"元": 1},
    "half": spellings.HALVES,
    "before": spellings.HALVES,
    "zone": spellings.ZONES,
    "sign": {"+": 1, "-": -1},
}


class Moments:
    """Each cell is read by the first of `forms` that fits its outline."""

    def __init__(
        self, count: int, groups: Iterable[Group], forms: Sequence[re.Pattern[str]]
    ) -> None:
        self._fields: dict[str, NDArray[np.int64]] = defaultdict(lambda: np.zeros(count, np.int64))
        self._has: dict[str, NDArray[np.bool_]] = defaultdict(lambda: np.zeros(count, bool))
        self.has_short_year = np.zeros(count, bool)
        for group in groups:
            outline = re.sub(r"\s", " ", group.outline)
            if found := next(filter(None, (form.fullmatch(outline) for form in forms)), None):
                self._take(group, found)
        self.days, self.valid = self._days()
        self.is_shifted = bool(self._has["hour"].any() and self._offset().any())

    def as_array(self) -> pa.Array:
        fields, has = self._fields, self._has
        if not has["hour"].any():
            return pa.array(self.days, mask=~self.valid)
        hour, minute, second = fields["hour"], fields["minute"], fields["second"]
        twelve, zoned = has["half"] | has["before"], has["zone"] | has["sign"]
        valid = self.valid & (hour < np.where(twelve, 13, 24)) & (minute < 60) & (second < 60)
        valid &= (zoned == zoned.any()) & (fields["hours"] < 15)  # no zone cannot go among zones
        hour = np.where(twelve, hour % 12 + fields["half"] + fields["before"], hour)
        time = ((hour * 60 + minute - self._offset()) * 60 + second) * 10**6 + fields["fraction"]
        values = pa.array(self.days + time.astype("m8[us]"), mask=~valid)
        return values.cast(pa.timestamp("us", "UTC" if zoned.any() else None))

    def _take(self, group: Group, found: re.Match[str]) -> None:
        for name, text in found.groupdict().items():
            if text and text[0] == "9":
                scale = 10 ** (6 - len(text)) if name == "fraction" else 1
                self._fields[name][group.rows] = group.number(*found.span(name)) * scale
            elif text:
                self._fields[name][group.rows] = _WORDS[name].get(text.lower(), 0)
            if text:
                self._has[name][group.rows] = True
        self.has_short_year[group.rows] = found.groupdict().get("year") == "99"

    def _days(self) -> tuple[NDArray[np.datetime64], NDArray[np.bool_]]:
        fields = self._fields
        year, month = fields["year"] + fields["era"] + fields["reign"], fields["month"]
        year += self.has_short_year * np.where(year < _CENTURY_TURNS, 2000, 1900)
        months = ((year - 1970) * 12 + month - 1).astype("datetime64[M]")
        days = months.astype("datetime64[D]") + (fields["day"] - self._has["day"]).astype("m8[D]")
        return days, (year > 0) & (month > 0) & (month < 13) & (days.astype("M8[M]") == months)

    def _offset(self) -> NDArray[np.int64]:
        """In minutes."""
        fields = self._fields
        return 60 * fields["zone"] + fields["sign"] * (fields["hours"] * 60 + fields["minutes"])
