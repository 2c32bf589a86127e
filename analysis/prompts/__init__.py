"""What the model is told. The wording lives in the text files beside this one."""

import json
import tomllib
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import cache
from importlib.resources import files
from string import Template
from typing import Literal, TypedDict

from analysis.data import Cell
from analysis.results import Answer, Column, Dataset, Note, Profile, main_table, tables_in

TABLES_BUDGET = 16_000  # characters, shared by all tables
SMALLEST_SHARE = 250
NOTES_BUDGET = 12_000  # shared by all files
RECAP_BUDGET = 1_500
RECAP_ROWS = 12
LONGEST_CELL = 60


class ChatMessage(TypedDict):
    role: Literal["system", "user", "assistant"]
    content: str


def prompt(name: str, /, **values: str) -> str:
    return Template(_text(f"{name}.txt")).substitute(values)


def opening(voice: str, tables: str, *, by_example: bool) -> list[ChatMessage]:
    """What comes before the conversation's own turns."""
    values = {"voice": voice, "tables": tables}
    if not by_example:
        system = prompt("system", rules=prompt("rules"), **values)
        return [ChatMessage(role="system", content=system)]
    script = tomllib.loads(_text("by_example.toml"))
    parts = [part for turn in script["turns"] for part in turn.items()]
    return [ChatMessage(role=r, content=Template(text).substitute(values)) for r, text in parts]


def describe(datasets: Sequence[Dataset], word: Callable[[Note], str]) -> str:
    """Each table in as much detail as fits its share of the budget. `df` gets at least half."""
    if not datasets:
        return prompt("no_tables")
    main = main_table(datasets)
    others = [table for table in tables_in(datasets) if table is not main]
    share = max(SMALLEST_SHARE, TABLES_BUDGET // 2 // max(1, len(others)) - 50)
    parts = _within([_profile(table, False, share) for table in others], TABLES_BUDGET // 2)
    parts += [prompt("more_tables")] if parts[-1:] == ["…"] else []
    parts += [_profile(main, True, TABLES_BUDGET - sum(map(len, parts)))] if main else []
    parts += [_notes(each, NOTES_BUDGET // len(datasets), word) for each in datasets]
    return "\n\n".join(filter(None, parts))


def recap(answer: Answer) -> str:
    """An answer as the assistant's turn: the code that worked and, briefly, what it found."""
    if answer.code is None:
        return answer.text
    found = [answer.text] if answer.text else []
    if answer.value is not None:
        found.append(_quoted(answer.value))
    if table := answer.table:
        found += [_row(table.columns), *map(_row, table.rows[:RECAP_ROWS])]
        found += [f"({table.row_count} rows in all)"] * (table.row_count > RECAP_ROWS)
    found += ["(a chart)"] * len(answer.charts)
    names = _quoted([source.name for source in answer.sources])
    result = "\n".join(_within(found, RECAP_BUDGET))
    return f"```python\n{answer.code}\n```\nResult from {names}:\n{result}"


def _notes(dataset: Dataset, budget: int, word: Callable[[Note], str]) -> str:
    """What holds for several tables is said once. If not all fits, long quotations go first."""
    about = defaultdict(list)
    for table in sorted(dataset.tables, key=lambda table: table.name != dataset.main):
        for note in table.notes:
            about[word(note)].append(table.name)
    about |= {word(note): [dataset.name] for note in dataset.unread + dataset.notes}
    notes = [f"Note on {_names(names, dataset)}: {_quoted(text)}" for text, names in about.items()]
    if sum(map(len, notes)) > budget:
        notes.sort(key=lambda line: len(line) * (1 if _quoted(dataset.main) in line else 3))
    lines = [prompt("corrected", name=_quoted(dataset.name))] if dataset.choices else []
    lines += _within(notes, budget)
    lines += [prompt("members", count=str(len(dataset.members)))] if dataset.members else []
    members = [f"files[{_quoted(each.name)}]: {each.span.size} bytes" for each in dataset.members]
    return "\n".join(lines + _within(members, budget // 3))


def _names(names: list[str], dataset: Dataset) -> str:
    if len(names) == len(dataset.tables) > 1:
        return f"every table of {_quoted(dataset.name)}"
    return ", ".join(map(_quoted, names))


def _profile(profile: Profile, is_df: bool, budget: int) -> str:
    name = f"{'df = ' * is_df}tables[{_quoted(profile.name)}]"
    head = [f"{name}: {profile.row_count} rows, {len(profile.columns)} columns"]
    head += [prompt("set_aside", name=_quoted(profile.name))] if profile.set_aside else []
    detailed = [f"- {_quoted(c.name)} {c.type}{_figures(c)}" for c in profile.columns]
    brief = [f"- {_quoted(c.name)} {c.type}" for c in profile.columns]
    for body in ([*detailed, "First rows:", *map(_row, profile.rows)], detailed, brief):
        if len(text := "\n".join(head + body)) <= budget:
            return text
    return "\n".join([*_within(head + brief, budget), "(print the columns to see the rest)"])


def _figures(column: Column) -> str:
    parts = ["", f"in {_quoted(column.unit)}"] if column.unit not in ("", "%") else [""]
    if column.minimum is not None:
        parts.append(f"{column.minimum} to {column.maximum}")
    if column.mean is not None:
        parts.append(f"mean {column.mean:.6g}")
    if column.common:
        whole = column.distinct == len(column.common)
        label = "values" if whole else f"{column.distinct or 'many'} values, such as"
        parts.append(f"{label} {_row(column.common if whole else column.common[:5])}")
    if column.missing:
        parts.append(f"{column.missing} missing")
    return ", ".join(parts)


def _within(lines: list[str], budget: int) -> list[str]:
    """Whole lines only, since half a number would be read as a figure."""
    kept: list[str] = []
    for line in lines:
        if (budget := budget - len(line) - 1) < 0:
            return [*kept, "…"]
        kept.append(line)
    return kept


def _row(cells: Sequence[Cell]) -> str:
    return _quoted(
        [f"{c[:LONGEST_CELL]}…" if isinstance(c, str) and c[LONGEST_CELL:] else c for c in cells]
    )


def _quoted(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)


@cache
def _text(file: str) -> str:
    return (files(__name__) / file).read_text(encoding="utf-8").strip()
