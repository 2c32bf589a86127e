"""Questions to suggest, chosen from a table's columns and an answer's workings with no model."""

from collections.abc import Sequence
from datetime import date

from analysis.results import Answer, Column, Note, Profile
from analysis.workings import Condition
from cards.numbers import is_label, is_number

MOST = 3
ADDS_UP = ("sum", "mean", "median", "count", "distinct")
LEANING = ("idea_by_group", "idea_by_day", "idea_by_month", "idea_by_year", "idea_chart")
"""These go on from a question, and mean nothing without it."""


def first(profile: Profile) -> list[Note]:
    """For a table that nobody has asked about yet."""
    columns = profile.columns
    measure = max(filter(_measures, columns), key=_weight, default=None)
    group, time = next(iter(_groups(profile)), None), next(filter(_dates, columns), None)
    ideas = []
    if measure and group:
        ideas.append(Note.of("suggest_by_group", measure=measure.name, group=group.name))
    elif group:
        ideas.append(Note.of("suggest_count", group=group.name))
    elif measure:
        ideas.append(Note.of("suggest_spread", measure=measure.name))
    if measure and time:
        ideas.append(Note.of("suggest_over_time", measure=measure.name))
    return [*ideas, Note.of("suggest_summary")]


def after(answer: Answer, tables: Sequence[Profile]) -> list[Note]:
    """Ways of looking at the same figure that this answer did not take."""
    ideas = [Note.of("idea_chart")] if _is_worth_drawing(answer) else []
    selections = [s for s in answer.workings.selections if any(t.how in ADDS_UP for t in s.steps)]
    names = {name for each in selections for name in each.tables}
    used = [table for table in tables if table.name in names]
    by = {subject.column for each in selections for step in each.steps for subject in step.by}
    summed = {step.subject.column for each in selections for step in each.steps}
    tested = {name for each in selections for test in each.conditions for name in _tested(test)}
    groups = [c for table in used for c in _groups(table) if c.name not in by | summed | tested]
    breakdowns = [Note.of("idea_by_group", group=each.name) for each in groups]
    times = [column for table in used for column in table.columns if _dates(column)]
    periods = [] if by & {each.name for each in times} else map(_period, times[:1])
    ideas += [*breakdowns[:1], *filter(None, periods)]
    return ideas if ideas[1:] else ideas + breakdowns[1:2]


def _is_worth_drawing(answer: Answer) -> bool:
    table = answer.table
    if answer.charts or not table or not 2 <= table.row_count <= 60 or len(table.columns) > 6:
        return False
    return any(is_number(cell) for row in table.rows[:2] for cell in row[1:])


def _period(column: Column) -> Note | None:
    try:
        start, end = (date.fromisoformat(str(x)[:10]) for x in (column.minimum, column.maximum))
    except ValueError:
        return None
    days = (end - start).days
    period = "year" if days > 3 * 365 else "month" if days > 45 else "day"
    return Note.of(f"idea_by_{period}") if days else None


def _tested(condition: Condition) -> list[str]:
    return [condition.subject.column, *(name for part in condition.parts for name in _tested(part))]


def _groups(table: Profile) -> list[Column]:
    """Not a column that is mostly gaps: a breakdown by it would leave most rows out."""
    return [
        column
        for column in table.columns
        if column.type == "text" and 2 <= (column.distinct or 0) <= 30
        if column.missing * 2 <= table.row_count
    ]


def _dates(column: Column) -> bool:
    return column.type in ("date", "datetime")


def _measures(column: Column) -> bool:
    return column.mean is not None and not is_label(column.name)


def _weight(column: Column) -> tuple[bool, float]:
    """The largest column with decimals is most often the amount that the file is about."""
    return column.type == "number", abs(column.mean or 0)
