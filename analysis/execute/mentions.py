"""Find the cells that a question names, which a small model cannot pick out of a summary."""

import re
from typing import Any

import pandas as pd

from analysis.execute.watch.nearest import loose
from analysis.workings import LONGEST_WORDS

MOST_ROWS, MOST_COLUMNS, MOST_FOUND = 50_000, 60, 4


def mentioned(question: str, table: pd.DataFrame) -> list[dict[str, Any]]:
    """Longest first. A word that is also in a column's name is taken to mean the column."""
    asked, names = f" {loose(question)} ", f" {loose(' '.join(map(str, table.columns)))} "
    texts: pd.DataFrame = table.head(MOST_ROWS).select_dtypes("str")
    found = [
        (form, str(column), value)
        for column in texts.columns[:MOST_COLUMNS]
        for value in texts[column].dropna().unique()[:5000]
        if len(value) <= 80 and _is_in(form := loose(value), asked) and not _is_in(form, names)
        if value in question or not (len(value) <= 3 and value.isupper())  # "are" is not ARE
    ]
    longest = [each for each in found if not any(each[0] in x[0] != each[0] for x in found)]
    longest.sort(key=lambda each: -len(each[0]))
    return [
        {"column": column[:LONGEST_WORDS], "value": value}
        for _, column, value in longest[:MOST_FOUND]
    ]


def _is_in(form: str, asked: str) -> bool:
    if not form.isascii():
        return len(form) > 1 and form in asked
    return len(form) > 2 and bool(re.search("[a-z]", form)) and f" {form} " in asked
