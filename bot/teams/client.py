"""Requests to Microsoft's services: one session, the right token, and retries."""

from collections.abc import Callable, Collection
from contextlib import nullcontext
from typing import Any, Self
from urllib.parse import quote

import aiohttp
import stamina
from cachetools import TTLCache
from yarl import URL

from bot.teams.pace import Pace
from bot.teams.trust import Peers

CONNECTOR, GRAPH = "https://api.botframework.com", "https://graph.microsoft.com"
TRANSIENT = frozenset({412, 429, 502, 503, 504})
LONGEST_WAIT = 60


class Refused(Exception):
    """A service gave an error status, or with 0 no answer. It holds no address: some are signed."""

    def __init__(self, status: int, retry_after: str = "") -> None:
        super().__init__(f"status {status}" if status else "no answer")
        self.status = status
        self.retry_after = retry_after

    def wait(self, also: Collection[int] = ()) -> bool | float:
        """For stamina: False to give up, True to back off, or the seconds that were asked for."""
        if self.status and self.status not in TRANSIENT and self.status not in also:
            return False
        asked = self.retry_after.isdecimal() and int(self.retry_after)
        return float(min(asked, LONGEST_WAIT)) if asked else True


def retries(also: Collection[int] = ()) -> Any:
    def wait(error: BaseException) -> bool | float:
        return isinstance(error, Refused) and error.wait(also)

    return stamina.retry_context(wait, attempts=5, timeout=120, wait_initial=0.25, wait_jitter=0.25)


def address(base: str, *segments: str) -> str:
    return "/".join([base.rstrip("/"), *(quote(segment, safe="") for segment in segments)])


class Client:
    def __init__(self, peers: Peers, replicas: Callable[[], int] = lambda: 1) -> None:
        self.peers, self._pace = peers, Pace(replicas)
        self.groups: TTLCache[str, str] = TTLCache(10_000, ttl=24 * 3600)
        self.session = aiohttp.ClientSession(
            cookie_jar=aiohttp.DummyCookieJar(),
            timeout=aiohttp.ClientTimeout(total=20),
            read_bufsize=1 << 20,  # each piece of a download costs a trip to a thread
            trust_env=peers.uses_proxy,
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
