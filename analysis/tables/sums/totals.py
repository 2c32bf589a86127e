"""Finds total and subtotal rows, which would double every sum."""

from collections.abc import Collection

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from analysis.choices import TOTALS_KEPT, TOTALS_OUT, VISIBLE_ONLY
from analysis.results import Note
from analysis.tables.cells import is_numeric
from analysis.tables.grid import Grid, Mask
from analysis.tables.notes import listing, quote
from analysis.tables.sums.candidates import candidates_in, restated_below
from analysis.tables.sums.labels import Candidates, is_average, may_be_names
from analysis.tables.sums.ledger import Ledger

_FIGURE_COLUMNS = 30


def find_totals(
    grid: Grid, names: list[str], hidden: Mask, groups: Mask, choices: Collection[str]
) -> tuple[Mask, list[Note]]:
    """The rows to set aside: those that other rows add up to, and a plain total at either end."""
    pairs = zip(names, grid.columns, strict=True)
    numeric = {name: c for name, c in pairs if is_numeric(c)}
    columns = list(numeric.values())[:_FIGURE_COLUMNS]
    drop = np.zeros(len(grid), bool)
    views = [hidden, drop] if VISIBLE_ONLY in choices else [drop, hidden]
    views = [each | groups for each in views[: 1 + hidden.any()]]
    if not len((found := _without_names(candidates_in(grid, columns), columns, views)).rows):
        return groups, []
    ledger = Ledger(columns, found, views)
    averages = _take_averages(ledger)
    totals = ledger.verified()
    if totals.sum() == 1 and not found.plain[totals][0] and _is_event(grid, found.rows[totals][0]):
        totals[:] = False
    doubtful = _look_like_totals(ledger, totals) & ~totals & ~averages
    breakdown = doubtful & _below_the_total(ledger, totals)
    if ledger.rest_adds_up(totals):
        breakdown |= ~(totals | averages) & ledger.stated.any(axis=1)
    doubtful &= ~breakdown
    unproven = doubtful if TOTALS_OUT in choices else doubtful & _close_the_table(ledger)
    totals |= unproven
    ledger.sums[unproven] += ledger.stated[~(totals | breakdown)].sum(axis=0)  # which are data
    if TOTALS_KEPT in choices:
        suspects = totals | breakdown | doubtful | averages
        return drop, _note("totals_kept", found, suspects, TOTALS_OUT)
    restated = restated_below(grid, int(found.rows[totals].max(initial=-1)))
    drop[found.rows[totals | breakdown | averages]] = drop[restated.rows] = True
    return drop | groups, [
        *_sums_note(ledger, totals, list(numeric)),
        *_note("totals_left_out", found, breakdown, TOTALS_KEPT),
        *_note("totals_left_out", restated, drop[restated.rows], TOTALS_KEPT),
        *_note("averages_left_out", found, averages, TOTALS_KEPT),
        *_note("possible_totals_kept", found, doubtful & ~totals, TOTALS_OUT),
    ]


def _without_names(
    found: Candidates, columns: list[pa.ChunkedArray], views: list[Mask]
) -> Candidates:
    """Labels that may be names must mostly add up, or they would hide the true totals."""
    if not (doubtful := may_be_names(found.labels)).any():
        return found
    unproven = doubtful & ~Ledger(columns, found, views).verified()
    return found.without(unproven) if unproven.sum() * 2 >= doubtful.sum() else found


def _is_event(grid: Grid, row: int) -> bool:
    """With a date of its own, as a purchase at Total Wine has."""
    dates = [c for c in grid.columns if pa.types.is_temporal(c.type) and c[row].is_valid]
    return any(len(pc.unique(column)) > 1 for column in dates)


def _take_averages(ledger: Ledger) -> Mask:
    """Their figures are struck out, so that a total below them still adds up."""
    labels, averages = ledger.found.labels, ledger.at_the_end.copy()
    for i in np.flatnonzero(averages):
        stated = ledger.stated[i]
        means = (np.abs(stated - ledger.mean) < 0.005 * np.abs(stated)).sum()
        is_mean = means * 2 > np.count_nonzero(stated)
        averages[i] = is_mean and is_average(labels[i].as_py()) and _is_alone(labels, i)
    ledger.stated[averages] = 0
    return averages


def _is_alone(labels: pa.StringArray, i: np.intp) -> bool:
    return bool(pc.sum(pc.equal(labels, labels[i])).as_py() == 1)


def _look_like_totals(ledger: Ledger, totals: Mask) -> Mask:
    """By a plain label, by any label among totals, or as a last row far larger than the others."""
    rows, labels, plain = ledger.found
    towers = np.abs(ledger.stated[-1]) > 2 * ledger.peak
    is_large = (rows == ledger.length - 1) & (towers.sum() * 2 > len(towers))
    is_named = np.asarray(pc.not_equal(labels, ""))
    is_among_totals = (totals.sum() > 1) | _below_the_total(ledger, totals)
    return np.asarray(plain | (is_named & (is_large | is_among_totals)))


def _below_the_total(ledger: Ledger, totals: Mask) -> Mask:
    """Such as "Total: Search" after the total of everything, with no ordinary row among them."""
    return np.asarray(np.logical_or.accumulate(ledger.at_the_end & totals))


def _close_the_table(ledger: Ledger) -> Mask:
    """The only row with its plain label, at either end, that exceeds all others somewhere."""
    rows, labels, plain = ledger.found
    closes = plain & np.isin(rows, [0, ledger.length - 1]) & (ledger.length > 2)
    for i in np.flatnonzero(closes):
        closes[i] = _is_alone(labels, i) and (np.abs(ledger.stated[i]) > ledger.peak).any()
    return closes


def _sums_note(ledger: Ledger, totals: Mask, names: list[str]) -> list[Note]:
    stated, sums = ledger.stated[totals], ledger.sums[totals]
    agree = np.isclose(stated, sums, rtol=1e-9, atol=1e-6)
    # A figure well below the sum is an average or a rate. One near or above it was meant as a sum.
    meant = np.abs(stated) > 0.7 * np.abs(sums)
    wrong = ~agree & (meant & (sums != 0) if agree.all(axis=0).any() else stated != 0)
    # Nor is a fraction that lies among its rows' figures, in a column where no total is a sum.
    is_rate = (stated % 1 != 0) & (np.abs(stated) <= ledger.peak) & ~agree.any(axis=0)
    is_balance = np.isclose(stated, sums, rtol=0.3).all(axis=0)  # which may lie among them too
    wrong &= ~is_rate | is_balance
    if not wrong.any():
        adds_up = (agree & (stated != 0)).any()
        key = "totals_left_out_rows_add_up" if adds_up else "totals_left_out"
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
