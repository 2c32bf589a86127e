"""Finds total and subtotal rows, which would double every sum."""

from collections import Counter
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from analysis.results import Note
from analysis.tables.grid import Grid, Mask
from analysis.tables.notes import listing, quote

_WORDS = (
    "(sub|sous|grand)?-?tota(ls?|les?|ux|al)|sum|summe|summa|gesamt(summe|ergebnis)?|insgesamt"
    "|zwischensumme|ergebnis|razem|suma|celkem|toplam|yhteensä|итого?|всего"
)
_UNSPACED = "[合総总總小][ 　]*[計计]|総数|[합총소] ?계"
_MENTION = rf"(^|\PL)({_WORDS})($|\PL)|{_UNSPACED}|^(計|계|all|overall)$"
_LABEL = rf"^\PL*((grand|sub|overall) )?({_WORDS}|{_UNSPACED})( (général|general|geral))?[ :：*]*$"
_LABEL_COLUMNS, _FIGURE_COLUMNS, _MOST_GROUPS = 4, 30, 200

Figures = NDArray[np.float64]


class _Candidate(NamedTuple):
    row: int
    label: str
    plain: bool  # "Total" and nothing else, unlike "North total" or "Total Tools"


def find_totals(table: pa.Table, grid: Grid) -> tuple[Mask, list[Note]]:
    """The rows to set aside: those that other rows add up to, and a plain total at either end."""
    numeric = [f.name for f in table.schema if f.type in (pa.int64(), pa.float64())]
    numbers = table.select(numeric[:_FIGURE_COLUMNS])
    candidates = _labelled(table) or _unlabelled(numbers, grid)
    drop = np.zeros(len(grid), bool)
    if not candidates:
        return drop, []
    figures = _figures(numbers)
    sums = _consistent(_verify(candidates, figures), candidates)
    drop[list(sums)] = True
    for candidate in candidates:
        if candidate.row not in sums and _closes_table(candidate, figures, drop):
            drop[candidate.row] = True
            sums[candidate.row] = figures[~drop].sum(axis=0)
    aside = [c for c in candidates if drop[c.row]]
    kept = [c for c in candidates if not drop[c.row] and _looks_total(c, figures, drop)]
    notes = [_aside_note(aside, sums, figures, numbers.column_names)] if aside else []
    if kept:
        notes.append(Note.of("possible_totals_kept", count=len(kept), labels=_labels(kept)))
    return drop, notes


def _labelled(table: pa.Table) -> list[_Candidate]:
    found: dict[int, _Candidate] = {}
    for column in [c for c in table.columns if c.type == pa.string()][:_LABEL_COLUMNS]:
        few = len(pc.unique(column[:20_000])) < 10_000  # then it pays to test each label once
        labels = pc.unique(column) if few else column
        labels = pc.unique(labels.filter(_matches(labels, _MENTION)))
        if len(labels):
            rows = pc.indices_nonzero(pc.is_in(column, labels))
            cells = column.take(rows)
            fields = (rows, cells, _matches(cells, _LABEL))
            for row, label, plain in zip(*(f.to_pylist() for f in fields), strict=True):
                if plain or row not in found:
                    found[row] = _Candidate(row, label, plain)
    return sorted(found.values())


def _matches(cells: pa.Array, pattern: str) -> pa.Array:
    return pc.match_substring_regex(cells, pattern, ignore_case=True)


def _unlabelled(numbers: pa.Table, grid: Grid) -> list[_Candidate]:
    """A last row with no label or an unknown one, if its figures are too right to be chance."""
    last = len(grid) - 1
    if last < 3:
        return []
    pairs = [(c[last].as_py() or 0, pc.sum(c[:last]).as_py() or 0) for c in numbers.columns]
    matched = [stated for stated, total in pairs if stated and abs(stated - total) < 1e-6 * stated]
    label = grid.cells.column(0)[last].as_py()
    convincing = len(set(matched)) > 1 and max(matched) >= 100 if label else bool(matched)
    return [_Candidate(last, label, not label)] if convincing else []


def _figures(numbers: pa.Table) -> Figures:
    figures = np.zeros((numbers.num_rows, numbers.num_columns))
    for i, column in enumerate(numbers.columns):
        figures[:, i] = column.fill_null(0).to_numpy()
    return figures


