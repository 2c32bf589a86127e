"""How an answer was worked out, in one plain line: which file, which rows, and what of them."""

from collections.abc import Iterable
from itertools import groupby

from analysis.data import Cell
from analysis.results import Answer, Source
from analysis.workings import Condition, Selection, Step, Subject
from cards.numbers import format_column
from cards.wording import clip, say

MOST_SOURCES, MOST_SELECTIONS, MOST_LISTED = 20, 3, 4
LONGEST_LINE = 700
LIMITS = ("first", "last", "largest", "smallest")


def line(answer: Answer) -> str:
    if not answer.sources:
        return say("no_source")
    counts = {source.name: source.row_count for source in answer.sources}
    selections = [each for each in answer.workings.selections if counts.keys() >= {*each.tables}]
    # Rows that were only looked at say nothing beside rows that were summed up.
    selections = [each for each in selections if each.steps or each.conditions]
    by_tables: dict[str, list[str]] = {}
    for each in selections[:MOST_SELECTIONS]:
        whole = counts[each.tables[0]] if len(each.tables) == 1 else None
        by_tables.setdefault(_and(each.tables), []).append(
            _selection(each, whole, is_alone=len(selections) == 1)
        )
    parts = [
        say("worked_from", tables=tables, how=say("join_clauses").join(hows))
        for tables, hows in by_tables.items()
    ]
    if left := len(selections[MOST_SELECTIONS:]):
        parts.append(say("worked_more", count=left))
    named = {name for each in selections for name in each.tables}
    if others := [source for source in answer.sources if source.name not in named]:
        parts.append(say("source", sources=_listed(map(_source, others), MOST_SOURCES)))
    for is_limit, run in groupby(answer.workings.later, lambda each: each.test in LIMITS):
        key = "worked_later_limited" if is_limit else "worked_later"
        parts.append(say(key, conditions=_listed(map(_condition, run))))
    if then := [say(f"step_{how}", subject=say("those_results")) for how in answer.workings.then]:
        parts.append(say("worked_then", steps=_listed(then)))
    return clip(say("join_sentences").join(parts), LONGEST_LINE)


def _source(source: Source) -> str:
    if source.row_count is None:
        return source.name
    return f"{source.name} ({say('rows', count=source.row_count)})"


def _selection(selection: Selection, whole: int | None, *, is_alone: bool) -> str:
    count = selection.row_count
    if whole is None or count > whole:
        rows = say("rows_joined", count=count)
    else:
        is_all = count == whole and not selection.conditions
        rows = say("rows_all", count=count) if is_all else say("rows_of", count=count, whole=whole)
    for is_limit, run in groupby(selection.conditions, lambda each: each.test in LIMITS):
        conditions = list(run)
        each_said = (_condition(each, is_part=len(conditions) > 1) for each in conditions)
        said = say("and" if is_limit else "and_also").join(each_said)
        rows = say("rows_limited" if is_limit else "rows_where", rows=rows, conditions=said)
    if selection.blanks:
        rows += f" ({_listed(map(_blanks, selection.blanks.items()))})"
    # A count is often only a check that there are rows at all.
    steps = [step for step in selection.steps if step.how != "count" or step.by]
    if not (steps := steps or (selection.steps if is_alone else [])):
        return rows
    return say("steps_over", steps=_steps(steps), rows=rows)


def _blanks(blanks: tuple[str, int]) -> str:
    column, count = blanks
    return say("blank_in", count=count, column=say("column_named", column=column))


def _steps(steps: list[Step]) -> str:
    by_groups: dict[str, list[str]] = {}
    for step in steps:
        said = say(f"step_{step.how}", subject=_subject(step.subject))
        by_groups.setdefault(_and(map(_subject, step.by)), []).append(said)
    if len(by_groups) == 1:
        [(groups, taken)] = by_groups.items()
        return say("step_by", step=_listed(taken), groups=groups) if groups else _listed(taken)
    # Commas now part the groupings, so they cannot also part the steps of one.
    overall, clauses = by_groups.pop("", []), []
    for groups, taken in by_groups.items():
        key = "step_by"
        if set(taken) == set(overall):
            key, overall = "step_overall_and_by", []
        clauses.append(say(key, step=_listed(taken, joiner="and"), groups=groups))
    if overall:
        clauses.insert(0, say("step_overall", step=_listed(overall, joiner="and")))
    return _listed(clauses)


def _condition(condition: Condition, *, is_part: bool = False) -> str:
    parts = [_condition(part, is_part=True) for part in condition.parts]
    if condition.test in ("all", "any"):
        joined = say("and_also" if condition.test == "all" else "or_else").join(parts)
        return f"({joined})" if is_part else joined
    values = [_value(each, condition.subject) for each in condition.values]
    first, last = [*values, "", ""][:2]
    key = "unrepeated_rows" if condition.test == "unrepeated" and not values else condition.test
    return say(
        f"test_{key}",
        subject=_subject(condition.subject),
        values=_listed(parts or values, joiner="join_list" if key == "unrepeated" else "or"),
        first=first,
        last=last,
    )


def _value(value: Cell | Subject, of: Subject) -> str:
    if isinstance(value, Subject):
        return _subject(value)
    if isinstance(value, str):
        is_date = value[:4].isdigit() and value[4:5] == "-"
        return value if is_date else say("quoted", text=clip(value, 40))
    return format_column(of.column, [value])[0]


def _subject(subject: Subject) -> str:
    column = clip(subject.column, 60)
    name = say("column_named", column=column) if column else say("calculated")
    name = say("adjusted", column=name) if subject.is_adjusted else name
    return say(f"part_{subject.part}", column=name) if subject.part else name


def _and(parts: Iterable[str]) -> str:
    return say("and").join(parts)


def _listed(parts: Iterable[str], most: int = MOST_LISTED, joiner: str = "join_list") -> str:
    unique = list(dict.fromkeys(parts))
    return say(joiner).join(
        unique[:most] + [say("more", count=len(unique) - most)] * bool(unique[most:])
    )
