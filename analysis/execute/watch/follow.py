"""Carry a trail from an object to what a method, a look-up or an operator makes of it."""

from collections.abc import Hashable
from dataclasses import replace
from typing import Any

import pandas as pd

from analysis.execute.layout import words
from analysis.execute.watch import steps
from analysis.execute.watch.trail import (
    FRAMES,
    Call,
    Field,
    Rows,
    Seen,
    Test,
    Trail,
    listed,
    seen,
    snapshot,
)
from analysis.workings import DatePart

# These leave rows out, these only move them, and these leave a value's meaning as it was.
NARROWING = {
    "drop", "drop_duplicates", "dropna", "filter", "head", "nlargest", "nsmallest", "query",
    "sample", "tail",
}  # fmt: skip
MOVING = {
    "assign", "copy", "reindex", "rename", "rename_axis", "reset_index", "select_dtypes",
    "set_index", "sort_index", "sort_values", "to_frame",
}  # fmt: skip
EDITING = {
    "astype", "casefold", "fillna", "lower", "normalize", "replace", "round", "rounded", "strip",
    "title", "to_datetime", "to_numeric", "to_timestamp", "tz_convert", "tz_localize", "upper",
    "around",
}  # fmt: skip
ONE_PER_GROUP = {*steps.HOW, "agg", "aggregate", "first", "last"}
ADJUSTING = {"around", "fillna", "replace", "round", "rounded", "to_numeric"}
DATE_PARTS: dict[str, tuple[DatePart, str]] = {
    "year": ("year", "Y"), "quarter": ("quarter", "Q"), "month": ("month", "M"),
    "month_name": ("month", "M"), "day": ("day", ""), "hour": ("hour", ""),
    "dayofweek": ("weekday_number", ""), "weekday": ("weekday_number", ""),
    "day_name": ("weekday", ""),
}  # fmt: skip
SIGNS = {"add": "+", "sub": "−", "mul": "×", "truediv": "÷"}
MONTH_FORMATS = {"%Y-%m", "%b %Y", "%B %Y", "%Y/%m", "%m/%Y", "%B", "%b"}


def keeps_rows(call: Call) -> bool:
    """True if each row of the result is a row of the subject."""
    data, result = call.subject.data, call.result
    if not isinstance(result, FRAMES):
        return False
    if call.name in NARROWING | MOVING:
        return True
    is_summary = bool(call.subject.trail.by) and call.name != "transform"
    return not is_summary and len(result) == len(data) and result.index.equals(data.index)


def same_rows(call: Call) -> Trail:
    subject, result = call.subject, call.result
    has_keys = subject.trail.is_keyed and not _renumbers(call)
    passed_on = Trail(order=_order(call), is_narrowed=subject.trail.is_narrowed, is_keyed=has_keys)
    rows, is_moved = subject.trail.rows, call.name in NARROWING | MOVING
    if rows and (_renumbers(call) or call.name in ("set_index", "reindex")):
        rows = replace(rows, is_numbered=_renumbers(call))
    if isinstance(result, pd.DataFrame):
        fields = _fields(call) if is_moved or call.name in EDITING else {}
        if rows and _replaces(call, rows):
            rows = replace(rows, frame=snapshot(result, fields))
        return replace(passed_on, rows=rows, fields=fields)
    if rows and _replaces(call, rows):
        rows = replace(rows, frame=None)
    keeps_test, field = is_moved or call.name in ("astype", "fillna"), subject.field
    # Code often converts what the reader has converted already.
    if not (is_moved or (call.name in EDITING and result.equals(subject.data))):
        field = part_or_edit(field, call.name, call.given(0, "freq"))
    if field and _drops_copies(call):
        field = replace(field, is_repeated=False)
    test = subject.trail.test if keeps_test else None
    return replace(passed_on, rows=rows, fields=subject.trail.fields, field=field, test=test)


def part_or_edit(field: Field | None, name: str, argument: Any = None) -> Field | None:
    """What a column is once a method or an attribute of that name has been at it."""
    if not field:
        return None
    if name in DATE_PARTS:
        return replace(field, part=DATE_PARTS[name][0], frequency=DATE_PARTS[name][1])
    if name == "to_period" or (name == "strftime" and argument in MONTH_FORMATS):
        return steps.in_periods(field, str(argument) if name == "to_period" else "M")
    edited = replace(field, is_edited=True, is_adjusted=field.is_adjusted or name in ADJUSTING)
    edited = replace(edited, blank_for=None) if name in ADJUSTING else edited
    return edited if name in EDITING | {"date"} else None


