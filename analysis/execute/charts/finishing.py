"""Bring one figure into the house style, and say what it shows."""

import base64
from typing import Any

from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure

from analysis.chart import LONGEST_TITLE, MOST_PIXELS
from analysis.execute.charts import colours, panels, png, scales, style, summary
from analysis.execute.charts.page import Page
from analysis.execute.charts.panels import Panel, bars_of, is_plain, lines_of
from analysis.execute.charts.plot import Plot
from analysis.execute.charts.preparing import prepare
from analysis.execute.charts.text import Font
from analysis.execute.charts.words import caption


def finish(figure: Figure) -> dict[str, Any]:
    """The JSON of a Chart. This changes the figure for good, so it is done only once."""
    style.restore()
    FigureCanvasAgg(figure)  # closing a figure takes its canvas away
    colours.recolour(figure)
    figure.set_facecolor("white")
    found = panels.find(figure)
    on_grid = found and panels.form_grid(figure, found)
    title, facts = _lay_out(figure, found) if on_grid else _keep_layout(figure)
    picture = base64.b64encode(png.draw(figure)).decode()
    return facts | {"png": picture, "title": summary.clip(title, LONGEST_TITLE)}


def _lay_out(figure: Figure, found: list[Panel]) -> tuple[str, dict[str, Any]]:
    panels.stack(found)
    font, width = _proportions(found)
    _clear_page(figure, found, width)
    heading, notes = _take_texts(figure)
    plots = [prepare(panel, font, width, alone=len(found) == 1) for panel in found]
    if len(plots) == 1 and not heading:
        heading, plots[0].title = plots[0].title or _subject(plots[0]), ""
    Page(figure, plots, heading, notes).arrange()
    title = heading or "; ".join(filter(None, (plot.title for plot in plots)))
    return title, plots[0].summary | {"panels": len(plots)}


def _keep_layout(figure: Figure) -> tuple[str, dict[str, Any]]:
    """The code's own arrangement, at a size that Teams draws."""
    figure.set_dpi(min(style.DOTS_PER_INCH, MOST_PIXELS // max(figure.get_size_inches())))
    if figure.get_layout_engine() is None:
        figure.set_layout_engine("tight")
    for axes in filter(is_plain, figure.axes):
        scales.plain_numbers(axes.xaxis)
        scales.plain_numbers(axes.yaxis)
        vars(axes)["_autotitlepos"] = True  # let it clear any labels along the top
    style.use_fonts(figure)
    return figure.get_suptitle() or figure.axes[0].get_title(), {}


def _proportions(found: list[Panel]) -> tuple[Font, float]:
    """The code's own size is ignored: on a wider figure the type would be too small for a phone."""
    columns = len({panel.across[0] for panel in found})
    rows = len({panel.down[0] for panel in found})
    size = max(style.SIZE - 2 * (columns - 1), style.SMALLEST_SIZE)
    size = min(size, max(style.SIZE - (rows - 1), style.SMALLEST_SIZE))
    return Font(size), style.WIDTH if columns == 1 else MOST_PIXELS


def _clear_page(figure: Figure, found: list[Panel], width: float) -> None:
    figure.set_layout_engine("none")
    figure.set_dpi(style.DOTS_PER_INCH)
    figure.set_size_inches(width / figure.dpi, style.HEIGHT / figure.dpi, forward=False)
    used = {axes for panel in found for axes in (*panel.layers, *panel.colour_bars)}
    for axes in figure.axes:
        axes.set_visible(axes in used)


def _take_texts(figure: Figure) -> tuple[str, list[str]]:
    """The figure's own title, and its other text, which becomes notes at the foot."""
    title = figure.get_suptitle()
    notes = [text.get_text() for text in figure.texts if text.get_text() != title]
    for text in figure.texts:
        text.set_text("")
    return "" if title.startswith("Boxplot grouped by") else caption(title), notes


def _subject(plot: Plot) -> str:
    """For want of a title: what is measured, which needs no words of any one language."""
    drawn: list[Any] = [*bars_of(plot.axes), *lines_of(plot.axes)]
    name = str(drawn[0].get_label()) if len(drawn) == 1 else ""
    named = name and not name.startswith("_") and not name.isdigit()
    axis = "by" if plot.summary["kind"] == "histogram" else "measure"
    return caption(name) if named else plot.summary.get(axis, "")