def _verify(candidates: list[_Candidate], figures: Figures) -> dict[int, Figures]:
    """For each candidate that a run of rows adds up to, the sums of that run."""
    running = np.vstack([np.zeros(figures.shape[1]), figures.cumsum(axis=0)])
    others = running[-1] - figures[[c.row for c in candidates]].sum(axis=0)
    ends = [c.row for c in candidates[1:]] + [len(figures)]
    starts = np.zeros((len(candidates) + 1, figures.shape[1]))  # the sums where each group began
    counted = starts[0]  # the totals found so far
    sums: dict[int, Figures] = {}
    for (row, _, plain), end in zip(candidates, ends, strict=True):
        above, groups = running[row] - counted, len(sums) + 1
        runs = [above - starts[max(0, groups - _MOST_GROUPS) : groups], above]
        runs = runs if plain or row > 1 else []  # equalling a single row proves little
        if plain or end - row > 2:  # a total may also head its rows
            runs += [running[end] - running[row + 1], others, running[-1] - running[row + 1]]
        if runs and (run := _matching(np.vstack(runs), figures[row], plain)) is not None:
            sums[row], starts[groups], counted = run, above, counted + figures[row]
    return sums


def _matching(runs: Figures, stated: Figures, plain: bool) -> Figures | None:
    """Allows for rounding, and for columns of rates and averages, which never add up."""
    errors = np.abs(runs - stated)
    hits = (errors < 5e-4 * np.abs(stated)).sum(axis=1)
    best = np.lexsort((errors.sum(axis=1), -hits))[0]
    needed = 1 if plain else max(1, int(np.count_nonzero(stated)) / 2)
    return runs[best].copy() if hits[best] >= needed else None


def _consistent(sums: dict[int, Figures], candidates: list[_Candidate]) -> dict[int, Figures]:
    """A label on many rows is a category or a company, unless it adds up on most of them."""
    seen = Counter(c.label for c in candidates)
    added = Counter(c.label for c in candidates if c.row in sums)
    trusted = {label for label in added if added[label] > 0.6 * seen[label]}
    return {c.row: sums[c.row] for c in candidates if c.row in sums and c.label in trusted}


def _closes_table(candidate: _Candidate, figures: Figures, drop: Mask) -> bool:
    row = candidate.row
    if not candidate.plain or row not in (0, len(figures) - 1) or len(figures) < 3:
        return False
    return bool(_exceeds(row, figures, drop).any())


def _looks_total(candidate: _Candidate, figures: Figures, drop: Mask) -> bool:
    if candidate.plain or candidate.row != len(figures) - 1:
        return candidate.plain
    exceeds = _exceeds(candidate.row, figures, drop, times=2)
    return bool(exceeds.sum() * 2 > len(exceeds))


def _exceeds(row: int, figures: Figures, drop: Mask, times: int = 1) -> Mask:
    rest = figures[~drop & (np.arange(len(figures)) != row)]
    return np.asarray(np.abs(figures[row]) > times * np.abs(rest).max(axis=0, initial=0))


def _aside_note(
    aside: list[_Candidate], sums: dict[int, Figures], figures: Figures, names: list[str]
) -> Note:
    stated, found = figures[[c.row for c in aside]], np.array([sums[c.row] for c in aside])
    agree = np.isclose(stated, found, rtol=1e-9, atol=1e-6)
    # A figure well below the sum is an average or a rate. One near or above it was meant as a sum.
    meant = np.abs(stated) > 0.7 * np.abs(found)
    wrong = ~agree & (meant & (found != 0) if agree.all(axis=0).any() else stated != 0)
    count, labels = len(aside), _labels(aside)
    if not wrong.any():
        return Note.of("totals_left_out_rows_add_up", count=count, labels=labels)
    row, column = np.argwhere(wrong)[0]
    return Note.of(
        "totals_left_out_rows_differ",
        count=count,
        labels=labels,
        column=quote(names[column]),
        stated=f"{stated[row, column]:,.12g}",
        sum=f"{found[row, column]:,.12g}",
    )


def _labels(candidates: list[_Candidate]) -> str:
    return listing([quote(label or "…") for label in dict.fromkeys(c.label for c in candidates)])
