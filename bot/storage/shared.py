"""What members keep for a whole channel or chat: terms and analyses. Calls block: use a thread.

Its threads run side by side, so each thing is written by itself.
"""

import time
from dataclasses import dataclass
from datetime import date
from typing import Generic, TypeVar

import sqlalchemy as sa

from analysis.data import Data
from bot.replay.plan import Plan
from bot.storage.conversations import digest
from bot.storage.database import upsert
from bot.storage.schema import shared


class Shared(Data):
    id: str
    """That of the message that added it."""
    name: str
    """Unique in its place, whatever its case."""
    by: str
    day: date


class Term(Shared):
    """Its name is its whole text."""


class Analysis(Shared):
    member: str
    """A digest of the id of whoever saved it."""
    plan: Plan
    last: list[str] = []
    """Digests of the files that it last ran on."""


Kind = TypeVar("Kind", bound=Shared)


@dataclass(frozen=True)
class Shelf(Generic[Kind]):
    engine: sa.Engine
    kind: type[Kind]
    place: str
    team: str

    def all(self) -> list[Kind]:
        """Oldest first."""
        return self._select()

    def named(self, name: str) -> Kind | None:
        return next(iter(self._select(name=_key(name))), None)

    def with_id(self, id: str) -> Kind | None:
        return next((each for each in self.all() if each.id == id), None)

    def put(self, thing: Kind) -> None:
        """In the place of one of its name."""
        row = {**self._where(name=_key(thing.name)), "team": self.team, "added": time.time()}
        upsert(self.engine, shared, row, {"contents": thing.model_dump_json()})

    def delete(self, thing: Kind) -> None:
        with self.engine.begin() as db:
            db.execute(shared.delete().filter_by(**self._where(name=_key(thing.name))))

    def _select(self, **values: str) -> list[Kind]:
        query = sa.select(shared.c.contents).filter_by(**self._where(**values))
        with self.engine.connect() as db:
            return list(
                map(self.kind.model_validate_json, db.scalars(query.order_by(shared.c.added)))
            )

    def _where(self, **values: str) -> dict[str, str]:
        return {"place": self.place, "kind": self.kind.__name__.lower(), **values}


def _key(name: str) -> str:
    return digest(" ".join(name.casefold().split()))
