"""The lines of a report's script: `# %%` starts a cell, and `#: name JSON` is a directive."""

import json
import re
from typing import Any

from pydantic import ValidationError

from analysis.results import Problem
from bot.replay.plan import Cell, Needed, Plan

FIRST_LINE = "#: sheetmate report 1"
LINE_EACH = ("terms", "sees", "needs", "was")
THEN = "# %% then"
_START = re.compile(r"# %% (\d{1,9})\s*")
# A line of code that looks like one of ours gains a hash sign, and loses it when it is read.
_LOOKALIKE = re.compile(r"^(?=#+(?::| %%))", re.MULTILINE)
_ESCAPED = re.compile(r"^#(?=#+(?::| %%))")


def comment(text: str) -> str:
    """One line that is never a directive, whatever the text."""
    return f"#   {''.join(each if each.isprintable() else ' ' for each in text)}".rstrip()


def directive(name: str, value: object) -> str:
    text = json.dumps(value, ensure_ascii=False)
    return f"#: {name} {''.join(c if c.isprintable() else json.dumps(c)[1:-1] for c in text)}"


def cell_lines(cell: Cell, remark: str) -> list[str]:
    lines = [f"# %% {cell.number}"]
    fields = cell.model_dump(mode="json", exclude_defaults=True, exclude={"number", "runs"})
    for name, value in fields.items():
        lines += [directive(name, each) for each in (value if name in LINE_EACH else [value])]
    runs = [_LOOKALIKE.sub("#", re.sub(r"\r\n?", "\n", code)) for code in cell.runs]
    return [*lines, *[comment(remark)] * bool(remark), "", f"\n\n{THEN}\n".join(runs)]


def is_report(text: str) -> bool:
    return text.startswith("#: sheetmate report")


def read(text: str) -> Plan:
    first, *lines = text.split("\n")
    if first.rstrip() != FIRST_LINE:
        raise Problem("script_bad_line", line=1)
    starts = [place for place, line in enumerate(lines) if _START.fullmatch(line)]
    numbered = list(enumerate(lines, 2))
    head, *parts = [numbered[a:b] for a, b in zip([0, *starts], [*starts, None], strict=True)]
    files = [_needed(*each) for each in head if each[1].strip() and not _is_remark(each[1])]
    if not parts:
        raise Problem("script_bad_line", line=len(lines))
    return Plan(files=files, cells=[_cell(part, files) for part in parts])


def _needed(number: int, line: str) -> Needed:
    try:
        return Needed.model_validate_json(line.removeprefix("#: file "))
    except ValidationError:
        raise Problem("script_bad_line", line=number) from None


def _cell(lines: list[tuple[int, str]], files: list[Needed]) -> Cell:
    fields: dict[str, Any] = {"number": int(lines[0][1][5:]), "runs": [""]}
    runs: list[list[str]] = [[]]
    for number, line in lines[1:]:
        if line.startswith("#:"):
            _take(fields, number, line, files)
        elif line.rstrip() == THEN:
            runs.append([])
        elif line.startswith("# %%"):
            raise Problem("script_bad_line", line=number)
        elif runs != [[]] or not line.startswith("#   "):  # our remarks end at a blank line
            runs[-1].append(_ESCAPED.sub("", line))
    return Cell(**fields | {"runs": ["\n".join(run).strip("\n") for run in runs]})


def _take(fields: dict[str, Any], number: int, line: str, files: list[Needed]) -> None:
    name, _, text = line[2:].strip().partition(" ")
    try:
        value = json.loads(text)
        fields[name] = [*fields.get(name, []), value] if name in LINE_EACH else value
        Cell(**fields)
    except (ValueError, RecursionError):
        raise Problem("script_bad_line", line=number) from None
    numbers = [each.number for each in files]
    is_unknown = name == "sees" and "file" in value and value["file"] not in numbers
    if is_unknown or name in ("number", "runs"):
        raise Problem("script_bad_line", line=number)


def _is_remark(line: str) -> bool:
    return line.startswith("#") and not line.startswith(("#:", "# %%"))
