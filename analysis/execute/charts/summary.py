"""Say what a panel shows, in the fields of a Chart."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PathCollection
from matplotlib.colors import to_hex
from matplotlib.container import BarContainer
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from analysis.chart import LONGEST_NAME, MOST_SERIES, Kind
from analysis.execute.charts import numbers, pies, records
from analysis.execute.charts.legends import Key
from analysis.execute.charts.looks import touch
from analysis.execute.charts.panels import bars_of, cells_of, is_plain, lines_of, points_of, valued
from analysis.execute.charts.scales import Names, Scale, name_at


class Mark(NamedTuple):
    value: float
    place: float | str
    """Along the axis of names, or else in words."""
    series: str = ""


def is_sideways(axes: Axes) -> bool:
    if bars := bars_of(axes):
        return bars[0].orientation == "horizontal"
    across = [np.ptp(line.get_xdata()) for line, _ in records.medians.get(axes, [])]
    return bool(across) and not np.nansum(across)


def describe(axes: Axes, scales: list[Scale], key: Key | None) -> dict[str, Any]:
    kind, marks = _marks(axes, scales, key)
    side = int(is_sideways(axes))
    by, measure = (axes.xaxis, axes.yaxis)[:: -1 if side else 1]
    names = [] if key is None or kind == "pie" else key.names
    found: dict[str, Any] = {
        "series": [*map(clip, names[:MOST_SERIES])],
        "series_count": len(names),
    }
    if kind not in ("pie", "heatmap"):
        found |= {"measure": clip(measure.get_label_text()), "by": clip(by.get_label_text())}
    for end, (value, place, series) in _ends(kind, marks):
        label = place if isinstance(place, str) else name_at(by, scales[side], place)
        found[end] = {"value": float(value), "label": clip(label), "series": clip(series)}
    return found | {"kind": kind}


def clip(text: str, most: int = LONGEST_NAME) -> str:
    text = " ".join(text.encode(errors="replace").decode().split())
    return text if len(text) <= most else f"{text[: most - 1]}…"


def _ends(kind: Kind | None, marks: list[Mark]) -> Iterator[tuple[str, Mark]]:
    if known := [mark for mark in marks if np.isfinite(mark.value)]:
        yield "highest", max(known, key=lambda mark: mark.value)
        lowest = min(known, key=lambda mark: mark.value)
        # pandas draws a missing value as a bar of nought.
        doubtful = lowest.value == 0 and kind in ("bar", "grouped_bar", "stacked_bar")
        if len(known) > 1 and kind != "histogram" and not doubtful:
            yield "lowest", lowest


def _marks(axes: Axes, scales: list[Scale], key: Key | None) -> tuple[Kind | None, list[Mark]]:
    if slices := pies.slices_of(axes):
        return "pie", [Mark(each.share, each.name) for each in slices]
    if not is_plain(axes):
        return None, []
    if (cells := cells_of(axes)) is not None:
        return "heatmap", list(_cells(axes, cells.get_array(), scales))
    if boxes := records.medians.get(axes):
        side = int(is_sideways(axes))
        return "box", [Mark(value, points_of(line)[:, side].mean()) for line, value in boxes]
    if bars := bars_of(axes):
        return _bars(bars, scales[int(is_sideways(axes))], key)
    return _points(axes, scales, key)


def _points(axes: Axes, scales: list[Scale], key: Key | None) -> tuple[Kind | None, list[Mark]]:
    clouds = [each for each in axes.collections if isinstance(each, PathCollection)]
    dots = [mark for cloud in clouds for mark in _extremes(points_of(cloud), "")]
    lines = lines_of(axes)
    marks = [m for line in lines for m in _extremes(points_of(line), _name(line, key))]
    most_dots = max((len(points_of(cloud)) for cloud in clouds), default=0)
    dotted = most_dots > 2 or all(line.get_linestyle() == "None" for line in lines)
    # Stacked areas are drawn at running totals, and a name on the y axis is no value.
    stacked = len(lines) > 1 and len(axes.collections) == len(lines) and not clouds
    if isinstance(scales[1], Names) or axes.yaxis.have_units() or stacked:
        dots, marks = [], []
    whiskers = any(len(x := points_of(line)[:, 0]) == 2 and x[0] == x[1] for line in lines)
    if whiskers or not (clouds or lines):
        return None, []
    return ("scatter", dots or marks) if dotted else ("line", marks)


def _extremes(points: Any, series: str) -> list[Mark]:
    points = points[np.isfinite(points).all(axis=1)]
    ends = {points[:, 1].argmax(), points[:, 1].argmin()} if len(points) else set()
    return [Mark(points[end, 1], points[end, 0], series) for end in ends]


def _bars(series: list[BarContainer], scale: Scale, key: Key | None) -> tuple[Kind, list[Mark]]:
    side = int(series[0].orientation == "horizontal")
    pairs = [(bar, value, bars) for bars in series for bar, value in valued(bars)]
    if all(map(touch, series)) and not isinstance(scale, Names):
        return "histogram", [Mark(v, _bin(b, side), _name(each, key)) for b, v, each in pairs]
    marks = [Mark(v, round(b.get_center()[side], 6), _name(each, key)) for b, v, each in pairs]
    if len({mark.place for mark in marks}) == len(marks):
        grouped = len(series) > 1 and max(map(len, series)) > 1
        return "grouped_bar" if grouped else "bar", marks
    if not any(bar.get_xy()[1 - side] for bar, _, _ in pairs):  # one behind another
        return "bar", marks
    totals: dict[float | str, float] = defaultdict(float)
    for mark in marks:
        totals[mark.place] += np.nan_to_num(mark.value)
    return "stacked_bar", [Mark(total, place) for place, total in totals.items()]


def _bin(bar: Any, side: int) -> str:
    return " – ".join(map(numbers.plain, bar.get_bbox().get_points()[:, side]))


def _cells(axes: Axes, values: Any, scales: list[Scale]) -> Iterator[Mark]:
    grid = np.ma.masked_invalid(values)
    middle = 0 if axes.images else 0.5
    for end in {grid.argmax(), grid.argmin()} if grid.count() else ():
        row, column = divmod(end, grid.shape[1])
        sides = zip((axes.xaxis, axes.yaxis), scales[:2], (column, row), strict=True)
        names = [name_at(a, s, n + middle) if hasattr(s, "places") else "" for a, s, n in sides]
        yield Mark(grid[row, column], *names)


def _name(drawn: Any, key: Key | None) -> str:
    """By the legend, whose entries in seaborn are stand-ins of the same colour."""
    if key is None or len(key.names) < 2:
        return ""
    entries = list(zip(key.handles, key.names, strict=True))
    names = [name for handle, name in entries if handle is drawn]
    names = names or [name for handle, name in entries if _colour(handle) == _colour(drawn)]
    return names[0] if len(names) == 1 else ""


def _colour(drawn: Any) -> str:
    mark = drawn[0] if isinstance(drawn, BarContainer) and len(drawn) else drawn
    if isinstance(mark, Line2D):
        return to_hex(mark.get_color())
    return to_hex(mark.get_facecolor()) if isinstance(mark, Patch) else ""
