"""One table, from a sheet's cells to typed columns, with notes on what was assumed."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from analysis.choices import TOTALS_KEPT, VISIBLE_ONLY, WITH_HIDDEN
from analysis.results import Note, Problem
from analysis.tables.cells import is_empty
from analysis.tables.grid import Grid, Mask, Sheet
from analysis.tables.layout import body, gaps, header
from analysis.tables.layout.names import joined, unique_names
from analysis.tables.notes import excerpt
from analysis.tables.sums import groups
from analysis.tables.sums.parents import find_parents
from analysis.tables.sums.totals import find_totals
from analysis.tables.values.columns import Columns


@dataclass(frozen=True)
class Table:
    name: str
    rows: pa.Table
    set_aside: pa.Table | None
    notes: list[Note]
    other_headers: dict[str, str]
    is_hidden: bool


def table_of(name: str, sheet: Sheet, choices: Collection[str]) -> Table:
    grid = sheet.grid
    given, notes, others = _names_and_data(sheet, choices)
    names, name_notes = unique_names(given)
    columns = Columns(grid, names, choices, sheet.separator)
    columns.convert()
    hidden = sheet.hidden_rows()
    levels = np.zeros(len(grid), np.int8) if TOTALS_KEPT in choices else groups.levels_of(grid)
    totals, total_notes = _totals(grid, names, hidden, levels > 0, choices)
    notes += name_notes + _hidden_notes(hidden & ~totals, choices) + total_notes
    notes += gaps.fill_down(grid, names, totals, choices)
    set_aside = columns.copy_of(totals) if totals.any() else None
    for column in list(groups.group_columns(grid.columns[0], levels)):
        columns.add(unique_names([*names, "Group"])[0][-1], column)
    grid.drop(totals | hidden if VISIBLE_ONLY in choices else totals)
    if not len(grid):
        raise Problem("no_visible_rows" if hidden.any() else "no_data_rows", text=excerpt([names]))
    columns.finish()  # a label such as "Total" may have kept a column of dates as text
    return Table(name, columns.table(), set_aside, notes + columns.notes(), others, sheet.is_hidden)


def _totals(
    grid: Grid, names: list[str], hidden: Mask, grouping: Mask, choices: Collection[str]
) -> tuple[Mask, list[Note]]:
    totals, notes = find_totals(grid, names, hidden, grouping, choices)
    parents, parent_notes = find_parents(grid, totals, choices)
    if parents.any():  # without them, the others may add up
        totals, notes = find_totals(grid, names, hidden, grouping | parents, choices)
    if grouping.any():
        notes.insert(0, Note.of("group_rows_left_out", count=int(grouping.sum())))
    return totals, notes + parent_notes


def _names_and_data(
    sheet: Sheet, choices: Collection[str]
) -> tuple[list[str], list[Note], dict[str, str]]:
    """Leaves only data in the grid. Returns the names, notes, and other possible headers."""
    grid = sheet.grid
    if sheet.names is not None:
        if not len(grid):
            raise Problem("no_data_rows", text=excerpt([sheet.names]))
        return sheet.names, list(sheet.notes), {}
    _drop_margin(grid)
    found = header.find(grid, choices)
    notes = sheet.notes + header.notes_on(found) + body.keep_data(sheet, found, choices)
    if not len(grid):
        raise Problem("no_data_rows", text=excerpt([*found.titles, *found.rows]))
    return _drop_empty_columns(grid, joined(found.rows, len(grid.columns))), notes, found.others


def _drop_margin(grid: Grid) -> None:
    while len(grid.columns) > 1 and is_empty(grid.columns[0]):
        del grid.columns[0]
        grid.lengths = (grid.lengths - 1).clip(0)


def _drop_empty_columns(grid: Grid, labels: list[str]) -> list[str]:
    """Those with neither name nor content, which trailing separators and spacing make."""
    kept = [i for i, column in enumerate(grid.columns) if labels[i] or not is_empty(column)]
    grid.columns[:] = [grid.columns[i] for i in kept]
    return [labels[i] for i in kept]


def _hidden_notes(hidden: Mask, choices: Collection[str]) -> list[Note]:
    if not (count := int(hidden.sum())):
        return []
    if VISIBLE_ONLY in choices:
        return [Note.of("hidden_rows_left_out", count=count, instead=WITH_HIDDEN)]
    return [Note.of("hidden_rows_read", count=count, instead=VISIBLE_ONLY)]
