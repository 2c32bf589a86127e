"""Tell what an axis stands for: names, dates or numbers."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any

import matplotlib.dates as mdates
import numpy as np
import pandas as pd
from matplotlib import category, ticker
from matplotlib.axis import Axis, XAxis

from analysis.execute.charts import dates, numbers, words
from analysis.execute.charts.panels import bars_of, cells_of, lines_of, points_of, valued

MOST_PERIODS = 8000
PERIOD_GRAINS: dict[str, dates.Grain] = {"Y": "year", "Q": "quarter", "M": "month"}


@dataclass
class Names:
    places: list[float]
    names: list[str]
    regular: bool = False
    """True if a reader can tell the names in between from every second or third."""


@dataclass
class Dates:
    places: list[float]
    moments: list[datetime]
    grain: dates.Grain


class Timeline:
    """Dates at any place along the axis."""


class Numbers:
    """Whatever a locator and a formatter can be left to label."""


Scale = Names | Dates | Timeline | Numbers


def read(axis: Axis) -> Scale:
    locator, formatter = axis.get_major_locator(), axis.get_major_formatter()
    if type(formatter).__name__ == "TimeSeries_DateFormatter":
        return _periods(axis, formatter.freq)  # type: ignore[attr-defined]
    automatic = mdates.ConciseDateFormatter | mdates.AutoDateFormatter
    if isinstance(formatter, automatic) or type(formatter).__name__ == "PandasAutoDateFormatter":
        return _dated_marks(axis) or Timeline()
    plain_numbers(axis)
    fixed = isinstance(locator, ticker.FixedLocator | category.StrCategoryLocator)
    if fixed or isinstance(formatter, ticker.FixedFormatter):
        return _labelled(axis, *in_view(axis))
    return Numbers()


def name_at(axis: Axis, scale: Scale, place: float) -> str:
    """What the axis calls a place; nothing, if that lies between two names."""
    if isinstance(scale, Timeline):
        moment = moment_at(axis, place)
        return dates.whole(moment, dates.grain_of([moment]))
    if isinstance(scale, Numbers):
        formatter = axis.get_major_formatter()
        if not isinstance(formatter, numbers.Plain):
            return formatter(place)
        return f"{place:.0f}" if place in range(1800, 2201) else numbers.plain(place)
    gaps = np.abs(np.subtract(scale.places, place))
    if not len(gaps) or gaps.min() >= 0.5:
        return ""
    if isinstance(scale, Names):
        return scale.names[gaps.argmin()]
    return dates.whole(scale.moments[gaps.argmin()], scale.grain)


def in_view(axis: Axis) -> tuple[list[float], list[str]]:
    """The places and labels of its ticks, without the cost of making ticks."""
    places = list(axis.get_majorticklocs())
    labels = axis.get_major_formatter().format_ticks(places)
    low, high = sorted(axis.get_view_interval())
    slack = (high - low) * 1e-9
    pairs = zip(places, labels, strict=True)
    seen = sorted((p, str(label)) for p, label in pairs if low - slack <= p <= high + slack)
    return [place for place, _ in seen], [label for _, label in seen]


def moment_at(axis: Axis, place: float) -> datetime:
    zone = getattr(axis.get_major_formatter(), "_tz", None) or axis.get_units()
    moment: datetime = mdates.num2date(place, zone)
    return moment.replace(tzinfo=None)


def _labelled(axis: Axis, places: list[float], labels: list[str]) -> Scale:
    if not any(labels):
        return Numbers()
    places = [place for place, label in zip(places, labels, strict=True) if label]
    labels = words.names([label for label in labels if label])
    if not (found := dates.read(labels)):
        timed = isinstance(axis.get_major_formatter(), mdates.DateFormatter)
        return Names(places, labels, timed or words.count_evenly(labels))
    if dates.in_order(found[0]):
        return Dates(places, *found)
    return Names(places, [dates.whole(moment, found[1]) for moment in found[0]])


def _periods(axis: Axis, frequency: Any) -> Scale:
    """pandas numbers its periods from 1970."""
    low, high = sorted(axis.get_view_interval())
    first, last = int(np.ceil(low)), int(np.floor(high))
    places: Any = np.arange(first, last + 1, 1 + (last - first) // MOST_PERIODS)
    code = pd.tseries.frequencies.to_offset(frequency, is_period=True).name
    if code == "B":
        starts = pd.DatetimeIndex(np.busday_offset(np.datetime64("1970-01-01"), places))
    else:
        periods = pd.PeriodIndex.from_ordinals(places, freq=frequency)
        if code.startswith(("Q", "Y")) and not code.endswith("DEC"):  # a fiscal calendar
            return Names(places.tolist(), [str(period) for period in periods], regular=True)
        starts = periods.end_time.normalize() if code.startswith("W") else periods.start_time
    moments = list(starts.to_pydatetime())
    return Dates(places.tolist(), moments, PERIOD_GRAINS.get(code[0]) or dates.grain_of(moments))


def _dated_marks(axis: Axis) -> Dates | None:
    """Label the marks themselves if they are months: 31 January lies at February's tick."""
    if not isinstance(axis, XAxis):
        return None
    found: list[Any] = [[bar.get_center()[0] for bar in bars] for bars in bars_of(axis.axes)]
    found += [points_of(line)[:, 0] for line in lines_of(axis.axes)]
    places = np.unique(np.round(np.concatenate([[], *found]), 6))
    low, high = sorted(axis.get_view_interval())
    places = places[(low <= places) & (places <= high)]
    if not 0 < len(places) <= 600:
        return None
    moments = [moment_at(axis, place) for place in places]
    grain = dates.grain_of(moments)
    few_days = grain == "day" and len(places) <= 14 and np.ptp(places) <= 14
    return Dates(list(places), moments, grain) if few_days or grain in ("month", "year") else None


def plain_numbers(axis: Axis) -> None:
    formatter, locator = axis.get_major_formatter(), axis.get_major_locator()
    if isinstance(formatter, ticker.LogFormatter):
        _plain_powers(axis)
    elif type(formatter) is ticker.ScalarFormatter:
        axis.set_major_formatter(numbers.Plain())
    if isinstance(locator, ticker.AutoLocator):
        locator.set_params(steps=[1, 2, 5, 10], integer=_is_whole(axis))


def _plain_powers(axis: Axis) -> None:
    low, high = sorted(map(abs, axis.get_view_interval()))
    if axis.get_scale() == "log" and high < 100 * low:  # there may be no power of ten in view
        few = high < 10 * low
        axis.set_major_locator(ticker.AutoLocator() if few else ticker.LogLocator(subs=(1, 2, 5)))
    axis.set_major_formatter(numbers.Plain(even=False))
    axis.set_minor_formatter(ticker.NullFormatter())


def _is_whole(axis: Axis) -> bool:
    """There is no year 2025.5, and no half an order."""
    axes, side = axis.axes, int(not isinstance(axis, XAxis))
    if cells_of(axes) is not None:
        return not hasattr(axes, "_colorbar")
    found = [points_of(line)[:, side] for line in lines_of(axes)]
    found += [points_of(dots)[:, side] for dots in axes.collections]
    for bars in bars_of(axes):
        along = side == (bars.orientation == "vertical")
        found.append(np.array([v if along else bar.get_center()[side] for bar, v in valued(bars)]))
    values = np.concatenate([[], *found]).astype(float)
    values = np.round(values[np.isfinite(values)], 9)
    return bool(values.any() and not (values % 1).any())
