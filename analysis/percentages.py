"""A share that the code worked out has no unit, but its sentence may show what it is."""

import math
import re

from analysis.results import Table

PERCENTAGE = re.compile(r"(?<![\d.,])(\d{1,4}(?:\.(\d{1,4}))?) ?[%％]")
# With fewer digits, or more rows, a cell could agree by chance.
TELLING_DIGITS, FIRST_ROWS = 3, 24


def with_percentages(table: Table, sentence: str) -> Table:
    """Marks each column whose cells the sentence gives in per cent."""
    units = (table.units + [""] * len(table.columns))[: len(table.columns)]
    said = [
        (len(places), float(figure))
        for figure, places in PERCENTAGE.findall(sentence)[:20]
        if len(figure.replace(".", "").lstrip("0")) >= TELLING_DIGITS
    ]
    if not said:
        return table
    marked = [unit or "%" * _is_said(table, n, said, sentence) for n, unit in enumerate(units)]
    return table.model_copy(update={"units": marked}) if marked != units else table


def _is_said(table: Table, column: int, said: list[tuple[int, float]], sentence: str) -> bool:
    """It takes two cells; or one, if its row is named or the column adds up to a whole."""
    rows = table.rows[:FIRST_ROWS]
    cells = [(str(row[0]), cell) for row in rows if isinstance(cell := row[column], float)]
    labels = {
        label
        for label, cell in cells
        for places, figure in said
        if cell % 1 and round(abs(cell) * 100, places) == figure
    }
    is_whole = math.isclose(sum(cell for _, cell in cells), 1)
    return len(labels) > 1 or any(is_whole or label in sentence for label in labels)
