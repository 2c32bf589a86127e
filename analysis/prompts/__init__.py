"""What the model is told. The wording lives in the text files beside this one."""

import json
import re
import tomllib
from collections.abc import Callable, Sequence
from datetime import date
from functools import cache
from importlib.resources import files
from string import Template
from typing import Any, Literal, TypedDict

from analysis.data import Cell
from analysis.results import Answer, Note
from analysis.scripts import as_written
from analysis.workings import Finding

RECAP_BUDGET = 1_500
RECAP_ROWS = 12
LONGEST_CELL = 60
HEADER = re.compile(r"^\[.*\]\n")
LIKE_A_HEADER = re.compile(r"\W*[\[［]")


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


def user_turn(sender: str, day: date, zone: str, question: str) -> ChatMessage:
    """Under a header, which no line of the question can pass for."""
    name = f"{quoted(sender[:80])}, " if sender else ""
    when = f"{day:%A} {day} {zone}".rstrip()
    lines = [f"> {x}" if LIKE_A_HEADER.match(x) else x for x in question.splitlines(keepends=True)]
    return ChatMessage(role="user", content=f"[{name}{when}]\n{''.join(lines)}")


def words_of(turn: ChatMessage) -> str:
    """A user's turn, without its header."""
    return HEADER.sub("", turn["content"])


def without_repeated_headers(turns: Sequence[ChatMessage]) -> list[ChatMessage]:
    shorter, last = list(turns), ""
    for number, turn in enumerate(turns):
        if turn["role"] == "user":
            header = turn["content"].removesuffix(words := words_of(turn))
            if header == last and words.strip():
                shorter[number] = ChatMessage(role="user", content=words)
            last = header
    return shorter


def about(finding: Finding) -> str:
    texts = tomllib.loads(_text("findings.toml"))
    template = " ".join([texts[finding.kind], *[texts["elsewhere"]] * bool(finding.elsewhere)])
    return Template(template).substitute({key: quoted(value) for key, value in finding})


def recap(answer: Answer, word: Callable[[Note], str], reply: str = "") -> str:
    """An answer as the assistant's turn: the code that worked and, briefly, what it found."""
    found = [*filter(None, [answer.text]), *map(word, answer.cautions)]
    if answer.code is None:
        return "\n".join(found)
    if answer.value is not None and not _is_value_shown(answer):
        found.append(quoted(_rounded(answer.value)))
    if table := answer.table:
        rows = [list(map(_rounded, each)) for each in table.rows[:RECAP_ROWS]]
        found += map(row, [table.columns, *rows])
        found += [f"({table.row_count} rows in all)"] * (table.row_count > RECAP_ROWS)
    found += ["(a chart)"] * len(answer.charts)
    names = ", ".join(quoted(source.name) for source in answer.sources)
    result = "\n".join(within(found, RECAP_BUDGET))
    return f"{as_written(answer.code, reply)}\nResult{f' from {names}' if names else ''}:\n{result}"


def _is_value_shown(answer: Answer) -> bool:
    """In the sentence, or as the table's only column."""
    value, table = answer.value, answer.table
    if isinstance(value, str):
        return value in answer.text
    if isinstance(value, list):
        return bool(table and not value[RECAP_ROWS:] and table.rows == [[x] for x in value])
    figures = re.findall(r"-?\d+(?:\.\d+)?", answer.text.replace(",", ""))
    return type(value) in (int, float) and _rounded(value) in map(float, figures)


def _rounded(value: Any) -> Any:
    """Each further digit costs tokens, and a follow-up that needs it computes it again."""
    if not isinstance(value, float):
        return value
    return round(value, 4) if abs(value) >= 100 else float(f"{value:.6g}")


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
