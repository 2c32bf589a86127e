"""Decide which of a conversation's files stands for each that a saved analysis reads."""

from collections.abc import Sequence
from difflib import SequenceMatcher

from analysis.results import Dataset, File
from bot.replay.binding import fit, needs_in
from bot.replay.plan import Needed, Plan

ALIKE, WORTH_OFFERING = 0.5, 0.75


def paired(plan: Plan, datasets: Sequence[Dataset], new: Sequence[Dataset]) -> dict[int, Dataset]:
    """The newest with the right columns. Names decide only between files that are alike."""
    wanted = [each for each in plan.files if not each.optional]
    left = [each for each in datasets if not each.is_kept and each.tables]
    if len(wanted) == 1:  # even one that does not fit, so that each step can say what it lacks
        choice = [each for each in new if each.tables] or left
        fitting = [each for each in choice if _fit(plan, wanted[0], each) >= ALIKE] or choice
        return {wanted[0].number: fitting[-1]} if fitting else {}
    found = {}
    best = {
        each.path: max(ALIKE, *(_fit(plan, x, each) for x in wanted)) for each in left if wanted
    }
    for needed in reversed(wanted):
        fitting = [each for each in left if _fit(plan, needed, each) >= best[each.path]]
        if suited := [each for each in fitting if _is_likeliest(needed, each, plan, wanted)]:
            found[needed.number] = suited[-1]
            left.remove(suited[-1])
    return found


def suits(plan: Plan, files: Sequence[File]) -> bool:
    return any(
        _fit(plan, needed, file) >= WORTH_OFFERING for needed in plan.files for file in files
    )


def _fit(plan: Plan, needed: Needed, file: File) -> float:
    return min((fit(need, file) for need in needs_in(plan, needed)), default=0)


def _is_likeliest(needed: Needed, file: File, plan: Plan, wanted: list[Needed]) -> bool:
    """Budget and actuals may have the same columns."""

    def likeness(other: Needed) -> float:
        return SequenceMatcher(None, other.name.casefold(), file.name.casefold()).ratio()

    rivals = [each for each in wanted if _fit(plan, each, file) >= _fit(plan, needed, file)]
    return likeness(needed) >= max(map(likeness, rivals))
