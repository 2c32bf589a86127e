"""Draw a figure as a PNG that is small enough for four to share a card."""

import io
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from PIL import Image

ENOUGH_BYTES = 150_000
# Scale and number of colours. The last leaves a quarter of a megabyte at the very most.
QUALITIES = [(1, 256), (1, 64), (0.75, 64), (0.5, 64)]


def draw(figure: Figure) -> bytes:
    canvas: Any = figure.canvas
    canvas.draw()
    pixels = Image.frombuffer("RGBA", canvas.get_width_height(), canvas.buffer_rgba())
    image = pixels.convert("RGB")
    for scale, colours in QUALITIES:
        size = max(int(image.width * scale), 1), max(int(image.height * scale), 1)
        png = _encode(image if scale == 1 else image.resize(size, Image.Resampling.BOX), colours)
        if len(png) <= ENOUGH_BYTES:
            break
    return png


def _encode(image: Image.Image, colours: int) -> bytes:
    image = image.quantize(colours, Image.Quantize.FASTOCTREE)
    # The octree averages the white background down to a faint grey.
    entries = np.reshape(image.getpalette() or [], (-1, 3))
    entries[entries.min(axis=1) > 247] = 255
    image.putpalette(entries.ravel().tolist())
    png = io.BytesIO()
    image.save(png, "PNG")
    return png.getvalue()
