"""Tests whether the rows that may be totals are the sums of other rows."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from analysis.tables.grid import Mask
from analysis.tables.total_labels import Candidates

Figures = NDArray[np.float64]

_MOST_GROUPS, _MOST_TRIES, _ROUNDING = 200, 20_000, 5e-4


class Ledger:
    """The candidates' figures, and the sums of the ordinary rows between them.

    A workbook's total may count its hidden rows or not, so sums are kept for each of `views`:
    the rows to skip. They are indexed by view, then by column. The first view is the reported one.
    """

    def __init__(
        self, columns: list[pa.ChunkedArray], found: Candidates, views: list[Mask]
    ) -> None:
        self.found, self.length = found, len(views[0])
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
        self.sums: Figures = np.tile(self._before[-1, 0], (len(found.rows), 1))
        """For each candidate, those of the run that fits it; or else of all ordinary rows."""

    def verified(self) -> Mask:
        """The candidates that a run of rows adds up to."""
        rows, labels, plain = self.found
        # To equal a single row proves little, unless the label is plain.
        between = np.diff(np.r_[-1, rows, self.length]) - 1
        self._has_above, self._has_below = plain | (rows > 1), plain | (between[1:] > 1)
        adds_up, runs = np.zeros(len(rows), bool), np.diff(self._before, axis=0, prepend=0)
        for run, is_allowed in ((runs[1:], self._has_below), (runs[:-1], self._has_above)):
            fits = (
                is_allowed
                & _fits(run, self.stated, plain)
                & (~adds_up | _is_exact(run, self.stated))
            )
            adds_up[fits], self.sums[fits] = True, run[fits, 0]
        self._try_longer_runs(adds_up)
        # A label on many rows is a category or a company, unless it adds up on most of them.
        kinds = pc.dictionary_encode(labels).indices.to_numpy()
        is_trusted = np.bincount(kinds, adds_up) > 0.6 * np.bincount(kinds)
        return np.asarray(adds_up & is_trusted[kinds])

    def _try_longer_runs(self, adds_up: Mask) -> None:
        """A total of totals, or one whose rows include a candidate that turned out to be data."""
        later = self.stated[::-1].cumsum(axis=0)[::-1] - self.stated
        above, loose, done = self._before[:-1].copy(), np.zeros(self.stated.shape[1]), 0
        others = np.flatnonzero(~adds_up)
        # With more than can be tried they are a category, though the last may still be a total.
        for i in others if len(others) < _MOST_TRIES else others[[0, -1]]:
            above[done : i + 1] += loose
            recent = slice(max(0, i - _MOST_GROUPS), i)
            runs = [self._before[-1:]] if self.length > 2 or self.found.plain[i] else []
            if self._has_above[i]:
                runs += [above[i] - above[recent][adds_up[recent]][::-1], above[i : i + 1]]
            if self._has_below[i]:
                runs += [self._before[-1:] - self._before[i] + later[i]]
            adds_up[i], done = bool(runs) and self._take_best(i, np.concatenate(runs)), i + 1
            loose = loose if adds_up[i] else loose + self.stated[i]

    def _take_best(self, i: int, runs: Figures) -> bool:
        stated = self.stated[i : i + 1]
        errors = np.abs(runs - stated).sum(axis=2).min(axis=1)
        best = runs[np.lexsort((errors, -_hits(runs, stated)))[:1]]
        if fits := bool(_fits(best, stated, self.found.plain[i : i + 1])[0]):
            self.sums[i] = best[0, 0]
        return fits


def _hits(runs: Figures, stated: Figures, slack: float = _ROUNDING) -> NDArray[np.int64]:
    """How many columns agree, in the view where most do."""
    agree = np.abs(runs - stated[:, None]) < slack * np.abs(stated[:, None])
    return np.asarray(agree.sum(axis=2).max(axis=1))


def _fits(runs: Figures, stated: Figures, plain: Mask) -> Mask:
    """Allows for rounding, and for columns of rates and averages, which never add up."""
    needed = np.where(plain, 1, np.maximum(1, np.count_nonzero(stated, axis=1) / 2))
    return _hits(runs, stated) >= needed


def _is_exact(runs: Figures, stated: Figures) -> Mask:
    return np.asarray(_hits(runs, stated, 1e-9) == np.count_nonzero(stated, axis=1))
