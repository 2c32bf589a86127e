"""Notice a filter on a value that its column lacks."""

import re
from collections.abc import Collection, Iterator
from typing import Any, NamedTuple

import pandas as pd

from analysis.execute.layout import words
from analysis.execute.watch.nearest import MOST_OFFERED, Tables, fold, folded, missing
from analysis.execute.watch.trail import Field, Test
from analysis.workings import Finding

PATTERN = re.compile(r"[\\^$*+?\[{(.]")


class Asked(NamedTuple):
    test: Test
    column: "pd.Series[Any]"
    has_match: bool | None = None
    """Whether any of these rows has one of the values, if that is at hand."""


def findings(asked: Asked, tables: Tables, typed: Collection[object]) -> Iterator[Finding]:
    """Only what was typed can be misspelt: other values came from the data."""
    test, column = asked.test, asked.column
    field, spoken = test.field or Field(str(column.name or "")), set(map(fold, typed))
    wanted = [value for value in test.values if fold(value) in spoken and value != ""]
    yield from _out_of_scale(wanted, field, column)
    if test.kind not in ("is", "is_not", "contains", "starts", "ends") or not wanted:
        return
    if isinstance(wanted[0], str) and column.dtype.kind in ("bi" if field.part else "b"):
        yield Finding(kind="wrong_type", column=words(field.column), value=words(wanted[0]))
    elif asked.has_match and len(test.values) == 1 and _needs_no_search(test, field, column):
        return
    elif (values := _whole_column(field, column, tables)) is not None:
        for value in (part for each in wanted for part in _alternatives(each, test)):
            is_lone = test.values == (value,)
            if (is_lone and asked.has_match) or _is_there(value, asked, field, values, tables):
                yield from _other_spellings(value, test, field, values, typed)
            else:
                yield from _lack(value, test, missing(value, field.column, values, tables))


def missing_label(label: object, index: pd.Index, tables: Tables) -> Iterator[Finding]:
    """A total that was looked up by a name that it lacks."""
    values = _whole_column(Field(str(index.name)), index.to_series(), tables)
    if values is not None and label not in set(values):
        yield missing(label, str(index.name), values, tables)


def _needs_no_search(test: Test, field: Field, column: "pd.Series[Any]") -> bool:
    """Once a value has matched, only its other spellings, or the rest of a choice, are in doubt."""
    if test.kind in ("is", "is_not"):
        return column.dtype.kind != "O" or field.is_edited
    return "|" not in str(test.values[0])


def _lack(value: Any, test: Test, found: Finding) -> Iterator[Finding]:
    """Code may list several spellings in case, or leave out what is not there."""
    listed = {words(each) for each in test.values if each != value}
    is_harmless = test.kind == "is_not" if found.kind == "absent" else listed & {*found.others}
    if not is_harmless:
        yield found


def _out_of_scale(wanted: list[Any], field: Field, column: "pd.Series[Any]") -> Iterator[Finding]:
    """A margin "above 30", where 30% is held as 0.3."""
    numbers = [each for each in wanted if isinstance(each, int | float)]
    if field.unit == "%" and numbers and max(numbers) > max(2, 2 * column.abs().max()):
        yield Finding(kind="fraction", column=words(field.column))


def _alternatives(value: Any, test: Test) -> list[Any]:
    """A pattern is left alone, unless it is only a choice of words."""
    if test.kind != "contains" or not isinstance(value, str):
        return [value]
    return [] if PATTERN.search(value) else value.split("|")


def _whole_column(field: Field, tested: "pd.Series[Any]", tables: Tables) -> Any:
    """Its distinct values. That some rows lack one is a true zero, so all rows are asked."""
    is_period = isinstance(tested.dtype, pd.PeriodDtype) or (field.part and tested.dtype != "str")
    if tested.dtype.kind in "mMb" or is_period:
        return None
    if _is_whole(field, tested, tables):
        return _distinct(tested)
    if field.part or not (holders := _holders(field, tables)):
        return None
    columns = [tested, *(table[field.column] for table in holders)]
    if field.table and not field.is_edited:  # the tested values are then among the file's
        return _distinct(columns[1])
    return _distinct(pd.concat(map(_distinct, columns)))


def _distinct(values: "pd.Series[Any]") -> "pd.Series[Any]":
    return pd.Series(values.unique()).dropna()


def _holders(field: Field, tables: Tables) -> list[pd.DataFrame]:
    return [t for name, t in tables.items() if field.column in t and field.table in (name, "")]


def _is_whole(field: Field, tested: "pd.Series[Any]", tables: Tables) -> bool:
    return any(len(table) == len(tested) for table in _holders(field, tables) or tables.values())


def _is_there(
    value: Any, asked: Asked, field: Field, values: "pd.Series[Any]", tables: Tables
) -> bool:
    is_whole = _is_whole(field, asked.column, tables)
    is_equality = asked.test.kind in ("is", "is_not")
    if is_whole and asked.has_match is False:
        return False
    if not isinstance(value, str) or pd.api.types.is_numeric_dtype(values):
        return bool(values.isin([value]).any())
    texts = values.astype(str)
    # The other rows are as the file has them, without the edits made to these.
    if (field.is_edited and not is_whole) or (asked.has_match and not is_equality):
        texts, value = folded(texts), value.strip().lower()
    return bool((texts == value if is_equality else texts.str.contains(value, regex=False)).any())


def _other_spellings(
    value: Any, test: Test, field: Field, values: "pd.Series[Any]", typed: Collection[object]
) -> Iterator[Finding]:
    if test.kind in ("is", "is_not") and values.dtype == "str" and not field.is_edited:
        same = values[folded(values) == fold(value)]
        if others := [words(each) for each in same if each not in {value, *typed}][:MOST_OFFERED]:
            column = words(field.column)
            yield Finding(kind="spellings", column=column, value=words(value), others=others)
