"""Keep what is sent within Teams' rates. Each replica takes an equal share of them."""

import asyncio
import time
from collections import deque
from collections.abc import Callable

from cachetools import TTLCache

from bot.locks import Locks

Rates = dict[int, int]
"""The most sends in so many seconds."""

IN_A_PLACE: Rates = {1: 7, 2: 8, 30: 60, 3600: 1800}  # a whole channel is one place
IN_THE_TENANT: Rates = {1: 50}
MARGIN = 0.15  # seconds; requests do not all take equally long to arrive


class Pace:
    def __init__(self, replicas: Callable[[], int]) -> None:
        self._replicas, self._next = replicas, Locks()
        self._sent: TTLCache[str, deque[float]] = TTLCache(100_000, ttl=max(IN_A_PLACE))

    async def wait(self, place: str) -> None:
        """First come, first served."""
        async with self._next[place]:
            here = await self._room_in(place, IN_A_PLACE)
            async with self._next[""]:
                (await self._room_in("", IN_THE_TENANT)).append(time.monotonic())
            here.append(time.monotonic())

    async def _room_in(self, place: str, rates: Rates) -> deque[float]:
        sent = self._sent[place] = self._sent.get(place) or deque(maxlen=max(rates.values()))
        for seconds, most in rates.items():
            if len(sent) >= (share := max(1, most // self._replicas())):
                await asyncio.sleep(sent[-share] + seconds + MARGIN - time.monotonic())
        return sent
