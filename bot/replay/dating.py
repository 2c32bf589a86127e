"""The periods that a plan spells out: list them, and change them."""

from collections.abc import Callable, Mapping
from datetime import date

from analysis.results import Need, Problem
from analysis.scripts import words_in
from bot.replay.in_code import in_code, unmovable
from bot.replay.in_text import Use, Visit, in_text
from bot.replay.periods import Days, Period
from bot.replay.plan import Cell, Plan, SeenKept

MOST_PERIODS = 24


def in_cell(cell: Cell, plan: Plan) -> dict[Period, Use]:
    return _found(cell, lambda visit: _rewritten(cell, plan, visit))


def in_question(cell: Cell, plan: Plan) -> list[Period]:
    return list(_found(cell, lambda visit: in_text(cell.question, visit, _file_names(plan))))


def in_plan(plan: Plan) -> list[Period]:
    return sorted({period for cell in plan.cells for period in in_cell(cell, plan)})[:MOST_PERIODS]


def unmovable_in(cell: Cell, plan: Plan) -> list[str]:
    return [each for code in cell.runs for each in unmovable(code, _file_names(plan))]


def changes_in(typed: Mapping[str, str], plan: Plan) -> dict[Period, Period]:
    """Raises Problem unless each is a period of the plan's, given another of the same kind."""
    changes, known = {}, in_plan(plan) if typed else []
    for label, text in typed.items():
        if not (old := Period.parse(label)) or old not in known:
            raise Problem("period_unknown", period=label[:40], periods=listed(known) or "–")
        if not (new := Period.parse(text)) or not new.is_like(old):
            raise Problem("period_unlike", period=str(old), typed=text[:40])
        changes[old] = new
    return changes


def changed(plan: Plan, changes: Mapping[Period, Period]) -> Plan:
    moves = {old: new for old, new in changes.items() if old != new}
    cells = [_changed(cell, plan, moves) for cell in plan.cells] if moves else plan.cells
    return plan.model_copy(update={"cells": cells})


def _changed(cell: Cell, plan: Plan, moves: Mapping[Period, Period]) -> Cell:
    """It records what would make the change a half one, such as a new title on an old filter."""
    uses = in_cell(cell, plan)
    moved = [each for each in uses if each in moves]
    months = {each.month: moves[each].month for each in moved if each.month != moves[each].month}

    # Of a list of months, such as a quarter's, all must move.
    is_list = bool(months) and len({p.month for p in uses if uses[p].selects} - {0}) > 2
    left = [p for p in uses if p not in moves and p.month and (is_list or p.month in months)]
    in_filter = any(uses[each].selects for each in moved)
    has_both = any(each.quarter for each in moved) and any(each.month for each in uses)

    def in_words(period: Period, _: Use) -> Period:
        """A question says "15 March" where its code says 2026-03-15, or the other way round."""
        if period in moves or period.month not in months:
            return moves.get(period, period)
        year = moves.get(Period(period.year), period).year
        new = period._replace(year=year, month=months[period.month])
        return new if new.exists else period

    update = {
        "question": in_text(cell.question, in_words, _file_names(plan)) if moved else cell.question,
        "left_behind": list(map(str, left)),
        "must_be_gone": [] if in_filter and not has_both else list(map(str, moved)),
    }
    rewritten = _rewritten(cell, plan, lambda period, _: moves.get(period, period))
    return rewritten.model_copy(update=update)


def days_of(needs: list[Need]) -> Days | None:
    return span([each.days for each in needs])


def span(ends: list[tuple[str, str] | None]) -> Days | None:
    days = [date.fromisoformat(day) for pair in ends if pair for day in pair]
    return (min(days), max(days)) if days else None


def listed(periods: list[Period]) -> str:
    return ", ".join(map(str, periods))


def _found(cell: Cell, walk: Callable[[Visit], object]) -> dict[Period, Use]:
    found: dict[Period, Use] = {}

    def note(period: Period, use: Use) -> Period:
        found[period] = Use(*map(max, use, found.get(period, use)))
        return period

    walk(note)
    then = days_of(cell.needs)
    # In "orders over 2000" it is no year.
    near = range(then[0].year - 1, then[1].year + 2) if then else range(3000)
    return {
        p: use for p, use in found.items() if use.selects or p != Period(p.year) or p.year in near
    }


def _rewritten(cell: Cell, plan: Plan, visit: Visit) -> Cell:
    """A sheet, or a column that the code names, may be called after a month."""
    names, words = _file_names(plan), words_in("\n".join(cell.runs))

    def text(name: str) -> str:
        return in_text(name, visit, names, selects=True)

    def need(old: Need) -> Need:
        types = {text(name): kind for name, kind in old.types.items()}
        is_named = old.table == cell.main or {old.table, old.table.rpartition("/")[2]} & words
        return old.model_copy(
            update={"table": text(old.table) if is_named else old.table, "types": types}
        )

    try:
        runs = [in_code(code, visit, names) for code in cell.runs]
    except (SyntaxError, ValueError) as error:
        raise Problem("script_failed", error=str(error)) from None
    is_read = any(each.table == cell.main for each in cell.needs)
    main = text(cell.main) if cell.main and is_read else cell.main
    return cell.model_copy(
        update={"runs": runs, "needs": list(map(need, cell.needs)), "main": main}
    )


def _file_names(plan: Plan) -> list[str]:
    """With the names of kept tables, which one cell gives and another uses."""
    kept = {x.kept for cell in plan.cells for x in cell.sees if isinstance(x, SeenKept)}
    return [*(each.name for each in plan.files), *kept]
