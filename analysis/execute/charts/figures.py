"""Collect the figures that code draws, as small PNGs in the house style."""

import base64
import io
import logging
from importlib.resources import files
from itertools import product

import matplotlib as mpl
import matplotlib.pyplot as plt
from matplotlib import font_manager
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg, RendererAgg
from matplotlib.figure import Figure
from matplotlib.text import Text
from noto_cjk_sans_jp_regular import FONT_PATH
from PIL import Image

from analysis.chart import MOST_CHARTS, MOST_PIXELS
from analysis.execute.charts.axes import tidy

STYLE = mpl.rc_params_from_file(
    str(files(__package__) / "house.mplstyle"), use_default_template=False
)
DOTS_PER_INCH = 128

# By first axes, as code may clear a figure and reuse it.
_finished: dict[Axes, tuple[bytes, str]] = {}


def install() -> None:
    """Set the style, and leave matplotlib only the fonts that every worker has open."""
    manager = font_manager.fontManager
    manager.ttflist = [
        font
        for font in manager.ttflist
        if font.name == "DejaVu Sans" and font.fname.startswith(mpl.get_data_path())
    ]
    manager.addfont(str(FONT_PATH))
    logging.getLogger(font_manager.__name__).setLevel(logging.ERROR)  # it has no bold face
    mpl.rcdefaults()
    mpl.rcParams.update(STYLE)


def open_fonts() -> None:
    """Measuring text opens its fonts, and matplotlib then keeps them open."""
    renderer = RendererAgg(1, 1, 72)
    for weight, style in product(("normal", "bold"), ("normal", "italic")):
        font = font_manager.FontProperties(weight=weight, style=style)  # type: ignore[arg-type]
        renderer.get_text_width_height_descent("a", font, ismath=False)


def collect() -> list[dict[str, object]]:
    """Each figure drawn, as the JSON of a Chart."""
    finish_open()
    charts: list[dict[str, object]] = [
        {"png": base64.b64encode(png).decode(), "title": title} for png, title in _finished.values()
    ]
    _finished.clear()
    return charts


def finish_open() -> None:
    for figure in map(plt.figure, plt.get_fignums()):
        if figure.stale or not _finished.keys() & figure.axes:
            finish(figure)
    plt.close("all")


def finish(figure: Figure) -> None:
    if not any(axes.has_data() or axes.tables or axes.texts for axes in figure.axes):
        return
    if figure.axes[0] not in _finished and len(_finished) == MOST_CHARTS:
        raise ValueError(f"draw at most {MOST_CHARTS} figures; use subplots for more")
    # Scripts often name fonts that are not here.
    mpl.rcParams["font.family"] = STYLE["font.family"]
    for text in figure.findobj(Text):
        text.set_fontfamily(STYLE["font.family"])
    for axes in figure.axes:
        tidy(axes, figure.get_figwidth())
    title = figure.get_suptitle() or figure.axes[0].get_title()
    _finished[figure.axes[0]] = _png(figure), title[:200]


def _png(figure: Figure) -> bytes:
    figure.set_dpi(min(DOTS_PER_INCH, MOST_PIXELS // max(figure.get_size_inches())))
    if figure.get_layout_engine() is None:
        figure.set_layout_engine("tight")
    canvas = FigureCanvasAgg(figure)
    canvas.draw()
    pixels = Image.frombuffer("RGBA", canvas.get_width_height(), canvas.buffer_rgba())
    image = pixels.convert("RGB").quantize(method=Image.Quantize.FASTOCTREE)
    # The octree averages the white background down to a faint grey.
    image.putpalette([255 if level > 252 else level for level in image.getpalette() or []])
    png = io.BytesIO()
    image.save(png, "PNG")
    return png.getvalue()
