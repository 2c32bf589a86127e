"""Look after the figures that code writes on bars and in a heatmap's cells."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.text import Text

from analysis.execute.charts import numbers
from analysis.execute.charts.colours import ink_on
from analysis.execute.charts.labels import box_of, follows_data, shown
from analysis.execute.charts.panels import bars_of, cells_of, valued
from analysis.execute.charts.text import Font

BACKING = {"facecolor": "white", "edgecolor": "none", "alpha": 0.8, "pad": 0}


def reround(axes: Axes) -> None:
    for text, values in _figures(axes):
        text.set_text(numbers.reround(text.get_text(), values))


def outgrow_bars(axes: Axes, font: Font, room: float) -> bool:
    """True if upright bars, with `room` for them all, are narrower than the figures on them."""
    widths = [font.width(text.get_text()) for text, _ in _figures(axes)]
    upright = [bars for bars in bars_of(axes) if widths and bars.orientation == "vertical"]
    places = sorted({round(bar.get_center()[0], 6) for bars in upright for bar in bars})
    if len(places) < 2:
        return False
    return bool(max(widths) > np.diff(places).min() * room / np.ptp(axes.get_xlim()))


def stand_up(axes: Axes) -> None:
    """Set the figures at the ends of bars on end."""
    for text, _ in _figures(axes):
        if (side := text.get_verticalalignment()) != "center":
            text.set(rotation=90, ha="center", va="top" if side == "top" else "bottom")


def contrast(axes: Axes) -> None:
    """Figures on a dark cell or bar are white, and no line runs through one beside a bar."""
    texts = [text for text in shown(axes) if text.get_bbox_patch() is None]
    for text, fill in zip(texts, _fills(axes, texts), strict=True):
        if fill:
            text.set_color(ink_on(fill))
        elif bars_of(axes) and len(axes.lines) > 0:
            text.set_bbox(dict(BACKING))


def _fills(axes: Axes, texts: list[Text]) -> Iterator[Any]:
    cells = cells_of(axes)
    bars = [(bar.get_window_extent(), bar) for each in bars_of(axes) if texts for bar in each]
    for text in texts:
        if cells is not None and follows_data(axes, text):
            values = _cell_values(cells, _anchor(axes, text))
            yield cells.to_rgba(values[0]) if values else None
        else:
            middle = box_of(text).get_points().mean(axis=0)
            yield next((bar.get_facecolor() for box, bar in bars if box.contains(*middle)), None)


def _figures(axes: Axes) -> Iterator[tuple[Text, list[float]]]:
    """Each label at the place of a cell or of bars, with their values."""
    cells, texts = cells_of(axes), shown(axes)
    bars = [
        (int(each.orientation != "vertical"), bar.get_center(), value)
        for each in bars_of(axes)
        if texts
        for bar, value in valued(each)
    ]
    for text in texts:
        at = _anchor(axes, text)
        near = [value for side, middle, value in bars if abs(middle[side] - at[side]) < 0.02]
        if values := near if cells is None else _cell_values(cells, at):
            yield text, values


def _anchor(axes: Axes, text: Any) -> Any:
    if not hasattr(text, "xy"):
        return text.get_unitless_position()
    pixels = text._get_position_xy(text.figure.canvas.get_renderer())
    return axes.transData.inverted().transform(pixels)


def _cell_values(cells: Any, at: Any) -> list[float]:
    grid, (column, row) = cells.get_array(), np.floor(np.add(at, 0.01))
    inside = 0 <= row < grid.shape[0] and 0 <= column < grid.shape[1]
    value = grid[int(row), int(column)] if inside else np.ma.masked
    return [] if value is np.ma.masked else [float(value)]
