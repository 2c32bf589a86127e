"""Rewrite a plan for the files that stand in for its own, so that answers name the real ones."""

import ast
from collections.abc import Mapping

from analysis.results import EARLIER, File, Need
from bot.replay.plan import Cell, Needed, Plan, SeenFile, SeenKept


def bound(plan: Plan, files: Mapping[int, File]) -> Plan:
    """`files` are by their numbers in the plan."""
    needed = [
        each.model_copy(update={"name": files[each.number].name}) if each.number in files else each
        for each in plan.files
    ]
    return Plan(files=needed, cells=[_cell(cell, plan, files) for cell in plan.cells])


def needs_in(plan: Plan, needed: Needed) -> list[Need]:
    """What the cells that read this file depend on in it."""
    return [
        need
        for cell in plan.cells
        for seen in cell.sees
        if isinstance(seen, SeenFile) and seen.file == needed.number
        for need in cell.needs
        if is_part(need.table, needed.name + EARLIER * seen.earlier)
    ]


def fit(need: Need, file: File) -> float:
    """The share of the table's columns that the likeliest of the file's tables has."""
    shares = (len({c.name for c in table.columns} & set(need.order)) for table in file.tables)
    return max(shares, default=0) / max(len(need.order), 1)


def _cell(cell: Cell, plan: Plan, files: Mapping[int, File]) -> Cell:
    names: dict[str, str] = {}
    sees = list(cell.sees)
    for place, seen in enumerate(sees):
        if not isinstance(seen, SeenFile) or not (file := files.get(seen.file)):
            continue
        old = next(each.name for each in plan.files if each.number == seen.file)
        mark = EARLIER * seen.earlier
        known = [*(need.table for need in cell.needs), cell.main or ""]
        parts = [name.removeprefix(old + mark) for name in known if is_part(name, old + mark)]
        parts += [name.removeprefix(old) for name in seen.choices if name != old]
        now = {part: _part_now(part, f"{old}{mark}{part}", cell, file) for part in parts}
        names |= {old + mark: file.name + mark}
        names |= {f"{old}{mark}{part}": f"{file.name}{mark}{new}" for part, new in now.items()}
        choices = {
            file.name + now.get(name.removeprefix(old), "") * (name != old): made
            for name, made in seen.choices.items()
        }
        sees[place] = seen.model_copy(update={"choices": choices})
    return renamed(cell.model_copy(update={"sees": sees}), names)


def renamed(cell: Cell, names: Mapping[str, str]) -> Cell:
    changes = {
        "sees": [_kept(each, names) if isinstance(each, SeenKept) else each for each in cell.sees],
        "main": cell.main and _swapped(cell.main, names),
        "needs": [n.model_copy(update={"table": _swapped(n.table, names)}) for n in cell.needs],
        "runs": [_in_code(code, names) for code in cell.runs],
    }
    return cell.model_copy(update=changes)


def _part_now(part: str, name: str, cell: Cell, file: File) -> str:
    """A sheet of the same name; or else the only one, or the only one with the same columns."""
    tables = {table.name.removeprefix(file.name): table for table in file.tables}
    columns = {column for need in cell.needs if need.table == name for column in need.order}
    alike = [key for key, t in tables.items() if {c.name for c in t.columns} >= columns]
    only = list(tables) if len(tables) == 1 else alike
    return only[0] if part not in tables and len(only) == 1 else part


def _kept(seen: SeenKept, names: Mapping[str, str]) -> SeenKept:
    """It may be called after its file."""
    return seen.model_copy(
        update={"kept": _swapped(seen.kept, names), "name": _swapped(seen.name, names)}
    )


def _swapped(text: str, names: Mapping[str, str]) -> str:
    """A name with no ending, such as "sales", is too like a word to be looked for in others."""
    within = (name for name in names if name == text or ("." in name and name in text))
    return text.replace(old, names[old]) if (old := max(within, key=len, default="")) else text


def _in_code(code: str, names: Mapping[str, str]) -> str:
    if all(old == new for old, new in names.items()):
        return code
    sheets = {old.partition("/")[2]: new for old, new in names.items() if "/" in old}
    tree, keys = ast.parse(code), set()
    before = ast.dump(tree)
    for node in ast.walk(tree):
        match node:
            case ast.Subscript(ast.Name("tables" | "set_aside"), key):
                keys.add(key)
            case ast.Constant(str(text)) if node in keys and text in sheets:
                node.value = sheets[text]
            case ast.Constant(str(text)):
                node.value = _swapped(text, names)
    return code if ast.dump(tree) == before else ast.unparse(tree)


def is_part(table: str, file: str) -> bool:
    return f"{table}/".startswith(f"{file}/")
