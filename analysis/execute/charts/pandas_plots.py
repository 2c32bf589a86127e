"""Make pandas put its marks where the rest of a script expects them."""

from typing import Any
from weakref import WeakKeyDictionary

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import FixedFormatter, FixedLocator

from analysis.execute.charts.panels import bars_of, lines_of, points_of

BARS = ("bar", "barh")
MOST_NAMES = 300
_plot = pd.plotting.PlotAccessor.__call__
_categories: WeakKeyDictionary[Axes, list[Any] | None] = WeakKeyDictionary()


def plot(accessor: Any, *args: Any, **options: Any) -> Any:
    data = accessor._parent
    kind = options.get("kind", args[0] if args and isinstance(data, pd.Series) else "line")
    if kind in BARS or (kind == "line" and _joins_bars(data, options)):
        data = _dates_as_names(data, options.get("x"))
    if kind in BARS:
        options.setdefault("width", 0.75)
    labels = _labels(data, kind, options.get("x"))
    if _would_relabel(data, kind, labels, options):
        plt.figure()
    drawn = _plot(data.plot, *args, **options)
    if kind in ("line", "area") and options.get("use_index", True) and "xticks" not in options:
        _name_points(drawn, _index(data, options.get("x")))
    if kind == "pie":
        _name_pies(drawn, data)
    if isinstance(drawn, Axes):
        _categories[drawn] = labels
    return drawn


def _name_points(drawn: Any, index: Any) -> None:
    """pandas names only the points that happen to lie at round numbers."""
    named = index.dtype == "category" or pd.api.types.is_string_dtype(index.dtype)
    if not named or len(index) > MOST_NAMES:
        return
    places = np.arange(len(index))
    for axes in np.ravel(drawn):
        lines = lines_of(axes)
        if lines and all(np.array_equal(points_of(line)[:, 0], places) for line in lines):
            axes.xaxis.set_major_locator(FixedLocator(places.tolist()))
            axes.xaxis.set_major_formatter(FixedFormatter([_printed(name) for name in index]))


def _printed(name: Any) -> str:
    return f"({', '.join(map(str, name))})" if isinstance(name, tuple) else str(name)


def _index(data: Any, column: Any) -> Any:
    return data[column] if _is_column(data, column) else data.index


def _name_pies(drawn: Any, data: Any) -> None:
    """Nothing else says which column each one shows."""
    is_frame = isinstance(data, pd.DataFrame)
    columns = list(data.select_dtypes("number")) if is_frame else list(filter(None, [data.name]))
    pies = [axes for axes in np.ravel(drawn) if axes.has_data()]
    for axes, column in zip(pies, columns, strict=True) if len(pies) == len(columns) else ():
        axes.set_title(axes.get_title() or str(column))


def _labels(data: Any, kind: str, column: Any) -> list[Any] | None:
    index = _index(data, column)
    by_name = kind == "line" and pd.api.types.is_string_dtype(index)
    return list(index) if by_name or kind in (*BARS, "pie") else None


def _would_relabel(data: Any, kind: str, labels: list[Any] | None, options: Any) -> bool:
    """A second Series would go on the first one's axes, and put its own labels under those bars."""
    shares = isinstance(data, pd.Series) and options.get("ax") is None and plt.gca().has_data()
    return shares and (kind == "pie" or _categories.get(plt.gca()) != labels)


def _dates_as_names(data: Any, column: Any) -> Any:
    """Scripts expect bars at 0, 1, 2, but pandas puts dated ones at their period's number."""
    if _is_column(data, column) and _is_dated(data[column]):
        return data.astype({column: str})
    dated = column is None and _is_dated(data.index)
    return data.set_axis(data.index.astype(str)) if dated else data


def _joins_bars(data: Any, options: Any) -> bool:
    """True for a line that is to go over bars with the same dates."""
    axes = options.get("ax") or (plt.gca() if isinstance(data, pd.Series) else None)
    if not isinstance(axes, Axes):
        return False
    under = [each for each in axes.get_shared_x_axes().get_siblings(axes) if bars_of(each)]
    column = options.get("x")
    labels = _labels(_dates_as_names(data, column), "bar", column) if under else None
    return any(_categories.get(each) == labels for each in under)


def _is_column(data: Any, column: Any) -> bool:
    return isinstance(data, pd.DataFrame) and isinstance(column, str) and column in data


def _is_dated(values: Any) -> bool:
    dtype: Any = getattr(values, "dtype", None)
    return isinstance(dtype, pd.PeriodDtype) or pd.api.types.is_datetime64_any_dtype(dtype)
