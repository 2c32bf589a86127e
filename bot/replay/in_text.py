"""Find the periods that a text spells out, and put others in their place."""

import re
from calendar import monthrange
from collections.abc import Callable, Collection
from typing import NamedTuple

from bot.replay.periods import MONTHS, Period


class Use(NamedTuple):
    selects: bool
    """It is more than a word in a sentence or a title."""
    is_fiscal: bool
    """It may not be the calendar's."""


Visit = Callable[[Period, Use], Period]

_MONTH, _YEAR = "|".join([*MONTHS, *(name[:3] for name in MONTHS)]), r"(?:19|20)\d\d"
_IN_TEXT = (
    rf"(?P<fiscal>(?:FY|(?i:fiscal)(?: year)?) ?)(?P<year>{_YEAR}|\d\d)(?!\d)"
    rf"|(?<![\d/])(?P<backwards>\d\d?/{_YEAR})(?!\d)"
    rf"|(?<![\d.,])(?P<date>{_YEAR}(?:(?P<mark>[-/])\d\d?(?:(?P=mark)\d\d?)?|-?Q[1-4])?)(?!\d)"
    rf"|(?P<last>(?<!\d)(?:28|30|31) )?(?<![A-Za-z])(?P<name>{_MONTH}|Q[1-4])(?![A-Za-z\d])"
    r"|(?:(?<!\d)(?=\d\d?[月월])|(?<=month == ))(?P<number>1[0-2]|[1-9])(?!\d)"
)
# These say how a year is laid out, and not which one is meant.
_CALENDAR = "|".join(
    [
        rf"(?i:start\w*|begin\w*|year from) (?:in |on )?(?:1 )?(?:{_MONTH})",
        *(rf"{MONTHS[n][:3]}\w*(?: to | ?[-–] ?){MONTHS[n - 1][:3]}\w*" for n in range(12)),
        r"\d+(?:月始|월 ?시작|월에 시작)",
    ]
)


def in_text(text: str, visit: Visit, names: Collection[str] = (), *, selects: bool = False) -> str:
    """`names` are those of files, which are left as they are."""

    def respelt(found: re.Match[str]) -> str:
        if not (old := _read(found)):
            return found[0]
        is_fiscal = bool(found["fiscal"] or old.quarter or text[found.end() :].startswith("年度"))
        new = visit(old, Use(selects or "month == " in text, is_fiscal))
        return found[0] if new == old else _spelt(old, new, found)

    skipped = map(re.escape, sorted(names, key=len, reverse=True))
    return re.sub("|".join([*skipped, _CALENDAR, _IN_TEXT]), respelt, text)


def _read(found: re.Match[str]) -> Period | None:
    if found["number"]:
        return Period(month=int(found["number"]))
    if found["year"]:
        return Period.parse(f"20{found['year']}"[-4:])
    backwards = "-".join((found["backwards"] or "").split("/")[::-1])
    return Period.parse(backwards or found["date"] or found["name"] or "")


def _spelt(old: Period, new: Period, found: re.Match[str]) -> str:
    """As the old one was."""
    if found["year"]:
        return found["fiscal"] + str(new)[-len(found["year"]) :]
    if found["number"] or found["backwards"]:
        return str(new.month) if found["number"] else f"{new.month:02}/{new.year}"
    if found["date"]:
        return (
            str(new)
            .replace("-", found["mark"] or "-")
            .replace("Q", "-Q" if "-Q" in found[0] else "Q")
        )
    day = found["last"] or ""
    if day and old.month and int(day) == monthrange(2001, old.month)[1]:
        day = f"{monthrange(2001, new.month)[1]} "
    return day + str(new)[: 9 if found["name"] in MONTHS else 3]
