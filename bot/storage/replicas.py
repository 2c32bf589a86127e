"""Tell which of a database's processes are alive, by a count that each raises every second.

No clocks are compared, and time in which the database was out of reach counts against nobody.
"""

import math
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import filelock
import sqlalchemy as sa

from analysis.results import Problem
from bot.storage import database
from bot.storage.schema import replicas

FRESH_SECONDS = 5


class Replica:
    """This process. Calls block: use a thread."""

    def __init__(self, engine: sa.Engine, setup: str, takeover_seconds: float) -> None:
        """Those that differ in `setup` cannot do each other's work."""
        self.id = uuid.uuid4().hex
        self.alive = {self.id}
        # With no transaction, one that freezes holds no lock for which the others would wait.
        self._engine = engine.execution_options(isolation_level="AUTOCOMMIT")
        self._setup, self._patience = setup, takeover_seconds
        self._heard: dict[str, tuple[int, float]] = {}
        self._last_beat = self._last_look = -math.inf

    @property
    def is_beating(self) -> bool:
        return time.monotonic() - self._last_beat < FRESH_SECONDS

    def join(self) -> bool:
        """False while it is not yet known whether one with another set-up has died."""
        with self._engine.begin() as db:
            if database.is_sqlite(self._engine):  # the folder's lock has shown them to be dead
                db.execute(replicas.delete())
            before = dict(self._heard)
            unlike = [row for row in self._look(db) if row.setup != self._setup]
            if any(row.id in before and row.beats != before[row.id][0] for row in unlike):
                raise Problem("replicas_differ")
            if not unlike:
                db.execute(replicas.insert(), {"id": self.id, "beats": 0, "setup": self._setup})
        return not unlike and self.beat()

    def beat(self) -> bool:
        """False if the others have taken it for dead."""
        mine = replicas.update().where(replicas.c.id == self.id)
        with self._engine.begin() as db:
            if not db.execute(mine.values(beats=replicas.c.beats + 1)).rowcount:
                return False
            self.alive = {row.id for row in self._look(db)}
        self._last_beat = time.monotonic()
        return True

    def dead_among(self, ids: set[str]) -> set[str]:
        """It looks afresh, since one may only just have joined."""
        if not (unknown := ids - self.alive):
            return unknown
        with self._engine.connect() as db:
            return unknown - set(db.scalars(sa.select(replicas.c.id)))

    def leave(self) -> None:
        """The others take over at once."""
        with self._engine.begin() as db:
            db.execute(replicas.delete().where(replicas.c.id == self.id))

    def _look(self, db: sa.Connection) -> list[Any]:
        """The living, once the silent are struck off."""
        rows, now, heard = db.execute(replicas.select()).all(), time.monotonic(), {}
        if now - self._last_look > FRESH_SECONDS:  # what held this one up may have held them too
            self._heard.clear()
        for row in rows:
            beats, since = self._heard.get(row.id, (None, now))
            if row.beats != beats or now - since < self._patience:
                heard[row.id] = row.beats, since if row.beats == beats else now
            else:
                db.execute(replicas.delete().filter_by(id=row.id, beats=row.beats))
        self._heard, self._last_look = heard, now
        return [row for row in rows if row.id in heard]


@contextmanager
def alone_in(folder: Path) -> Iterator[None]:
    try:
        held = filelock.FileLock(folder / "lock", blocking=False).acquire()
    except filelock.Timeout:
        raise Problem("data_dir_busy", path=str(folder)) from None
    with held:
        yield
