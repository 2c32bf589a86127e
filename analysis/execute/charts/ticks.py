"""Label an axis so that no two labels meet."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from math import ceil
from typing import Any

import matplotlib.dates as mdates
import numpy as np
from matplotlib import ticker
from matplotlib.axis import Axis, XAxis

from analysis.execute.charts import dates, scales, words
from analysis.execute.charts.scales import Dates, Names, Scale, Timeline
from analysis.execute.charts.style import SMALLEST_SIZE
from analysis.execute.charts.text import Font

Labels = tuple[Sequence[float], Sequence[str]]


@dataclass
class Ticks:
    """`fit` can be called again whenever the axis changes its length."""

    axis: Axis
    scale: Scale
    font: Font
    depth: float
    """How far from the axis its labels may reach."""
    note: str = ""

    def __post_init__(self) -> None:
        self._locator = self.axis.get_major_locator()
        self._formatter = self.axis.get_major_formatter()
        self._across = isinstance(self.axis, XAxis)

    def fit(self) -> None:
        self.note = ""
        if isinstance(self.scale, Names):
            self._names(self.scale)
        elif isinstance(self.scale, Dates):
            self._first_clear(self._dated(self.scale))
        elif isinstance(self.scale, Timeline):
            self._first_clear(self._timed())
        else:
            self._numbers()

    def _numbers(self) -> None:
        self.axis.set_major_locator(self._locator)
        self.axis.set_major_formatter(self._formatter)
        # Round steps can leave three labels, and none beside the shorter bars.
        finer = [10] if len(self._in_bins(7)[0]) < 4 else []
        for bins in (*finer, 7, 5, 4, 3, 2, 1):
            if self._are_clear(labels := self._in_bins(bins), self.font, gap=0.8):
                self._set_font(self.font)
                return
        self._first_clear(_thinned(*labels))

    def _in_bins(self, most: int) -> Labels:
        if isinstance(self._locator, ticker.MaxNLocator):
            self._locator.set_params(nbins=most)
        return scales.in_view(self.axis)

    def _dated(self, scale: Dates) -> Iterator[Labels]:
        for chosen, grain in dates.landmarks(scale.moments, scale.grain):
            if len(chosen) <= 100:
                moments = [scale.moments[n] for n in chosen]
                yield [scale.places[n] for n in chosen], self._worded(moments, grain)

    def _timed(self) -> Iterator[Labels]:
        low, high = sorted(self.axis.get_view_interval())
        locator = mdates.AutoDateLocator(self.axis.get_units(), minticks=3, maxticks=12)
        places = locator.tick_values(mdates.num2date(low), mdates.num2date(high))
        places = [float(place) for place in places if low <= place <= high]
        self.axis.set_major_formatter(self._formatter)  # it knows the time zone
        moments = [scales.moment_at(self.axis, place) for place in places]
        return self._dated(Dates(places, moments, dates.grain_of(moments)))

    def _worded(self, moments: Sequence[Any], grain: dates.Grain) -> list[str]:
        if self._across:
            return dates.brief(moments, grain)
        return [dates.whole(moment, grain) for moment in moments]

    def _names(self, scale: Names) -> None:
        pitch = self._pitch(scale.places)
        if self._across and (flat := lie_flat(scale.names, pitch, self.font)):
            self._show((scale.places, flat[0]), flat[1])
        elif scale.regular:
            self._first_clear(_thinned(scale.places, scale.names))
        else:
            slanted = self._across and pitch >= 1.5 * self.font.smaller.line
            self._in_rows(scale, pitch / 1.5 if slanted else pitch, 45 if slanted else 90)

    def _in_rows(self, scale: Names, pitch: float, angle: int) -> None:
        """Each name gets a row as high as the pitch: smaller type first, and then fewer names."""
        step = 1
        if pitch < Font(SMALLEST_SIZE).em * 1.05:
            step = ceil(self.font.smaller.line / max(pitch, 1e-3))
            self.note = f"Only 1 label in {step} is shown, of {len(scale.names):,}."
        room = pitch * step
        font = Font(max(min(self.font.size, room / Font(1).line // 0.5 / 2), SMALLEST_SIZE))
        depth = self.depth * (1.3 if angle == 45 else 1)
        # The first row of a list is its top one.
        order = step if self._across or self.axis.get_inverted() else -step
        for each in (font, Font(min(font.size, self.font.smaller.size))):
            lines = min(max(int(room / each.line - 0.2), 1), 2 if self._across else 3)
            if all(len(each.wrap(name, depth)) <= lines for name in scale.names[::order]):
                break
        names = each.fit_all(scale.names[::order], depth, lines)
        self._show((scale.places[::order], names), each, angle if self._across else 0)

    def _first_clear(self, choices: Iterator[Labels]) -> None:
        """The fullest choice is worth smaller type."""
        for number, labels in enumerate(choices):
            for font in [self.font] if number else [self.font, self.font.smaller]:
                spaced = number or any(" " in text for text in labels[1])
                if self._are_clear(labels, font, gap=0.8 if spaced else 0.3):
                    self._show(labels, font)
                    return

    def _are_clear(self, labels: Labels, font: Font, gap: float) -> bool:
        places, texts = labels
        if self._across:
            sizes = [font.width(text) + gap * font.em for text in texts]
        else:
            sizes = [font.line * (1 + text.count("\n")) for text in texts]
        spans = pairwise(zip(self._pixels(places), sizes, strict=True))
        return all(abs(b - a) >= (size + next_size) / 2 for (a, size), (b, next_size) in spans)

    def _pitch(self, places: Sequence[float]) -> float:
        box = self.axis.axes.bbox
        length = box.width if self._across else box.height
        return float(np.abs(np.diff(self._pixels(places))).min(initial=length))

    def _pixels(self, places: Sequence[float]) -> Any:
        axes, points = self.axis.axes, np.column_stack([places, np.zeros(len(places))])
        if self._across:
            return axes.get_xaxis_transform().transform(points)[:, 0]
        return axes.get_yaxis_transform().transform(points[:, ::-1])[:, 1]

    def _show(self, labels: Labels, font: Font, angle: int = 0) -> None:
        by_place = dict(zip(*labels, strict=True))
        self.axis.set_major_locator(ticker.FixedLocator(labels[0]))
        self.axis.set_major_formatter(lambda place, _: by_place.get(place, ""))
        self.axis.set_minor_locator(ticker.NullLocator())
        self._set_font(font, angle)

    def _set_font(self, font: Font, angle: int = 0) -> None:
        ticks: list[Any] = self.axis.get_major_ticks()
        for tick in ticks:
            for label, end, edge in [
                (tick.label1, "right", "top"),
                (tick.label2, "left", "bottom"),
            ]:
                label.set_fontsize(font.size)
                label.set_rotation(angle)
                label.set_rotation_mode("anchor" if angle else "default")
                label.set_horizontalalignment("center" if self._across and not angle else end)
                label.set_verticalalignment(edge if self._across and angle < 90 else "center")


def lie_flat(names: list[str], pitch: float, font: Font) -> tuple[list[str], Font] | None:
    """The names side by side, if they fit without a word being broken or cut."""
    for version in (names, words.short_calendar(names)):
        for each in (font, font.smaller):
            room = pitch - each.em / 2
            if all(each.widest_word(name) <= room for name in version):
                lines = [each.wrap(name, room) for name in version]
                if max(map(len, lines)) <= (3 if "".join(version).isascii() else 2):
                    return ["\n".join(label) for label in lines], each
    return None


def _thinned(places: Sequence[float], labels: Sequence[str]) -> Iterator[Labels]:
    return ((places[::step], labels[::step]) for step in dates.strides(len(places)))