def formula(operator: str, sides: list[Any]) -> Field | None:
    """Arithmetic on columns and numbers, as a reader would write it."""
    names = []
    for side in sides:
        is_column = isinstance(side, Seen) and side.field and not side.field.part
        if not (is_column or pd.api.types.is_number(side)):
            return None
        name = side.field.column if is_column else words(side)
        names.append(f"({name})" if any(f" {sign} " in name for sign in SIGNS.values()) else name)
    sign = SIGNS.get(operator.removeprefix("i"))
    return Field(f" {sign} ".join(names)) if sign and sum(map(len, names)) < 70 else None


def narrowed(subject: Seen, trail: Trail, test: Test) -> Trail:
    if not (rows := trail.rows):
        return replace(trail, by=(), is_narrowed=True)
    if rows.frame is None and isinstance(subject.data, pd.DataFrame):
        rows = replace(rows, frame=snapshot(subject.data, subject.trail.fields))
    return replace(trail, rows=replace(rows, tests=(*rows.tests, test)), by=())


def summary(call: Call, taken: list[steps.Taken]) -> Trail:
    """Its rows are gone, but a total is still in its column's unit."""
    result, lone = call.result, taken[0].outcome if len(taken) == 1 else None
    if call.name == "unstack":
        lone = call.subject.field
    if isinstance(result, pd.Series):
        return Trail(field=lone)
    if lone and call.name in ("pivot_table", "unstack"):
        return Trail(fields=dict.fromkeys(result.columns, lone))
    if isinstance(call.subject.data, pd.Series) and lone and call.subject.data.name in result:
        return Trail(fields={call.subject.data.name: lone})
    return Trail(fields={each.label: field for each in taken if (field := each.outcome)})


def is_keyed(call: Call) -> bool:
    """True if the result has a line for each group, under the group's key."""
    is_per_group = bool(call.subject.trail.by) and call.name in ONE_PER_GROUP
    return is_per_group and not isinstance(call.result.index, pd.RangeIndex)


def assigned(frame: Seen, label: Hashable, value: object) -> dict[Hashable, Field]:
    """A copy of a column, or of its months, is still that column."""
    source = known.field if (known := seen(value)) else None
    other = Field(str(label), is_adjusted=label in frame.trail.fields)
    return {**frame.trail.fields, label: source or other}


def stacked(parts: list[Seen], result: pd.DataFrame) -> Trail | None:
    """Tables put below each other, if the same rows were taken from each."""
    rows = [part.trail.rows for part in parts if part.trail.rows]
    if len(rows) < len(parts) or any(each.tests for each in rows):
        return None
    if len(result) != sum(len(part.data) for part in parts):
        return None
    units: dict[Hashable, set[str]] = {
        label: {part.field_of(label).unit for part in parts} for label in result.columns
    }
    fields = {x: Field(str(x), unit=unit.pop()) for x, unit in units.items() if len(unit) == 1}
    tables = tuple(dict.fromkeys(name for each in rows for name in each.tables))
    is_numbered = all(each.is_numbered for each in rows) or isinstance(result.index, pd.RangeIndex)
    return Trail(Rows(tables, snapshot(result, fields), is_numbered=is_numbered), fields)


def _replaces(call: Call, rows: Rows) -> bool:
    """A few columns do not stand in for the whole, unless the rows have new labels."""
    is_relabelled = _renumbers(call) or call.name == "set_index"
    width = 0 if rows.frame is None else rows.frame.shape[1]
    return is_relabelled or (call.result.ndim == 2 and call.result.shape[1] >= width)


def _renumbers(call: Call) -> bool:
    return call.name == "reset_index" or bool(call.options.get("ignore_index"))


def _drops_copies(call: Call) -> bool:
    return call.name == "drop_duplicates" and len(call.result) < len(call.subject.data)


def _fields(call: Call) -> dict[Hashable, Field]:
    subject, result = call.subject, call.result
    if isinstance(subject.data, pd.Series):
        return {result.columns[-1]: subject.field} if subject.field else {}
    fields = dict(subject.trail.fields)
    if call.name == "rename":
        pairs = zip(subject.data.columns, result.columns, strict=True)
        return {new: fields[old] for old, new in pairs if old in fields}
    if _drops_copies(call):
        return {label: replace(each, is_repeated=False) for label, each in fields.items()}
    for label, value in call.options.items() if call.name == "assign" else []:
        fields[label] = assigned(subject, label, value)[label]
    return fields


def _order(call: Call) -> Test | None:
    subject = call.subject
    if call.name in ("nlargest", "nsmallest"):
        return Test("largest" if call.name == "nlargest" else "smallest", subject.field)
    if call.name != "sort_values":
        return None if call.name in ("sort_index", "sample", "reindex") else subject.trail.order
    is_series = isinstance(subject.data, pd.Series)
    field = subject.field if is_series else subject.field_of(listed(call.given(0, "by"))[0])
    return Test("smallest" if listed(call.options.get("ascending", True))[0] else "largest", field)
