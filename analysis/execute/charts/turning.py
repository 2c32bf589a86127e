"""Lay upright bars and boxes on their side, where long names can be read."""

from typing import Any

import numpy as np
from matplotlib import ticker
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.collections import Collection
from matplotlib.lines import Line2D
from matplotlib.text import Annotation, Text
from matplotlib.transforms import Affine2D, Transform

from analysis.execute.charts import records
from analysis.execute.charts.colours import marks
from analysis.execute.charts.panels import Panel, bars_of

SWAP = Affine2D(np.array([[0.0, 1, 0], [1, 0, 0], [0, 0, 1]]))
SIDES = {"bottom": "left", "baseline": "left", "top": "right"}


def can_turn(panel: Panel) -> bool:
    axes = panel.axes
    upright = [bars.orientation == "vertical" for bars in bars_of(axes)]
    known = all(_turned(axes, _placing(mark)) for mark in marks(axes))
    scaled = axes.get_yscale() in ("linear", "log") and not axes.yaxis.have_units()
    if not (panel.is_alone and known and scaled) or axes.images or axes.artists or axes.child_axes:
        return False
    return all(upright) if upright else axes in records.medians


def turn(axes: Axes) -> None:
    """Every mark keeps its data and is drawn with x and y exchanged, so none can move apart."""
    for mark in marks(axes):
        _turn_mark(axes, mark)
    for text in axes.texts:
        _turn_text(axes, text)
    _exchange_axes(axes)


def _has_offsets(mark: Any) -> bool:
    data = mark.axes.transData
    return isinstance(mark, Collection) and mark.get_offset_transform() == data


def _placing(mark: Any) -> Any:
    return mark.get_offset_transform() if _has_offsets(mark) else Artist.get_transform(mark)


def _turned(axes: Axes, placing: Transform) -> Transform | None:
    upright, level = axes.get_xaxis_transform(), axes.get_yaxis_transform()
    pairs = [(axes.transData, axes.transData), (upright, level), (level, upright)]
    return next((SWAP + new for old, new in pairs if placing is old), None)


def _turn_mark(axes: Axes, mark: Any) -> None:
    place = mark.set_offset_transform if _has_offsets(mark) else mark.set_transform
    place(_turned(axes, _placing(mark)))
    if isinstance(mark, Line2D) and mark.get_marker() == "_":  # an error bar's cap
        mark.set_marker("|")


def _turn_text(axes: Axes, text: Text) -> None:
    if isinstance(text, Annotation):
        _turn_annotation(axes, text)
    elif turned := _turned(axes, text.get_transform()):
        text.set_transform(turned)
    else:
        return
    side = SIDES.get(text.get_verticalalignment(), "center")
    text.set(horizontalalignment=side, verticalalignment="center", rotation=0)


def _turn_annotation(axes: Axes, note: Any) -> None:
    if note.xycoords == "data":
        place, value = note.xy
        note.xy = axes.convert_xunits(place), value
        note.xycoords = SWAP + axes.transData
    if note.anncoords == "data":
        note.anncoords = SWAP + axes.transData
    elif str(note.anncoords).startswith("offset"):
        along, out = note.xyann
        note.xyann = out, -along
        if note.get_verticalalignment() == "center" and out:
            note.set_verticalalignment("bottom" if out > 0 else "top")


def _exchange_axes(axes: Axes) -> None:
    x, y = axes.xaxis, axes.yaxis
    names, values = axes.get_xlim(), axes.get_ylim()
    locator, formatter, scale = y.get_major_locator(), y.get_major_formatter(), y.get_scale()
    axes.set(xlabel=axes.get_ylabel(), ylabel=axes.get_xlabel(), yscale="linear")
    axes.set_xlim(values)
    axes.set_xscale(scale)
    axes.set_ylim(names[::-1])  # the first name goes on top
    y.set_major_locator(ticker.NullLocator())
    y.set_major_formatter(ticker.NullFormatter())
    x.set_major_locator(locator)
    x.set_major_formatter(formatter)
    x.set_minor_formatter(ticker.NullFormatter())
