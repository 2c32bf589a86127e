"""Notice values that a conversion loses, text that is taken for numbers, and ties."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from analysis.execute.layout import words
from analysis.execute.watch.trail import Call, Seen
from analysis.workings import Finding

PLACEHOLDERS = {"", "-", "–", "—", "n/a", "na", "nan", "none", "null", "<na>"}
NUMBER = r"\W?\d[\d,]*(\.\d+)?"
MOST_QUOTED, MOST_SAMPLED = 3, 200


def in_conversion(call: Call) -> Iterator[Finding]:
    before, after = call.subject.data, call.result
    inner = getattr(getattr(call.given(0, "func"), "__code__", None), "co_consts", ())
    if "coerce" in (call.options.get("errors"), *inner) and type(before) is type(after):
        for name, old, new in _columns(call):
            lost = old[old.notna().to_numpy() & new.isna().to_numpy()].astype(str)
            lost = lost[~lost.str.strip().str.lower().isin(PLACEHOLDERS)]
            yield from _lost(name, lost, _mark(lost, new))
    elif call.name == "cut" and isinstance(after, pd.Series):  # the first edge is in no band
        yield from _lost(before.name, before[before.notna() & after.isna()])
    elif call.name == "astype" and (field := call.subject.field) and field.table:
        is_cut = before.dtype.kind == "f" and after.dtype.kind in "iu"
        if is_cut and not field.is_edited:
            yield from _lost(field.column, before[before != after])


def text_as_number(column: Seen, function: str = "") -> Iterator[Finding]:
    """As text, "9" is more than "10", and the sum of the two is "910"."""
    if column.data.dtype != "str":
        return
    some = column.data.head(MOST_SAMPLED)
    some = column.data.dropna().head(MOST_SAMPLED) if some.hasnans else some
    # The largest of "9 (est.)" and "10 (est.)" is as wrong, though sorting such text may be meant.
    numbers = some[some.str.match(r"\d") & bool(function) | some.str.fullmatch(NUMBER)]
    lengths = numbers.str.replace(r"(\d)[^\d,].*", r"\1", regex=True).str.len()
    if function == "sum" or (len(numbers) > len(some) / 2 and lengths.nunique() > 1):
        yield Finding(kind="text_as_number", column=words(column.data.name))


def tie(values: "pd.Series[Any]", winner: Any) -> Iterator[Finding]:
    """Row numbers would mean nothing to a reader, so only their count is given."""
    if values.index.is_unique and len(level := values[values == values.loc[winner]]) > 1:
        is_named = values.index.name is not None or values.index.dtype.kind != "i"
        others = list(map(words, level.index[:8])) if is_named else []
        yield Finding(kind="tie", count=len(level), others=others, value=words(level.iloc[0]))


def tie_at_the_top(ranking: "pd.Series[Any]") -> Iterator[Finding]:
    if ranking.dtype.kind in "if" and ranking.iloc[0] in (ranking.max(), ranking.min()):
        yield from tie(ranking, ranking.index[0])


def _columns(call: Call) -> Iterator[tuple[Any, Any, Any]]:
    before, after = call.subject.data, call.result
    if isinstance(before, pd.Series):
        yield call.subject.field.column if call.subject.field else before.name, before, after
    else:
        yield from ((name, before[name], after[name]) for name in before.columns)


def _mark(lost: "pd.Series[str]", converted: "pd.Series[Any]") -> str:
    """The one word, such as "withheld", that a column of figures has for each that it lacks."""
    if len(lost) < 2 or lost.nunique() > 1 or converted.isna().all():
        return ""
    return "" if any(map(str.isdigit, word := lost.iloc[0])) else words(word)


def _lost(name: object, values: "pd.Series[Any]", mark: str = "") -> Iterator[Finding]:
    if count := len(values):
        quoted = list(map(words, values.unique()[:MOST_QUOTED]))
        yield Finding(kind="lost", column=words(name or ""), value=mark, count=count, others=quoted)
