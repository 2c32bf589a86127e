"""Give the plotting calls that scripts make by habit the meaning that they have here."""

import sys
from collections.abc import Callable
from functools import wraps
from typing import Any

import matplotlib.pyplot as plt
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from analysis.execute.charts import figures, numbers, pandas_plots, records, style

THEMES = ["set", "set_theme", "set_style", "set_context", "set_palette", "set_color_codes"]
_bar_label = Axes.bar_label


def install() -> None:
    """Saving or showing a figure puts it in the answer. Its layout and style are ours."""
    for owner, name, replacement in [
        (Figure, "savefig", lambda figure, *_, **__: figures.keep(figure)),
        (plt, "savefig", lambda *_, **__: figures.keep(plt.gcf())),
        (plt, "show", lambda *_, **__: figures.keep_open()),
        (Figure, "tight_layout", _nothing),
        (plt.style, "use", _nothing),
        (pd.plotting.PlotAccessor, "__call__", pandas_plots.plot),
        (Axes, "bar_label", _label_plainly),
    ]:
        setattr(owner, name, replacement)
    for owner, name, first in [
        (Figure, "__init__", _start_afresh),
        (Axes, "__init__", _start_afresh),
        (Figure, "clear", figures.rescue),
        (Axes, "clear", _rescue),
        (Axes, "cla", _rescue),
    ]:
        setattr(owner, name, _preceded(getattr(owner, name), first))
    _tame_seaborn()


def _nothing(*_: Any, **__: Any) -> None:
    pass


def _preceded(method: Callable[..., Any], first: Any) -> Callable[..., Any]:
    @wraps(method)
    def both(self: Any, *args: Any, **options: Any) -> Any:
        first(self)
        return method(self, *args, **options)

    return both


def _start_afresh(_: object) -> None:
    style.restore()
    _tame_seaborn()  # the code may have imported it since


def _rescue(axes: Axes) -> None:
    figure = axes.get_figure(root=True)
    if figure and axes in figure.axes:  # new axes clear themselves too
        figures.rescue(figure)
        records.forget(axes)


def _tame_seaborn() -> None:
    if "seaborn" not in sys.modules:
        return
    seaborn = sys.modules["seaborn"]
    for name in THEMES:
        setattr(seaborn, name, _nothing)
    # A heatmap would drop labels to suit a size that is not final, and draw itself to test them.
    seaborn.matrix._HeatMapper._auto_ticks = lambda self, _, names, __: self._skip_ticks(names, 1)
    seaborn.matrix._draw_figure = seaborn.matrix.axis_ticklabels_overlap = _nothing


def _label_plainly(axes: Axes, *args: Any, fmt: Any = "%g", **options: Any) -> Any:
    """The default format writes 2,131,290 as 2.13129e+06."""
    options.setdefault("padding", 0 if options.get("label_type") == "center" else 2)
    return _bar_label(axes, *args, fmt=numbers.plain if fmt == "%g" else fmt, **options)
