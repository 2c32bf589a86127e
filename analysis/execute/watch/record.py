"""Gather what the watch has seen, and hand it over as plain data."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import pandas as pd

from analysis.execute.layout import cell, words
from analysis.execute.watch import filters, joins, losses, periods
from analysis.execute.watch.nearest import Tables
from analysis.execute.watch.steps import HOW, Taken
from analysis.execute.watch.trail import Field, Keys, Rows, Seen, Test, Trail, mark, seen
from analysis.workings import Condition, Finding, How, Selection, Step, Subject, Workings

MOST_KEPT = 30  # of each kind: a loop could make thousands
MOST_HELD = 4


@dataclass
class Use:
    """One selection of rows, with all that was taken from it."""

    rows: Rows
    count: int
    labels: pd.Index
    """Of them all if the frame is held, or else of the first."""
    steps: dict[tuple[Any, ...], None] = field(default_factory=dict)
    blanks: dict[Field, int] = field(default_factory=dict)

    def is_all_of(self, table: Seen) -> bool:
        """True if the table is these rows, with every column."""
        rows, frame = table.trail.rows, self.rows.frame
        is_as_wide = frame is not None and table.data.shape[1:] >= frame.shape[1:]
        return bool(rows and rows.tests == self.rows.tests and is_as_wide)


class Record:
    def __init__(self, tables: Tables) -> None:
        self.tables = tables
        self.findings: list[Finding] = []
        self.weak: list[Finding] = []
        """Findings that matter only if the code went on to add up no rows."""
        self.joins: list[list[Finding]] = []
        """The rows that each has copied or dropped."""
        self.later: dict[Test, None] = {}
        self.then: dict[How, None] = {}
        self._uses: dict[tuple[Any, ...], Use] = {}
        self._coverages: dict[tuple[str, str], periods.Coverage] = {}

    def found(self, findings: Iterable[Finding], *, is_weak: bool = False) -> None:
        kept = self.weak if is_weak else self.findings
        for finding in findings:
            if finding not in kept and len(kept) < MOST_KEPT:
                kept.append(finding)

    def used(self, subject: Seen, taken: Sequence[Taken] = (), by: Keys = ()) -> None:
        for each in taken:
            self._check(each, is_lone=len(taken) == 1)
        if not (rows := subject.trail.rows):
            self.then |= {HOW[t.function]: None for t in taken if t.function in ("mean", "median")}
            return
        labels, is_tally = subject.data.index, [t.function for t in taken] in (["sum"], ["mean"])
        if is_tally and not by and filters.is_mask(subject.data):  # it counts the rows that pass
            if taken[0].function == "mean":
                self.used(Seen(subject.data, Trail(rows)), [Taken("len", subject, None)])
            rows = replace(rows, tests=(*rows.tests, filters.of_mask(subject.data)))
            labels = labels[subject.data.fillna(False).to_numpy(bool)]
            taken = [Taken("len", subject, None)]
        key = rows.tables, rows.tests, len(labels)
        if key not in self._uses and len(self._uses) < MOST_KEPT:
            # Rows are offered for one filter only, and a frame held for each would fill the memory.
            held = replace(rows, frame=None) if len(self._uses) >= MOST_HELD else rows
            needed = labels[:1].copy(deep=True) if held.frame is None else labels
            self._uses[key] = Use(held, len(labels), needed)
        if key in self._uses:
            _add(self._uses[key], taken, by)

    def report(self) -> dict[str, Any]:
        selections = list(map(self._selection, self._uses.values()))
        if not self._only_lists_unmatched():
            self.found(finding for findings in self.joins for finding in findings)
        self.found(finding for use in self._uses.values() for finding in _ungrouped(use))
        if any(selection.is_total_of_nothing for selection in selections):
            self.found(self.weak)
        if not self.findings and any(map(_is_unexplained, self._uses.values())):
            self.found([Finding(kind="nothing")])
        later = list(map(_condition, list(self.later)[:MOST_KEPT]))
        workings = Workings(selections=selections, later=later, then=list(self.then))
        findings = [finding.model_dump() for finding in self.findings]
        return {"workings": workings.model_dump(), "findings": findings}

    def behind(self, shown: Seen | None) -> tuple[pd.DataFrame, Any, str] | None:
        """For the one filter that was summed up: a frame, its rows' positions, and its table."""
        filtered = [use for use in self._uses.values() if use.rows.tests and use.steps]
        if len(filtered) != 1 or self.later or self.then:
            return None
        if (use := filtered[0]).rows.frame is None or not use.rows.frame.index.is_unique:
            return None
        if shown and use.is_all_of(shown):
            return None
        frame, tests = use.rows.frame, [t for top in use.rows.tests for t in filters.leaves(top)]
        if use.labels.empty or (positions := frame.index.get_indexer(use.labels)).min() < 0:
            return None
        fields = [*(test.field for test in tests), *(step[1] for step in use.steps)]
        wanted = {frame.columns[0], *(each.column for each in fields if each)}
        places = sorted(range(frame.shape[1]), key=lambda n: frame.columns[n] not in wanted)
        ordered = frame.iloc[:, places]
        mark(ordered, Trail(use.rows, known.trail.fields if (known := seen(frame)) else {}))
        return ordered, positions, use.rows.tables[0]

    def _only_lists_unmatched(self) -> bool:
        """What a join did to the other rows is then beside the point."""
        joined = [use.rows for use in self._uses.values() if use.rows.tables[1:]]
        return len(self.joins) == 1 and bool(joined) and all(map(joins.are_only_unmatched, joined))

    def _check(self, taken: Taken, *, is_lone: bool) -> None:
        if is_lone and taken.function in ("sum", "min", "max", "idxmin", "idxmax"):
            self.found(losses.text_as_number(taken.column, taken.function))
        if taken.function == "sum" and (field := taken.column.field) and field.is_repeated:
            self.found([Finding(kind="multiplied", column=words(field.column))])

    def _selection(self, use: Use) -> Selection:
        tests = list(filters.joined("all", *use.rows.tests).parts)
        if any(test.kind == "only_in" for test in tests):
            tests = [test for test in tests if test.kind != "unmatched"]
        spans = defaultdict(list)
        for test in tests:
            if test.field and self._dates(test.field) is not None:
                spans[Field(test.field.column, test.field.table)].append(test)
        for column, on_dates in spans.items():
            place, tests = tests.index(on_dates[0]), [t for t in tests if t not in on_dates]
            tests[place:place] = periods.plainly(on_dates, self._dates(column))
            self._check_period(column, on_dates)
        for key in {key for _, _, by in use.steps for key in by if key and key.frequency}:
            if (dates := self._dates(key)) is not None:
                used = periods.span_of(spans.get(Field(key.column, key.table), []), dates)
                self.found(self._coverage(key).of_groups(key.frequency, used))
        return Selection(
            tables=list(use.rows.tables),
            row_count=use.count,
            conditions=list(map(_condition, tests)),
            steps=[
                Step(how=how, subject=_subject(of), by=list(map(_subject, by)))
                for how, of, by in list(use.steps)[:MOST_KEPT]
            ],
            blanks={words(column.column): count for column, count in use.blanks.items() if count},
        )

    def _check_period(self, column: Field, tests: list[Test]) -> None:
        dates = self._dates(column)
        span = periods.span_of(tests, dates)
        if any(span):
            self.found(self._coverage(column).of_span(span), is_weak=not all(span))
        self.found(each for test in tests for each in periods.lost_last_day(test, dates))

    def _coverage(self, field: Field) -> periods.Coverage:
        if (key := (field.table, field.column)) not in self._coverages:
            self._coverages[key] = periods.Coverage(field.column, self._dates(field))
        return self._coverages[key]

    def _dates(self, field: Field) -> Any:
        values = self.tables[field.table].get(field.column) if field.table else None
        return values if values is not None and values.dtype.kind == "M" else None


