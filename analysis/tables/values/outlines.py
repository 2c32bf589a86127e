"""Groups cells by their outline: "1.234,50 €" and "9.870,05 €" are both "9.999,99 €".

A million cells have a few dozen outlines. So patterns are matched against those, in Python, and
NumPy then takes the digits from the same places in every cell of a group.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

_TO_NINES = bytes.maketrans(b"012345678", b"9" * 9)
_LONGEST = 100


class Group(NamedTuple):
    outline: str
    rows: NDArray[np.int64]
    cells: NDArray[np.uint8]
    """Their bytes, a row for each."""

    def places(self, start: int, stop: int) -> range:
        """Which bytes these letters of the outline are."""
        return range(len(self.outline[:start].encode()), len(self.outline[:stop].encode()))

    def number(self, start: int, stop: int) -> NDArray[np.int64]:
        digits = self.cells[:, self.places(start, stop)] - ord("0")
        return digits @ 10 ** np.arange(stop - start, dtype=np.int64)[::-1]


def groups_of(cells: pa.StringArray) -> Iterator[Group]:
    """Leaves out what is too long to be a number or a date."""
    if not len(cells):
        return
    cells = _plain(cells)
    _, ends, content = cells.buffers()
    data = content.to_pybytes()
    nines = pa.py_buffer(data.translate(_TO_NINES))
    outlines = pa.StringArray.from_buffers(len(cells), ends, nines, offset=cells.offset)
    encoded = pc.dictionary_encode(outlines)
    kinds = encoded.indices.to_numpy()
    members = np.split(np.argsort(kinds, kind="stable"), np.bincount(kinds).cumsum()[:-1])
    starts = np.frombuffer(ends, np.int32)[cells.offset :]
    for outline, rows in zip(encoded.dictionary.to_pylist(), members, strict=True):
        if 0 < (size := len(outline.encode())) < _LONGEST:
            windows = np.lib.stride_tricks.sliding_window_view(np.frombuffer(data, np.uint8), size)
            yield Group(outline, rows, windows[starts[rows]])


def _plain(cells: pa.StringArray) -> pa.StringArray:
    """With ordinary digits for full-width ones. The same step would turn 10² into 102."""
    if pc.all(pc.string_is_ascii(cells)).as_py():
        return cells
    wide = pc.match_substring_regex(cells, r"^\P{No}*[\x{ff01}-\x{ffe6}]\P{No}*$")
    return pc.replace_with_mask(cells, wide, pc.utf8_normalize(cells.filter(wide), "NFKC"))
