"""The tables, as the model is told of them."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence

from analysis.prompts import hidden_texts, prompt, quoted, row, within
from analysis.results import Column, Dataset, Note, Profile, main_table, tables_in

BUDGET = 28_000  # characters, at most
TABLES_SHARE = 4 / 7  # the notes have the rest
SMALLEST_SHARE = 250
MOST_ASKED_FOR = 12


def describe(
    datasets: Sequence[Dataset],
    word: Callable[[Note], str],
    room: int = BUDGET,
    *,
    may_print: bool = True,
) -> str:
    """Each table in as much detail as fits its share of the budget. `df` gets at least half."""
    instead = {} if may_print else hidden_texts("tables")
    rest = instead.get("more_columns", "(print the columns to see the rest)")
    if not datasets:
        return prompt("no_tables")
    main, room = main_table(datasets), min(room, BUDGET)
    budget = int(room * TABLES_SHARE)
    others = [table for table in tables_in(datasets) if table is not main]
    share = max(SMALLEST_SHARE, budget // 2 // max(1, len(others)) - 50)
    titles = Counter(table.title for table in others)  # one that they share tells none apart
    listed = [_profile(x, share, rest, title=x.title * (titles[x.title] == 1)) for x in others]
    parts = within(listed, budget // 2)
    parts += [instead.get("more_tables", prompt("more_tables"))] if parts[-1:] == ["…"] else []
    parts += [_profile(main, budget - sum(map(len, parts)), rest, is_df=True)] if main else []
    share = (room - budget) // len(datasets)
    parts += [_notes(each, share, word, instead.get("members", "")) for each in datasets]
    if earlier := [each.name for each in datasets if each.is_earlier]:
        parts.append(prompt("earlier", names=quoted(earlier)))
    return "\n\n".join(filter(None, parts))


def columns_asked_for(question: str, datasets: Sequence[Dataset], described: str) -> str:
    """Those that did not fit into the description, and whose names are most like the question."""
    asked = set(_words(question))
    lines = []
    for table in tables_in(datasets):
        for column in (each for each in table.columns if quoted(each.name) not in described):
            named = _words(column.name)
            is_whole = not column.name.isascii() and column.name in question
            fit = 1 if is_whole else sum(word in asked for word in named) / max(len(named), 1)
            lines += [(fit, f"tables[{quoted(table.name)}] {_detailed(column)}")] * (fit >= 0.5)
    best = [line for _, line in sorted(lines, key=lambda each: -each[0])[:MOST_ASKED_FOR]]
    return prompt("more_columns", columns="\n".join(best)) if best else ""


def _words(text: str) -> list[str]:
    return [word.lstrip("0") for word in re.findall(r"\d+|[^\W\d_]+", text.casefold())]


def _notes(dataset: Dataset, budget: int, word: Callable[[Note], str], heading: str) -> str:
    """What holds for several tables is said once. If not all fits, long quotations go first."""
    about = defaultdict(list)
    for table in sorted(dataset.tables, key=lambda table: table.name != dataset.main):
        for note in table.notes:
            about[word(note)].append(table.name)
    about |= {word(note): [dataset.name] for note in dataset.unread + dataset.notes}
    notes = [f"Note on {_names(names, dataset)}: {quoted(text)}" for text, names in about.items()]
    if sum(map(len, notes)) > budget:
        notes.sort(key=lambda line: len(line) * (1 if quoted(dataset.main) in line else 3))
    lines = within(notes, budget)
    heading = heading or prompt("members", count=str(len(dataset.members)))
    lines += [heading] if dataset.members else []
    members = [f"files[{quoted(each.name)}]: {each.span.size} bytes" for each in dataset.members]
    return "\n".join(lines + within(members, budget // 3))


def _names(names: list[str], dataset: Dataset) -> str:
    if len(names) == len(dataset.tables) > 1:
        return f"every table of {quoted(dataset.name)}"
    return ", ".join(map(quoted, names))


def _profile(
    profile: Profile, budget: int, rest: str, *, is_df: bool = False, title: str = ""
) -> str:
    name = f"{'df = ' * is_df}tables[{quoted(profile.name)}]"
    head = [f"{name}: {profile.row_count} rows, {len(profile.columns)} columns"]
    head += [f"Titled {row([title])}"] if title else []
    head += [prompt("set_aside", name=quoted(profile.name))] if profile.set_aside else []
    detailed = list(map(_detailed, profile.columns))
    brief = [f"- {quoted(c.name)} {c.type}" for c in profile.columns]
    rows = ["First rows:", *map(row, profile.rows)] if profile.rows else []
    for body in (detailed + rows, detailed, brief):
        if len(text := "\n".join(head + body)) <= budget:
            return text
    return "\n".join([*within(head + brief, budget), rest])


def _detailed(column: Column) -> str:
    parts = [f"- {quoted(column.name)} {column.type}"]
    parts += [f"in {quoted(column.unit)}"] if column.unit not in ("", "%") else []
    if column.minimum is not None:
        parts.append(f"{column.minimum} to {column.maximum}")
    if column.mean is not None:
        parts.append(f"mean {column.mean:.6g}")
    if column.common:
        whole = column.distinct == len(column.common)
        label = "values" if whole else f"{column.distinct or 'many'} values, such as"
        parts.append(f"{label} {row(column.common if whole else column.common[:5])}")
    if column.missing:
        parts.append(f"{column.missing} missing")
    return ", ".join(parts)
