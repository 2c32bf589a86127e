"""Messages between their arrival and their reply. Calls block: use a thread.

Their text lives here and not in the queue's own tables, so that it can be wiped on delivery.
"""

import shutil
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import sqlalchemy as sa

from bot.storage.schema import inbox


@dataclass(frozen=True)
class Entry:
    position: int
    key: str
    conversation: str
    received: float
    payload: str | None
    attachments: str | None
    placeholder: str | None

    @property
    def front_end(self) -> str:
        return self.conversation.partition(":")[0]


@dataclass(frozen=True)
class Inbox:
    engine: sa.Engine
    folder: Path

    def add(self, key: str, conversation: str, payload: str, attachments: str | None) -> Entry:
        """A key that is already here keeps its entry."""
        row = {"key": key, "conversation": conversation, "payload": payload}
        with suppress(sa.exc.IntegrityError), self.engine.begin() as db:
            db.execute(inbox.insert(), row | {"attachments": attachments, "received": time.time()})
        return self.get(key)

    def get(self, key: str) -> Entry:
        return self._select(inbox.c.key == key)[0]

    def unfinished(self) -> list[Entry]:
        return self._select(inbox.c.payload.is_not(None))

    def finished_before(self, moment: float) -> list[Entry]:
        return self._select(inbox.c.payload.is_(None) & (inbox.c.received < moment))

    def update(self, key: str, **values: str | None) -> None:
        with self.engine.begin() as db:
            db.execute(inbox.update().where(inbox.c.key == key), values)

    def downloads(self, key: str) -> Path:
        return self.folder / "downloads" / key

    def drop_strays(self) -> None:
        """Delete the uploads that a crash cut off before their message was stored."""
        folders = list((self.folder / "downloads").glob("*"))
        waiting = {entry.key for entry in self.unfinished()}
        for folder in folders:
            if folder.name not in waiting:
                shutil.rmtree(folder, ignore_errors=True)

    def finish(self, key: str) -> None:
        with suppress(FileNotFoundError):
            shutil.rmtree(self.downloads(key))
        self.update(key, payload=None, attachments=None)

    def delete(self, keys: list[str]) -> None:
        with self.engine.begin() as db:
            db.execute(inbox.delete().where(inbox.c.key.in_(keys)))

    def _select(self, where: sa.ColumnElement[bool]) -> list[Entry]:
        with self.engine.connect() as db:
            rows = db.execute(inbox.select().where(where).order_by(inbox.c.position))
            return [Entry(**row) for row in rows.mappings()]
