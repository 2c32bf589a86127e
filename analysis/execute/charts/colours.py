"""Exchange the code's own colours for the house's, one for one throughout a figure."""

import colorsys
from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.collections import Collection
from matplotlib.colors import to_hex, to_rgb, to_rgba, to_rgba_array
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.text import Text

from analysis.execute.charts import records
from analysis.execute.charts.palette import COLOURS, MAIN
from analysis.execute.charts.style import INK

PAINTS: dict[type, list[str]] = {
    Line2D: ["color", "markerfacecolor", "markeredgecolor"],
    Patch: ["facecolor", "edgecolor"],
    Collection: ["facecolor", "edgecolor"],
    Text: ["color"],
}
MOST_SHADES = 256  # any more are a scale


def _muted(colour: str) -> str:
    hue, lightness, saturation = colorsys.rgb_to_hls(*to_rgb(colour))
    return to_hex(colorsys.hls_to_rgb(hue, lightness, saturation * 0.75))


# seaborn mutes the colours of bars and boxes.
OWN = {_muted(colour): colour for colour in COLOURS} | {colour: colour for colour in COLOURS}


def recolour(figure: Figure) -> None:
    if any(hasattr(axes, "_colorbar") for axes in figure.axes):
        return  # colours may have been picked from its scale
    used = list(dict.fromkeys(c for axes in figure.axes for c in used_by(marks(axes))))
    swaps = {old: new for old, new in _swaps(used).items() if old != new}
    if swaps:
        proxies = [handle for each in records.handles.values() for handle in each]
        loose = [each for each in proxies if isinstance(each, Artist) and each.figure is None]
        for artist in {*figure.findobj(), *loose}:
            repaint(artist, swaps)


def marks(axes: Axes) -> list[Artist]:
    return [*axes.patches, *axes.lines, *axes.collections]


def used_by(artists: Iterable[Artist]) -> Iterator[str]:
    for artist in artists:
        for _, colours in _paints(artist, first_only=True):
            distinct = colours if len(colours) < 2 else _distinct(colours)
            yield from (to_hex(each) for each in distinct[: MOST_SHADES + 1] if each[3])


def ink_on(fill: Any) -> str:
    """The colour for text on a fill, which may be partly see-through."""
    return "white" if to_rgba(fill)[3] * (1 - _brightness(fill)) > 0.48 else INK


def _brightness(colour: Any) -> float:
    red, green, blue = to_rgb(colour)
    return 0.299 * red + 0.587 * green + 0.114 * blue


def _distinct(colours: Any) -> Any:
    _, firsts = np.unique(np.round(colours * 255) @ 256 ** np.arange(4), return_index=True)
    return colours[np.sort(firsts)]


def _swaps(used: list[str]) -> dict[str, str]:
    """Greys, which mark what matters less, stay. So do shades that run from light to dark."""
    swaps = {c: OWN[c] for c in used if c in OWN and (OWN[c] == c or OWN[c] not in used)}
    foreign = [c for c in used if c not in swaps and np.ptp(to_rgb(c)) > 0.08]
    free = [colour for colour in COLOURS if colour not in {*used, *swaps.values()}]
    if _is_ramp(foreign) or len(foreign) > len(free):
        return swaps
    for colour in foreign:
        main = [each for each in free if each in MAIN]
        swaps[colour] = min(main, key=lambda each: _distance(colour, each)) if main else free[0]
        free.remove(swaps[colour])
    return swaps


def _is_ramp(colours: list[str]) -> bool:
    """True for steps along one colour map, whose order says something."""
    steps = [_brightness(b) - _brightness(a) for a, b in pairwise(colours)]
    near = all(np.abs(np.subtract(to_rgb(a), to_rgb(b))).max() < 0.5 for a, b in pairwise(colours))
    turns = sum(a * b < 0 for a, b in pairwise(steps))
    return len(colours) > 2 and near and turns <= (len(colours) > 4)


def _distance(one: str, other: str) -> float:
    """By hue, so that what the words call red still is. Earlier house colours win ties."""
    apart = abs(colorsys.rgb_to_hls(*to_rgb(one))[0] - colorsys.rgb_to_hls(*to_rgb(other))[0])
    return min(apart, 1 - apart) + MAIN.index(other) / 400


def _paints(artist: Artist, *, first_only: bool = False) -> Iterator[tuple[str, Any]]:
    if isinstance(artist, Collection) and artist.get_array() is not None:
        return
    for name in next((names for kind, names in PAINTS.items() if isinstance(artist, kind)), []):
        colours = to_rgba_array(getattr(artist, f"get_{name}")())
        if colours[:, 3].any():
            yield name, colours
            if first_only:
                return


def repaint(artist: Artist, swaps: dict[str, str]) -> None:
    for name, colours in list(_paints(artist)):
        new, levels = colours.copy(), np.round(colours[:, :3] * 255)
        for old, colour in swaps.items():
            are_old = (levels == np.round(np.multiply(to_rgb(old), 255))).all(axis=1)
            new[are_old, :3] = to_rgb(colour)
        if (new != colours).any():
            artist.set(**{name: new if isinstance(artist, Collection) else tuple(new[0])})
