"""A merged label stands for each of its rows or columns. A merged amount counts once."""

from collections import Counter
from typing import Any

from analysis.tables.cells import kind_of
from analysis.tables.formats.stored import Shown, text_for

Rows = list[list[Any]]
Merge = tuple[tuple[int, int], tuple[int, int]]


def spread(rows: Rows, merges: list[Merge]) -> int:
    """Returns how many amounts stand beside several rows."""
    across = Counter(top for (top, left), (_, right) in merges if right > left)
    merged = {
        (y, left)
        for (top, left), (bottom, _) in merges
        for y in range(top, min(bottom + 1, len(rows)))
    }
    amounts = 0
    for (top, left), (bottom, right) in sorted(merges, reverse=True):  # lower ones fill their gaps
        if not (0 <= top < len(rows) and 0 <= left < len(rows[0])):
            continue
        label, is_title = rows[top][left], left == 0 and across[top] < 2
        if is_title or not _heads_columns(rows, top, bottom, slice(left, right + 1)):
            right = left
        if _is_amount(label) and right == left:
            # Numbers that name a group come first, or are years just after such a name.
            is_year = _kind(label) == "year" and all((top, x) in merged for x in range(left))
            if isinstance(label, Shown) or (left and not is_year):
                amounts += bottom > top
                continue
        for row in rows[top : bottom + 1]:
            row[left : right + 1] = [label] * len(row[left : right + 1])
    return amounts


def _heads_columns(rows: Rows, top: int, bottom: int, columns: slice) -> bool:
    """There are cells under each of them, and its own row has no amounts but years."""
    below = rows[bottom + 1 : bottom + 2]
    is_data = any(_kind(cell) == "number" or isinstance(cell, Shown) for cell in rows[top])
    return bool(below) and None not in below[0][columns] and not is_data


def _is_amount(cell: object) -> bool:
    return _kind(cell) in ("number", "year")


def _kind(cell: object) -> str:
    return kind_of(text_for(cell).strip())
