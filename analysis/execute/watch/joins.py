"""Follow rows through a join, and notice those that it copies or drops."""

from collections.abc import Hashable, Iterator
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from analysis.execute.layout import words
from analysis.execute.watch.filters import OTHER
from analysis.execute.watch.trail import Call, Field, Rows, Seen, Test, Trail, listed, snapshot
from analysis.workings import Finding

NUMBERS = ["<left row>", "<right row>"]


class Side(NamedTuple):
    table: Seen
    matched: int
    is_repeated: bool

    @property
    def name(self) -> str:
        return words(", ".join(self.table.trail.rows.tables)) if self.table.trail.rows else ""

    @property
    def tests(self) -> tuple[Test, ...]:
        return self.table.trail.rows.tests if self.table.trail.rows else ()


def follow(call: Call, other: Seen) -> tuple[Trail, list[Finding]]:
    pairs = _pairs(call, other)
    matches = pairs.dropna()
    left, right = (
        Side(table, count := matches[number].nunique(), count < len(matches))
        for table, number in zip([call.subject, other], NUMBERS, strict=True)
    )
    findings = list(_findings(call, left, right, pairs[NUMBERS[0]].nunique()))
    fields = dict(_fields(call, left, right))
    sources = [side.table.trail.rows for side in (left, right) if side.table.trail.rows]
    tables = tuple(dict.fromkeys(name for rows in sources for name in rows.tables))
    deciding = {"left": [left], "right": [right]}.get(_how(call), [left, right])
    tests = tuple(test for side in deciding for test in side.tests)
    if "anti" in _how(call) or (tests and (_how(call) == "outer" or left.name == right.name)):
        tests = (OTHER,)
    return Trail(
        Rows(tables, snapshot(call.result, fields), tests) if sources else None, fields
    ), findings


def _findings(call: Call, left: Side, right: Side, kept: int) -> Iterator[Finding]:
    """One customer to many orders is sound. Many to many is not, nor a list with a key twice."""
    is_lookup = len(right.table.data) <= len(left.table.data) and left.name != right.name
    if left.is_repeated and (right.is_repeated or is_lookup) and _how(call) != "cross":
        yield Finding(kind="multiplied")
    if "anti" in _how(call) or left.name == right.name:
        return
    # To join with some rows of a table is a way to filter.
    if (
        left.name
        and (dropped := len(left.table.data) - kept)
        and not (left.is_repeated or right.tests)
    ):
        yield Finding(kind="unmatched", value=left.name, count=dropped)
    is_detail = right.name and left.is_repeated and _how(call) == "inner" and not left.tests
    if is_detail and (dropped := len(right.table.data) - right.matched):
        yield Finding(kind="unmatched", value=right.name, count=dropped)


def _how(call: Call) -> str:
    return str(
        call.given(2, "how", "left") if call.name == "join" else call.given(1, "how", "inner")
    )


def _pairs(call: Call, other: Seen) -> pd.DataFrame:
    """The same join on the keys alone, with each side's rows numbered."""
    left, right = pd.DataFrame(call.subject.data), pd.DataFrame(other.data)
    named = [x for given in [*call.args[1:], *call.options.values()] for x in listed(given)]
    keys = {x for x in named if isinstance(x, str | int)} | (set(left) & set(right))
    left, right = (
        side.loc[:, side.columns.isin(keys)].assign(**{number: np.arange(len(side))})
        for side, number in zip([left, right], NUMBERS, strict=True)
    )
    options = {name: each for name, each in call.options.items() if name not in ("right", "other")}
    pairs: pd.DataFrame = getattr(left, call.name)(right, *call.args[1:], **options)[NUMBERS]
    return pairs


def _fields(call: Call, *sides: Side) -> Iterator[tuple[Hashable, Field]]:
    options: Any = call.options
    by_hand = options.get("lsuffix", ""), options.get("rsuffix", "")
    suffixes = by_hand if call.name == "join" else options.get("suffixes", ("_x", "_y"))
    for side, suffix in reversed(list(zip(sides, suffixes, strict=True))):
        is_series = isinstance(side.table.data, pd.Series)
        for label in pd.DataFrame(side.table.data).columns:
            field = (is_series and side.table.field) or side.table.field_of(label)
            suffixed = f"{label}{suffix or ''}"
            copied = replace(field, is_repeated=field.is_repeated or side.is_repeated)
            yield suffixed if suffixed in call.result else label, copied
