"""Follow rows through a join, and notice those that it copies, drops or narrowly fails to match."""

from collections.abc import Hashable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from analysis.execute.layout import words
from analysis.execute.watch import keys
from analysis.execute.watch.filters import OTHER, joined, leaves, only_in
from analysis.execute.watch.trail import Call, Field, Rows, Seen, Test, Trail, listed, snapshot
from analysis.workings import Finding

POSITIONS = ["<left row>", "<right row>"]
TIDYING = {"complete", "filled", "unrepeated"}


class Side:
    def __init__(self, table: Seen, matches: "pd.Series[Any]", *, keeps_all: bool) -> None:
        """`matches` holds the position of one of its rows for each pair that the join made."""
        self.table, self.rows, self.keeps_all = table, table.trail.rows, keeps_all
        self.name = words(", ".join(self.rows.tables)) if self.rows else ""
        self.tests = self.rows.tests if self.rows else ()
        times_matched = np.bincount(matches.to_numpy(int), minlength=len(table.data))
        self.is_unmatched = times_matched == 0
        self.is_repeated = bool((times_matched > 1).any())

    def __len__(self) -> int:
        return len(self.table.data)

    @property
    def is_filtered(self) -> bool:
        """To join with chosen rows is a way to filter. To have tidied them is not."""
        kinds = {leaf.kind for test in self.tests for leaf in leaves(test)}
        return self.table.trail.is_narrowed or bool(kinds - TIDYING)


class Join:
    def __init__(self, call: Call, other: Seen) -> None:
        self._call = call
        place, default = (2, "left") if call.name == "join" else (1, "inner")
        self._how = how = str(call.given(place, "how", default))
        left, right = (positions for _, positions in _matches(call, other).items())
        self._left = Side(call.subject, left, keeps_all=how in ("left", "outer"))
        self._right = Side(other, right, keeps_all=how in ("right", "outer"))
        self._is_with_itself = self._left.name == self._right.name != ""

    def trail(self) -> Trail:
        fields = dict(self._fields())
        sources = [side.rows for side in (self._left, self._right) if side.rows]
        if not sources:
            return Trail(fields=fields)
        tables = tuple(dict.fromkeys(name for rows in sources for name in rows.tables))
        is_numbered = len(sources) == 2 and all(rows.is_numbered for rows in sources)
        is_numbered |= isinstance(self._call.result.index, pd.RangeIndex)
        frame = snapshot(self._call.result, fields)
        return Trail(Rows(tables, frame, self._tests(), is_numbered), fields)

    def findings(self) -> Iterator[Finding]:
        """One customer to many orders is sound. Many to many is not, nor is a key listed twice."""
        left, right = self._left, self._right
        if "anti" in self._how or self._how == "cross":
            return
        is_lookup = len(right) <= len(left) and left.name != right.name
        is_multiplied = left.is_repeated and (right.is_repeated or is_lookup)
        if is_multiplied:
            yield Finding(kind="multiplied")
        if self._is_with_itself:
            return
        yield from self._blank_keys()
        # Customers with no order are no loss. Orders with no customer are.
        if is_multiplied or not left.is_repeated:
            yield from _dropped(left, right)
        if not self._looks_up():
            yield from _dropped(right, left)

    def near_misses(self) -> Iterator[Finding]:
        if self._is_with_itself:
            return
        for left, right in keys.of_join(self._call, self._right.table):
            found = keys.near_miss(left, self._left.is_unmatched, right)
            yield from found or keys.near_miss(right, self._right.is_unmatched, left)

    def _blank_keys(self) -> Iterator[Finding]:
        """Unlike a database or a spreadsheet, pandas takes two blanks for a match."""
        own = [key for key, _ in keys.of_join(self._call, self._right.table)]
        if own and self._left.rows and self._right.rows and all(key.hasnans for key in own):
            is_blank = np.all([key.isna() for key in own], axis=0)
            if (is_blank & ~self._left.is_unmatched).any():
                yield Finding(kind="blank_keys", column=words(own[0].name or ""))

    def _looks_up(self) -> bool:
        """True if the right is a list to look things up in, of which not all need be used."""
        left, right = self._left, self._right
        is_longer = left.keeps_all and not left.is_repeated and len(right) > len(left)
        is_for_summary = bool(right.rows) and not left.rows
        return right.is_repeated or is_longer or is_for_summary

    def _tests(self) -> tuple[Test, ...]:
        left, right = self._left, self._right
        if "anti" in self._how:
            side, other = (left, right) if self._how == "left_anti" else (right, left)
            is_plain = not (other.tests or self._is_with_itself)
            return (*side.tests, only_in(side.name)) if is_plain else (OTHER,)
        deciding = {"left": [left], "right": [right]}.get(self._how, [left, right])
        tests = tuple(test for side in deciding for test in side.tests)
        is_either_enough = self._how == "outer" and (left.is_filtered or right.is_filtered)
        return (OTHER,) if tests and (is_either_enough or self._is_with_itself) else tests

    def _fields(self) -> Iterator[tuple[Hashable, Field]]:
        call, left, right = self._call, self._left, self._right
        if call.name == "join":
            suffixes = call.options.get("lsuffix", ""), call.options.get("rsuffix", "")
        else:
            suffixes = call.options.get("suffixes", ("_x", "_y"))
        # The left comes last, so that a key that they share counts as its column.
        for side, other, suffix in [(right, left, suffixes[1]), (left, right, suffixes[0])]:
            for label, field in _fields_of(side, other):
                suffixed = f"{label}{suffix or ''}"
                yield suffixed if suffixed in call.result else label, field
        if indicator := call.options.get("indicator"):
            label = "_merge" if indicator is True else indicator
            is_plain = not (self._is_with_itself or left.is_filtered or right.is_filtered)
            names = (left.name, right.name) if is_plain else ("", "")
            yield label, Field("" if indicator is True else label, sides=names)


