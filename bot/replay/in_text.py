"""Find the periods that a text spells out, and put others in their place."""

import re
from calendar import monthrange
from collections.abc import Callable, Collection, Iterator
from typing import NamedTuple

from bot.replay.periods import MONTHS, Period


class Use(NamedTuple):
    selects: bool
    """It is more than a word in a sentence or a title."""
    is_fiscal: bool
    """It may not be the calendar's."""


Visit = Callable[[Period, Use], Period]
Edit = tuple[tuple[int, int], str]

_NAMES = "|".join([*MONTHS, "Sept", *(name[:3] for name in MONTHS)])
_LATIN = "[A-Za-zÀ-ž]"  # "Março" does not hold "Mar"
_NAME = rf"(?<!{_LATIN})(?P<name>{_NAMES})(?!{_LATIN})"
_ANY_CASE = f"(?i:{_NAME})"
_YEAR = r"(?P<year>(?:19|20)\d\d)"
_MONTH = r"(?P<month>1[0-2]|0?[1-9])"
_DAY = r"(?P<day>\d\d?)"
_END = r"(?P<end>28|30|31)"  # of a month whose year is not given
# Where two overlap, the earlier holds.
_SPELLINGS = [
    r"(?P<fiscal>FY|(?i:fiscal)(?: year)?) ?(?P<year>(?:19|20)?\d\d)(?!\d)",
    rf"(?<![\d.,]){_YEAR}(?P<mark>[-/.])(?P<month>\d\d?)(?P=mark){_DAY}(?!\d)",
    rf"(?<![\d.,]){_YEAR}[-/](?P<month>\d\d?)(?!\d)",
    rf"(?<![\d.,]){_YEAR}-?Q(?P<quarter>[1-4])(?!\d)",
    rf"^{_YEAR}(?P<month>0[1-9]|1[0-2])(?P<day>[0-3]\d)?$",
    rf"(?<![\d/.-]){_MONTH}[-/.]{_YEAR}(?!\d)",
    rf"(?<!\d){_YEAR}[年년] ?{_MONTH}[月월] ?{_DAY}[日일]",
    rf"(?<!\d){_DAY}[- ]{_ANY_CASE}[- ]{_YEAR}(?!\d)",
    rf"{_ANY_CASE} {_DAY},? {_YEAR}(?!\d)",
    rf"^{_ANY_CASE}[-'](?P<year>\d\d)$",
    rf"(?<!\d){_END} {_NAME}",
    rf"{_NAME} {_END}(?![\d,.]?\d)",
    rf"{_NAME}(?!\d)",
    rf"^{_ANY_CASE}(?=[- ]\d{{4}}$)",
    rf"^(?P<name>(?i:{'|'.join(MONTHS)}))$",  # "MAR" may be Morocco
    r"(?<![A-Za-z])Q(?P<quarter>[1-4])(?![A-Za-z\d])",
    rf"(?<!\d){_MONTH}[月월]",
    rf"(?<=month == ){_MONTH}(?!\d)",
    rf"(?<![\d.,]){_YEAR}(?!\d)",
]
# These say how a year is laid out, and not which one is meant.
_CALENDARS = [
    rf"(?i:start\w*|begin\w*|year from) (?:in |on )?(?:1 )?(?:{_NAMES})",
    *(rf"{MONTHS[n][:3]}\w*(?: to | ?[-–] ?){MONTHS[n - 1][:3]}\w*" for n in range(12)),
    r"\d+(?:月始|월 ?시작|월에 시작)",
]
DAY_OR_MONTH_FIRST = re.compile(
    r"(?<![\d./-])[0-3]?\d(?:([-/.])[0-3]?\d\1(?:19|20)|/[0-3]?\d/)\d\d(?![-/.]?\d)"
)
"""01/03/2026 is a day of January or of March, depending on what reads it."""


def in_text(text: str, visit: Visit, names: Collection[str] = (), *, selects: bool = False) -> str:
    """`names` are those of files, which are left as they are."""
    edits: list[Edit] = []
    for found in sorted(_spellings(text, names), key=re.Match.start):
        if old := _read(found):
            is_fiscal = "fiscal" in found.groupdict() or text.startswith("年度", found.end())
            new = visit(old, Use(selects or "month == " in text, is_fiscal or bool(old.quarter)))
            edits += _respelt(found, old, new) if new != old else []
    for (start, end), written in sorted(edits, reverse=True):
        text = text[:start] + written + text[end:]
    return text


def periods_in(text: str) -> list[Period]:
    return list(filter(None, map(_read, _spellings(text, ()))))


def _spellings(text: str, names: Collection[str]) -> Iterator[re.Match[str]]:
    skipped = [*map(re.escape, sorted(names, key=len, reverse=True)), *_CALENDARS]
    taken: set[int] = set()
    for pattern in ["|".join(skipped), DAY_OR_MONTH_FIRST.pattern, *_SPELLINGS]:
        for found in re.finditer(pattern, text):
            if taken.isdisjoint(places := range(*found.span())):
                taken.update(places)
                yield found


def _read(found: re.Match[str]) -> Period | None:
    written = found.groupdict()
    parts = {part: int(written.get(part) or 0) for part in Period._fields}
    if len(written.get("year", "")) == 2:
        parts["year"] += 2000
    if name := written.get("name"):
        parts["month"] = [each[:3] for each in MONTHS].index(name[:3].title()) + 1
    period = Period(**parts)
    return period if period.exists else None


def _respelt(found: re.Match[str], old: Period, new: Period) -> Iterator[Edit]:
    """Each part's place, and the new part, written as the old one was."""
    is_all_figures = re.fullmatch(r"[\d./-]+", found[0])
    for part, written in found.groupdict().items():
        if part == "name":
            yield found.span(part), _named_like(written, new.month)
        elif part == "end" and int(written) == _length(old.month):
            yield found.span(part), str(_length(new.month))
        elif part == "year":
            yield found.span(part), str(new.year)[-len(written) :]
        elif part in Period._fields and written:
            is_padded = written.startswith("0") or (is_all_figures and old.year)
            yield found.span(part), str(getattr(new, part)).zfill(len(written) if is_padded else 1)


def _named_like(old: str, month: int) -> str:
    name = MONTHS[month - 1] if old.title() in MONTHS else MONTHS[month - 1][:3]
    return name.upper() if old.isupper() else name.lower() if old.islower() else name


def _length(month: int) -> int:
    return monthrange(2001, month)[1]
