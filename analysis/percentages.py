"""A share that the code worked out has no unit, but its sentence may show what it is."""

import math
import re

from analysis.results import Table

PERCENTAGE = re.compile(r"(?<![\d.,])(\d{1,4}(?:\.(\d{1,4}))?) ?[%％]")
# With fewer digits, or more rows, a cell could agree by chance.
TELLING_DIGITS, FIRST_ROWS = 3, 24


def with_percentages(table: Table, sentence: str) -> Table:
    """Marks each column whose cells the sentence gives in per cent."""
    units = table.column_units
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
    cells = [(str(row[0]), x) for row in table.rows if isinstance(x := row[column], int | float)]
    # A list of key figures may have a margin above an amount or a count.
    if any(abs(cell) > 1 and not _is_among(cell, said) for _, cell in cells):
        return False
    labels = {label for label, cell in cells[:FIRST_ROWS] if _is_among(cell, said)}
    is_whole = math.isclose(sum(cell for _, cell in cells), 1)
    if len(table.columns) <= 2 and not is_whole:  # there, each row may be a measure of its own
        return len(labels) == len(cells) > 0
    return len(labels) > 1 or any(is_whole or label in sentence for label in labels)


def _is_among(cell: float, said: list[tuple[int, float]]) -> bool:
    return bool(cell % 1) and any(round(abs(cell) * 100, places) == x for places, x in said)
