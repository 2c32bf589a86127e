"""Finds the header among a file's first rows, and names the columns."""

import re
from collections import Counter
from itertools import pairwise
from statistics import median_high, mode
from typing import NamedTuple

from analysis.results import Note
from analysis.tables.cells import Kind, kind_of
from analysis.tables.grid import Row
from analysis.tables.notes import Remark, by_kind, excerpt

_COLUMNS_JUDGED = 60
_MOST_HEADER_ROWS = 4


class Header(NamedTuple):
    titles: list[Row]
    rows: list[Row]
    end: int  # where the data starts
    width: int
    usual: int  # the commonest length of a row
    reach: int  # how far to the right a typical row is filled


class _Fit(NamedTuple):
    """How a row's cells compare with the numbers and dates below them."""

    alike: int
    words: int
    years: int
    columns: int


def extent(row: Row) -> int:
    return next((i for i in range(len(row), 0, -1) if row[i - 1]), 0)


def find_header(rows: list[Row]) -> Header:
    filled = [row for row in rows if any(row)]
    wide = [row for row in filled if extent(row) > 1]
    if len(wide) * 10 < len(filled) or len(wide) < 2:
        wide = filled
    usual, reach = mode(map(len, wide)), median_high(map(extent, wide))
    start = _step_back(rows, _past_summary(rows, _past_titles(rows, usual, reach), reach), reach)
    end = start + _depth(rows[start:], reach)
    width = max(map(len, rows[start:end]), default=usual)
    return Header(rows[:start], rows[start:end], end, width, usual, reach)


def _past_titles(rows: list[Row], usual: int, reach: int) -> int:
    """Titles are much narrower than the table, or narrower and parted from it by a blank row."""
    narrow = [
        extent(row) * 2 <= reach
        or extent(row) == 2 < min(reach, usual - len(row) + 2)
        or (reach > 3 and sum(map(bool, row)) == 1)
        for row in rows
    ]
    full = next((i for i, row in enumerate(rows) if extent(row) >= reach and not narrow[i]), None)
    if full is None:
        return next(i for i, row in enumerate(rows) if any(row))
    gap = max((i for i in range(full) if not any(rows[i])), default=0)
    return narrow.index(False, gap)


def _past_summary(rows: list[Row], start: int, reach: int) -> int:
    """Lines such as "Account,1234" can be as wide as the table. A header after a gap shows them."""
    last = start + min(10 if reach == 2 else 4, (len(rows) - start) // 2 + 1)
    for i in range(start + 2, last):
        if not any(rows[i - 1]) and extent(rows[i]) >= reach and rows[i] != rows[start]:
            fit = _fit(rows[i], rows[i + 1 :])
            if fit.words == fit.columns > 0 and (reach == 2 or not any(rows[start + 1])):
                return i
    return start


def _step_back(rows: list[Row], start: int, reach: int) -> int:
    """Right above data, a narrow row of words is a header with names left out."""
    above = next((i for i in reversed(range(start)) if any(rows[i])), None)
    if above is None or len(rows[above]) < 2 or sum(map(bool, rows[above])) < min(2, reach - 1):
        return start
    return above if _is_data(rows[start:]) and not _is_data(rows[above:]) else start


def _depth(rows: list[Row], reach: int) -> int:
    if _is_data(rows):
        return 0
    depth = 1
    while depth < min(_MOST_HEADER_ROWS, len(rows)) and _continues(rows[depth - 1 :], reach):
        depth += 1
    return depth


def _is_data(rows: list[Row]) -> bool:
    fit = _fit(rows[0], rows[1:])
    figures = [int(cell) for cell in rows[0] if re.fullmatch(r"\d{1,4}", cell)]
    enough = len(figures) >= max(3 if rows[0][0] else 2, fit.alike)
    counts_up = enough and all(a + 1 == b for a, b in pairwise(figures))
    return fit.alike > fit.words * 3 and fit.alike >= fit.years - 1 and not counts_up


def _continues(rows: list[Row], reach: int) -> bool:
    """Is the second row more header? Words over figures alone could be a row of "pending"."""
    top, row, *below = rows
    if len(row) > 1 and all(re.fullmatch(r"-{2,}|={2,}", cell) for cell in row):
        return True  # an underline, as database tools print
    fit = _fit(row, below)
    if fit.alike or not (fit.words or fit.years > 1):
        return False
    names = [cell for cell in row if cell]
    grouped = len(set(filter(None, top[1:reach]))) < reach - 1
    units = any(re.fullmatch(r"[(\[]\D+[)\]]|%", cell) for cell in names)
    unlabelled = len(names) <= fit.columns and not all(row[:reach])
    varied = fit.words == fit.columns > 1 and len(set(names)) > 2
    varied = varied and not any(re.search(r"\d\d", cell) for cell in names)
    return (grouped and len(set(names)) > 1) or (fit.words > 0 and (units or unlabelled or varied))


def _fit(row: Row, below: list[Row]) -> _Fit:
    body = [other for other in below if any(other)][:20]
    tally: Counter[str] = Counter()
    for i, cell in enumerate(row[:_COLUMNS_JUDGED]):
        kinds: list[Kind] = [kind_of(other[i]) for other in body if i < len(other)]
        usual: Kind = mode([kind for kind in kinds if kind != "blank"] or ["word"])
        if usual != "word":
            tally.update(["columns", _compare(kind_of(cell), usual, "word" in kinds[3:])])
    return _Fit(*(tally[field] for field in _Fit._fields))


def _compare(kind: Kind, usual: Kind, has_words: bool) -> str:
    if kind == usual or (kind == "number" and usual in ("year", "code")):
        return "alike"
    if kind in ("blank", "code") or (kind == "word" and has_words):
        return "neither"
    return "years" if kind == "year" else "words"


def labels_of(header: Header) -> list[str]:
    """Each column's header cells joined. A name in an upper row also covers the gaps after it."""
    rows = [row + [""] * (header.width - len(row)) for row in header.rows]
    for upper, lower in pairwise(rows):
        for i in range(1, header.width):
            upper[i] = upper[i] or (upper[i - 1] if lower[i] else "")
    rows[1:] = [[cell if cell.strip("-=") else "" for cell in row] for row in rows[1:]]
    stacks = ([row[i] for row in rows] for i in range(header.width))
    return [" ".join(" ".join(dict.fromkeys(stack)).split()) for stack in stacks]


def unique_names(labels: list[str]) -> tuple[list[str], list[Note]]:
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


def header_notes(header: Header) -> list[Note]:
    notes = []
    if titles := excerpt(header.titles):
        notes.append(Note.of("lines_above_table", text=titles))
    if not header.rows:
        notes.append(Note.of("no_header_row"))
    if len(header.rows) > 1:
        notes.append(Note.of("header_rows_joined", count=len(header.rows)))
    return notes