def _is_unexplained(use: Use) -> bool:
    """True for a total of no rows, by a filter whose values could not be looked up."""
    tests = [test for top in use.rows.tests for test in filters.leaves(top)]
    is_total = any(how == "sum" for how, _, _ in use.steps) and use.labels.empty
    return is_total and any(test.kind in ("other", "contains") for test in tests)


def _add(use: Use, taken: Sequence[Taken], by: Keys) -> None:
    for each in taken:
        how = HOW[each.function]
        subject = None if how == "count" else each.column.field
        use.steps[how, subject, tuple(key for key, _ in by)] = None
        for column, values in [*by, (subject, each.column.data)]:
            if column and column.column and values is not None and column not in use.blanks:
                use.blanks[column] = int(values.isna().sum())


def _ungrouped(use: Use) -> Iterator[Finding]:
    """A join may keep rows with no match, but they fall into no group of the other's columns."""
    for key in (key for _, _, by in use.steps for key in by):
        if key and key.blank_for is not None and (count := use.blanks.get(key)):
            yield Finding(kind="unmatched", value=key.blank_for, count=count)


def _condition(test: Test) -> Condition:
    if len(test.parts) == 1 and test.kind != "not":
        return _condition(test.parts[0])
    return Condition(
        test=test.kind,
        subject=_subject(test.field),
        values=[_subject(each) if isinstance(each, Field) else cell(each) for each in test.values],
        parts=list(map(_condition, test.parts[:MOST_KEPT])),
    )


def _subject(field: Field | None) -> Subject:
    field = field or Field("")
    return Subject(column=words(field.column), part=field.part, is_adjusted=field.is_adjusted)
