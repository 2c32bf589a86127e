"""Be one of the database's replicas for as long as the server runs."""

import asyncio
import logging
import os
import uuid
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

from bot.chores import every
from bot.storage import database
from bot.storage.conversations import Store, digest
from bot.storage.patience import OUTAGE
from bot.storage.replicas import Replica

log = logging.getLogger(__name__)

BEAT_SECONDS = 1


@asynccontextmanager
async def as_replica(
    store: Store, takeover_seconds: float, *, in_teams: bool
) -> AsyncIterator[Replica]:
    """A browser chat is told of changes only by its own process, so it has no equal."""
    setup = digest(store.files.identity()) if in_teams else uuid.uuid4().hex
    replica = Replica(store.engine, setup, takeover_seconds)
    with database.explained():
        while not await asyncio.to_thread(replica.join):  # noqa: ASYNC110 (it is another process)
            await asyncio.sleep(BEAT_SECONDS)

    async def beat() -> None:
        if not await asyncio.to_thread(replica.beat):
            log.error("Taken for dead after a long silence; stopping, as others have the turns")
            os._exit(1)

    try:
        async with every(BEAT_SECONDS, "heartbeat", beat):
            # Only now is it known that no other replica needs the folder's files where they are.
            await asyncio.to_thread(store.files.open)
            yield replica
    finally:
        with suppress(*OUTAGE):
            replica.leave()
