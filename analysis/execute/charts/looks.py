"""Give the marks of a panel the house's look, and keep its series apart."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PathCollection
from matplotlib.lines import Line2D

from analysis.execute.charts import records
from analysis.execute.charts.colours import marks, repaint, used_by
from analysis.execute.charts.palette import COLOURS, MAIN
from analysis.execute.charts.panels import Panel, bars_of, cells_of, is_plain, lines_of, points_of
from analysis.execute.charts.style import STYLE

DASHES, HATCHES = ["-", "--", ":", "-."], ["", "///", "...", "xxx"]
SOLID_LINES = 7


def tidy(panel: Panel) -> None:
    for axes in filter(is_plain, panel.layers):
        _lines(axes)
        _bars(axes)
        _dots(axes)
        if cells_of(axes) is not None:
            axes.set_aspect("auto")
        for line, _ in records.medians.get(axes, []):
            line.set_linewidth(2)
    _part_layers(panel)


def rule(panel: Panel, *, sideways: bool) -> None:
    """Faint lines across the value axis, and a firm one at nought between bars of both signs."""
    for axes in filter(is_plain, panel.layers):
        axes.grid(False, which="both")
        if axes is not panel.axes and axes.yaxis.get_visible():
            axes.spines["right"].set_visible(True)
    axes = panel.axes
    if cells_of(axes) is None:
        axes.grid(True, axis="x" if sideways else "y", color=STYLE["grid.color"], ls="-", alpha=1)
        low, high = sorted(axes.get_xlim() if sideways else axes.get_ylim())
        if bars_of(axes) and low < 0 < high:
            (axes.axvline if sideways else axes.axhline)(0, color=STYLE["axes.edgecolor"], lw=1)


def _lines(axes: Axes) -> None:
    lines = [line for line in lines_of(axes) if line.get_linestyle() != "None"]
    named = [line for line in lines if _is_named(line)]
    if len(named) > SOLID_LINES and all(line.get_linestyle() == "-" for line in named):
        for number, line in enumerate(named):
            line.set(linestyle=DASHES[number // SOLID_LINES % len(DASHES)], linewidth=1.6)
    for line in lines:
        if len(points_of(line)) > 200:
            line.set(linewidth=min(line.get_linewidth(), 1.4), markersize=2)
        elif line.get_linewidth() > 2.5 and bars_of(axes):  # seaborn's error bars
            line.set_linewidth(1.5)
        _show_every_point(axes, line)


def _show_every_point(axes: Axes, line: Line2D) -> None:
    """One between two gaps has no line to show it, and one at the edge is cut in half."""
    points = points_of(line)
    known: Any = np.isfinite(points).all(axis=1)
    lone = known & ~np.r_[False, known[:-1]] & ~np.r_[known[1:], False]
    if lone.any() and line.get_marker() in ("None", "", None):
        line.set(marker="o", markersize=4, markevery=list(lone))
    view = axes.viewLim
    if ((view.min <= points[known]) & (points[known] <= view.max)).all():
        line.set_clip_on(False)


def _bars(axes: Axes) -> None:
    series = bars_of(axes)
    for number, bars in enumerate(series[len(COLOURS) :], len(COLOURS)):
        for bar in bars if _is_named(bars) else ():
            bar.set_hatch(HATCHES[number // len(COLOURS) % len(HATCHES)])
    for bars in series:
        for bar in bars if len(bars) <= 60 and bars[0].get_fill() and touch(bars) else ():
            bar.set(edgecolor="white", linewidth=0.6)
    if sum(map(len, series)) > 100:
        for bar in axes.patches:
            bar.set_snap(False)  # or one that is thinner than a pixel may vanish
    if series and all(bars.orientation == "vertical" for bars in series):
        _widen(axes)


def touch(bars: Any) -> bool:
    """True for the bars of a histogram."""
    boxes = np.array([bar.get_bbox().extents for bar in bars])
    side = int(bars.orientation != "vertical")
    gaps, widths = boxes[1:, side] - boxes[:-1, side + 2], boxes[1:, side + 2] - boxes[1:, side]
    return len(boxes) > 2 and bool((np.abs(gaps) < 1e-3 * np.abs(widths)).all())


def _widen(axes: Axes) -> None:
    """On a date axis a month's bar is drawn less than a day wide."""
    bars = [bar for each in bars_of(axes) for bar in each]
    centres = [bar.get_x() + bar.get_width() / 2 for bar in bars]
    gaps = np.diff(np.unique(np.round(centres, 6)))
    if len(gaps) and gaps.min() > 5 and np.allclose([bar.get_width() for bar in bars], 0.8):
        width = 0.7 * gaps.min()
        for bar, centre in zip(bars, centres, strict=True):
            bar.set(x=centre - width / 2, width=width)
        ends = [(min(centres) - width / 2, 0), (max(centres) + width / 2, 0)]
        axes.update_datalim(ends, updatey=False)
        axes.autoscale_view(scaley=False)


def _dots(axes: Axes) -> None:
    """Many dots would merge into one blot."""
    clouds = [each for each in axes.collections if isinstance(each, PathCollection)]
    count = sum(len(points_of(cloud)) for cloud in clouds)
    for cloud in clouds if count > 1000 else ():
        if len(sizes := cloud.get_sizes()) == 1 and len(points_of(cloud)) > 100:
            cloud.set_sizes([min(sizes[0], max(2, 20_000 / count))])
            cloud.set_linewidth(0)
            if cloud.get_alpha() is None and cloud.get_array() is None:
                cloud.set_alpha(0.6 if count < 20_000 else 0.25)


def _part_layers(panel: Panel) -> None:
    """Bars, lines and twin axes each start again from the first colour."""
    if panel.axes in records.medians or len(panel.layers) + bool(bars_of(panel.axes)) < 2:
        return
    used = {colour for axes in panel.layers for colour in used_by(marks(axes))}
    free = (colour for colour in COLOURS if colour not in used)
    taken = {colour for axes in panel.layers for colour in used_by(axes.patches)}
    for axes in filter(is_plain, panel.layers):
        solid = [line for line in lines_of(axes) if line.get_linestyle() == "-"]
        # Among several colours, a line without a name may mean the bars of its colour.
        own = [line for line in solid if len(used) == 1 or _is_named(line)]
        swaps = {c: next(free, c) for c in dict.fromkeys(used_by(own)) if c in taken & {*MAIN}}
        for mark in [*axes.lines, *axes.collections] if swaps else []:
            repaint(mark, swaps)
        taken |= set(used_by(solid))


def _is_named(drawn: Any) -> bool:
    return not str(drawn.get_label()).startswith("_")
