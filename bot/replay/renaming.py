"""Let a column of a new file stand in for one that saved code names, and that the file lacks."""

import difflib
import re
from collections.abc import Mapping, Sequence

from analysis.results import Need, Problem, Profile
from bot.replay.fitting import kind_of
from bot.replay.in_text import periods_in
from bot.replay.plan import Cell, Plan

# A name becomes the label of a box, which Teams may read as Markdown.
_PLAIN = re.compile(r"[\w %&#$€£¥'/(),.+-]{1,60}")


def askable(plan: Plan) -> set[str]:
    """The columns that its code names. One that is called after a period moves with the periods."""
    named = {name for cell in plan.cells for need in cell.needs for name in need.types}
    return {name for name in named if _PLAIN.fullmatch(name) and not periods_in(name)}


def suggested(plan: Plan, tables: Sequence[Profile]) -> dict[str, str]:
    """For each missing column that a new one could stand for: the likeliest, or else nothing."""
    by_name, names = {each.name: each for each in tables}, askable(plan)
    found = {}
    for need in (need for cell in plan.cells for need in cell.needs if need.table in by_name):
        table = by_name[need.table]
        for name in _missing(need, table):
            if name in need.types and name in names and (new := _candidates(name, need, table)):
                found[name] = _likeliest(name, new, need, table)
    return found


def with_stand_ins(plan: Plan, stand_ins: Mapping[str, str], tables: Sequence[Profile]) -> Plan:
    """The code is left as it is, after a line that gives each stand-in the name that it expects."""
    by_name = {each.name: each for each in tables}
    cells = [_cell(cell, stand_ins, by_name) for cell in plan.cells]
    return plan.model_copy(update={"cells": cells})


def _cell(cell: Cell, stand_ins: Mapping[str, str], tables: Mapping[str, Profile]) -> Cell:
    code, needs, opening = "\n".join(cell.runs), [], ""
    for need in cell.needs:
        missing = _missing(need, tables[need.table]) if need.table in tables else []
        names = {old: new for old, new in stand_ins.items() if old in missing and old in code}
        needs.append(_renamed(need, names))
        if expected := {new: old for old, new in names.items()}:
            # In place, as `df` may be the same frame.
            opening += f"tables[{need.table!r}].rename(columns={expected!r}, inplace=True)\n"
    return cell.model_copy(update={"needs": needs, "runs": [opening + run for run in cell.runs]})


def _renamed(need: Need, names: Mapping[str, str]) -> Need:
    order = [names.get(name, name) for name in need.order]
    if taken := [new for new in names.values() if order.count(new) > 1]:
        raise Problem("stand_in_taken", column=taken[0])
    types = {names.get(name, name): kind for name, kind in need.types.items()}
    listed = [names.get(name, name) for name in need.listed]
    return need.model_copy(update={"order": order, "types": types, "listed": listed})


def _missing(need: Need, table: Profile) -> list[str]:
    now = {each.name for each in table.columns}
    return [name for name in need.order if name not in now]


def _candidates(name: str, need: Need, table: Profile) -> list[str]:
    new = [each for each in table.columns if each.name not in need.order]
    return [each.name for each in new if kind_of(each.type) == kind_of(need.types[name])]


def _likeliest(name: str, candidates: list[str], need: Need, table: Profile) -> str:
    """One in the very same place, or else one of about the same name."""
    pairs = zip(need.order, (each.name for each in table.columns), strict=False)
    in_place = [new for old, new in pairs if old == name and new in candidates]
    return next(iter(in_place or difflib.get_close_matches(name, candidates, 1)), "")
