"""Keep the text inside a plot apart and in sight."""

from typing import Any
from weakref import WeakSet

import numpy as np
from matplotlib.axes import Axes
from matplotlib.text import Annotation, Text
from matplotlib.transforms import Bbox, BboxBase, ScaledTranslation

from analysis.execute.charts.panels import cells_of, is_plain
from analysis.execute.charts.style import SMALLEST_SIZE
from analysis.execute.charts.text import Font

GAP = 4

# Their transforms no longer show that they are tied to the data.
_stood_off: WeakSet[Text] = WeakSet()


def shown(axes: Axes) -> list[Text]:
    """An annotation of a point that is out of view is not drawn."""
    texts: list[Any] = [text for text in axes.texts if text.get_visible() and text.get_text()]
    return [text for text in texts if not hasattr(text, "xy") or text._check_xy()]


def box_of(text: Any) -> Bbox:
    """Of the words alone, without an annotation's arrow."""
    if hasattr(text, "xy"):
        text.update_positions(text.figure.canvas.get_renderer())
    return Text.get_window_extent(text)


def follows_data(axes: Axes, text: Text) -> bool:
    placing: Any = text.xycoords if isinstance(text, Annotation) else text.get_transform()
    if text in _stood_off or placing == "data":
        return True
    return hasattr(placing, "contains_branch") and placing.contains_branch(axes.transData)


def resize(axes: Axes, font: Font, room: float) -> None:
    for text in axes.texts:
        text.set_fontsize(font.size - 1)
        if font.width(text.get_text()) > room:
            text.set_text(font.fit(text.get_text(), room, 8))


def stand_off(axes: Axes) -> None:
    """Text that starts at its point would touch the dot or bar there."""
    for text in shown(axes):
        side = {"left": 1, "right": -1}.get(text.get_horizontalalignment())
        at_point = not isinstance(text, Annotation) or text.anncoords == text.xycoords
        if side and at_point and follows_data(axes, text):
            _move(text, np.array([side * 1.5 * GAP, 0]))
            _stood_off.add(text)


def make_room(axes: Axes) -> None:
    """Lengthen the scales until the labels at the ends of the longest bars lie inside."""
    tied = [box_of(text) for text in shown(axes) if follows_data(axes, text)]
    if not tied or not is_plain(axes) or cells_of(axes) is not None:
        return
    frame = axes.bbox
    near = [box.padded(GAP / 2) for box in tied if box.overlaps(frame.padded(40))]
    over = np.subtract(Bbox.union([frame, *near]).extents, frame.extents)
    over = np.where(abs(over) > GAP, 1.3 * over.clip(-frame.width / 3, frame.width / 3), 0)
    if over.any():
        corners = axes.transData.inverted().transform((over + frame.extents).reshape(2, 2))
        axes.set(xlim=tuple(corners[:, 0]), ylim=tuple(corners[:, 1]))


def loose(axes: Axes) -> list[Bbox]:
    """Where the text lies that no change of scale would bring inside."""
    return [box_of(text) for text in shown(axes) if not follows_data(axes, text)]


def declutter(layers: list[Axes]) -> bool:
    """Shrink labels that meet, and then hide some; a heatmap's all go. True if any were hidden."""
    texts = [text for axes in layers for text in shown(axes)]
    while (extra := _in_the_way(texts)) and float(texts[0].get_fontsize()) > SMALLEST_SIZE:
        for text in texts:
            text.set_fontsize(max(float(text.get_fontsize()) - 1.5, SMALLEST_SIZE))
    for text in texts if extra and cells_of(layers[0]) is not None else extra:
        text.set_visible(False)
    return bool(extra)


def keep_inside(axes: Axes, page: BboxBase) -> None:
    for text in shown(axes):
        box = box_of(text)
        low, high = np.subtract(page.padded(-GAP).extents, box.extents).reshape(2, 2)
        shift = np.maximum(low, 0) + np.minimum(high, 0)
        if shift.any() and box.overlaps(page):
            _move(text, shift)


def _move(text: Any, pixels: Any) -> None:
    figure = text.figure
    across, up = pixels / figure.dpi
    shift = ScaledTranslation(across, up, figure.dpi_scale_trans)
    if hasattr(text, "xy"):
        placing = text._get_xy_transform(figure.canvas.get_renderer(), text.anncoords)
        text.anncoords = placing + shift
    else:
        text.set_transform(text.get_transform() + shift)


def _in_the_way(texts: list[Text]) -> list[Text]:
    """Words are kept before figures, and earlier labels before later ones."""
    kept, extra = np.empty((0, 4)), []
    for text in sorted(texts, key=lambda text: not any(map(str.isalpha, text.get_text()))):
        box = box_of(text).padded(2, 0).extents
        if ((kept[:, :2] < box[2:]) & (box[:2] < kept[:, 2:])).all(axis=1).any():
            extra.append(text)
        else:
            kept = np.vstack([kept, box])
    return extra
