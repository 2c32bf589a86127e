"""A grid's header: the one that it seems to have, or the one that a user asks for."""

from collections.abc import Collection, Iterator
from typing import NamedTuple

from analysis.choices import HEADER_ROWS, NO_HEADER
from analysis.results import Note, Problem
from analysis.tables.grid import Grid, Row, filled
from analysis.tables.layout.header_rows import locate
from analysis.tables.layout.shape import Shape
from analysis.tables.notes import excerpt

_ROWS_JUDGED, _MOST_ALTERNATIVES = 200, 6


class Header(NamedTuple):
    titles: list[Row]
    rows: list[Row]
    end: int  # where the data starts
    width: int
    shape: Shape
    others: dict[str, str]  # the choices that a user who disagrees is likely to want


def find(grid: Grid, choices: Collection[str]) -> Header:
    rows = grid.rows(0, _ROWS_JUDGED)
    if not any(map(any, rows)):
        rows = grid.rows(0, int(grid.equal_to([]).argmin()) + _ROWS_JUDGED)
    shape = Shape(rows)
    start, end = found = locate(rows, shape)
    end = start if NO_HEADER in choices else end
    for asked in filter(None, map(HEADER_ROWS.fullmatch, choices)):
        start, end = _asked_for(grid, int(asked[1]), int(asked[2] or asked[1]))
    others = dict(_alternatives(rows, shape, found, int(grid.numbers[0])))
    others.pop(_choice(start, end, int(grid.numbers[0])), None)
    rows = rows if end <= len(rows) else grid.rows(0, end)
    names = list(filter(any, rows[start:end]))
    width = max(map(len, names), default=shape.usual)
    return Header(rows[:start], names, end, width, shape, others)


def notes_on(header: Header) -> list[Note]:
    notes = []
    if titles := excerpt(header.titles):
        notes.append(Note.of("lines_above_table", text=titles))
    if not header.rows:
        notes.append(Note.of("no_header_row"))
    if len(header.rows) > 1:
        notes.append(Note.of("header_rows_joined", count=len(header.rows)))
    return notes


def _alternatives(
    rows: list[Row], shape: Shape, found: tuple[int, int], top: int
) -> Iterator[tuple[str, str]]:
    """The header that was found, and the nearest rows that could be one."""
    start, end = found
    near = range(min(len(rows) - 1, end + _MOST_ALTERNATIVES))
    wide = [i for i in near if filled(rows[i]) * 2 > shape.reach]
    likely = [i for i in wide if i <= end or not shape.is_data(rows[i])]
    nearest = sorted(likely, key=lambda i: abs(i - start))[:_MOST_ALTERNATIVES]
    for first, stop in sorted({(i, i + 1) for i in nearest} | ({found} if end > start else set())):
        yield _choice(first, stop, top), excerpt(([cell] for cell in rows[first]), 30)
    yield NO_HEADER, ""


def _choice(start: int, end: int, top: int) -> str:
    several = f"header rows {top + start} to {top + end - 1}"
    return {0: NO_HEADER, 1: f"header row {top + start}"}.get(end - start, several)


def _asked_for(grid: Grid, first: int, last: int) -> tuple[int, int]:
    top = int(grid.numbers[0])
    latest = min(int(grid.numbers[-1]) - 1, top + 10_000)
    if not top <= first <= last <= latest:
        raise Problem("no_such_row", first=top, last=latest)
    return first - top, last - top + 1
