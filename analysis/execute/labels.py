"""Tell an index that is part of a table from one that only numbers its rows."""

from collections.abc import Iterable

import pandas as pd

from analysis.execute.layout import frame_of
from analysis.execute.watch.trail import seen

MOST_COMPARED = 100
YEARS = range(1900, 2100)


def has_labels(table: object, originals: Iterable[pd.DataFrame]) -> bool:
    """In doubt it is true: a stray number beats a lost label."""
    frame = frame_of(table)
    index = frame.index
    if any(name is not None for name in index.names) or not pd.api.types.is_integer_dtype(index):
        return True
    if isinstance(index, pd.RangeIndex) and (index.start, index.step) == (0, 1):
        return False
    if (known := seen(table)) and known.trail.rows:
        return not known.trail.rows.is_numbered
    if known and known.trail.is_keyed:
        return True
    # A table that names its rows in a column has most likely been renumbered and then sorted.
    needs_labels = all(map(pd.api.types.is_numeric_dtype, frame.dtypes))
    needs_labels |= bool(len(index)) and index.min() in YEARS and index.max() in YEARS
    return needs_labels and not any(_is_taken_from(each, frame) for each in originals)


def _is_taken_from(original: pd.DataFrame, frame: pd.DataFrame) -> bool:
    """True if it has the same cells in the rows of those numbers."""
    some = frame.iloc[:MOST_COMPARED, :1]
    if some.empty or some.columns[0] not in original or not some.index.isin(original.index).all():
        return False
    return original.loc[some.index, some.columns].equals(some)
