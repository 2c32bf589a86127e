"""Who may call the bot, and whom the bot may call: a real tenant, or a playground on loopback."""

import asyncio
import ipaddress
import logging
from functools import cached_property
from typing import Any, Protocol

import msal
import requests
from aiohttp import web
from yarl import URL

from analysis.results import Problem
from bot.settings import Settings, variable
from bot.teams.signatures import Signatures

log = logging.getLogger(__name__)

FORWARDING = ("forwarded", "x-forwarded-", "x-real-ip", "via")


class Peers(Protocol):
    listen_on: str
    uses_proxy: bool

    async def admit(self, request: web.Request, activity: dict[str, Any]) -> None:
        """Raises the HTTP error that the caller is to get."""

    def may_call(self, url: URL) -> bool:
        """For the Bot Connector and Graph."""

    def may_download(self, url: URL) -> bool: ...

    async def token(self, resource: str) -> str | None: ...


def choose(settings: Settings, *, playground: bool) -> Peers:
    fields = ("app_id", "app_password", "tenant_id")
    given = [variable(field) for field in fields if getattr(settings, field)]
    if playground and given:
        raise Problem("playground_with_credentials", names=", ".join(given))
    if playground:
        return Playground()
    if not (settings.app_id and settings.app_password and settings.tenant_id):
        missing = [name for name in map(variable, fields) if name not in given]
        raise Problem("missing_credentials", names=", ".join(missing))
    if not settings.graph_url.startswith("https://"):
        raise Problem("bad_setting", name=variable("graph_url"), why="it must start with https://")
    secret = settings.app_password.get_secret_value()
    return Tenant(settings.app_id.lower(), secret, settings.tenant_id.lower())


class Tenant:
    listen_on = "0.0.0.0"
    uses_proxy = True

    def __init__(self, app_id: str, secret: str, tenant_id: str) -> None:
        self._app_id, self._secret, self._tenant_id = app_id, secret, tenant_id
        self._signatures = Signatures(app_id, secret, tenant_id)

    async def admit(self, request: web.Request, activity: dict[str, Any]) -> None:
        await self._signatures.check(request.headers.get("Authorization", ""), activity)
        # On other channels, such as Web Chat, the client writes the ids that we would trust.
        if activity.get("channelId") != "msteams" or _tenants(activity) != {self._tenant_id}:
            raise web.HTTPForbidden

    def may_call(self, url: URL) -> bool:
        return url.scheme == "https"

    def may_download(self, url: URL) -> bool:
        on_sharepoint = (url.host or "").endswith(".sharepoint.com")
        return on_sharepoint and url.scheme == "https" and url.port == 443 and not url.user

    async def token(self, resource: str) -> str:
        try:
            result = await asyncio.to_thread(self._acquire, resource)
        except (requests.RequestException, msal.exceptions.MsalError, ValueError) as error:
            result = {"error_description": repr(error)}
        if "access_token" not in result:
            log.error("No token for %s: %s", resource, result.get("error_description"))
            raise Problem("sign_in_failed")
        return str(result["access_token"])

    def _acquire(self, resource: str) -> Any:
        return self._identity.acquire_token_for_client([f"{resource}/.default"])

    @cached_property
    def _identity(self) -> Any:
        """Building it takes a request. It then caches tokens until shortly before they expire."""
        authority = f"https://login.microsoftonline.com/{self._tenant_id}"
        return msal.ConfidentialClientApplication(
            self._app_id, self._secret, authority=authority, timeout=10
        )


class Playground:
    """Nothing is signed, so nothing may come from, or go to, another machine or a web page."""

    listen_on = "127.0.0.1"
    uses_proxy = False

    async def admit(self, request: web.Request, activity: dict[str, Any]) -> None:
        relayed = any(name.lower().startswith(FORWARDING) for name in request.headers)
        host = request.headers.get("Host", "").rsplit(":", 1)[0]
        if relayed or "Origin" in request.headers or not _is_loopback(host):
            raise web.HTTPForbidden

    def may_call(self, url: URL) -> bool:
        return url.scheme in ("http", "https") and _is_loopback(url.host or "")

    may_download = may_call

    async def token(self, resource: str) -> None:
        return None


def _tenants(activity: dict[str, Any]) -> set[str]:
    found = set()
    match activity:
        case {"conversation": {"tenantId": str(tenant)}}:
            found.add(tenant.lower())
    match activity:
        case {"channelData": {"tenant": {"id": str(tenant)}}}:
            found.add(tenant.lower())
    return found


def _is_loopback(host: str) -> bool:
    try:
        return host.lower() == "localhost" or ipaddress.ip_address(host.strip("[]")).is_loopback
    except ValueError:
        return False
