"""Reports often write a group's label on its first row only."""

from collections.abc import Collection

import pyarrow as pa
import pyarrow.compute as pc

from analysis.choices import LABELS_FILLED, LABELS_UNFILLED
from analysis.results import Note
from analysis.tables.cells import is_numeric
from analysis.tables.grid import Grid
from analysis.tables.notes import Remark, by_kind

_MOST_LEVELS = 3


def fill_down(grid: Grid, names: list[str], choices: Collection[str]) -> list[Note]:
    """Only on request, since a gap may also be a value that is missing."""
    levels = 0
    while levels < min(_MOST_LEVELS, len(names) - 1) and _heads_groups(grid.columns[levels]):
        levels += 1
    remark = Remark("labels_look_grouped", instead=LABELS_FILLED)
    if LABELS_FILLED in choices:
        grid.columns[:levels] = map(pc.fill_null_forward, grid.columns[:levels])
        remark = Remark("labels_filled_down", instead=LABELS_UNFILLED)
    return by_kind((name, remark) for name in names[:levels])


def _heads_groups(column: pa.ChunkedArray) -> bool:
    if is_numeric(column):
        return False
    if column.null_count < max(2, len(column) / 4) or not column[0].is_valid:
        return False
    labels = column.drop_null()
    return len(labels) > 1 and not pc.any(pc.equal(labels[1:], labels[:-1])).as_py()
