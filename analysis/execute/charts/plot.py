"""One panel, ready to be fitted into whatever room the page has for it."""

from dataclasses import dataclass
from typing import Any, NamedTuple

from matplotlib.axes import Axes
from matplotlib.backend_bases import RendererBase
from matplotlib.transforms import Bbox, BboxBase, IdentityTransform

from analysis.execute.charts import labels
from analysis.execute.charts.legends import Key
from analysis.execute.charts.panels import Panel
from analysis.execute.charts.style import INK
from analysis.execute.charts.text import Font
from analysis.execute.charts.ticks import Ticks

GAP, COLOUR_BAR = 12, 22


class Reach(NamedTuple):
    """How far a plot's words stand out from its frame."""

    left: float
    right: float
    top: float
    bottom: float


@dataclass
class Plot:
    panel: Panel
    font: Font
    title: str
    ticks: list[Ticks]
    key: Key | None
    least_height: float
    summary: dict[str, Any]

    def __post_init__(self) -> None:
        self.axes, self._beside = self.panel.axes, 0.0
        self._captions = {ticks.axis: ticks.axis.get_label_text() for ticks in self.ticks}
        self._bold = Font(self.font.size, bold=True)
        weight = self._bold.weight_for(self.title)
        self.axes.title.set(fontsize=self.font.size, fontweight=weight, color=INK)

    def fit(self, cell_width: float) -> None:
        """Fit the words to the present size of the axes."""
        for ticks in self.ticks:
            ticks.fit()
        for axis, words in self._captions.items():
            box = axis.axes.bbox
            room = max(box.width if axis is axis.axes.xaxis else box.height + 2 * GAP, 100)
            axis.label.set(text=self.font.fit(words, room, 2), fontsize=self.font.size)
        self.axes.title.set_text(self._bold.fit(self.title, cell_width, 2))
        if self.key:
            figure: Any = self.axes.get_figure(root=True)
            self.key.fit(figure, self.font, cell_width, max(3, int(12 * self.panel.tallness)))

    def reach(self, renderer: RendererBase) -> Reach:
        frame = self.axes.bbox
        box = Bbox.union([_with_words(axes, renderer) for axes in self.panel.layers])
        self._beside = box.x1 - frame.x1 if len(self.panel.layers) > 1 else 0
        right, top, bottom = self._beside, box.y1 - frame.y1, frame.y0 - box.y0
        for bar in self.panel.colour_bars:
            right += GAP + COLOUR_BAR + _with_words(bar, renderer).x1 - bar.bbox.x1
            top = max(top, self.font.line / 2)
        if self.title:
            top += self.axes.title.get_window_extent(renderer).height + GAP
        if self.key and self.key.legend:
            bottom += self.key.legend.get_window_extent(renderer).height + GAP
        return Reach(frame.x0 - box.x0, max(right, box.x1 - frame.x1), top, bottom)

    def place(self, frame: Bbox, cell: Bbox, page: BboxBase) -> None:
        for axes in self.panel.layers:
            _put(axes, frame, page)
        for number, bar in enumerate(self.panel.colour_bars):
            left = frame.x1 + self._beside + GAP + number * 6 * COLOUR_BAR
            bar.set_box_aspect(None)
            _put(bar, Bbox.from_bounds(left, frame.y0, COLOUR_BAR, frame.height), page)
        half = self._bold.width(self.axes.title.get_text()) / 2
        middle = min(max((frame.x0 + frame.x1) / 2, cell.x0 + half), cell.x1 - half)
        self.axes.title.set(position=(middle, cell.y1), transform=IdentityTransform(), va="top")
        if self.key and self.key.legend:
            self.key.legend.set_bbox_to_anchor(cell, IdentityTransform())


def _with_words(axes: Axes, renderer: RendererBase) -> Bbox:
    """The axes' own `get_tightbbox` measures every mark too, which is slow."""
    parts: list[Any] = [axes.xaxis, axes.yaxis] if axes.axison else []
    parts = [*parts, *axes.child_axes] if axes.name == "rectilinear" else [axes]
    boxes = [part.get_tightbbox(renderer, for_layout_only=True) for part in parts]
    return Bbox.union([axes.bbox, *filter(None, boxes), *labels.loose(axes)])


def _put(axes: Any, frame: Bbox, page: BboxBase) -> None:
    axes.set_axes_locator(None)
    axes.set_anchor("C")
    axes.set_position(Bbox(frame.get_points() / page.size))
    axes.apply_aspect()
