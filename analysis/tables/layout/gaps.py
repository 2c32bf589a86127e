"""Reports often write a group's label on its first row only."""

from collections.abc import Collection

import pyarrow as pa
import pyarrow.compute as pc

from analysis.choices import LABELS_FILLED, LABELS_UNFILLED
from analysis.results import Note
from analysis.tables.cells import is_numeric, is_written, only, text_of
from analysis.tables.grid import Grid, Mask
from analysis.tables.notes import Remark, by_kind

_MOST_LEVELS = 3


def fill_down(grid: Grid, names: list[str], totals: Mask, choices: Collection[str]) -> list[Note]:
    """On request, since a gap may be a missing value; or if only the totals have labels."""
    remarks = []
    for level, name in enumerate(names[:-1][:_MOST_LEVELS]):
        column = grid.columns[level]
        if (level and is_numeric(column)) or (labels := _group_labels(column)) is None:
            break
        is_needed = totals[labels.is_valid().to_numpy()].all() and LABELS_UNFILLED not in choices
        if LABELS_FILLED in choices or is_needed:
            grid.columns[level] = pc.fill_null_forward(labels)
            remarks.append((name, Remark("labels_filled_down", instead=LABELS_UNFILLED)))
        else:
            remarks.append((name, Remark("labels_look_grouped", instead=LABELS_FILLED)))
    return by_kind(remarks)


def _group_labels(column: pa.ChunkedArray) -> pa.ChunkedArray | None:
    """With nulls for its gaps, if it has many and no label follows itself."""
    cells = text_of(column) if is_written(column) else column
    filled = pc.not_equal(cells, "") if is_written(column) else cells.is_valid()
    count = pc.sum(filled).as_py()
    if not (filled[0].as_py() and 1 < count <= min(len(cells) - 2, len(cells) * 3 / 4)):
        return None
    labels = cells.filter(filled)
    return None if pc.any(pc.equal(labels[1:], labels[:-1])).as_py() else only(cells, filled)
