"""Keep what is sent within Teams' rates. Each replica takes an equal share of them."""

import asyncio
import time
from collections import deque
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from dataclasses import dataclass

from cachetools import TTLCache

from bot.locks import Locks

Rates = dict[int, int]
"""The most sends in so many seconds."""

IN_A_PLACE: Rates = {1: 7, 2: 8, 30: 60, 3600: 1800}  # a whole channel is one place
IN_THE_TENANT: Rates = {1: 50}


@dataclass(slots=True)
class Send:
    arrived_by: float
    """Teams counts arrivals. Until its reply comes, a send is taken to need a second."""

    async def aged(self, seconds: int) -> None:
        for ahead in (1, 0):  # it looks again a second early, in case the reply has come
            await asyncio.sleep(self.arrived_by + seconds - ahead - time.monotonic())


class Pace:
    def __init__(self, replicas: Callable[[], int]) -> None:
        self._replicas, self._next = replicas, Locks()
        self._sent: TTLCache[str, deque[Send]] = TTLCache(100_000, ttl=max(IN_A_PLACE))

    @asynccontextmanager
    async def sending(self, place: str) -> AsyncIterator[None]:
        """First come, first served."""
        async with self._next[place]:
            here = await self._room_in(place, IN_A_PLACE)
            async with self._next[""]:
                (await self._room_in("", IN_THE_TENANT)).append(send := Send(time.monotonic() + 1))
            here.append(send)
        yield
        send.arrived_by = min(send.arrived_by, time.monotonic())

    async def _room_in(self, place: str, rates: Rates) -> deque[Send]:
        sent = self._sent[place] = self._sent.get(place) or deque(maxlen=max(rates.values()))
        for seconds, most in rates.items():
            if len(sent) >= (share := max(1, most // self._replicas())):
                await sent[-share].aged(seconds)
        return sent
