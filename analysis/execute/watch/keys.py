"""Notice a key that has no match in another table only because of case, spaces or zeros."""

from collections.abc import Iterator
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from analysis.execute.layout import words
from analysis.execute.watch.nearest import folded
from analysis.execute.watch.trail import Call, Seen, listed
from analysis.workings import Finding


def of_join(call: Call, other: Seen) -> Iterator[tuple["pd.Series[Any]", "pd.Series[Any]"]]:
    """Each pair of keys, as far as they are columns or a plain index."""
    options, is_join = call.options, call.name == "join"
    on = listed(call.given(1 if is_join else 2, "on"))
    if is_join:
        labels = on or [None], [None]
    else:
        on = on or [label for label in pd.DataFrame(call.subject.data) if other.has(label)]
        labels = (
            [None] if options.get("left_index") else listed(options.get("left_on")) or on,
            [None] if options.get("right_index") else listed(options.get("right_on")) or on,
        )
    for left, right in zip(*labels, strict=False):
        pair = _key(call.subject, left), _key(other, right)
        if pair[0] is not None and pair[1] is not None:
            yield pair


def near_miss(keys: "pd.Series[Any]", is_unmatched: Any, others: "pd.Series[Any]") -> list[Finding]:
    """The first, if there is one."""
    if not (keys.dtype == others.dtype == "str" and is_unmatched.any()):
        return []
    lone, others = keys[is_unmatched].drop_duplicates().dropna(), others.drop_duplicates().dropna()
    lone = lone[~_among(lone, others)]  # or it was another of the keys that differed
    lone_forms, other_forms = _plain_form(lone), _plain_form(others)
    if not (is_near := _among(lone_forms, other_forms)).any():
        return []
    first = is_near.argmax()
    column, value = words(keys.name or others.name or ""), words(lone.iloc[first])
    partner = words(others[other_forms == lone_forms.iloc[first]].iloc[0])
    return [Finding(kind="spellings", column=column, value=value, others=[partner])]


def _key(table: Seen, label: Any) -> Any:
    """The label None stands for the index."""
    if table.has(label):
        return table.data[label]
    is_index = label is None or (isinstance(label, str) and label == table.data.index.name)
    return table.data.index.to_series() if is_index and table.data.index.nlevels == 1 else None


def _among(keys: "pd.Series[str]", others: "pd.Series[str]") -> Any:
    """`isin` would make a Python object of each of the others."""
    return pc.is_in(pa.array(keys), pa.array(others)).to_numpy(zero_copy_only=False)


def _plain_form(keys: "pd.Series[str]") -> "pd.Series[str]":
    """Both "0012" and "12.0" come of the number 12."""
    spaced = folded(keys).str.replace(r"\s+", " ", regex=True)
    return spaced.str.replace(r"^0*(\d+)(?:\.0)?$", r"\1", regex=True)
