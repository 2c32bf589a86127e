"""What code depends on in the tables that it read, so that another file can be held to the same."""

from collections.abc import Collection, Sequence

from analysis.results import Column, Need, Profile
from analysis.scripts import words_in


def needs_of(code: str, tables: Sequence[Profile]) -> list[Need]:
    words = words_in(code)
    return [_need(table, words) for table in tables]


def days_of(table: Profile, named: Collection[str]) -> tuple[str, str] | None:
    """The first and last day in the date columns that are named, or else in all of them."""
    dated = [each for each in table.columns if each.type.startswith("date") and each.minimum]
    if not (dated := [each for each in dated if each.name in named] or dated):
        return None
    return min(str(c.minimum)[:10] for c in dated), max(str(c.maximum)[:10] for c in dated)


def unnamed_values(column: Column, words: Collection[str]) -> list[str]:
    return [value for value in column.common if value not in words]


def _need(table: Profile, words: set[str]) -> Need:
    named = [each for each in table.columns if each.name in words]
    few = [each for each in named if 1 < len(each.common) == each.distinct]
    return Need(
        table=table.name,
        order=[each.name for each in table.columns],
        types={each.name: each.type for each in named},
        listed=[each.name for each in few if not unnamed_values(each, words)],
        days=days_of(table, words),
    )
