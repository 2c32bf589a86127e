"""Recognise the totals, averages and counts that code takes, and what it groups them by."""

from collections.abc import Hashable, Iterator
from dataclasses import replace
from typing import Any, NamedTuple

import pandas as pd
from pandas.tseries.frequencies import to_offset

from analysis.execute.watch.trail import Call, Field, Keys, Seen, Trail, listed, seen
from analysis.workings import How

HOW: dict[str, How] = {
    "sum": "sum", "mean": "mean", "median": "median", "min": "min", "max": "max", "std": "spread",
    "idxmin": "min", "idxmax": "max", "count": "filled", "nunique": "distinct",
    "size": "count", "len": "count", "value_counts": "count",
}  # fmt: skip
IN_THE_SAME_UNIT = {"sum", "mean", "median", "min", "max", "std"}
MOST_COLUMNS = 6


class Taken(NamedTuple):
    function: str
    column: Seen
    label: Hashable
    """Of the result's column."""

    @property
    def outcome(self) -> Field | None:
        field = self.column.field
        keeps_unit = self.function in IN_THE_SAME_UNIT
        return Field(field.column, unit=field.unit) if field and keeps_unit else None


def taken(call: Call) -> list[Taken]:
    """As much of what the call does as is understood."""
    subject = call.subject
    if call.options.get("axis") in (1, "columns") or (call.name in HOW and 1 in call.args[:1]):
        return []
    if call.name in ("len", "size", "value_counts"):
        return [Taken(call.name, Seen(subject.data, Trail(test=subject.trail.test)), None)]
    if call.name == "pivot_table":
        functions, labels = call.given(3, "aggfunc", "mean"), listed(call.given(0, "values"))
        pairs = [(functions, label, label) for label in labels]
    elif call.name in ("agg", "aggregate"):
        pairs = list(_aggregations(call))
    else:
        pairs = [(call.name, label, label) for label in _labels(call)]
    if pairs[MOST_COLUMNS:]:
        return []
    is_series = isinstance(subject.data, pd.Series)
    named = [(str(getattr(f, "__name__", f)), c, out) for f, c, out in pairs]
    found = [Taken(f, subject if is_series else subject.column(c), out) for f, c, out in named]
    # A table of true and false has its columns' names, but not their values.
    return [t for t in found if t.function in HOW and (is_series or t.column.data.dtype != bool)]


def keys(call: Call) -> Keys:
    """What a call groups by, beside any groups that its subject is already in."""
    subject = call.subject
    match call.name:
        case "groupby":
            asked = listed(call.given(0, "by")) or [None]
        case "resample":
            asked = [pd.Grouper(key=call.options.get("on"), freq=call.given(0, "rule"))]
        case "pivot_table":
            asked = listed(call.given(1, "index")) + listed(call.given(2, "columns"))
        case "value_counts" if isinstance(subject.data, pd.Series):
            asked = [subject.data]
        case "value_counts":
            asked = listed(call.given(0, "subset")) or list(subject.data.columns)
        case _:
            asked = []
    keeps_blanks = call.options.get("dropna") is False
    found = [_key(subject, each) for each in asked]
    return subject.trail.by + tuple((f, None if keeps_blanks else values) for f, values in found)


def _key(subject: Seen, asked: Any) -> tuple[Field | None, "pd.Series[Any] | None"]:
    if isinstance(asked, pd.Grouper) and asked.freq:
        dates = subject.field_of(asked.key or subject.data.index.name)
        return in_periods(dates, to_offset(asked.freq).freqstr), None
    if isinstance(asked, str) and not subject.has(asked):
        return subject.field_of(asked), None
    key = subject.column(asked) if subject.has(asked) else seen(asked)
    if key and not key.field and _is_in_bands(key.data):
        return Field(key.data.name, part="band"), None
    return (key.field, key.data) if key else (None, None)


def _is_in_bands(values: "pd.Series[Any]") -> bool:
    """As `pd.cut` and `pd.qcut` leave a column."""
    return isinstance(values.name, str) and bool(getattr(values.dtype, "ordered", False))


def in_periods(dates: Field, frequency: str) -> Field:
    parts = {"Y": "year", "Q": "quarter", "M": "month", "W": "week", "D": "day"}
    if (letter := frequency[:1]) not in parts:
        return replace(dates, part="period")
    # A week keeps the day that it ends on, and a quarter or year its last month.
    anchor = frequency.partition("-")[2] if frequency[1:2] != "S" else ""
    return replace(dates, part=parts[letter], frequency=f"{letter}-{anchor}".rstrip("-"))  # type: ignore[arg-type]


def _labels(call: Call) -> list[Hashable]:
    data = call.subject.data
    if isinstance(data, pd.Series):
        return [None]
    grouped = {field.column for field, _ in call.subject.trail.by if field}
    kept = getattr(call.result, "columns" if call.subject.trail.by else "index", data.columns)
    return [label for label in data.columns if label not in grouped and label in kept]


def _aggregations(call: Call) -> Iterator[tuple[Any, Hashable, Hashable]]:
    asked = call.given(0, "func")
    if asked is None:
        for name, named in call.options.items():
            is_named = isinstance(named, pd.NamedAgg)
            pair = (named.column, named.aggfunc) if is_named else named
            column, function = pair if isinstance(pair, tuple) else (None, pair)
            yield function, column, name
        return
    for column, functions in (
        asked if isinstance(asked, dict) else dict.fromkeys(_labels(call), asked)
    ).items():
        for function in listed(functions):
            label = (column, function) if isinstance(functions, list) else column
            yield function, column, function if column is None else label