def are_only_unmatched(rows: Rows) -> bool:
    """True if the code has picked out rows that found no partner."""
    return any(
        test.kind in ("unmatched", "only_in")
        or (test.kind == "blank" and test.field and test.field.blank_for is not None)
        for test in joined("all", *rows.tests).parts
    )


def unfilled(kept: Seen) -> Iterator[Finding]:
    """Rows that a join kept with no partner. In a long table nobody would see their blanks."""
    if not kept.trail.rows or are_only_unmatched(kept.trail.rows):
        return
    found: dict[str, Finding] = {}
    for label, values in pd.DataFrame(kept.data).items():
        if (table := kept.field_of(label).blank_for) and (count := int(values.isna().sum())):
            finding = Finding(kind="unmatched", column=words(label), value=table, count=count)
            found.setdefault(table, finding)
    yield from found.values()


def _matches(call: Call, other: Seen) -> pd.DataFrame:
    """The positions of the rows that it paired, from the same join on the keys alone."""
    left, right = pd.DataFrame(call.subject.data), pd.DataFrame(other.data)
    named = [x for given in [*call.args[1:], *call.options.values()] for x in listed(given)]
    labels = {x for x in named if isinstance(x, str | int)} | (set(left) & set(right))
    left, right = (
        side.loc[:, side.columns.isin(labels)].assign(**{position: np.arange(len(side))})
        for side, position in zip([left, right], POSITIONS, strict=True)
    )
    options = {name: each for name, each in call.options.items() if name not in ("right", "other")}
    pairs: pd.DataFrame = getattr(left, call.name)(right, *call.args[1:], **options)[POSITIONS]
    return pairs.dropna()


def _fields_of(side: Side, other: Side) -> Iterator[tuple[Hashable, Field]]:
    has_gaps = other.keeps_all and not side.is_filtered and other.is_unmatched.any()
    is_series = isinstance(side.table.data, pd.Series)
    for label, values in pd.DataFrame(side.table.data).items():
        field = (is_series and side.table.field) or side.table.field_of(label)
        field = replace(field, is_repeated=field.is_repeated or side.is_repeated)
        if has_gaps and not other.table.has(label):
            field = replace(field, blank_for=None if values.hasnans else other.name)
        yield label, field


def _dropped(side: Side, other: Side) -> Iterator[Finding]:
    if not (side.keeps_all or other.is_filtered) and (count := int(side.is_unmatched.sum())):
        yield Finding(kind="unmatched", value=side.name, count=count)
