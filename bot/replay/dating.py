"""The periods that a plan spells out: list them, change them, and suggest next month's."""

from collections.abc import Mapping
from datetime import date

from analysis.results import Need, Problem
from bot.replay import written
from bot.replay.periods import Days, Period
from bot.replay.plan import Cell, Plan

MOST_PERIODS = 24


def in_cell(cell: Cell, plan: Plan) -> dict[Period, bool]:
    """Each with whether it is surely the calendar's."""
    found: dict[Period, bool] = {}

    def note(period: Period, is_sure: bool) -> Period:
        found[period] = found.get(period, False) or is_sure
        return period

    _rewritten(cell, plan, note)
    return found


def in_plan(plan: Plan) -> list[Period]:
    return sorted({period for cell in plan.cells for period in in_cell(cell, plan)})[:MOST_PERIODS]


def in_question(cell: Cell, plan: Plan) -> list[Period]:
    found: list[Period] = []

    def note(period: Period, _: bool) -> Period:
        found.append(period)
        return period

    written.in_text(cell.question, note, _file_names(plan))
    return found


def changes_in(typed: Mapping[str, str], plan: Plan) -> dict[Period, Period]:
    """Raises Problem unless each is a period of the plan's, given another of the same kind."""
    changes, known = {}, in_plan(plan)
    for label, text in typed.items():
        if not (old := Period.parse(label)) or old not in known:
            raise Problem("period_unknown", period=label[:40], periods=listed(known) or "–")
        if not (new := Period.parse(text)) or not new.is_like(old):
            raise Problem("period_unlike", period=str(old), typed=text[:40])
        changes[old] = new
    return changes


def changed(plan: Plan, changes: Mapping[Period, Period]) -> Plan:
    def swap(period: Period, _: bool) -> Period:
        return changes.get(period, period)

    def in_words(period: Period, _: bool) -> Period:
        """A question says "15 March" where its code says 2026-03-15."""
        months = (new.month for old, new in sorted(changes.items()) if old.month == period.month)
        is_month = period.month and not period.year
        return changes.get(period) or (
            Period(month=next(months, period.month)) if is_month else period
        )

    cells = [
        _rewritten(cell, plan, swap).model_copy(
            update={"question": written.in_text(cell.question, in_words, _file_names(plan))}
        )
        for cell in plan.cells
    ]
    return plan.model_copy(update={"cells": cells})


def span(ends: list[tuple[str, str] | None]) -> Days | None:
    days = [date.fromisoformat(day) for pair in ends if pair for day in pair]
    return (min(days), max(days)) if days else None


def listed(periods: list[Period]) -> str:
    return ", ".join(map(str, periods))


def _rewritten(cell: Cell, plan: Plan, visit: written.Visit) -> Cell:
    """A sheet, or a column that the code names, may be called after a month."""
    names = _file_names(plan)

    def text(words: str) -> str:
        return written.in_text(words, visit, names)

    def need(old: Need) -> Need:
        types = {text(name): kind for name, kind in old.types.items()}
        return old.model_copy(update={"table": text(old.table), "types": types})

    try:
        runs = [written.in_code(code, visit, names) for code in cell.runs]
    except (SyntaxError, ValueError) as error:
        raise Problem("script_failed", error=str(error)) from None
    is_read = any(each.table == cell.main for each in cell.needs)
    main = text(cell.main) if cell.main and is_read else cell.main
    return cell.model_copy(
        update={"runs": runs, "needs": list(map(need, cell.needs)), "main": main}
    )


def _file_names(plan: Plan) -> list[str]:
    """With the names of kept tables, which one cell gives and another uses."""
    kept = {getattr(seen, "kept", "") for cell in plan.cells for seen in cell.sees}
    return [*(each.name for each in plan.files), *filter(None, kept)]
