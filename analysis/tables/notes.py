"""Keeps notes short and few, whatever the file holds."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from analysis.results import Note

_MOST_LISTED = 8


class Remark(NamedTuple):
    """What is to be said of one column. `detail` follows the column's name, in brackets."""

    key: str
    detail: str = ""


def clip(text: str, limit: int = 40) -> str:
    text = " ".join(text[: 4 * limit].split())
    return text if len(text) <= limit else text[: limit - 1] + "…"


def quote(text: str) -> str:
    return f"“{clip(text)}”"


def listing(items: Sequence[str]) -> str:
    more = len(items) - _MOST_LISTED
    return ", ".join(items[:_MOST_LISTED]) + (f", … (+{more})" if more > 0 else "")


def excerpt(rows: Iterable[Sequence[str]], limit: int = 500) -> str:
    """Rows as one line. Each is clipped, so that a long one does not hide the next."""
    lines = (" ".join(filter(None, row)) for row in rows)
    return clip(" | ".join(clip(x, 200) for x in lines if any(map(str.isalnum, x))), limit)


def by_kind(remarks: Iterable[tuple[str, Remark]]) -> list[Note]:
    """One note for each kind of remark, naming the columns it was made of."""
    groups = defaultdict(list)
    for name, (key, detail) in remarks:
        groups[key].append(f"{quote(name)} ({detail})" if detail else quote(name))
    return [Note.of(key, count=len(items), columns=listing(items)) for key, items in groups.items()]
