"""The house style's fonts and sizes. Type is measured in points, and all else in pixels."""

import logging
from importlib.resources import files
from itertools import product
from typing import Any

import matplotlib as mpl
from matplotlib import font_manager
from matplotlib.backends.backend_agg import RendererAgg
from matplotlib.figure import Figure
from matplotlib.rcsetup import cycler
from matplotlib.text import Text
from noto_cjk_sans_jp_regular import FONT_PATH

from analysis.execute.charts.palette import COLOURS

STYLE = mpl.rc_params_from_file(
    str(files(__package__) / "house.mplstyle"), use_default_template=False
)
DOTS_PER_INCH: float = STYLE["figure.dpi"]
WIDTH, HEIGHT = (inches * DOTS_PER_INCH for inches in STYLE["figure.figsize"])
SIZE: float = STYLE["font.size"]
HEADING_SIZE, NOTE_SIZE, SMALLEST_SIZE = 16, 11, 9
INK, FAINT_INK = STYLE["text.color"], STYLE["axes.labelcolor"]

_settings: dict[Any, Any] = {}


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
    mpl.rcParams["axes.prop_cycle"] = cycler(color=COLOURS)
    _settings.update(item for item in dict.items(mpl.rcParams) if item[0] != "backend")


def restore() -> None:
    """Undo the code's themes and settings. These were validated once, which is the slow part."""
    dict.update(mpl.rcParams, _settings)


def open_fonts() -> None:
    """Measuring text opens its fonts, and matplotlib then keeps them open."""
    renderer = RendererAgg(1, 1, 72)
    for weight, style in product(("normal", "bold"), ("normal", "italic")):
        font = font_manager.FontProperties(weight=weight, style=style)  # type: ignore[arg-type]
        renderer.get_text_width_height_descent("a", font, ismath=False)


def use_fonts(figure: Figure) -> None:
    """Scripts often name fonts that are not here."""
    for text in figure.findobj(Text):
        if text.get_fontfamily() != STYLE["font.family"]:
            text.set_fontfamily(STYLE["font.family"])
