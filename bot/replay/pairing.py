"""Decide which file stands for each that a saved analysis reads."""

import re
from collections.abc import Mapping, Sequence
from difflib import SequenceMatcher
from itertools import pairwise

from analysis.needs import days_of
from analysis.results import Dataset, File
from bot.replay import dating
from bot.replay.binding import fit, needs_in
from bot.replay.periods import MONTHS, Days
from bot.replay.plan import Needed, Plan

ALIKE, WORTH_OFFERING = 0.5, 0.75
_DATED = re.compile(rf"{'|'.join(f'{name}|{name[:3]}' for name in MONTHS)}|[\W\d_]", re.IGNORECASE)


def paired(plan: Plan, datasets: Sequence[Dataset], new: Sequence[Dataset]) -> dict[int, Dataset]:
    """The newest with the right columns. Dates or names decide between files that are alike."""
    wanted = [each for each in plan.files if not each.optional]
    left = [each for each in datasets if not each.is_kept and each.tables]
    if len(wanted) == 1:  # even one that does not fit, so that each step can say what it lacks
        choice = [each for each in new if each.tables] or left
        fitting = [each for each in choice if _fit(plan, wanted[0], each) >= ALIKE] or choice
        return completed(plan, {wanted[0].number: fitting[-1]} if fitting else {})
    found = {}
    best = {x.path: max([ALIKE, *(_fit(plan, each, x) for each in wanted)]) for x in left}
    for needed in reversed(wanted):
        fitting = [each for each in left if _fit(plan, needed, each) >= best[each.path]]
        if suited := [each for each in fitting if _is_likeliest(needed, each, plan, wanted)]:
            found[needed.number] = suited[-1]
            left.remove(suited[-1])
    return completed(plan, found)


def completed(plan: Plan, files: Mapping[int, Dataset]) -> dict[int, Dataset]:
    """Successive months in their order, and a file for each that is only another's twin."""
    found = dict(files)
    for needed in (each for each in plan.files if each.number in files):
        if (series := _series(plan, needed)) and found.keys() >= set(series):
            dated = [(days_in([found[number]]), number) for number in series]
            in_order = [found[number] for _, number in sorted(x for x in dated if x[0])]
            found |= zip(series, in_order, strict=True) if len(in_order) == len(series) else ()
    return found | {x.number: found[x.same_as] for x in plan.files if x.same_as in found}


def with_twins(plan: Plan) -> Plan:
    """A corrected copy, or next month's, takes the place of a file that no cell reads beside it."""
    files = list(plan.files)
    for place, old in enumerate(plan.files):
        twins = [each for each in plan.files[place + 1 :] if _are_twins(plan, old, each)]
        if twins and not old.optional:
            files[place] = old.model_copy(update={"same_as": twins[-1].number, "optional": True})
    return plan.model_copy(update={"files": files})


def suits(plan: Plan, file: File) -> bool:
    return any(_fit(plan, needed, file) >= WORTH_OFFERING for needed in plan.files)


def days_in(files: Sequence[File], named: Sequence[str] = ()) -> Days | None:
    return dating.span([days_of(table, named) for file in files for table in file.tables])


def _are_twins(plan: Plan, one: Needed, other: Needed) -> bool:
    cells = (Plan(files=plan.files, cells=[cell]) for cell in plan.cells)
    together = any(needs_in(cell, one) and needs_in(cell, other) for cell in cells)
    is_namesake = _undated(one.name) == _undated(other.name)
    return is_namesake and not together and bool(_columns(plan, one) & _columns(plan, other))


def _series(plan: Plan, needed: Needed) -> list[int]:
    """It and the files like it, oldest first, if each covers a time of its own."""
    alike = [
        x for x in plan.files if not x.optional and _columns(plan, x) == _columns(plan, needed)
    ]
    alike = [each for each in alike if _undated(each.name) == _undated(needed.name)]
    dated = sorted((days, x.number) for x in alike if (days := dating.days_of(needs_in(plan, x))))
    are_apart = all(first[1] < second[0] for (first, _), (second, _) in pairwise(dated))
    return [number for _, number in dated] if are_apart and len(dated) == len(alike) > 1 else []


def _undated(name: str) -> str:
    return _DATED.sub("", name).casefold()


def _columns(plan: Plan, needed: Needed) -> set[frozenset[str]]:
    return {frozenset(need.order) for need in needs_in(plan, needed)}


def _fit(plan: Plan, needed: Needed, file: File) -> float:
    return min((fit(need, file) for need in needs_in(plan, needed)), default=0)


def _is_likeliest(needed: Needed, file: File, plan: Plan, wanted: list[Needed]) -> bool:
    """Budget and actuals may have the same columns."""

    def likeness(other: Needed) -> float:
        return SequenceMatcher(None, _undated(other.name), _undated(file.name)).ratio()

    rivals = [each for each in wanted if _fit(plan, each, file) >= _fit(plan, needed, file)]
    return bool(_series(plan, needed)) or likeness(needed) >= max(map(likeness, rivals))
