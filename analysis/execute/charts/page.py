"""Lay a figure out: a heading, the plots with room for their words, a legend and notes."""

from typing import Any

import numpy as np
from matplotlib.figure import Figure
from matplotlib.text import Text
from matplotlib.transforms import Bbox, IdentityTransform

from analysis.chart import MOST_PIXELS
from analysis.execute.charts import grid, labels, legends, style, values
from analysis.execute.charts.grid import Claim
from analysis.execute.charts.panels import WHOLE
from analysis.execute.charts.plot import GAP, Plot, Reach
from analysis.execute.charts.text import Font

MARGIN = 20
MOST_PASSES = 5
SETTLED = 3  # pixels
HEADING, NOTE = Font(style.HEADING_SIZE, bold=True), Font(style.NOTE_SIZE)


class Page:
    """Words depend on the plots' sizes, and those on the words, so it takes a few passes."""

    def __init__(self, figure: Figure, plots: list[Plot], heading: str, notes: list[str]) -> None:
        self.figure, self.plots, self.notes = figure, plots, notes
        self.canvas: Any = figure.canvas
        self.room = figure.bbox.width - 2 * MARGIN
        font = HEADING if len(HEADING.wrap(heading, self.room)) <= 2 else Font(style.SIZE, True)
        self.heading = self._text(font.fit(heading, self.room, 4), font, "top", style.INK)
        self.footer = self._text("", NOTE, "bottom", style.FAINT_INK)
        self.key = legends.take(figure.legends)

    def arrange(self) -> None:
        if self.key:
            self.key.fit(self.figure, self.plots[0].font, self.room, 6)
        self._settle(self._place([Reach(70, 0, 0, 50)] * len(self.plots)))
        if self._declutter():
            self.notes.append("Labels that would overlap are left out.")
            self._settle(self.frames)
            self._declutter()
        for axes in self.figure.axes:
            values.contrast(axes)
            labels.keep_inside(axes, self.figure.bbox)

    def _declutter(self) -> bool:
        return sum(labels.declutter(plot.panel.layers) for plot in self.plots) > 0

    def _settle(self, frames: Any) -> None:
        for number in range(MOST_PASSES):
            for plot, cell in zip(self.plots, self.cells, strict=True):
                plot.fit(cell.width)
            if number == 0:
                style.use_fonts(self.figure)  # only now that thinning has left few ticks
            before, frames = frames, self._place(self._measure())
            if np.abs(frames - before).max() < SETTLED:
                return

    def _measure(self) -> list[Reach]:
        for axes in self.figure.axes:
            labels.make_room(axes)
        thinned = [ticks.note for plot in self.plots for ticks in plot.ticks]
        notes = " ".join(dict.fromkeys(filter(None, [*self.notes, *thinned])))
        self.footer.set_text(NOTE.fit(notes, self.room, 5))
        return [plot.reach(self.canvas.get_renderer()) for plot in self.plots]

    def _place(self, reaches: list[Reach]) -> Any:
        pairs = list(zip(self.plots, reaches, strict=True))
        across = [
            Claim(plot.panel.across, *reach[:2], plot.panel.wideness) for plot, reach in pairs
        ]
        down = [Claim(plot.panel.down, *reach[2:], plot.least_height) for plot, reach in pairs]
        top, length = self._lengthen(grid.needed(down))
        columns, rows = grid.share(across, MARGIN, self.room), grid.share(down, -top, length)
        if all(plot.panel.across == WHOLE and plot.panel.is_alone for plot in self.plots):
            columns = [grid.share([claim], MARGIN, self.room)[0] for claim in across]
        frames = [_box(x[0], y[0]) for x, y in zip(columns, rows, strict=True)]
        self.cells = [_box(x[1], y[1]) for x, y in zip(columns, rows, strict=True)]
        for plot, frame, cell in zip(self.plots, frames, self.cells, strict=True):
            plot.place(frame, cell, self.figure.bbox)
        self.frames = np.array([frame.extents for frame in frames])
        return self.frames

    def _lengthen(self, needed: float) -> tuple[float, float]:
        """Make the page as tall as the plots need. Gives the top and the height of their room."""
        legend = self.key.legend if self.key else None
        above, notes = MARGIN + self._height(self.heading), MARGIN + self._height(self.footer)
        below = notes + (legend.get_window_extent().height + GAP if legend else 0)
        height = np.clip(16 * np.ceil((above + needed + below) / 16), style.HEIGHT, MOST_PIXELS)
        self.figure.set_size_inches(self.figure.get_figwidth(), height / self.figure.dpi, False)
        self.heading.set_y(height - MARGIN)
        if legend:
            legend.set_bbox_to_anchor((MARGIN, notes, self.room, 1), IdentityTransform())
        return height - above, height - above - below

    def _text(self, words: str, font: Font, edge: str, colour: str) -> Text:
        weight = font.weight_for(words)
        look = {"fontsize": font.size, "fontweight": weight, "color": colour, "va": edge}
        return self.figure.text(MARGIN, MARGIN, words, transform=IdentityTransform(), **look)  # type: ignore[arg-type]

    def _height(self, text: Text) -> float:
        return text.get_window_extent().height + 1.5 * GAP if text.get_text() else 0


def _box(across: tuple[float, float], down: tuple[float, float]) -> Bbox:
    """Rows are shared out downwards, and pixels count upwards."""
    return Bbox.from_extents(across[0], -down[1], across[1], -down[0])
