"""Set legends out again below their plots, where they hide nothing."""

from dataclasses import dataclass
from math import ceil
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.legend import Legend
from matplotlib.lines import Line2D

from analysis.execute.charts import records, words
from analysis.execute.charts.text import Font

MOST_ENTRIES, MOST_COLUMNS = 24, 6
KEY_EMS, GAP_EMS = 2.1, 1.2  # as in the house style


@dataclass
class Key:
    """What a legend says, apart from how it is set out."""

    handles: list[Any]
    names: list[str]
    title: str = ""
    legend: Legend | None = None
    room: float = 0

    def fit(self, figure: Figure, font: Font, room: float, most_rows: int) -> Legend:
        if self.legend and self.room <= room:
            return self.legend
        if self.legend:
            self.legend.remove()
        handles, names = self._entries()
        font, columns = _shape(names, font, room, most_rows)
        width = (room + GAP_EMS * font.em) / columns - (KEY_EMS + GAP_EMS) * font.em
        names = font.fit_all(names, width, 2 if len(names) <= most_rows / 2 * columns else 1)
        self.room = room
        self.legend = figure.legend(
            handles,
            names,
            ncols=columns,
            loc="lower center",
            alignment="left",
            fontsize=font.size,
            title=font.fit(self.title, room) or None,
            title_fontsize=font.size,
        )
        return self.legend

    def _entries(self) -> tuple[list[Any], list[str]]:
        if len(self.names) <= MOST_ENTRIES:
            return self.handles, self.names
        kept = MOST_ENTRIES - 1
        blank, more = Line2D([], [], linestyle="none"), f"and {len(self.names) - kept:,} more"
        return [*self.handles[:kept], blank], [*self.names[:kept], more]


def of_axes(layers: list[Axes]) -> list[Legend]:
    added = [each for axes in layers for each in axes.artists if isinstance(each, Legend)]
    return list(dict.fromkeys(filter(None, [*added, *(axes.get_legend() for axes in layers)])))


def take(legends: list[Legend]) -> Key | None:
    """Hide the legends, and give their entries as one."""
    shown = [legend for legend in legends if legend.get_visible()]
    entries = [entry for legend in shown for entry in _entries_of(legend)]
    titles = dict.fromkeys(words.caption(legend.get_title().get_text()) for legend in shown)
    for legend in shown:
        legend.set_visible(False)
    return _key(entries, ", ".join(filter(None, titles)))


def missing(layers: list[Axes]) -> Key | None:
    """For code that named several series and never asked for a legend."""
    found = (axes.get_legend_handles_labels() for axes in layers if axes not in records.pies)
    entries = [entry for each in found for entry in zip(*each, strict=True)]
    return _key(entries, "") if len({name for _, name in entries}) == len(entries) > 1 else None


def _key(entries: list[tuple[Any, str]], title: str) -> Key | None:
    names = words.series([name for _, name in entries])
    return Key([handle for handle, _ in entries], names, title) if entries else None


def _entries_of(legend: Legend) -> list[tuple[Any, str]]:
    copies, handles = legend.legend_handles, records.handles.get(legend, [])
    if len(handles) != len(copies):
        handles = [copy for copy in copies if copy is not None]
    return list(zip(handles, (text.get_text() for text in legend.texts), strict=False))


def _shape(names: list[str], font: Font, room: float, most_rows: int) -> tuple[Font, int]:
    """As many columns as hold the names whole, or as few as keep the legend low."""
    if len(names) > 6:
        font = font.smaller
    widest = max(map(font.width, names)) + (KEY_EMS + GAP_EMS) * font.em + 1
    whole = min(int((room + GAP_EMS * font.em) / widest), MOST_COLUMNS)
    columns = max(whole, min(ceil(len(names) / most_rows), int(room / (9 * font.em))), 1)
    return font, ceil(len(names) / ceil(len(names) / columns))
