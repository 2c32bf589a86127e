"""Gives each column a name of its own."""

import unicodedata
from collections import Counter
from itertools import pairwise

from analysis.results import Note
from analysis.tables.grid import Row
from analysis.tables.notes import Remark, by_kind


def joined(header: list[Row], width: int) -> list[str]:
    """Each column's header cells joined. A name in an upper row also covers the gaps after it."""
    header = [row for row in header if not any(cell.startswith('{"') for cell in row)]  # metadata
    rows = [(row + [""] * width)[:width] for row in header]
    rows[1:] = [[cell if cell.strip("-=+:") else "" for cell in row] for row in rows[1:]]
    bounds: set[int] = set()  # where a higher row starts a new group
    for level, upper in enumerate(rows[:-1]):
        below = list(map(any, zip(*rows[level + 1 :], strict=True)))
        is_spelled_out = any(left and left == right for left, right in pairwise(upper))
        for i in [] if is_spelled_out else range(1, width):
            if not upper[i] and below[i] and below[i - 1] and i not in bounds:
                upper[i] = upper[i - 1]
        bounds |= {i for i in range(1, width) if upper[i] != upper[i - 1]}
    return [" ".join(dict.fromkeys(row[i] for row in rows)).strip() for i in range(width)]


def unique_names(labels: list[str]) -> tuple[list[str], list[Note]]:
    labels = [unicodedata.normalize("NFC", " ".join(label.split())) for label in labels]
    taken, seen = set(labels), Counter[str]()
    names, remarks = [], []
    for position, label in enumerate(labels, 1):
        name = base = label or f"Column {position}"
        seen[base] += 1
        if seen[base] > 1 or not label:
            while name in taken:
                name = f"{base} ({max(seen[base], 2)})"
                seen[base] += name in taken
            remarks += [(name, Remark("duplicate_names_numbered"))] if label else []
        taken.add(name)
        names.append(name)
    return names, by_kind(remarks)
