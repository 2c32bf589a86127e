"""Hold a cell to files that it was not written for: what stops it, and what must be said."""

import difflib
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from analysis.needs import days_of, unnamed_values
from analysis.results import Dataset, Need, Note, Profile, tables_in
from analysis.scripts import words_in
from bot.replay import dating, months
from bot.replay.in_text import Use
from bot.replay.periods import Days, Period, has_grown
from bot.replay.plan import Cell, Plan

OTHER_PERIOD = re.compile(r"\b(P|W|Week |Period )\d\d?\b")
BY_POSITION = re.compile(r"\.iloc\[\s*:\s*,|\bdf\.columns\[")
KINDS = {"integer": "number", "datetime": "date"}


@dataclass(frozen=True)
class Fitting:
    cell: Cell
    plan: Plan
    datasets: Sequence[Dataset]
    confirmed: Mapping[Period, Period]
    """Periods that a person has just set or left alone, each with what it was."""

    @property
    def days(self) -> Days | None:
        return dating.span([days_of(table, need.types) for need, table in self._pairs()])

    def obstacles(self) -> list[Note]:
        known = {table.name for table in tables_in(self.datasets)}
        found = [
            Note.of("replay_no_table", name=n.table)
            for n in self.cell.needs
            if n.table not in known
        ]
        found += [note for need, table in self._pairs() for note in _column_obstacles(need, table)]
        found += [Note.of("replay_copied", value=each) for each in self.cell.copied[:1]]
        return found[:4] or list(self._period_obstacles())[:1]

    def cautions(self, read: list[Need]) -> Iterator[Note]:
        """`read` are the tables that its run came to read."""
        code = "\n".join(self.cell.runs)
        yield from self._period_cautions(dating.days_of(read))
        if label := OTHER_PERIOD.search(code):
            yield Note.of("replay_label", label=label[0])
        for need, table in self._pairs():
            yield from _column_cautions(need, table, code)

    def in_saved_order(self) -> list[Dataset]:
        """Code may count columns from the left."""
        ordered = {table.name: _ordered(need, table) for need, table in self._pairs()}
        return [
            each.model_copy(update={"tables": [ordered.get(t.name, t) for t in each.tables]})
            for each in self.datasets
        ]

    def _period_cautions(self, days: Days | None) -> Iterator[Note]:
        periods = list(dating.in_cell(self.cell, self.plan))
        asked = [] if periods else dating.in_question(self.cell, self.plan)
        behind = [p for p in periods + asked if days and p.is_in(days) and _is_behind(p, days)]
        if days and days == self._saved_days:
            yield Note.of("replay_same_days", **_ends(days))
        elif days and (left := [each for each in behind if each not in self.confirmed]):
            yield Note.of("replay_fixed_period", periods=dating.listed(left), **_ends(days))
        if gone := [each for each in asked if not _is_in(each, days)]:
            yield Note.of("replay_question_dated", periods=dating.listed(gone))

    def _period_obstacles(self) -> Iterator[Note]:
        cell, days = self.cell, self.days
        if not days or days != self._saved_days:
            for written in [*dating.unmovable_in(cell, self.plan), *self._months_by_name()]:
                yield Note.of("replay_unmovable", written=written[:40])
        still = [each for each in cell.must_be_gone if _is_in(Period.parse(each), days)]
        for label in [*cell.left_behind, *still]:
            yield Note.of("replay_half_changed", period=label)
        uses = dating.in_cell(cell, self.plan)
        has_filter = any(use.selects for use in uses.values())
        for period, use in uses.items():
            if days and not use.is_fiscal and self._is_outside(period):
                yield Note.of("replay_outside", period=str(period), **_ends(days))
            elif period not in self.confirmed and not self._is_sure(period, use, has_filter):
                yield Note.of("replay_unsure", period=str(period))

    def _months_by_name(self) -> Iterator[str]:
        code = "\n".join(self.cell.runs)
        for need, table in self._pairs():
            for column in (each for each in table.columns if each.name in need.types):
                yield from months.picked_by_name(column, code)

    def _is_outside(self, period: Period) -> bool:
        """One that lay outside the saved file too, such as a deadline, can be confirmed."""
        is_excused = self.confirmed.get(period) == period and not _is_in(period, self._saved_days)
        return not (_is_in(period, self.days) or is_excused)

    def _is_sure(self, period: Period, use: Use, has_filter: bool) -> bool:
        days, then = self.days, self._saved_days
        if not (days and period.is_in(days)):
            return False
        if use.is_fiscal and not (period.quarter and _is_in(period, then)):
            return False
        return has_filter or not (then and _is_stale_title(period, then, days))

    @property
    def _saved_days(self) -> Days | None:
        return dating.days_of(self.cell.needs)

    def _pairs(self) -> list[tuple[Need, Profile]]:
        tables = {table.name: table for table in tables_in(self.datasets)}
        return [(need, tables[need.table]) for need in self.cell.needs if need.table in tables]


def kind_of(column_type: str) -> str:
    return KINDS.get(column_type, column_type)


def _ordered(need: Need, table: Profile) -> Profile:
    """New columns among the old, such as another month before a total, stay where they are."""
    old = [each.name for each in table.columns if each.name in need.order]
    is_in_order = old == [name for name in need.order if name in old]
    return table if is_in_order else table.model_copy(update={"order": need.order})


def _column_obstacles(need: Need, table: Profile) -> Iterator[Note]:
    now = {column.name: column for column in table.columns}
    new = [name for name in now if name not in need.order]
    for name, kind in need.types.items():
        if name not in now:
            nearest = difflib.get_close_matches(name, new, 3, 0)
            key = "replay_renamed" if nearest else "replay_no_column"
            yield Note.of(key, column=name, others=_quoted(nearest)).about(table.name)
        elif (kind_now := kind_of(now[name].type)) != kind_of(kind):
            yield Note.of(f"replay_now_{kind_now}", column=name).about(table.name)


def _column_cautions(need: Need, table: Profile, code: str) -> Iterator[Note]:
    added = [each.name for each in table.columns if each.name not in need.order]
    if added and BY_POSITION.search(code):
        yield Note.of("replay_by_position", others=_quoted(added))
    for column in (each for each in table.columns if each.name in need.listed):
        if new := unnamed_values(column, words_in(code)):
            yield Note.of("replay_new_values", column=column.name, others=_quoted(new))


def _is_in(period: Period | None, days: Days | None) -> bool:
    return bool(period and days and period.is_in(days))


def _is_stale_title(period: Period, then: Days, now: Days) -> bool:
    """It said "March" or "to March" of all the rows, which are now others, or go further."""
    if has_grown(then, now):
        return _is_behind(period, now) and not _is_behind(period, then)
    return period.is_in(then) and period.moved(then, now) != period


def _is_behind(period: Period, days: Days) -> bool:
    """The file goes on past it."""
    return not period.is_in((days[1], days[1]))


def _ends(days: Days) -> dict[str, str]:
    return {"first": str(days[0]), "last": str(days[1])}


def _quoted(names: list[str]) -> str:
    return ", ".join(f"“{name}”" for name in names[:5])
