"""Collect the figures that code draws, as small PNGs in the house style."""

import io
import logging
import textwrap
from importlib.resources import files
from itertools import product
from typing import Any

import matplotlib as mpl
import matplotlib.pyplot as plt
from matplotlib import font_manager, ticker
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.backends.backend_agg import FigureCanvasAgg, RendererAgg
from matplotlib.figure import Figure
from matplotlib.text import Text
from noto_cjk_sans_jp_regular import FONT_PATH
from PIL import Image

STYLE = mpl.rc_params_from_file(
    str(files(__package__) / "house.mplstyle"), use_default_template=False
)
MOST_CHARTS = 4
MOST_PIXELS = 1024  # a side; Teams draws nothing larger
DOTS_PER_INCH = 128
LETTERS_ACROSS = 9  # per inch, at the house font size

_finished: dict[Figure, tuple[bytes, str]] = {}


def install() -> None:
    """Set the style, and make saving or showing a figure mean "put it in the answer"."""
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
    for owner, name, replacement in [
        (Figure, "savefig", lambda figure, *_, **__: _finish(figure)),
        (plt, "savefig", lambda *_, **__: _finish(plt.gcf())),
        (plt, "show", lambda *_, **__: _finish_open()),
        (Figure, "tight_layout", lambda *_, **__: None),
        (plt.style, "use", lambda *_, **__: None),
    ]:
        setattr(owner, name, replacement)


def open_fonts() -> None:
    """Measuring text opens its fonts, and matplotlib then keeps them open."""
    renderer = RendererAgg(1, 1, 72)
    for weight, style in product(("normal", "bold"), ("normal", "italic")):
        font = font_manager.FontProperties(weight=weight, style=style)  # type: ignore[arg-type]
        renderer.get_text_width_height_descent("a", font, ismath=False)


def collect() -> list[tuple[bytes, str]]:
    """Each figure drawn, as a PNG and its title."""
    _finish_open()
    charts = list(_finished.values())
    _finished.clear()
    return charts


def _finish_open() -> None:
    for figure in map(plt.figure, plt.get_fignums()):
        if figure.stale or figure not in _finished:
            _finish(figure)
    plt.close("all")


def _finish(figure: Figure) -> None:
    if not any(axes.has_data() or axes.tables or axes.texts for axes in figure.axes):
        return
    if figure not in _finished and len(_finished) == MOST_CHARTS:
        raise ValueError(f"draw at most {MOST_CHARTS} figures; use subplots for more")
    # Scripts often name fonts that are not here.
    mpl.rcParams["font.family"] = STYLE["font.family"]
    for text in figure.findobj(Text):
        text.set_fontfamily(STYLE["font.family"])
    for axes in figure.axes:
        _tidy(axes, figure.get_figwidth())
    title = figure.get_suptitle() or figure.axes[0].get_title()
    _finished[figure] = _png(figure), title[:200]


def _tidy(axes: Axes, figure_inches: float) -> None:
    for axis in (axes.xaxis, axes.yaxis):
        _plain_numbers(axis)
    room = int(figure_inches * axes.get_position().width * LETTERS_ACROSS)
    title = axes.get_title().splitlines()
    axes.title.set_text("\n".join(textwrap.fill(line, max(room, 20)) for line in title))
    # pandas stands bar labels on end even when they would fit side by side.
    labels = [label for label in axes.get_xticklabels() if label.get_rotation() == 90]
    if labels and len(labels) * (max(len(label.get_text()) for label in labels) + 1) <= room:
        axes.tick_params(axis="x", labelrotation=0)


def _plain_numbers(axis: Axis) -> None:
    """1,500,000, where matplotlib would write 1.5 under a small "1e6". Years stay as they are."""
    formatter = axis.get_major_formatter()
    logarithmic = isinstance(formatter, ticker.LogFormatter)
    large = 10_000 <= max(map(abs, axis.get_view_interval())) < 1e15
    if logarithmic or (type(formatter) is ticker.ScalarFormatter and large):
        axis.set_major_formatter(_with_commas)
        axis.set_minor_formatter(ticker.NullFormatter())


def _with_commas(number: float, _position: Any) -> str:
    return f"{number:,.15g}"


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
