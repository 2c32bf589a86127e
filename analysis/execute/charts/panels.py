"""Find a figure's panels: each plot, with its twin axes and colour bar, and its place."""

from dataclasses import dataclass, field
from itertools import accumulate
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.container import BarContainer
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Rectangle
from numpy.typing import NDArray

from analysis.execute.charts import records

Span = tuple[float, float]
WHOLE = (0.0, 1.0)


@dataclass(eq=False)
class Panel:
    layers: list[Axes]
    across: Span = WHOLE
    """Its share of the figure's width; `down` counts from the top."""
    down: Span = WHOLE
    colour_bars: list[Axes] = field(default_factory=list)

    @property
    def axes(self) -> Axes:
        return self.layers[0]

    @property
    def wideness(self) -> float:
        return self.across[1] - self.across[0]

    @property
    def tallness(self) -> float:
        return self.down[1] - self.down[0]

    @property
    def is_alone(self) -> bool:
        """True if no other axes depend on its scales."""
        groups = self.axes.get_shared_x_axes(), self.axes.get_shared_y_axes()
        return all(len(group.get_siblings(self.axes)) == 1 for group in groups)


def find(figure: Figure) -> list[Panel]:
    panels: list[Panel] = []
    for axes in figure.axes:
        if not axes.get_visible() or hasattr(axes, "_colorbar"):
            continue
        if twin := next((each for each in panels if _are_twins(each.axes, axes)), None):
            twin.layers.append(axes)
        else:
            panels.append(Panel([axes], *_place(axes)))
    panels = [panel for panel in panels if any(map(has_content, panel.layers))]
    _attach_colour_bars(figure, panels)
    return panels


def has_content(axes: Axes) -> bool:
    return bool(axes.has_data() or axes.tables or axes.texts)


def form_grid(figure: Figure, panels: list[Panel]) -> bool:
    """False if the code placed axes by hand or inside one another."""
    bars = [vars(bar)["_colorbar"].orientation for panel in panels for bar in panel.colour_bars]
    placed = len(panels) == 1 or all(panel.axes.get_subplotspec() for panel in panels)
    tables = any(panel.axes.tables for panel in panels)
    apart = len({(panel.across, panel.down) for panel in panels}) == len(panels)
    return placed and apart and not (tables or figure.subfigs or "horizontal" in bars)


def stack(panels: list[Panel]) -> None:
    """A phone has no room for plots side by side."""
    in_row = all(panel.down == WHOLE for panel in panels)
    plain = [panel for panel in panels if is_plain(panel.axes)]
    shared = any(not panel.is_alone and len(panel.layers) == 1 for panel in plain)
    two_pies = [panel.axes in records.pies for panel in panels] == [True, True]
    if in_row and len(panels) <= 3 and not shared and not two_pies:
        for row, panel in enumerate(sorted(panels, key=lambda panel: panel.across)):
            panel.across, panel.down = WHOLE, (row / len(panels), (row + 1) / len(panels))


def is_plain(axes: Axes) -> bool:
    """True for axes that show an x and a y scale."""
    return axes.name == "rectilinear" and axes.axison and axes not in records.pies


def bars_of(axes: Axes) -> list[BarContainer]:
    return [each for each in axes.containers if isinstance(each, BarContainer) and len(each)]


def valued(bars: BarContainer) -> list[tuple[Rectangle, float]]:
    upright = bars.orientation == "vertical"
    return [(bar, float(bar.get_height() if upright else bar.get_width())) for bar in bars]


def points_of(drawn: Any) -> NDArray[np.float64]:
    """Of a line or of dots, with NaN for what is missing."""
    points = drawn.get_xydata() if isinstance(drawn, Line2D) else drawn.get_offsets()
    return np.asarray(np.ma.filled(points, np.nan), float)


def lines_of(axes: Axes) -> list[Line2D]:
    """Those that plot data, unlike a rule across the chart or a stand-in for the legend."""
    lines = (line for line in axes.lines if line.get_transform() == axes.transData)
    return [line for line in lines if len(points_of(line))]


def cells_of(axes: Axes) -> Any:
    """A heatmap's image or mesh, if it is one."""
    drawn: list[Any] = [*axes.images, *axes.collections]
    return next((each for each in drawn if getattr(each.get_array(), "ndim", 0) == 2), None)


def _are_twins(one: Axes, other: Axes) -> bool:
    return bool(one._twinned_axes.joined(one, other))  # type: ignore[attr-defined]


def _place(axes: Axes) -> tuple[Span, Span]:
    if (spec := axes.get_subplotspec()) is None:
        return WHOLE, WHOLE
    spec = spec.get_topmost_subplotspec()
    grid = spec.get_gridspec()
    across = _span(grid.get_width_ratios(), spec.colspan)
    return across, _span(grid.get_height_ratios(), spec.rowspan)


def _span(ratios: Any, cells: range) -> Span:
    edges = [0, *accumulate(ratios)]
    return round(edges[cells.start] / edges[-1], 6), round(edges[cells.stop] / edges[-1], 6)


def _attach_colour_bars(figure: Figure, panels: list[Panel]) -> None:
    for axes in figure.axes:
        if panels and (bar := getattr(axes, "_colorbar", None)):
            source = getattr(bar.mappable, "axes", None)
            next((p for p in panels if source in p.layers), panels[-1]).colour_bars.append(axes)
