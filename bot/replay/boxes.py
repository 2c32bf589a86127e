"""The boxes in which a person says what stands for a plan's periods and columns in new files."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from analysis.results import Dataset, Note, tables_in
from bot.replay import dating, pairing, renaming
from bot.replay.in_text import Use
from bot.replay.periods import Days, Period, has_grown
from bot.replay.plan import Cell, Plan


@dataclass(frozen=True)
class Boxes:
    plan: Plan
    """As it was saved, but bound to the files."""
    files: Sequence[Dataset]

    def filled(self, typed: Mapping[str, str]) -> dict[str, str]:
        """What was just used, or else a suggestion. In doubt it is empty, and confirms nothing."""
        periods = {str(old): str(new or "") for old, new in self._periods.items()}
        return {label: typed.get(label, text) for label, text in (self._columns | periods).items()}

    def to_confirm(self) -> list[Note]:
        """What would stop steps that can run if the suggestions are right."""
        notes = [
            Note.of("confirm_column", column=old, stand_in=new)
            for old, new in self._columns.items()
            if new
        ]
        days = self._days(self.plan.cells)
        if days and any(new and not old.is_in(days) for old, new in self._periods.items()):
            notes.append(Note.of("confirm_periods", first=str(days[0]), last=str(days[1])))
        return notes

    @cached_property
    def _columns(self) -> dict[str, str]:
        return renaming.suggested(self.plan, list(tables_in(self.files)))

    @cached_property
    def _periods(self) -> dict[Period, Period | None]:
        found: dict[Period, Period | None] = {}
        for cell in self.plan.cells:
            then, now = dating.days_of(cell.needs), self._days([cell])
            for period, use in dating.in_cell(cell, self.plan).items():
                if found.get(period, period) == period:
                    found[period] = _suggested(period, use, then, now) if then and now else None
        return {each: found[each] for each in dating.in_plan(self.plan)}

    def _days(self, cells: Sequence[Cell]) -> Days | None:
        named = [name for cell in cells for need in cell.needs for name in need.types]
        return pairing.days_in(self.files, named)


def _suggested(period: Period, use: Use, then: Days, now: Days) -> Period | None:
    """Where it would stand in the new file, if the dates can tell."""
    is_bare_quarter = period == Period(quarter=period.quarter)
    if use.is_fiscal and not is_bare_quarter:
        return period if period.quarter and period.is_in(then) and period.is_in(now) else None
    # A file that grows keeps its start, and so does "the year to date".
    is_start = has_grown(then, now) and period.month == then[0].month != then[1].month
    moves = (period.is_in(then) or is_bare_quarter) and not is_start
    new = period.moved(then, now) if moves else period
    return new if new != period or period.is_in(now) else None
