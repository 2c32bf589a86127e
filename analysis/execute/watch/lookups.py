"""Notice a filter on a value that its column lacks, and find what may have been meant."""

import difflib
import re
import unicodedata
from collections.abc import Collection, Iterator, Mapping
from typing import Any

import pandas as pd

from analysis.execute.layout import words
from analysis.execute.watch.trail import Field, Test
from analysis.workings import Finding

MOST_COMPARED = 20_000
MOST_OFFERED = 5
ALIKE = 0.75
PATTERN = re.compile(r"[\\^$*+?\[{]")

Tables = Mapping[str, pd.DataFrame]


def findings(
    test: Test, tested: "pd.Series[Any]", tables: Tables, typed: Collection[object]
) -> Iterator[Finding]:
    """Only what was typed can be misspelt: other values came from the data."""
    wanted = [value for value in test.values if value in typed and value != ""]
    if test.kind not in ("is", "is_not", "contains", "starts", "ends") or not wanted:
        return
    field = test.field or Field(str(tested.name or ""))
    if field.frequency and tested.dtype.kind in "iuf":
        return  # the periods are checked as such
    if (values := _whole_column(field, tested, tables)) is None:
        return
    for value in wanted:
        if _is_there(value, test, field, values):
            yield from _other_spellings(value, test, field, values, typed)
            continue
        finding = missing(value, field.column, values, tables, typed)
        if finding.kind != "absent" or test.kind != "is_not":  # to leave out nothing is harmless
            yield finding


def missing_label(label: object, index: pd.Index, tables: Tables) -> Iterator[Finding]:
    """A total that was looked up by a name that it lacks."""
    values = _whole_column(Field(str(index.name)), index.to_series(), tables)
    if values is not None and label not in set(values):
        yield missing(label, str(index.name), values, tables, ())


def missing_column(name: str, tables: Tables) -> Iterator[Finding]:
    columns = [str(column) for table in tables.values() for column in table.columns]
    if name not in columns:
        others = alike(name, columns) or columns[:12]
        found = _column_with(name, tables)
        yield Finding(kind="no_column", value=words(name), others=_shown(others), elsewhere=found)


def missing(
    value: Any, column: str, values: "pd.Series[Any]", tables: Tables, typed: Collection[object]
) -> Finding:
    if pd.api.types.is_numeric_dtype(values) and not isinstance(value, str):
        close, others = [], sorted(values, key=lambda each: abs(each - value))
    else:
        others = [words(each) for each in values.head(MOST_COMPARED)]
        close = alike(str(value), others)
        # Code that lists several spellings in case has found the real one.
        close = [] if any(each in typed for each in close if each != value) else close
        others = close or difflib.get_close_matches(str(value), others[:500], MOST_OFFERED, 0)
    return Finding(
        kind="wrong_type" if words(value) in close else "misspelt" if close else "absent",
        column=words(column),
        value=words(value),
        others=_shown(others[:MOST_OFFERED]),
        elsewhere="" if close else _column_with(value, tables),
    )


def alike(text: str, others: list[str]) -> list[str]:
    """The same but for case and accents; or else holding it as a word, or nearly the same."""
    wanted, by_form = _loose(text), {_loose(other): other for other in others}
    if same := [other for other in others if _loose(other) == wanted]:
        return same[:MOST_OFFERED]
    within = [form for form in by_form if wanted and f" {wanted} " in f" {form} "]
    near = difflib.get_close_matches(wanted, by_form, MOST_OFFERED, ALIKE)
    return [by_form[form] for form in dict.fromkeys(within + near)][:MOST_OFFERED]


def _whole_column(field: Field, tested: "pd.Series[Any]", tables: Tables) -> Any:
    """Its distinct values. That some rows lack one is a true zero, so all rows are asked."""
    holders = [t for n, t in tables.items() if field.column in t and field.table in (n, "")]
    if any(len(table) == len(tested) for table in holders or tables.values()):
        columns = [tested]
    elif holders and not field.part:
        columns = [tested, *(table[field.column] for table in holders)]
    else:
        return None
    if tested.dtype.kind in "mMb" or isinstance(tested.dtype, pd.PeriodDtype):
        return None
    return pd.concat([pd.Series(each.unique()) for each in columns]).dropna().drop_duplicates()


def _is_there(value: Any, test: Test, field: Field, values: "pd.Series[Any]") -> bool:
    if test.kind in ("is", "is_not") and values.isin([value]).any():
        return True
    if not isinstance(value, str) or pd.api.types.is_numeric_dtype(values):
        return False
    texts = values.astype(str)
    if test.kind in ("is", "is_not"):
        # The whole column is as the file has it, without the edits made to some of its rows.
        return field.is_edited and value.islower() and bool((_folded(texts) == value).any())
    parts = value.split("|")
    found = (texts.str.contains(part, regex=False).any() for part in parts)
    folded = (_folded(texts).str.contains(part.lower(), regex=False).any() for part in parts)
    return bool(PATTERN.search(value)) or any(folded if field.is_edited else found)


def _other_spellings(
    value: Any, test: Test, field: Field, values: "pd.Series[Any]", typed: Collection[object]
) -> Iterator[Finding]:
    if test.kind in ("is", "is_not") and values.dtype == "str" and not field.is_edited:
        same = values[_folded(values) == value.strip().lower()]
        if others := _shown([each for each in same if each not in typed][:MOST_OFFERED]):
            column = words(field.column)
            yield Finding(kind="spellings", column=column, value=words(value), others=others)


def _column_with(value: object, tables: Tables) -> str:
    for table in tables.values() if isinstance(value, str) else []:
        texts: pd.DataFrame = table.head(MOST_COMPARED).select_dtypes("str")
        for name in texts.columns[:100]:
            if (_folded(texts[name]) == str(value).lower()).any():
                return words(name)
    return ""


def _shown(values: list[Any]) -> list[str]:
    return list(map(words, values))


def _folded(texts: "pd.Series[str]") -> "pd.Series[str]":
    return texts.str.strip().str.lower()


def _loose(text: str) -> str:
    letters = unicodedata.normalize("NFKD", text.casefold())
    return " ".join(re.findall(r"[^\W_]+", re.sub("[\u0300-\u036f]", "", letters)))
