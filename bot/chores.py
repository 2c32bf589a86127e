"""What the server does again and again."""

import asyncio
import logging
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager

log = logging.getLogger(__name__)

Chore = Callable[[], Awaitable[None]]


@asynccontextmanager
async def every(seconds: float, name: str, chore: Chore) -> AsyncIterator[None]:
    task = asyncio.create_task(_repeat(seconds, name, chore))
    try:
        yield
    finally:
        task.cancel()
        await asyncio.wait([task])


async def _repeat(seconds: float, name: str, chore: Chore) -> None:
    has_failed = False
    while True:
        try:
            await chore()
            has_failed = False
        except Exception:
            if not has_failed:  # while the database is down, a traceback each second is noise
                log.exception("The chore %s has begun to fail", name)
            has_failed = True
        await asyncio.sleep(min(seconds, 60) if has_failed else seconds)
