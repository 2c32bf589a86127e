"""Finds total and subtotal rows, which would double every sum."""

from collections import defaultdict
from collections.abc import Collection

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from analysis.choices import TOTALS_KEPT, TOTALS_OUT, VISIBLE_ONLY
from analysis.results import Note
from analysis.tables.cells import is_numeric, is_written, text_of
from analysis.tables.grid import Grid, Mask
from analysis.tables.ledger import Ledger
from analysis.tables.notes import listing, quote
from analysis.tables.total_labels import Candidates, is_average, labelled

_FIGURE_COLUMNS, _LAST_ROWS = 30, 5


def find_totals(
    grid: Grid, names: list[str], hidden: Mask, choices: Collection[str]
) -> tuple[Mask, list[Note]]:
    """The rows to set aside: those that other rows add up to, and a plain total at either end."""
    pairs = zip(names, grid.columns, strict=True)
    numeric = {name: c for name, c in pairs if is_numeric(c)}
    columns = list(numeric.values())[:_FIGURE_COLUMNS]
    drop = np.zeros(len(grid), bool)
    kinds = [
        *labelled(grid.columns),
        _sum_of_the_rest(grid, columns),
        _without_label(grid, columns),
    ]
    if not len((found := Candidates.merged(kinds)).rows):
        return drop, []
    views = [hidden, drop] if VISIBLE_ONLY in choices else [drop, hidden]
    ledger = Ledger(columns, found, views if hidden.any() else [drop])
    averages = _take_averages(ledger)
    totals = ledger.verified()
    doubtful = _look_like_totals(ledger) & ~totals & ~averages
    totals |= doubtful if TOTALS_OUT in choices else doubtful & _close_the_table(ledger)
    if TOTALS_KEPT in choices:
        return drop, _note("totals_kept", found, totals | doubtful | averages, TOTALS_OUT)
    drop[found.rows[totals | averages]] = True
    return drop, [
        *_sums_note(ledger, totals, list(numeric)),
        *_note("averages_left_out", found, averages, TOTALS_KEPT),
        *_note("possible_totals_kept", found, doubtful & ~totals, TOTALS_OUT),
    ]


def _without_label(grid: Grid, figures: list[pa.ChunkedArray]) -> Candidates:
    """The few rows that hold figures and nothing else."""
    others = [c for c in grid.columns if not is_numeric(c)]
    bare = np.full(len(grid), bool(others and figures))
    for column in others:
        if bare.any():
            bare &= (
                pc.equal(text_of(column), "") if is_written(column) else column.is_null()
            ).to_numpy()
    rows = np.flatnonzero(bare & (bare.sum() * 3 <= len(grid)))
    return Candidates.of(rows, [""] * len(rows))


def _sum_of_the_rest(grid: Grid, figures: list[pa.ChunkedArray]) -> Candidates:
    """A row such as World, under any label, if its figures are too right to be chance."""
    matched: dict[int, set[float]] = defaultdict(set)
    for column in figures if len(grid) > 3 else []:
        half = (pc.sum(column).as_py() or 0) / 2
        largest = pc.max(column).as_py() or 0
        middle = [pc.index(column, largest).as_py()] if _is_same(largest, half) else []
        for row in {0, len(grid) - 1, *middle}:
            if _is_same(value := column[row].as_py() or 0, half):
                matched[row].add(abs(value))
    rows = [row for row, values in matched.items() if _is_convincing(grid, row, values)]
    return Candidates.of(rows, [_label(grid, row) for row in rows])


def _is_same(value: float, half: float) -> bool:
    return abs(value - half) < 1e-6 * abs(value)


def _is_convincing(grid: Grid, row: int, values: set[float]) -> bool:
    dates = [c for c in grid.columns if pa.types.is_temporal(c.type) and c[row].is_valid]
    if any(len(pc.unique(column)) > 1 for column in dates):
        return False  # an event like the others, such as the payment of a bill
    if len(values) > 1:
        return max(values) >= 100
    digits = f"{max(values):.6f}".replace(".", "").strip("0")
    return row in (0, len(grid) - 1) and len(digits) > 3 and len(grid) > 5


def _label(grid: Grid, row: int) -> str:
    return next(filter(None, (text_of(c)[row].as_py() for c in grid.columns if is_written(c))), "")


def _take_averages(ledger: Ledger) -> Mask:
    """Their figures are struck out, so that a total below them still adds up."""
    rows, labels, _ = ledger.found
    averages = np.zeros(len(rows), bool)
    for i in np.flatnonzero(rows >= ledger.length - _LAST_ROWS):
        is_mean = np.abs(ledger.stated[i] - ledger.mean) < 0.005 * np.abs(ledger.stated[i])
        averages[i] = is_average(labels[i].as_py()) and is_mean.any()
    ledger.stated[averages] = 0
    return averages


def _look_like_totals(ledger: Ledger) -> Mask:
    """By a plain label, or as a last row far larger than any other."""
    rows, labels, plain = ledger.found
    towers = np.abs(ledger.stated[-1]) > 2 * ledger.peak
    is_large = labels[-1].as_py() != "" and towers.sum() * 2 > len(towers)
    return np.asarray(plain | ((rows == ledger.length - 1) & is_large))


def _close_the_table(ledger: Ledger) -> Mask:
    """The only row with its plain label, at either end, that exceeds all others somewhere."""
    rows, labels, plain = ledger.found
    closes = plain & np.isin(rows, [0, ledger.length - 1]) & (ledger.length > 2)
    for i in np.flatnonzero(closes):
        is_alone = pc.sum(pc.equal(labels, labels[i])).as_py() == 1
        closes[i] = is_alone and (np.abs(ledger.stated[i]) > ledger.peak).any()
    return closes


def _sums_note(ledger: Ledger, totals: Mask, names: list[str]) -> list[Note]:
    stated, sums = ledger.stated[totals], ledger.sums[totals]
    agree = np.isclose(stated, sums, rtol=1e-9, atol=1e-6)
    # A figure well below the sum is an average or a rate. One near or above it was meant as a sum.
    meant = np.abs(stated) > 0.7 * np.abs(sums)
    wrong = ~agree & (meant & (sums != 0) if agree.all(axis=0).any() else stated != 0)
    if not wrong.any():
        key = "totals_left_out_rows_add_up" if stated.any() else "totals_left_out"
        return _note(key, ledger.found, totals, TOTALS_KEPT)
    row, column = np.argwhere(wrong)[0]
    said = {"stated": f"{stated[row, column]:,.13g}", "sum": f"{sums[row, column]:,.13g}"}
    said["column"] = quote(names[column])
    return _note("totals_left_out_rows_differ", ledger.found, totals, TOTALS_KEPT, **said)


def _note(key: str, found: Candidates, which: Mask, instead: str, **more: str) -> list[Note]:
    if not which.any():
        return []
    labels = [quote(label or "…") for label in pc.unique(found.labels.filter(which)).to_pylist()]
    return [Note.of(key, count=int(which.sum()), labels=listing(labels), instead=instead, **more)]
