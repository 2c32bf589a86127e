"""Who may call the bot, and whom the bot may call: a real tenant, or a playground on loopback."""

import re
from typing import Any, Protocol

from aiohttp import web
from cachetools import TTLCache
from yarl import URL

from analysis.results import Problem
from bot import identity
from bot.loopback import is_loopback, sent_locally
from bot.settings import Settings, variable
from bot.teams.keys import TEAMS, Keys
from bot.teams.signatures import Signatures

# The whole authority: a host goes into a token's scope, where a space would start another.
SHAREPOINT = re.compile(r"([a-z0-9-]{1,63}\.){1,3}sharepoint\.com(:443)?", re.I | re.ASCII)
# Paths are added to it, so it has no query; and no user, who would displace our token.
SERVICE = re.compile(r"https://[\w.-]+(:\d+)?(/[\w./%~-]*)?", re.ASCII)


class Peers(Protocol):
    uses_proxy: bool

    async def admit(self, request: web.Request, activity: dict[str, Any]) -> None:
        """Raises the HTTP error that the caller is to get."""

    def may_call(self, url: URL) -> bool:
        """For the Bot Connector and Graph."""

    def may_download(self, url: URL) -> bool: ...

    async def token(self, resource: str) -> str | None: ...


def choose(settings: Settings, *, playground: bool) -> Peers | None:
    if not playground:
        return Tenant(settings) if settings.credentials else None
    if settings.credentials:
        raise Problem("playground_with_credentials", names=", ".join(settings.credentials))
    return Playground()


class Tenant:
    uses_proxy = True

    def __init__(self, settings: Settings) -> None:
        self.identity = identity.of_bot(settings)
        self._tenant_id = str(settings.tenant_id)
        # The credential renews a token five minutes early, but is only reached through a thread.
        self._tokens: TTLCache[str, str] = TTLCache(100, ttl=60)
        self._signatures = Signatures(str(settings.app_id), Keys())
        if not self.may_call(URL(settings.graph_url)):
            why = "it must start with https://"
            raise Problem("bad_setting", name=variable("graph_url"), why=why)

    async def admit(self, request: web.Request, activity: dict[str, Any]) -> None:
        await self._signatures.check(request.headers.get("Authorization", ""), activity)
        # On other channels, such as Web Chat, the client writes the ids that we would trust.
        if activity.get("channelId") != TEAMS or _tenants(activity) != {self._tenant_id}:
            raise web.HTTPForbidden

    def may_call(self, url: URL) -> bool:
        return bool(SERVICE.fullmatch(str(url)))

    def may_download(self, url: URL) -> bool:
        return url.scheme == "https" and bool(SHAREPOINT.fullmatch(url.raw_authority))

    async def token(self, resource: str) -> str:
        if not (token := self._tokens.get(resource)):
            token = self._tokens[resource] = await self.identity.token(resource)
        return token


class Playground:
    """Nothing is signed, so nothing may come from, or go to, another machine or a web page."""

    uses_proxy = False

    async def admit(self, request: web.Request, activity: dict[str, Any]) -> None:
        if "Origin" in request.headers or not sent_locally(request.headers):
            raise web.HTTPForbidden

    def may_call(self, url: URL) -> bool:
        return url.scheme in ("http", "https") and is_loopback(url.host or "")

    may_download = may_call

    async def token(self, resource: str) -> None:
        return None


def _tenants(activity: dict[str, Any]) -> set[str]:
    """A shared channel is its host's, and may have members from other tenants."""
    found = set()
    match activity:
        case {"conversation": {"tenantId": str(tenant)}}:
            found.add(tenant.lower())
    match activity:
        case {"channelData": {"channel": {"type": "shared"}}} if found:
            pass
        case {"channelData": {"tenant": {"id": str(tenant)}}}:  # the sender's
            found.add(tenant.lower())
    return found
