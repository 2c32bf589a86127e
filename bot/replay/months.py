"""Notice code that picks a month by a name that cannot be moved, such as "März" or "三月"."""

import re

from analysis.results import Column
from analysis.tables.values.spellings import MONTHS
from bot.replay.in_text import periods_in

_NUMBERED = re.compile(r"[\d一二三四五六七八九十]{1,2}[月월]")


def picked_by_name(column: Column, code: str) -> list[str]:
    """It takes a whole column of months, since "Mars" may be a customer."""
    names = set(map(_month_in, column.common))
    if not names or "" in names:
        return []
    # A list of them all only puts them in order.
    times = {name: len(re.findall(_alone(name), code)) for name in sorted(names)}
    picked = (name for name, count in times.items() if count > min(times.values()))
    return [name for name in picked if not periods_in(name)]


def _month_in(value: str) -> str:
    if numbered := _NUMBERED.search(value):
        return numbered[0]
    return next((word for word in re.findall(r"[^\W\d_]+", value) if word.lower() in MONTHS), "")


def _alone(name: str) -> str:
    """There is no "Mai" in "Mail", and no "一月" in "十一月"."""
    return rf"(?<![\d十]){name}" if _NUMBERED.fullmatch(name) else rf"(?i)\b{name}\b"
