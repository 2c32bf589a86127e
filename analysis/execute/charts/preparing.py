"""Make the choices about a panel that do not depend on its exact size."""

from dataclasses import replace
from typing import Any

import numpy as np
from matplotlib.axis import Axis

from analysis.execute.charts import labels, legends, looks, pies, records, scales, turning, values
from analysis.execute.charts.legends import Key
from analysis.execute.charts.panels import Panel, bars_of, cells_of, is_plain
from analysis.execute.charts.plot import Plot
from analysis.execute.charts.scales import Dates, Names
from analysis.execute.charts.summary import describe, is_sideways
from analysis.execute.charts.text import Font
from analysis.execute.charts.ticks import Ticks, lie_flat
from analysis.execute.charts.words import caption

PLOT_HEIGHT, ROUND_HEIGHT, MOST_HEIGHT = 320, 420, 900


def prepare(panel: Panel, font: Font, page_width: float, *, alone: bool) -> Plot:
    width, title = page_width * panel.wideness, _take_title(panel)
    looks.tidy(panel)
    ticks = [_ticks(axis, font, width, panel.tallness) for axis in _axis_list(panel)]
    key = None if panel.axes in records.pies else _take_key(panel, alone=alone)
    # Before slices are gathered and bars are turned.
    summary = describe(panel.axes, [each.scale for each in ticks], key)
    if panel.axes in records.pies:
        pies.tidy(panel.axes, font, max(width - ROUND_HEIGHT, 120) / 2)
        key = _take_key(panel, alone=False)
    for axes in panel.layers:
        labels.resize(axes, font, width * 0.6)
    if is_plain(panel.axes):
        _arrange_marks(panel, ticks, font, width - 8 * font.em)
    height = _least_height(panel, ticks, grouped=summary["kind"] == "grouped_bar")
    labelled = [each for each in ticks if _is_labelled(each.axis)]
    return Plot(panel, font, title, labelled, key, height, summary)


def _take_title(panel: Panel) -> str:
    layers: list[Any] = panel.layers
    texts = [text for axes in layers for text in (axes._left_title, axes.title, axes._right_title)]
    titles = dict.fromkeys(text.get_text() for text in texts)
    for text in texts:
        text.set_text("")
    return caption(" ".join(filter(None, titles)))


def _take_key(panel: Panel, *, alone: bool) -> Key | None:
    key = legends.take(legends.of_axes(panel.layers))
    wanted = key is None and alone and not panel.axes.figure.legends
    return legends.missing(panel.layers) if wanted else key


def _axis_list(panel: Panel) -> list[Axis]:
    """Its own x and y come first."""
    own = [panel.axes.xaxis, panel.axes.yaxis] if is_plain(panel.axes) else []
    twins = filter(is_plain, panel.layers[1:])
    others = [axis for axes in twins for axis in (axes.xaxis, axes.yaxis) if axis.get_visible()]
    return [*own, *others, *(bar.yaxis for bar in panel.colour_bars)]


def _ticks(axis: Axis, font: Font, width: float, tallness: float) -> Ticks:
    axis.label.set_text(caption(axis.get_label_text()))
    depth = min(230 * tallness**0.7, width / 3) if axis is axis.axes.xaxis else width * 0.44
    return Ticks(axis, scales.read(axis), font, depth)


def _arrange_marks(panel: Panel, ticks: list[Ticks], font: Font, room: float) -> None:
    for axes in filter(is_plain, panel.layers):
        values.reround(axes)
    crowded = values.outgrow_bars(panel.axes, font.smaller, room)
    turn = _is_better_turned(ticks[0], room, crowded=crowded) and turning.can_turn(panel)
    if turn:
        turning.turn(panel.axes)
        x, y = ticks[:2]
        ticks[:2] = replace(x, scale=y.scale), replace(y, scale=x.scale)
    elif crowded:
        values.stand_up(panel.axes)
    labels.stand_off(panel.axes)
    looks.rule(panel, sideways=turn or is_sideways(panel.axes))


def _is_better_turned(across: Ticks, room: float, *, crowded: bool) -> bool:
    """Dates and other steps stay upright, as time runs from left to right."""
    scale = across.scale
    if not isinstance(scale, Names) or scale.regular:
        return False
    return crowded or not lie_flat(scale.names, room / _slots(across.axis, scale), across.font)


def _least_height(panel: Panel, ticks: list[Ticks], *, grouped: bool) -> float:
    """Enough for a row to each name on the y axis."""
    axes = panel.axes
    is_round = axes in records.pies or cells_of(axes) is not None
    usual: float = (ROUND_HEIGHT if is_round else PLOT_HEIGHT) * panel.tallness**0.5
    rows = next((each for each in ticks if each.axis is axes.yaxis), None)
    if rows is None or not isinstance(rows.scale, Names | Dates):
        return usual
    names = rows.scale.names[:100] if isinstance(rows.scale, Names) else []
    lines = 2.3 if any(rows.font.width(name) > rows.depth for name in names) else 1.2
    lines = max(lines, grouped * len(bars_of(axes)) * (1.3 if axes.texts else 0.6))
    return max(usual, min(_slots(rows.axis, rows.scale) * lines * rows.font.line, MOST_HEIGHT))


def _slots(axis: Axis, scale: Names | Dates) -> float:
    """How many of its names the whole axis has room for."""
    steps = np.diff(np.unique(scale.places))
    return float(np.ptp(axis.get_view_interval()) / np.median(steps)) if len(steps) else 1


def _is_labelled(axis: Axis) -> bool:
    """Of panels that share a scale, only the outer ones label it."""
    tick = axis.majorTicks[0]
    return axis.get_visible() and (tick.label1.get_visible() or tick.label2.get_visible())
