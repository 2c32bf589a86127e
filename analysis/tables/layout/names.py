"""Gives each column a name of its own."""

import re
import unicodedata
from collections import Counter
from itertools import pairwise

from analysis.results import Note
from analysis.tables.grid import Row
from analysis.tables.notes import Remark, by_kind

_UNSPACED = "[々ぁ-ヿ一-鿿～]"  # scripts that put no space between words
_WRAPPED = re.compile(rf"(?<={_UNSPACED}) *\r?\n *(?={_UNSPACED}|\d)")
_SPACED_OUT = re.compile(r"(?<!\S)\S(?:[ \u3000]+\S(?!\S))+")


def joined(header: list[Row], width: int) -> list[str]:
    """Each column's header cells joined. A name in an upper row also covers the gaps after it."""
    header = [row for row in header if not any(cell.startswith('{"') for cell in row)]  # metadata
    rows = [list(map(_closed_up, (row + [""] * width)[:width])) for row in header]
    rows[1:] = [[cell if cell.strip("-=+:") else "" for cell in row] for row in rows[1:]]
    bounds: set[int] = set()  # where a higher row starts a new group
    for level, upper in enumerate(rows[:-1]):
        below = list(map("".join, zip(*rows[level + 1 :], strict=True)))
        uses = Counter(below)
        is_spelled_out = any(left and left == right for left, right in pairwise(upper))
        for i in [] if is_spelled_out else range(1, width):
            # A group's first column may be its own figure, with no name below the group's.
            goes_on = below[i - 1] or (i > 1 and uses[below[i]] > 1)
            if not upper[i] and below[i] and goes_on and i not in bounds:
                upper[i] = upper[i - 1]
        bounds |= {i for i in range(1, width) if upper[i] != upper[i - 1]}
    return [" ".join(dict.fromkeys(row[i] for row in rows)).strip() for i in range(width)]


def _closed_up(cell: str) -> str:
    """Japanese and Chinese names are spaced out or wrapped to fit a cell: 組 合 数 is one word."""

    def close(letters: re.Match[str]) -> str:
        return "".join(letters[0].split()) if re.search(_UNSPACED, letters[0]) else letters[0]

    return cell if cell.isascii() else _WRAPPED.sub("", _SPACED_OUT.sub(close, cell))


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
