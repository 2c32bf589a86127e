"""What the model is told. The wording lives in the text files beside this one."""

import json
import re
import tomllib
from collections.abc import Callable, Sequence
from functools import cache
from importlib.resources import files
from string import Template
from typing import Literal, TypedDict

from analysis.data import Cell
from analysis.results import Answer, Note
from analysis.workings import Finding

RECAP_BUDGET = 1_500
RECAP_ROWS = 12
LONGEST_CELL = 60


class ChatMessage(TypedDict):
    role: Literal["system", "user", "assistant"]
    content: str


def prompt(name: str, /, **values: str) -> str:
    return Template(_text(f"{name}.txt")).substitute(values)


@cache
def hidden_texts(section: str) -> dict[str, str]:
    """For a model from which cells are hidden."""
    texts: dict[str, str] = tomllib.loads(_text("hidden.toml"))[section]
    return texts


def opening(
    voice: str, tables: str, *, by_example: bool, hides_cells: bool = False
) -> list[ChatMessage]:
    """What comes before the conversation's own turns."""
    values = {"voice": voice, "tables": tables}
    if not by_example:
        usual = {name: prompt(f"rules_{name}") for name in ("looking", "notes")}
        rules = prompt("rules", **(hidden_texts("rules") if hides_cells else usual))
        system = prompt("system", rules=rules, **values)
        return [ChatMessage(role="system", content=system)]
    parts = []
    for turn in tomllib.loads(_text("by_example.toml"))["turns"]:
        hidden = turn.pop("hidden", {})
        parts += (turn | hidden if hides_cells else turn).items()
    return [ChatMessage(role=r, content=Template(text).substitute(values)) for r, text in parts]


def words_of(turn: ChatMessage) -> str:
    """A user's turn, without the line that names its sender and date."""
    return re.sub(r"^\[.*\]\n", "", turn["content"])


def about(finding: Finding) -> str:
    texts = tomllib.loads(_text("findings.toml"))
    template = " ".join([texts[finding.kind], *[texts["elsewhere"]] * bool(finding.elsewhere)])
    return Template(template).substitute({key: quoted(value) for key, value in finding})


def recap(answer: Answer, word: Callable[[Note], str]) -> str:
    """An answer as the assistant's turn: the code that worked and, briefly, what it found."""
    found = [*filter(None, [answer.text]), *map(word, answer.cautions)]
    if answer.code is None:
        return "\n".join(found)
    if answer.value is not None:
        found.append(quoted(answer.value))
    if table := answer.table:
        found += [row(table.columns), *map(row, table.rows[:RECAP_ROWS])]
        found += [f"({table.row_count} rows in all)"] * (table.row_count > RECAP_ROWS)
    found += ["(a chart)"] * len(answer.charts)
    names = quoted([source.name for source in answer.sources])
    result = "\n".join(within(found, RECAP_BUDGET))
    return f"```python\n{answer.code}\n```\nResult from {names}:\n{result}"


def within(lines: list[str], budget: int) -> list[str]:
    """Whole lines only, since half a number would be read as a figure."""
    kept: list[str] = []
    for line in lines:
        if (budget := budget - len(line) - 1) < 0:
            return [*kept, "…"]
        kept.append(line)
    return kept


def row(cells: Sequence[Cell]) -> str:
    return quoted(
        [f"{c[:LONGEST_CELL]}…" if isinstance(c, str) and c[LONGEST_CELL:] else c for c in cells]
    )


def quoted(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)


@cache
def _text(file: str) -> str:
    return (files(__name__) / file).read_text(encoding="utf-8").strip()
