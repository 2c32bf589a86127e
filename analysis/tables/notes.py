"""Keeps notes short and few, whatever the file holds."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import date
from typing import NamedTuple

from analysis.results import Note

_MOST_LISTED = 8


class Remark(NamedTuple):
    """What is to be said of one column. `detail` follows the column's name, in brackets."""

    key: str
    detail: str = ""
    instead: str = ""


def clip(text: str, limit: int = 40) -> str:
    text = " ".join(text[: 4 * limit].split())
    return text if len(text) <= limit else text[: limit - 1] + "…"


def quote(text: str) -> str:
    return f"“{clip(text)}”"


def read_as(cell: str, value: object) -> str:
    """The month is named, or the example would be as unclear as the cell."""
    shown = f"{value.day} {value:%b %Y}" if isinstance(value, date) else value
    return f"{quote(cell)} → {shown}"


def listing(items: Sequence[str]) -> str:
    more = len(items) - _MOST_LISTED
    return ", ".join(items[:_MOST_LISTED]) + (f", … (+{more})" if more > 0 else "")


def excerpt(rows: Iterable[Sequence[str]], limit: int = 1200) -> str:
    """Rows as one line. Each is clipped, so that a long one does not hide the next."""
    lines = dict.fromkeys(" ".join(filter(None, row)) for row in rows)
    return clip(" | ".join(clip(x, 300) for x in lines if any(map(str.isalnum, x))), limit)


def by_kind(remarks: Iterable[tuple[str, Remark]]) -> list[Note]:
    """One note for each kind of remark, naming the columns it was made of."""
    groups = defaultdict(list)
    for name, (key, detail, instead) in remarks:
        groups[key, instead].append(f"{quote(name)} ({detail})" if detail else quote(name))
    return [
        Note.of(key, count=len(items), columns=listing(items), **({"instead": to} if to else {}))
        for (key, to), items in groups.items()
    ]
