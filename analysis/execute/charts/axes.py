"""Make a chart's title and ticks readable, whatever the code left them as."""

import textwrap

import numpy as np
from matplotlib import ticker
from matplotlib.axes import Axes
from matplotlib.axis import Axis

LETTERS_ACROSS = 9  # per inch, at the house font size


def tidy(axes: Axes, figure_inches: float) -> None:
    for axis in (axes.xaxis, axes.yaxis):
        _plain_numbers(axis)
    _whole_steps(axes)
    _legend_beside(axes)
    room = int(figure_inches * axes.get_position().width * LETTERS_ACROSS)
    title = axes.get_title().splitlines()
    axes.title.set_text("\n".join(textwrap.fill(line, max(room, 20)) for line in title))
    # pandas stands bar labels on end even when they would fit side by side.
    labels = [label for label in axes.get_xticklabels() if label.get_rotation() == 90]
    if labels and len(labels) * (max(len(label.get_text()) for label in labels) + 1) <= room:
        axes.tick_params(axis="x", labelrotation=0)


def _plain_numbers(axis: Axis) -> None:
    """1,500,000, where matplotlib would write 1.5 under a small "1e6". Years stay as they are."""
    formatter = axis.get_major_formatter()
    low, high = sorted(map(abs, axis.get_view_interval()))
    if isinstance(formatter, ticker.LogFormatter):
        if high < 100 * low:  # there may be no power of ten in view
            few = high < 10 * low
            axis.set_major_locator(
                ticker.AutoLocator() if few else ticker.LogLocator(subs=(1, 2, 5))
            )
    elif type(formatter) is not ticker.ScalarFormatter or not 10_000 <= high < 1e15:
        return
    axis.set_major_formatter("{x:,.15g}")
    axis.set_minor_formatter(ticker.NullFormatter())


def _legend_beside(axes: Axes) -> None:
    """Inside, it hides data. Beside, it needs short names and no neighbouring axes."""
    legend = axes.get_legend()
    if legend and len(axes.figure.axes) == 1 and all(len(t.get_text()) < 20 for t in legend.texts):
        legend.set_loc("upper left")
        legend.set_bbox_to_anchor((1, 1))


def _whole_steps(axes: Axes) -> None:
    """A line by year has no year 2025.5."""
    locator = axes.xaxis.get_major_locator()
    whole = [np.asarray(line.get_xdata()).dtype.kind == "i" for line in axes.lines]
    if any(whole) and isinstance(locator, ticker.AutoLocator):
        locator.set_params(integer=True)
