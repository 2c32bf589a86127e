"""One table, from a sheet's cells to typed columns, with notes on what was assumed."""

from collections.abc import Collection
from dataclasses import dataclass

import pyarrow as pa
import pyarrow.compute as pc

from analysis.choices import VISIBLE_ONLY, WITH_HIDDEN
from analysis.results import Note, Problem
from analysis.tables import body, header, labels
from analysis.tables.cells import text_of
from analysis.tables.columns import Columns
from analysis.tables.grid import Grid, Mask, Sheet
from analysis.tables.names import joined, unique_names
from analysis.tables.notes import excerpt
from analysis.tables.totals import find_totals


@dataclass(frozen=True)
class Table:
    name: str
    rows: pa.Table
    set_aside: pa.Table | None
    notes: list[Note]
    other_headers: dict[str, str]
    is_hidden: bool


def table_of(name: str, sheet: Sheet, choices: Collection[str]) -> Table:
    grid, notes, others = sheet.grid, list(sheet.notes), {}
    if (given := sheet.names) is None:
        _drop_margin(grid)
        found = header.find(grid, choices)
        others = found.others
        notes += header.notes_on(found) + body.keep_data(sheet, found)
        given = _drop_empty_columns(grid, joined(found.rows, found.width))
        top = excerpt([*found.titles, *found.rows])
    else:
        top = excerpt([given])
    if not len(grid):
        raise Problem("no_data_rows", text=top)
    names, name_notes = unique_names(given)
    columns = Columns(grid, names, choices, sheet.separator)
    columns.convert()
    hidden = sheet.hidden_rows()
    totals, total_notes = find_totals(grid, names, hidden, choices)
    set_aside = columns.copy_of(totals) if totals.any() else None
    grid.drop(totals | hidden if VISIBLE_ONLY in choices else totals)
    columns.finish()  # a label such as "Total" may have kept a column of dates as text
    notes += name_notes + _hidden_notes(hidden & ~totals, choices) + total_notes
    notes += labels.fill_down(grid, names, choices) + columns.notes()
    return Table(name, columns.table(), set_aside, notes, others, sheet.is_hidden)


def _drop_margin(grid: Grid) -> None:
    while len(grid.columns) > 1 and _is_empty(grid.columns[0]):
        del grid.columns[0]
        grid.lengths = (grid.lengths - 1).clip(0)


def _drop_empty_columns(grid: Grid, labels: list[str]) -> list[str]:
    """Those with neither name nor content, which trailing separators and spacing make."""
    labels = labels + [""] * (len(grid.columns) - len(labels))
    kept = [i for i, column in enumerate(grid.columns) if labels[i] or not _is_empty(column)]
    grid.columns[:] = [grid.columns[i] for i in kept]
    return [labels[i] for i in kept]


def _is_empty(column: pa.ChunkedArray) -> bool:
    return not any(pc.any(pc.not_equal(text_of(chunk), "")).as_py() for chunk in column.chunks)


def _hidden_notes(hidden: Mask, choices: Collection[str]) -> list[Note]:
    if not (count := int(hidden.sum())):
        return []
    if VISIBLE_ONLY in choices:
        return [Note.of("hidden_rows_left_out", count=count, instead=WITH_HIDDEN)]
    return [Note.of("hidden_rows_read", count=count, instead=VISIBLE_ONLY)]
