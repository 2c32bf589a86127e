"""Find what may have been meant by a value or a column that a table lacks."""

import difflib
import re
import unicodedata
from collections.abc import Iterator, Mapping
from typing import Any

import pandas as pd

from analysis.execute.layout import words
from analysis.workings import Finding

MOST_COMPARED = 20_000
MOST_OFFERED = 5
ALIKE = 0.75
NEGATION = re.compile(r"^(un|in|non ?|not |dis)")

Tables = Mapping[str, pd.DataFrame]


def missing_column(name: str, tables: Tables) -> Iterator[Finding]:
    columns = [str(column) for table in tables.values() for column in table.columns]
    if name not in columns:
        others = list(map(words, alike(name, columns) or columns[:12]))
        found = _column_with(name, tables)
        yield Finding(kind="no_column", value=words(name), others=others, elsewhere=found)


def missing(value: Any, column: str, values: "pd.Series[Any]", tables: Tables) -> Finding:
    if pd.api.types.is_numeric_dtype(values) and not isinstance(value, str):
        close, others = [], values.iloc[(values - value).abs().argsort()[:MOST_OFFERED]].tolist()
    else:
        others = [words(each) for each in values.head(MOST_COMPARED)]
        close = alike(str(value), others)
        others = close or difflib.get_close_matches(str(value), others[:500], MOST_OFFERED, 0)
    return Finding(
        kind="wrong_type" if words(value) in close else "misspelt" if close else "absent",
        column=words(column),
        value=words(value),
        others=list(map(words, others)),
        elsewhere="" if close else _column_with(value, tables),
    )


def alike(text: str, others: list[str]) -> list[str]:
    """The same but for case and accents; or else holding it as a word, or nearly the same."""
    wanted = loose(text)
    form = loose if len(wanted) > 2 else fold  # grade A- is not grade A
    if same := [other for other in others if form(other) == form(text)]:
        return same[:MOST_OFFERED]
    if spaced := [other for other in others if other.split() == list(text)]:  # 青　森 for 青森
        return spaced[:MOST_OFFERED]
    by_form = {loose(other): other for other in others if len(wanted) > 2}
    within = [each for each in by_form if f" {wanted} " in f" {each} "]
    near = difflib.get_close_matches(wanted, by_form, MOST_OFFERED, ALIKE)
    found = [each for each in dict.fromkeys(within + near) if not _differ_in_sense(wanted, each)]
    return [by_form[each] for each in found[:MOST_OFFERED]]


def loose(text: str) -> str:
    letters = unicodedata.normalize("NFKD", text.casefold())
    return " ".join(re.findall(r"[^\W_]+", re.sub("[\u0300-\u036f]", "", letters)))


def _differ_in_sense(one: str, other: str) -> bool:
    """Q4 is no misspelling of Q3, nor "unpaid" of "paid"."""
    numbers = [[int(n) for n in re.findall(r"\d{1,99}", each)] for each in (one, other)]
    is_opposite = one == NEGATION.sub("", other) or other == NEGATION.sub("", one)
    return is_opposite or bool(numbers[0] and numbers[0] != numbers[1])


def _column_with(value: object, tables: Tables) -> str:
    for table in tables.values() if isinstance(value, str) else []:
        texts: pd.DataFrame = table.head(MOST_COMPARED).select_dtypes("str")
        for name in texts.columns[:100]:
            if (folded(texts[name]) == fold(value)).any():
                return words(name)
    return ""


def fold(value: object) -> object:
    return value.strip().lower() if isinstance(value, str) else value


def folded(texts: "pd.Series[str]") -> "pd.Series[str]":
    return texts.str.strip().str.lower()
