"""Requests to Microsoft's services: one session, the right token, and retries."""

import json
import random
from collections.abc import Callable, Collection
from contextlib import nullcontext
from functools import partial
from typing import Any, Self
from urllib.parse import quote
from urllib.request import getproxies

import aiohttp
import stamina
from cachetools import TTLCache
from yarl import URL

from bot.teams.pace import Pace
from bot.teams.trust import Peers

CONNECTOR, GRAPH = "https://api.botframework.com", "https://graph.microsoft.com"
TRANSIENT = frozenset({412, 429, 502, 503, 504})
MOST_FAILURES = 5
LONGEST_WAIT, JITTER = 60, 0.25  # seconds


class Refused(Exception):
    """A service gave an error status, or with 0 no answer. It holds no address: some are signed."""

    def __init__(self, status: int, retry_after: str = "") -> None:
        super().__init__(f"status {status}" if status else "no answer")
        self.status = status
        self.retry_after = int(retry_after) if retry_after.isdecimal() else 0

    def wait(self, also: Collection[int] = ()) -> bool | float:
        """For stamina: False to give up, True to back off, or the seconds that were asked for."""
        if self.status and self.status not in TRANSIENT and self.status not in also:
            return False
        if not self.retry_after:
            return True
        # stamina adds no jitter to this, and those who were told together would return together.
        return min(self.retry_after, LONGEST_WAIT) + random.uniform(0, JITTER)


def retries(also: Collection[int] = ()) -> Any:
    """Being told to wait one's turn is no failure, so only the time limit ends that."""
    failures = 0

    def wait(error: BaseException) -> bool | float:
        nonlocal failures
        if not isinstance(error, Refused):
            return False
        if not (error.status == 429 and error.retry_after):
            failures += 1
        return failures < MOST_FAILURES and error.wait(also)

    return stamina.retry_context(
        wait, attempts=None, timeout=120, wait_initial=0.25, wait_jitter=JITTER
    )


def address(base: str, *segments: str) -> str:
    return "/".join([base.rstrip("/"), *(quote(segment, safe="") for segment in segments)])


class Client:
    def __init__(self, peers: Peers, replicas: Callable[[], int] = lambda: 1) -> None:
        self.peers, self._pace = peers, Pace(replicas)
        self.groups: TTLCache[str, str] = TTLCache(10_000, ttl=24 * 3600)
        self.session = aiohttp.ClientSession(
            cookie_jar=aiohttp.DummyCookieJar(),
            timeout=aiohttp.ClientTimeout(total=20),
            read_bufsize=1 << 20,  # a download goes on while its last piece is written
            # Escaped, a Japanese or Korean letter would take six times its share of a card's limit.
            json_serialize=partial(json.dumps, ensure_ascii=False, separators=(",", ":")),
            # Looking at the environment costs each request a trip to a thread.
            trust_env=peers.uses_proxy and "https" in getproxies(),
        )

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.session.close()

    async def headers(self, resource: str) -> dict[str, str]:
        token = await self.peers.token(resource)
        return {"Authorization": f"Bearer {token}"} if token else {}

    async def call(
        self,
        method: str,
        url: str,
        resource: str,
        body: Any = None,
        also: Collection[int] = (),
        place: str = "",
    ) -> Any:
        """JSON in and out. `also` names further statuses that are worth another try.

        What is sent to a chat or channel, `place`, keeps within Teams' rates.
        """
        async for attempt in retries(also):
            with attempt:
                headers = await self.headers(resource)
                async with self._pace.sending(place) if place else nullcontext():
                    return await self._once(method, url, headers, body)

    async def _once(self, method: str, url: str, headers: dict[str, str], body: Any) -> Any:
        try:
            async with self.session.request(
                method, URL(url, encoded=True), json=body, headers=headers, allow_redirects=False
            ) as response:
                if response.status >= 300:
                    raise Refused(response.status, response.headers.get("Retry-After", ""))
                return await response.json(content_type=None) or {}
        except (aiohttp.ClientError, TimeoutError, ValueError, RecursionError):
            raise Refused(0) from None
