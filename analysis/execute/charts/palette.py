"""The house colours, and colour maps in place of those that colour-blind readers cannot read."""

import matplotlib as mpl
from matplotlib.colors import Colormap, LinearSegmentedColormap, ListedColormap

# Okabe and Ito's colours first, then Paul Tol's and some shades, for charts with many series.
COLOURS = """
    #0072b2 #e69f00 #009e73 #d55e00 #56b4e9 #cc79a7 #f0e442 #555555 #332288 #882255
    #999933 #99ddcc #aa4499 #663300 #ffccaa #115522 #bbbbee #000000 #bbcc33 #999999
""".split()  # noqa: SIM905
MAIN = COLOURS[:7]
REST_GREY = "#cccccc"

# Its ends can still be called red and green, as a title may do.
RED_TO_TEAL = ["#a63603", "#e8853d", "#ebe5d0", "#5ab4ac", "#01665e"]
RAINBOWS = "jet turbo rainbow gist_rainbow hsv nipy_spectral gist_ncar brg"
SETS = "tab10 tab20 tab20b tab20c Set1 Set2 Set3 Paired Pastel1 Pastel2 Accent Dark2"


def install() -> None:
    """Under the old names, so that legends, colour bars and labels' contrast stay in step."""
    _replace("RdYlGn", LinearSegmentedColormap.from_list("", RED_TO_TEAL))
    _replace("Spectral", mpl.colormaps["RdYlBu"])
    for name in RAINBOWS.split():
        _replace(name, mpl.colormaps["viridis"])
    for name in SETS.split():
        _replace(name, ListedColormap(COLOURS[: mpl.colormaps[name].N]))


def _replace(name: str, colours: Colormap) -> None:
    for each, version in [(name, colours.copy()), (f"{name}_r", colours.reversed())]:
        version.name = each
        mpl.colormaps._cmaps[each] = version  # type: ignore[attr-defined]  # register() refuses
        setattr(mpl.cm, each, version)
