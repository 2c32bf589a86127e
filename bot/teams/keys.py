"""The keys with which Teams signs its requests.

botbuilder's own store fetches with blocking calls and no time limit, misses a new key for a day,
and takes a key that no channel has endorsed.
"""

import asyncio
import logging
import math
import time
from collections.abc import Callable
from typing import Any, NamedTuple

import jwt
import requests

log = logging.getLogger(__name__)

METADATA = "https://login.botframework.com/v1/.well-known/openidconfiguration"
TEAMS = "msteams"
# In seconds. The list is fetched again once it is no longer fresh, and outlasts an outage.
FRESH, USABLE = 3600, 24 * 3600
# Between fetches, since anyone can name an unknown key.
PAUSE, PAUSE_WITHOUT_KEYS = 60, 1
# How long a request waits for a fetch.
WAIT, WAIT_WITH_KEY = 10, 2


class Key(NamedTuple):
    public_key: Any
    endorsements: list[str]


class NoKeys(Exception):
    """No request can be judged."""


class Keys:
    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self._clock = clock
        self._keys: dict[str, Key] = {}
        self._fetched = self._tried = -math.inf
        self._fetching: asyncio.Task[None] | None = None

    async def get(self, key_id: str) -> Key:
        """Raises KeyError for one that is not Teams'."""
        if key_id not in self._keys or self._age() > FRESH:
            await self._refresh(is_known=key_id in self._keys and self._age() <= USABLE)
        if self._age() > USABLE:
            raise NoKeys
        return self._keys[key_id]

    def _age(self) -> float:
        return self._clock() - self._fetched

    async def _refresh(self, *, is_known: bool) -> None:
        pause = PAUSE if self._age() <= USABLE else PAUSE_WITHOUT_KEYS
        if not self._fetching and self._clock() - self._tried >= pause:
            self._fetching = asyncio.create_task(self._fetch())
        if self._fetching:
            await asyncio.wait([self._fetching], timeout=WAIT_WITH_KEY if is_known else WAIT)

    async def _fetch(self) -> None:
        try:
            self._keys, self._fetched = await asyncio.to_thread(_published), self._clock()
        except (OSError, ValueError, LookupError, TypeError, jwt.PyJWTError) as error:
            log.error("The signing keys could not be fetched: %s", type(error).__name__)
        finally:
            self._fetching, self._tried = None, self._clock()


def _published() -> dict[str, Key]:
    listed = map(dict, _get(_get(METADATA)["jwks_uri"])["keys"])
    keys = {
        each["kid"]: Key(jwt.PyJWK(each, "RS256").key, each["endorsements"])
        for each in listed
        if each.get("kty") == "RSA" and TEAMS in (each.get("endorsements") or [])
    }
    if not keys:
        raise LookupError("no key is endorsed for Teams")
    return keys


def _get(url: str) -> Any:
    response = requests.get(url, timeout=WAIT)
    response.raise_for_status()
    return response.json()
