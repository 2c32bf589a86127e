"""Hold a cell to files that it was not written for: what stops it, and what must be said."""

import difflib
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass

from analysis.needs import days_of, unnamed_values
from analysis.results import Dataset, Need, Note, Profile, tables_in
from analysis.scripts import words_in
from bot.replay import dating
from bot.replay.periods import Days, Period
from bot.replay.plan import Cell, Plan

KINDS = {"integer": "number", "datetime": "date"}


@dataclass(frozen=True)
class Fitting:
    cell: Cell
    plan: Plan
    datasets: Sequence[Dataset]
    confirmed: Collection[Period]
    """Periods that a person has just set, or left as they were."""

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
        found += [note for need, table in self._pairs() for note in _columns(need, table)]
        found += [Note.of("replay_copied", value=each) for each in self.cell.copied[:1]]
        return found[:4] or list(self._periods())[:2]

    def cautions(self) -> Iterator[Note]:
        days, then = self.days, dating.span([need.days for need in self.cell.needs])
        periods = list(dating.in_cell(self.cell, self.plan))
        if days and days == then:
            yield Note.of("replay_same_days", **_ends(days))
        elif days and (
            left := [p for p in periods if p not in self.confirmed and _is_behind(p, days)]
        ):
            yield Note.of("replay_fixed_period", periods=dating.listed(left), **_ends(days))
        asked = [] if periods else dating.in_question(self.cell, self.plan)
        if gone := [each for each in asked if not (days and each.is_in(days))]:
            yield Note.of("replay_question_dated", periods=dating.listed(gone))
        words = words_in("\n".join(self.cell.runs))
        for need, table in self._pairs():
            for column in (each for each in table.columns if each.name in need.listed):
                if new := unnamed_values(column, words):
                    yield Note.of("replay_new_values", column=column.name, others=_quoted(new))

    def in_saved_order(self) -> list[Dataset]:
        """Code may count columns from the left."""
        orders = {need.table: need.order for need in self.cell.needs}
        return [
            each.model_copy(
                update={
                    "tables": [
                        t.model_copy(update={"order": orders.get(t.name, [])}) for t in each.tables
                    ]
                }
            )
            for each in self.datasets
        ]

    def _periods(self) -> Iterator[Note]:
        days = self.days
        for period, is_sure in dating.in_cell(self.cell, self.plan).items():
            if days and period.is_in(days):
                continue
            if days and is_sure:
                yield Note.of("replay_outside", period=str(period), **_ends(days))
            elif period not in self.confirmed:  # a fiscal year, say, or a file without dates
                yield Note.of("replay_unsure", period=str(period))

    def _pairs(self) -> list[tuple[Need, Profile]]:
        tables = {table.name: table for table in tables_in(self.datasets)}
        return [(need, tables[need.table]) for need in self.cell.needs if need.table in tables]


def _columns(need: Need, table: Profile) -> Iterator[Note]:
    now = {column.name: column for column in table.columns}
    new = [name for name in now if name not in need.order]
    for name, kind in need.types.items():
        if name not in now:
            nearest = difflib.get_close_matches(name, new, 3, 0)
            key = "replay_renamed" if nearest else "replay_no_column"
            yield Note.of(key, column=name, others=_quoted(nearest)).about(table.name)
        elif (kind_now := KINDS.get(now[name].type, now[name].type)) != KINDS.get(kind, kind):
            yield Note.of(f"replay_now_{kind_now}", column=name).about(table.name)


def _is_behind(period: Period, days: Days) -> bool:
    """The file goes on past it."""
    return not period.is_in((days[1], days[1]))


def _ends(days: Days) -> dict[str, str]:
    return {"first": str(days[0]), "last": str(days[1])}


def _quoted(names: list[str]) -> str:
    return ", ".join(f"“{name}”" for name in names[:5])
