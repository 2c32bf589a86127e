"""Gives a grid's columns their types, and settles those that can be read in two ways."""

from collections.abc import Collection
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from analysis.choices import COMMA, DAY_FIRST, MONTH_FIRST, ODD_CELLS_BLANK, POINT, YEAR_FIRST
from analysis.results import Note
from analysis.tables.cells import Reading, any_match, is_written, largest, text_of
from analysis.tables.cores import VAST, spread
from analysis.tables.grid import Grid, Mask
from analysis.tables.notes import Remark, by_kind, read_as
from analysis.tables.values import words
from analysis.tables.values.dates import within_calendar
from analysis.tables.values.readings import StaysText, readings_of

_ENOUGH = 5
_FEW_ROWS, _CELLS_FREED_AT_ONCE = 50_000, 1_000_000
_ASSUMED = {
    POINT: "assumed_decimal_point",
    COMMA: "assumed_decimal_comma",
    DAY_FIRST: "assumed_day_first",
    MONTH_FIRST: "assumed_month_first",
    YEAR_FIRST: "assumed_year_first",
}


class Columns:
    """Each column that converts takes the place of its cells in the grid."""

    def __init__(
        self, grid: Grid, names: list[str], choices: Collection[str], separator: str
    ) -> None:
        self._grid, self._names, self._choices, self._separator = grid, names, choices, separator
        self._text = [i for i, column in enumerate(grid.columns) if is_written(column)]
        self._remarks: list[tuple[Remark, ...]] = [()] * len(names)
        self._units = [""] * len(names)
        self._proven: set[str] = set()
        self._rows = len(grid)

    def convert(self) -> None:
        """Blanks no cell yet, since an odd one may be the label of a total."""
        self._convert(set(self._choices) - {ODD_CELLS_BLANK})

    def add(self, name: str, cells: pa.ChunkedArray) -> None:
        self._text.append(len(self._names))
        self._names.append(name)
        self._grid.columns.append(cells)
        self._remarks.append(())
        self._units.append("")

    def finish(self) -> None:
        if len(self._grid) < self._rows or ODD_CELLS_BLANK in self._choices:
            self._convert(self._choices)
        list(spread(self._tidy, self._text, self._grid.size))

    def copy_of(self, rows: Mask) -> pa.Table:
        columns = [column.filter(rows) for column in self._grid.columns]
        for i in self._text:
            columns[i] = words.tidy(text_of(columns[i]))
        return self._table(columns)

    def table(self) -> pa.Table:
        return self._table(self._grid.columns)

    def notes(self) -> list[Note]:
        pairs = zip(self._names, self._remarks, strict=True)
        return by_kind((name, remark) for name, remarks in pairs for remark in remarks)

    def _tidy(self, i: int) -> None:
        self._grid.columns[i] = words.tidy(text_of(self._grid.columns[i]))
        self._remarks[i] += words.near_twins(self._grid.columns[i])

    def _table(self, columns: list[pa.ChunkedArray]) -> pa.Table:
        fields = [
            pa.field(name, column.type, metadata={"unit": unit})
            for name, column, unit in zip(self._names, columns, self._units, strict=True)
        ]
        return pa.table(columns, pa.schema(fields))

    def _convert(self, choices: Collection[str]) -> None:
        """Ambiguous columns wait for the others' evidence, and are read again to save memory."""
        text, take = list(self._text), partial(self._take, choices=choices, may_guess=False)
        taken = list(spread(take, text, self._grid.size))
        for i in (i for i, is_taken in zip(text, taken, strict=True) if not is_taken):
            self._take(i, choices, may_guess=True)

    def _take(self, i: int, choices: Collection[str], may_guess: bool) -> bool:
        is_vast, rows = self._grid.size > VAST, len(self._grid)
        if is_vast and i % (_CELLS_FREED_AT_ONCE // rows + 1) == 0:
            pa.default_memory_pool().release_unused()  # the last columns' cells
        if rows < _FEW_ROWS:  # a wide table comes in chunks so small that each call is overhead
            self._grid.columns[i] = pa.chunked_array([self._grid.columns[i].combine_chunks()])
        try:
            readings = readings_of(self._grid.columns[i], self._names[i], choices)
        except StaysText as stays:
            self._remarks[i] = stays.remarks
            return True
        if len(readings) == 1:
            self._proven.add((reading := readings[0]).style)
        elif may_guess:
            reading = self._choose(readings, text_of(self._grid.columns[i]))
        else:
            return False
        values = within_calendar(reading.values)
        self._grid.columns[i] = _narrow(values) if is_vast else values
        self._remarks[i] = reading.remarks
        self._units[i] = "".join(reading.units)
        self._text.remove(i)
        return True

    def _choose(self, readings: list[Reading], text: pa.ChunkedArray) -> Reading:
        """Follows the user, or else the other columns, or else what is likelier; and says so."""
        asked = [reading for reading in readings if reading.style in self._choices]
        backed = [reading for reading in readings if reading.style in self._proven]
        if len(backed) == 1 and not asked and readings[-1].style != YEAR_FIRST:
            return backed[0]
        chosen = asked[0] if asked else max(readings, key=lambda r: self._likelihood(r, text))
        if not asked and chosen.style in (POINT, COMMA) and _marks_thousands(chosen):
            return chosen
        other = next(r for r in readings if not r.values.equals(chosen.values))
        same_type = other.values.cast(chosen.values.type, safe=False)
        index = max(0, pc.index(pc.not_equal(chosen.values, same_type), True).as_py())
        example = read_as(text[index].as_py(), chosen.values[index].as_py())
        remark = Remark("read_as_asked" if asked else _ASSUMED[chosen.style], example, other.style)
        return chosen._replace(remarks=(*chosen.remarks, remark))

    def _likelihood(self, reading: Reading, text: pa.ChunkedArray) -> tuple[bool, ...]:
        # Semicolons are the mark of countries that write a decimal comma and the day first.
        continental = self._separator == ";"
        if reading.style in (POINT, COMMA):
            return _marks_thousands(reading), (reading.style == COMMA) == continental
        days = pc.unique(reading.values.cast(pa.date32(), safe=False)).drop_null()
        monthly = len(days) > 2 and pc.max(pc.day(days)).as_py() == 1
        is_unpadded = any_match(text[:1000], r"^\d/\d/")
        monthly &= not is_unpadded or len(pc.unique(pc.year(days))) > 1  # or 1 to 7 January
        slashes = pc.any(pc.match_substring(text[:1000], "/")).as_py()
        american = slashes and not continental and not {"£", "€"} & set(self._units)
        return reading.style == YEAR_FIRST, monthly, (reading.style == MONTH_FIRST) == american


def _narrow(values: pa.ChunkedArray) -> pa.ChunkedArray:
    """Until they are written, or answers from 1 to 5 would take four times the file's size."""
    if values.type != pa.int64():
        return values
    most = int(largest(values))
    return values.cast(pa.from_numpy_dtype(np.min_scalar_type(-min(most + 1, 2**63))))


def _marks_thousands(reading: Reading) -> bool:
    """Beside many such as 87 and 520, a column of 1.338 and 2.055 has no decimals."""
    if reading.values.type != pa.int64():
        return False
    sizes = pc.abs(reading.values)
    marked = pc.sum(pc.greater_equal(sizes, 1000)).as_py()
    hundreds = pc.sum(pc.greater_equal(sizes, 100)).as_py() - marked
    return bool(marked >= _ENOUGH and hundreds >= _ENOUGH)
