"""Keep a pie readable: name crowded slices in a legend, and gather the smallest."""

import re
from dataclasses import dataclass
from typing import Any

from matplotlib.axes import Axes
from matplotlib.container import PieContainer
from matplotlib.patches import Shadow, Wedge
from matplotlib.text import Text
from numpy import cos, hypot, radians, sin

from analysis.execute.charts import numbers, records, words
from analysis.execute.charts.colours import ink_on
from analysis.execute.charts.palette import COLOURS, REST_GREY
from analysis.execute.charts.style import INK
from analysis.execute.charts.text import Font

MOST_SLICES = 10
THIN = 5  # per cent; a thinner slice has no room for a label


@dataclass(eq=False)
class Slice:
    wedge: Wedge
    name: str
    share: float
    label: Text | None
    figures: list[Text]


def slices_of(axes: Axes) -> list[Slice]:
    """Empty for rings within rings, which are left as they are."""
    pies = records.pies.get(axes, [])
    return _slices(axes, pies[0]) if len(pies) == 1 else []


def tidy(axes: Axes, font: Font, room: float) -> None:
    """`room` is the width that a name may take beside the pie."""
    if not (slices := slices_of(axes)):
        return
    for patch in axes.patches:
        patch.set_visible(not isinstance(patch, Shadow))
    crowded = any(0 < each.share < THIN or font.width(each.name) > room for each in slices)
    if crowded or len(slices) > MOST_SLICES:
        slices = _gather(slices)
        _name_in_legend(axes, slices)
    elif (legend := axes.get_legend()) and all(s.label and s.name for s in slices):
        legend.remove()
    _tell_apart(slices)
    for each in slices:
        _finish(each)


def _slices(axes: Axes, pie: PieContainer) -> list[Slice]:
    columns, names = list(pie.texts), _names(axes, pie)
    labelled = columns and _are_labels(pie, columns[0])
    labels: list[Any] = columns.pop(0) if labelled else [None] * len(names)
    return [
        Slice(wedge, names[n], 100 * pie.fracs[n], labels[n], [texts[n] for texts in columns])
        for n, wedge in enumerate(pie.wedges)
    ]


def _names(axes: Axes, pie: PieContainer) -> list[str]:
    """From the legend if there is one, as that is where the code puts the fuller wording."""
    legend = axes.get_legend()
    listed = (
        dict(zip(records.handles.get(legend, []), legend.texts, strict=False)) if legend else {}
    )
    names = [listed[w].get_text() if w in listed else str(w.get_label()) for w in pie.wedges]
    return words.names(["" if name.startswith("_child") else name for name in names])


def _are_labels(pie: PieContainer, texts: list[Text]) -> bool:
    pairs = zip(pie.wedges, texts, strict=True)
    return all(text.get_text() in ("", str(wedge.get_label())) for wedge, text in pairs)


def _gather(slices: list[Slice]) -> list[Slice]:
    if len(slices) <= MOST_SLICES:
        return slices
    ranked = sorted(slices, key=lambda each: -each.share)
    kept, rest = ranked[: MOST_SLICES - 1], ranked[MOST_SLICES - 1 :]
    for each in rest:
        for artist in filter(None, [each.wedge, each.label, *each.figures]):
            artist.set_visible(False)
    other = Slice(rest[0].wedge, f"{len(rest):,} others", sum(s.share for s in rest), None, [])
    other.wedge.set(visible=True, facecolor=REST_GREY)
    _paint(kept)
    _lay_clockwise([*kept, other])
    return [*kept, other]


def _lay_clockwise(slices: list[Slice]) -> None:
    start = 90.0
    for each in slices:
        end = start - each.share * 3.6
        each.wedge.set(theta1=end, theta2=start, center=(0, 0))
        middle, start = radians((start + end) / 2), end
        for text in each.figures:
            reach = hypot(*text.get_position())
            text.set_position((reach * cos(middle), reach * sin(middle)))


def _name_in_legend(axes: Axes, slices: list[Slice]) -> None:
    for each in slices:
        for text in filter(None, [each.label, *(each.figures if each.share < THIN else [])]):
            text.set_visible(False)
    title = old.get_title().get_text() if (old := axes.get_legend()) else None
    names = [f"{_size(each)}  {each.name}" for each in slices]
    axes.legend([each.wedge for each in slices], names, title=title)
    reach = max(each.wedge.r + hypot(*each.wedge.center) for each in slices) * 1.02
    axes.set(xlim=(-reach, reach), ylim=(-reach, reach))


def _size(each: Slice) -> str:
    """As the code wrote it on the slice, unless that is nothing or nought."""
    written = " ".join(word for text in each.figures for word in text.get_text().split())
    if re.search("[1-9]", written):
        return numbers.reround(written, [each.share])
    return "<0.1%" if 0 < each.share < 0.05 else f"{numbers.rounded(each.share, 1)}%"


def _tell_apart(slices: list[Slice]) -> None:
    """A short list of colours repeats."""
    if len({each.wedge.get_facecolor() for each in slices}) < len(slices):
        _paint(slices)


def _paint(slices: list[Slice]) -> None:
    for each, colour in zip(slices, COLOURS, strict=False):
        each.wedge.set_facecolor(colour)


def _finish(each: Slice) -> None:
    each.wedge.set(edgecolor="white", linewidth=1 if each.share > 1 else 0)
    if each.label:
        each.label.set_text(each.name if each.share else "")
    for text in each.figures:
        text.set_text(numbers.reround(text.get_text(), [each.share]) if each.share else "")
        hole = each.wedge.r - (each.wedge.width or each.wedge.r)
        if hole == 0 and hypot(*text.get_position()) <= 0.61 * each.wedge.r:
            text.set_position(tuple(1.15 * n for n in text.get_position()))  # type: ignore[arg-type]
        on_slice = hole < hypot(*text.get_position()) < each.wedge.r
        text.set_color(ink_on(each.wedge.get_facecolor()) if on_slice else INK)
