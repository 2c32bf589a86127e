"""Look at each operation once it is done: follow its trail, and record what it shows."""

from collections.abc import Hashable, Iterable, Mapping
from dataclasses import replace
from itertools import islice
from typing import Any

import pandas as pd
from pandas.api.typing import DataFrameGroupBy, Resampler, SeriesGroupBy

from analysis.execute.watch import filters, follow, joins, keys, lookups, losses, nearest, steps
from analysis.execute.watch.record import Record
from analysis.execute.watch.trail import FRAMES, Call, Field, Seen, Test, Trail, listed, mark, seen
from analysis.execute.watch.units import Figures

GROUPS = (DataFrameGroupBy, SeriesGroupBy, Resampler)
HELPERS = {"at", "dt", "iat", "iloc", "loc", "plot", "str"}
TAKING_ALL = {"array", "index", "values", "T"}
LISTING = {"list", "set", "to_list", "tolist", "unique"}
LONGEST_LISTING = 100_000  # it is held in memory
MOST_LOOK_UPS = 100


class Observer:
    def __init__(self, record: Record) -> None:
        self.record = record
        self.typed: set[object] = set()
        self._asked: set[Hashable] = set()
        self._listing: tuple[Any, int, Seen] | None = None
        """The last set or list that was made of a column, with its size then."""
        self.figures = Figures()

    def given(self, function: Any, args: tuple[Any, ...], options: Any, result: Any) -> None:
        """A function."""
        first = args[0] if args else options.get("left", options.get("objs"))
        if function is pd.concat and isinstance(result, pd.DataFrame):
            self._stacked(first, result)
        elif subject := seen(first):
            rest = {name: each for name, each in options.items() if name != "left"}
            name = getattr(function, "__name__", "")
            self.called(Call(name, subject, args[1:], rest, result), {})
        else:
            self.used(*args, *options.values())

    def called(self, call: Call, variables: Mapping[str, Any]) -> None:
        subject, result = call.subject, call.result
        self.record.found(losses.in_conversion(call))
        if call.name in ("merge", "join") and (other := self._other_side(call)):
            self._joined(call, other)
        elif call.name == "isin" and filters.is_mask(result) and (other := self._column_in(call)):
            self._compared(call, other)
        elif isinstance(result, GROUPS):
            mark(result, subject.but(by=steps.keys(call)), subject.data)
        elif filters.is_mask(result) and (test := filters.of_call(call)):
            self._tested(result, test, subject)
        elif call.name == "get_group":
            pairs = zip(subject.trail.by, listed(call.given(0, "name")), strict=True)
            tests = [Test("is", field, (value,)) for (field, _), value in pairs]
            mark(result, follow.narrowed(subject, subject.trail, filters.joined("all", *tests)))
        elif call.name not in steps.HOW and follow.keeps_rows(call):
            self._passed(call, variables)
        else:
            self._summed_up(call)

    def operated(self, name: str, operands: list[Any], result: Any) -> None:
        sides = [seen(each) or each for each in operands]
        subject = next((side for side in sides if isinstance(side, Seen)), None)
        if subject is None or not result.index.equals(subject.data.index):
            self.used(*operands)
        elif name in filters.MIRRORED and isinstance(result, pd.Series):
            self._tested(result, filters.either_way(name, *sides), subject)
        elif filters.is_mask(result):
            mark(result, Trail(subject.trail.rows, test=filters.of_masks(name, operands)))
        else:
            mark(result, Trail(subject.trail.rows, field=follow.formula(name, sides)))

    def got(self, subject: Seen, name: str, result: Any) -> None:
        """An attribute."""
        if name in HELPERS:
            mark(result, subject.trail, subject.data)
        elif subject.has(name) and isinstance(result, (pd.Series, *GROUPS)):
            self.picked(subject, name, result)
        elif isinstance(result, pd.Series) and isinstance(subject.data, pd.Series):
            mark(result, Trail(subject.trail.rows, field=follow.part_or_edit(subject.field, name)))
        elif name in ("shape", "size", "empty"):
            self.called(Call("len", subject, (), {}, result), {})
        elif name in TAKING_ALL:
            self.record.used(subject)

    def picked(self, subject: Seen, key: Any, result: Any) -> None:
        """An item: columns, rows, or both."""
        rows, columns = key if isinstance(key, tuple) and len(key) == 2 else (key, key)
        trail, is_mask = subject.trail, filters.is_mask(rows)
        if subject.has(columns) and not isinstance(result, pd.DataFrame):
            trail = subject.but(field=subject.field_of(columns))
        if isinstance(result, GROUPS):
            return mark(result, trail, subject.data[key])
        is_one_row = isinstance(subject.data, pd.DataFrame) and trail is subject.trail
        if not isinstance(result, FRAMES) or (is_one_row and isinstance(result, pd.Series)):
            self.figures.add(result, trail.field)
            is_typed = isinstance(key, str) and key in self.typed
            if is_typed and not trail.rows and (by := subject.data.index.name):
                self.record.later[Test("is", Field(str(by)), (key,))] = None
            return self.record.used(subject)
        if is_mask or callable(rows) or len(result) < len(subject.data):
            trail = self._narrowed(subject, trail, filters.of_key(subject, rows, len(result)))
        elif isinstance(subject.data, pd.Series) and result.index.is_(subject.data.index):
            trail = Trail(trail.rows)  # a part of each text
        mark(result, replace(trail, order=None) if isinstance(rows, slice) else trail)

    def lacked(self, subject: Seen, key: Any) -> None:
        """A look-up found nothing."""
        tables = self.record.tables
        for name in [each for each in (key if isinstance(key, list) else [key]) if _is_name(each)]:
            if not (name in self.typed and self._is_new(name)):
                continue
            if subject.data.index.name is not None and isinstance(subject.data, pd.Series):
                self.record.found(lookups.missing_label(name, subject.data.index, tables))
            elif isinstance(name, str):
                self.record.found(nearest.missing_column(name, tables))

    def changed(self, subject: Seen, label: Any, value: object) -> None:
        """Something was assigned. What is not known to be untouched is no longer the file's."""
        if isinstance(subject.data, pd.DataFrame) and isinstance(label, str):
            trail = subject.but(fields=follow.assigned(subject, label, value))
        else:
            trail = subject.but(fields={}, field=None, test=None)
        mark(subject.data, replace(trail, rows=trail.rows and replace(trail.rows, frame=None)))

    def renamed(self, subject: Seen, labels: pd.Index) -> None:
        fields, pairs = subject.trail.fields, zip(labels, subject.data.columns, strict=True)
        mark(subject.data, subject.but(fields={b: fields[a] for a, b in pairs if a in fields}))

    def relabelled(self, subject: Seen) -> None:
        if rows := subject.trail.rows:
            mark(subject.data, subject.but(rows=replace(rows, frame=None, is_numbered=False)))

    def led(self, ranking: "pd.Series[Any]") -> None:
        self.used(ranking)
        if len(ranking) > 1 and not ((known := seen(ranking)) and known.trail.rows):
            self.record.found(losses.tie_at_the_top(ranking))

    def kept(self, tables: Iterable[Any]) -> None:
        for known in filter(None, map(seen, tables)):
            self.record.found(joins.unfilled(known))

    def used(self, *things: Any) -> None:
        for thing in things:
            parts = thing.values() if isinstance(thing, dict) else thing
            for each in islice(parts, 20) if isinstance(thing, dict | list | tuple) else [thing]:
                if (known := seen(each)) and not known.trail.test:
                    self.record.used(known)

    def _other_side(self, call: Call) -> Seen | None:
        other = call.given(0, "right", call.options.get("other"))
        return seen(other) if isinstance(call.result, pd.DataFrame) else None

    def _column_in(self, call: Call) -> Seen | None:
        values = call.given(0, "values")
        if self._listing and values is self._listing[0] and len(values) == self._listing[1]:
            return self._listing[2]
        return seen(values)

    def _joined(self, call: Call, other: Seen) -> None:
        join = joins.Join(call, other)
        mark(call.result, join.trail())
        self.record.found(join.near_misses())
        self.record.joins.append(list(join.findings()))

    def _compared(self, call: Call, other: Seen) -> None:
        subject = call.subject
        mark(call.result, Trail(subject.trail.rows, test=filters.among(subject, other)))
        if isinstance(other.data, pd.Series):
            self.record.found(keys.near_miss(subject.data, ~call.result, other.data))

    def _stacked(self, given: Any, result: pd.DataFrame) -> None:
        frames = given.values() if isinstance(given, Mapping) else given
        parts = [known for each in frames if (known := seen(each))]
        if parts and (trail := follow.stacked(parts, result)):
            mark(result, trail)
        else:
            self.used(*(part.data for part in parts))

    def _tested(self, mask: Any, test: Test, subject: Seen) -> None:
        mark(mask, Trail(subject.trail.rows, test=test))
        if isinstance(subject.data, pd.Series):
            has_match = not mask.all() if test.kind == "is_not" else mask.any()
            self._look_up(test, subject, bool(has_match))

    def _look_up(self, test: Test, column: Seen, has_match: bool | None = None) -> None:
        if self._is_new((test, len(column.data))):
            asked = lookups.Asked(test, column.data, has_match)
            for finding in lookups.findings(asked, self.record.tables, self.typed):
                is_number = not any(isinstance(value, str) for value in test.values)
                self.record.found([finding], is_weak=is_number and finding.kind == "absent")

    def _is_new(self, question: Hashable) -> bool:
        """A loop may ask thousands, and each is slow to answer."""
        if question in self._asked or len(self._asked) >= MOST_LOOK_UPS:
            return False
        self._asked.add(question)
        return True

    def _passed(self, call: Call, variables: Mapping[str, Any]) -> None:
        subject, trail = call.subject, follow.same_rows(call)
        if call.name == "query":
            test = filters.of_query(subject, call.given(0, "expr"), variables)
            trail = self._narrowed(subject, trail, test)
            self._look_up_query(test, subject, call.given(0, "expr"))
        elif len(call.result) < len(subject.data):
            trail = self._narrowed(subject, trail, filters.of_narrowing(call))
        if call.name == "map" and isinstance(table := call.given(0, "func"), pd.Series):
            self.record.found(
                keys.near_miss(subject.data, call.result.isna(), table.index.to_series())
            )
        if call.name == "sort_values" and not call.options.get("key"):
            label = call.given(0, "by")
            column = subject.column(label) if subject.has(label) else subject
            is_column = isinstance(column.data, pd.Series)
            self.record.found(losses.text_as_number(column) if is_column else [])
        mark(call.result, trail)

    def _look_up_query(self, test: Test, frame: Seen, text: str) -> None:
        labels: dict[Field | None, Hashable] = {frame.field_of(x): x for x in frame.data.columns}
        for leaf in (leaf for leaf in filters.leaves(test) if leaf.field in labels):
            self.typed.update(value for value in leaf.values if str(value) in text)
            self._look_up(leaf, frame.column(labels[leaf.field]))

    def _narrowed(self, subject: Seen, trail: Trail, test: Test) -> Trail:
        if not trail.rows and test.kind not in ("other", "first", "last", "filled", "complete"):
            self.record.later[test] = None
        return follow.narrowed(subject, trail, test)

    def _summed_up(self, call: Call) -> None:
        subject, result, taken = call.subject, call.result, steps.taken(call)
        if not taken and follow.keeps_rows(call):  # a sum across each row
            return mark(result, Trail(subject.trail.rows))
        self.record.used(subject, taken, steps.keys(call))
        self.used(*call.args, *call.options.values())
        if isinstance(result, FRAMES):
            trail = follow.summary(call, taken)
            mark(result, replace(trail, is_keyed=follow.is_keyed(call)))
            self.figures.add(result, trail.field)
        elif call.name in ("idxmax", "idxmin"):
            self.record.found(losses.tie(subject.data, result))
        elif call.name == "get" and _is_name(call.args[0]) and call.args[0] not in subject.data:
            self.lacked(subject, call.args[0])
        elif call.name in LISTING and subject.trail.rows and len(subject.data) <= LONGEST_LISTING:
            self._listing = result, len(result), subject
        elif len(taken) == 1:
            self.figures.add(result, taken[0].outcome)


def _is_name(key: object) -> bool:
    return isinstance(key, str | int)
