"""Who did what and when, and the tokens that it took. Calls block: use a thread.

It holds ids alone, and so outlives `forget`.
"""

import time
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from datetime import UTC, datetime

import sqlalchemy as sa

from bot.storage.patience import A_DAY
from bot.storage.schema import events

EXPORTED = ("at", "person", "action", "conversation", "turn", "tokens")


@dataclass(frozen=True)
class Event:
    action: str
    conversation: str
    person: str = ""
    """Their Entra object id."""
    member: str = ""
    """A digest of their id in Teams, by which ratings know them."""
    turn: str = ""
    tokens: int = 0


def add(db: sa.Connection, happened: Sequence[Event]) -> None:
    if happened:
        db.execute(events.insert().values(at=time.time()), list(map(asdict, happened)))


def record(engine: sa.Engine, event: Event) -> None:
    with engine.begin() as db:
        add(db, [event])


def tokens_today(engine: sa.Engine, **whose: str) -> int:
    """Since midnight UTC."""
    today = sa.select(sa.func.sum(events.c.tokens)).where(
        events.c.at >= time.time() // A_DAY * A_DAY
    )
    with engine.connect() as db:
        return int(db.scalar(today.filter_by(**whose)) or 0)


def trail(engine: sa.Engine) -> Iterator[dict[str, str]]:
    """Oldest first."""
    with engine.connect() as db:
        for row in db.execute(events.select().order_by(events.c.position)).mappings():
            yield {name: str(row[name]) for name in EXPORTED} | {"at": moment(row["at"])}


def moment(seconds: float) -> str:
    return datetime.fromtimestamp(seconds, UTC).isoformat(timespec="seconds")
