"""Keep this replica's folder free of files that were deleted elsewhere, or are no longer wanted."""

import asyncio
import shutil
import time
import uuid
from collections import Counter
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

import sqlalchemy as sa

from bot.storage.conversations import Store
from bot.storage.inbox import WAITS
from bot.storage.schema import conversations, inbox

IDLE_SECONDS = 900


class Copies:
    def __init__(self, store: Store) -> None:
        self._store, self._files = store, store.files
        self._holders: Counter[str] = Counter()
        self._used: dict[str, tuple[int, float]] = {}

    @asynccontextmanager
    async def holding(self, key: str) -> AsyncIterator[None]:
        """A conversation's copies stay while they are in use, and go after any reset."""
        self._holders[key] += 1
        try:
            if key in self._used:
                self._used[key] = self._used[key][0], time.time()
            elif self._files.are_copies:
                epochs = await asyncio.to_thread(self._epochs, [key])
                self._used[key] = epochs.get(key, 0), time.time()
            yield
        finally:
            self._holders -= Counter([key])

    async def tidy(self) -> None:
        used, idle = dict(self._used), time.time() - IDLE_SECONDS
        epochs = await asyncio.to_thread(self._epochs, list(used)) if used else {}
        for key, (epoch, when) in used.items():
            is_free = key not in self._holders and self._used[key] == (epoch, when)
            if is_free and (when < idle or epochs.get(key, 0) != epoch):
                await self._drop(key)
        await asyncio.to_thread(self._drop_downloads)

    async def _drop(self, key: str) -> None:
        del self._used[key]
        with suppress(FileNotFoundError):
            # Out of the way at once, before a turn can start.
            gone = self._store.tables_of(key).rename(self._files.folder / uuid.uuid4().hex)
            await asyncio.to_thread(shutil.rmtree, gone)

    def _epochs(self, keys: list[str]) -> dict[str, int]:
        asked = sa.select(conversations.c.key, conversations.c.epoch)
        with self._store.engine.connect() as db:
            return dict(db.execute(asked.where(conversations.c.key.in_(keys))).all())

    def _drop_downloads(self) -> None:
        """Those of messages that another replica has answered."""
        if keys := [each.name for each in self._files.downloads("").glob("*")]:
            with self._store.engine.connect() as db:
                done = db.scalars(sa.select(inbox.c.key).where(inbox.c.key.in_(keys), ~WAITS)).all()
            for key in done:
                self._files.clear(self._files.downloads(key))
