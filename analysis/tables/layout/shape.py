"""What the data in a grid's first rows is like, to judge each of those rows against."""

import re
from collections import Counter
from itertools import pairwise
from statistics import median_high, mode
from typing import NamedTuple

from analysis.tables.cells import Kind, kind_of
from analysis.tables.grid import Row, extent

_COLUMNS_JUDGED, _BODY_ROWS = 60, 40
_ADDRESS = re.compile(r"[\w.+-]+@[\w-]+\.[\w.]+|https?://\S+")
_BRACKETED_YEAR = re.compile(r"[(（](19|20)\d\d年?[)）]")  # as is written below an era's year


class Fit(NamedTuple):
    """A row's cells in the columns of numbers and dates."""

    alike: int
    years: int
    words: list[str]


class Shape:
    def __init__(self, rows: list[Row]) -> None:
        filled = [row for row in rows if any(row)]
        wide = [row for row in filled if extent(row) > 1]
        if len(wide) < 2 or (len(wide) * 10 < len(filled) and max(map(extent, wide)) < 3):
            wide = [row for row in wide[:1] if _is_lone_header(row, rows)] or filled
        self.usual = mode(map(len, wide))
        """The commonest length of a row."""
        self.reach = median_high(map(extent, wide))
        """How far to the right a typical row is filled."""
        body = _body(wide if wide[1:] else filled)
        columns = [
            [row[i] for row in body if i < len(row) and kind_of(row[i]) != "blank"]
            for i in range(min(_COLUMNS_JUDGED, max(map(len, body))))
        ]
        self.used = [i for i, cells in enumerate(columns) if cells]
        kinds = {i: _usual_kind(columns[i]) for i in self.used}
        self.figures = {i: kind for i, kind in kinds.items() if kind != "word"}
        self.is_labelled = len(columns[0]) * 10 >= len(body) * 9
        self._counts = Counter(
            pair for row in set(map(tuple, wide)) for pair in enumerate(row[:_COLUMNS_JUDGED])
        )

    def fit(self, row: Row) -> Fit:
        alike, years, words = 0, 0, []
        asides = set(filter(_BRACKETED_YEAR.fullmatch, row))  # one alone is a negative amount
        for i, usual in self.figures.items():
            cell = row[i] if i < len(row) else ""
            kind = "year" if cell in asides and len(asides) > 1 else kind_of(cell)
            if kind == usual or (kind == "number" and usual in ("year", "code")):
                alike += 1
            elif kind == "year":
                years += 1
            elif kind not in ("blank", "code") and self._counts[i, cell] < 2:
                words.append(cell)
        return Fit(alike, years, words)

    def is_full_of_figures(self, row: Row) -> bool:
        return self.fit(row).alike > max(3, len(self.figures) * 3 / 4)

    def is_data(self, row: Row) -> bool:
        if not self.figures:  # among text alone, only an address gives a row away
            return any(map(_ADDRESS.fullmatch, row))
        fit = self.fit(row)
        is_years = fit.years > fit.alike + 1
        return fit.alike > len(fit.words) * 3 and not is_years and not self._counts_up(row, fit)

    def _counts_up(self, row: Row, fit: Fit) -> bool:
        """As columns are numbered, or named by years, sizes or days overdue. Not 3, 4, 5."""
        figures = [int(cell.rstrip("+")) for cell in row if re.fullmatch(r"\d{1,6}\+?", cell)]
        steps = {b - a for a, b in pairwise(figures)}
        if len(figures) < fit.alike or len(steps) != 1 or (step := steps.pop()) < 1:
            return False
        if len(figures) == 2:
            return step == 1 and (1900 < figures[0] < 2100 or (figures[0] < 2 and not row[0]))
        return step > 1 or not 1 < figures[0] < 20


def _is_lone_header(row: Row, rows: list[Row]) -> bool:
    """Below titles and a gap, over columns that are nearly all empty."""
    index = rows.index(row)
    return 0 < index < 10 and not any(rows[index - 1]) and set(_kinds(row)) <= {"word", "blank"}


def _body(wide: list[Row]) -> list[Row]:
    """Rows well below the top, and those with figures if there are such."""
    figured = [row for row in wide if {"word", "blank"} < {"word", "blank", *_kinds(row)}]
    rows = figured if len(figured) * 3 > len(wide) else wide
    return rows[min(len(rows) // 3, _BODY_ROWS) :][:_BODY_ROWS]


def _kinds(row: Row) -> list[Kind]:
    return list(map(kind_of, row[:_COLUMNS_JUDGED]))


def _usual_kind(cells: list[str]) -> Kind:
    return mode(map(kind_of, reversed(cells)))
