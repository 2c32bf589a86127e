"""Tests whether the rows that may be totals are the sums of other rows."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from analysis.tables.grid import Mask
from analysis.tables.sums.labels import Candidates

Figures = NDArray[np.float64]

_MOST_GROUPS, _MOST_TRIES = 200, 20_000
_ROUNDING, _EXACT = 5e-4, 1e-9


class Ledger:
    """The candidates' figures, and the sums of the ordinary rows between them.

    A workbook's total may count its hidden rows or not, so sums are kept for each of `views`:
    the rows to skip. They are indexed by view, then by column. The first view is the reported one.
    """

    def __init__(
        self, columns: list[pa.ChunkedArray], found: Candidates, views: list[Mask]
    ) -> None:
        self.found, self.length, self._columns = found, len(views[0]), columns
        self.at_the_end: Mask = found.rows + np.arange(len(found.rows), 0, -1) == self.length
        """With no ordinary row below."""
        self.stated = np.zeros((len(found.rows), len(columns)))
        self.peak, self.mean = np.zeros((2, len(columns)))
        self._before = np.zeros((len(found.rows) + 1, len(views), len(columns)))
        for i, column in enumerate(columns):
            values = np.array(column.to_numpy(), float)
            self.stated[:, i], values[found.rows] = np.nan_to_num(values[found.rows]), np.nan
            count = max(1, np.count_nonzero(~np.isnan(values)))
            np.nan_to_num(values, copy=False, posinf=0, neginf=0)
            self.peak[i], self.mean[i] = max(values.max(), -values.min()), values.sum() / count
            for view, skipped in enumerate(views):
                seen = np.where(skipped, 0, values) if skipped.any() else values
                self._before[:, view, i] = np.add.reduceat(seen, np.r_[0, found.rows]).cumsum()
        self._last_digit = np.array(list(map(_last_digit, self.stated.T)))
        self.sums: Figures = np.tile(self._before[-1, 0], (len(found.rows), 1))
        """For each candidate, those of the run that fits it; or else of all ordinary rows."""

    def verified(self) -> Mask:
        """The candidates that a run of rows adds up to, beyond chance."""
        rows, _, plain = self.found
        between = np.diff(np.r_[-1, rows, self.length]) - 1
        self._has_below = plain | (between[1:] > 1)  # to equal a single row proves little
        adds_up, runs = np.zeros(len(rows), bool), np.diff(self._before, axis=0, prepend=0)
        self._runs = np.zeros_like(runs[1:])
        for run, is_allowed in ((runs[1:], self._has_below), (runs[:-1], between[:-1] > 0)):
            is_better = ~adds_up | _is_exact(run, self.stated)
            fits = is_allowed & is_better & self._fit(run, self.stated, plain)
            adds_up[fits], self._runs[fits] = True, run[fits]
        self._try_longer_runs(adds_up)
        adds_up &= self._beyond_chance(adds_up)
        self.sums[adds_up] = self._runs[adds_up, 0]
        return adds_up

    def rest_adds_up(self, totals: Mask) -> bool:
        """If a plain total is the sum of the ordinary rows alone, no candidate is data."""
        return bool((totals & self.found.plain & _is_telling(self._before[-1:], self.stated)).any())

    def _beyond_chance(self, adds_up: Mask) -> Mask:
        """Among many rows with such a label, a few always add up. Totals mostly do."""
        rows, labels, plain = self.found
        codes = pc.dictionary_encode(labels).indices.to_numpy()
        kinds = np.where(plain, codes + 2, np.asarray(pc.equal(labels, "")))
        count = np.bincount(kinds, adds_up)[kinds]
        share = count / np.bincount(kinds)[kinds]
        is_telling = _is_telling(self._runs, self.stated) & (rows != 1)
        is_exact = _is_exact(self._runs, self.stated) & (rows > 1)
        is_exact &= (np.abs(self.stated) > self.peak).any(axis=1)
        return np.asarray(
            ((share > 0.6) & (plain | (count > 1)))
            | (~plain & is_telling & ((share > 1 / 3) | self.at_the_end))
            | (~plain & is_exact & self.at_the_end)
        )

    def _try_longer_runs(self, adds_up: Mask) -> None:
        """A total of totals, or one whose rows include a candidate that turned out to be data."""
        later = self.stated[::-1].cumsum(axis=0)[::-1] - self.stated
        above, loose, done = self._before[:-1].copy(), np.zeros(self.stated.shape[1]), 0
        others = np.flatnonzero(~adds_up)
        # With more than can be tried they are a category, though the last may still be a total.
        for i in others if len(others) < _MOST_TRIES else others[[0, -1]]:
            above[done : i + 1] += loose
            recent = slice(max(0, i - _MOST_GROUPS), i)
            runs = [self._before[-1:], above[i] - above[recent][adds_up[recent]], above[i : i + 1]]
            runs += [self._just_above(i)] if len(others) < _MOST_GROUPS else []
            runs += [self._before[-1:] - self._before[i] + later[i]] if self._has_below[i] else []
            adds_up[i], done = self._take_best(i, np.concatenate(runs)), i + 1
            loose = loose if adds_up[i] else loose + self.stated[i]

    def _just_above(self, i: int) -> Figures:
        """A group may have no clear start. Of so many runs, only one that is exact counts: in
        every column, or in most of several, since rates never add up."""
        rows = self.found.rows
        start = max(rows[i - 1] + 1 if i else 0, rows[i] - _MOST_GROUPS)
        figures = np.zeros((rows[i] - start, *self._before.shape[1:]))
        for k, column in enumerate(self._columns):
            figures[:, :, k] = column[start : rows[i]].fill_null(0).to_numpy()[::-1, None]
        runs = figures.cumsum(axis=0)[1:]
        stated = self.stated[i : i + 1]
        is_mostly_exact = _hits(_agree(runs, stated, _EXACT)) > max(3, np.count_nonzero(stated) / 2)
        return runs[_is_exact(runs, stated) | is_mostly_exact]

    def _take_best(self, i: int, runs: Figures) -> bool:
        stated = self.stated[i : i + 1]
        runs = runs[self._fit(runs, stated, self.found.plain[i : i + 1])]
        if len(runs):
            errors = np.abs(runs - stated).sum(axis=2).min(axis=1)
            self._runs[i] = runs[np.lexsort((errors, -_hits(_agree(runs, stated))))[0]]
        return bool(len(runs))

    def _fit(self, runs: Figures, stated: Figures, plain: Mask) -> Mask:
        """Allows for rounding, and for columns of rates and averages, which never add up."""
        errors, sizes = np.abs(runs - stated[:, None]), np.abs(stated[:, None])
        near = _agree(runs, stated) | (errors < np.minimum(2.1 * self._last_digit, 0.06 * sizes))
        filled = np.count_nonzero(stated, axis=1)
        is_zero = (filled == 0) & (_hits(errors < 1e-6) == stated.shape[1]) & (stated.shape[1] > 0)
        needed = np.maximum(1, np.where(plain, filled // 5, filled / 2))
        return np.asarray((_hits(near) >= needed) | is_zero | _is_telling(runs, stated))


def _last_digit(figures: Figures) -> float:
    steps = (step for step in (1, 0.1) if np.allclose(figures / step, (figures / step).round(), 0))
    return next(steps, 0.01)


def _agree(runs: Figures, stated: Figures, slack: float = _ROUNDING) -> Mask:
    return np.asarray(np.abs(runs - stated[:, None]) < slack * np.abs(stated[:, None]))


def _hits(agree: Mask) -> NDArray[np.int64]:
    """How many columns agree, in the view where most do."""
    return np.asarray(agree.sum(axis=2).max(axis=1))


def _is_telling(runs: Figures, stated: Figures) -> Mask:
    """Some figure agrees that is neither small nor round, and so would not by chance."""
    is_unusual = (np.abs(stated) > 100) & (stated % 50 != 0)
    return _hits(_agree(runs, stated) & is_unusual[:, None]) > 0


def _is_exact(runs: Figures, stated: Figures) -> Mask:
    return np.asarray(_hits(_agree(runs, stated, _EXACT)) == np.count_nonzero(stated, axis=1))
