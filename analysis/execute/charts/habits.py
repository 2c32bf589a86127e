"""Give the plotting calls that scripts make by habit the meaning that they have here."""

from typing import Any
from weakref import WeakKeyDictionary

import matplotlib.pyplot as plt
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from analysis.execute.charts import figures

_plot, _bar_label = pd.plotting.PlotAccessor.__call__, Axes.bar_label
_categories: WeakKeyDictionary[Axes, list[Any] | None] = WeakKeyDictionary()


def install() -> None:
    """Saving or showing a figure puts it in the answer. Its layout and style are ours."""
    for owner, name, replacement in [
        (Figure, "savefig", lambda figure, *_, **__: figures.finish(figure)),
        (plt, "savefig", lambda *_, **__: figures.finish(plt.gcf())),
        (plt, "show", lambda *_, **__: figures.finish_open()),
        (Figure, "tight_layout", lambda *_, **__: None),
        (plt.style, "use", lambda *_, **__: None),
        (pd.plotting.PlotAccessor, "__call__", _plot_apart),
        (Axes, "bar_label", _label_plainly),
    ]:
        setattr(owner, name, replacement)


def _plot_apart(accessor: Any, *args: Any, **options: Any) -> Any:
    """A second Series would go on the first one's axes, and put its own labels under those bars."""
    data, kind = accessor._parent, options.get("kind", args[0] if args else "line")
    by_name = kind == "line" and pd.api.types.is_string_dtype(data.index)
    labels = list(data.index) if by_name or kind in ("bar", "barh", "pie") else None
    shares = isinstance(data, pd.Series) and options.get("ax") is None and plt.gca().has_data()
    if shares and (kind == "pie" or _categories.get(plt.gca()) != labels):
        plt.figure()
    drawn = _plot(accessor, *args, **options)
    if isinstance(drawn, Axes):
        _categories[drawn] = labels
    return drawn


def _label_plainly(axes: Axes, *args: Any, fmt: Any = "%g", **options: Any) -> Any:
    """The default format writes 2,131,290 as 2.13129e+06."""

    def plain(number: float) -> str:
        return f"{number:,.0f}" if abs(number) >= 10_000 else f"{number:,g}"

    return _bar_label(axes, *args, fmt=plain if fmt == "%g" else fmt, **options)
