"""For operators: /healthz, /readyz and /metrics."""

import asyncio
import secrets
from contextlib import suppress

import prometheus_client
from aiohttp import web
from pydantic import SecretStr

from analysis.results import Problem
from analysis.sandbox.client import Sandbox
from bot import metrics
from bot.storage.files import Files
from bot.storage.inbox import Inbox
from bot.storage.patience import OUTAGE
from bot.storage.replicas import Replica

PATIENCE_SECONDS = 5


class Health:
    def __init__(
        self, inbox: Inbox, replica: Replica, sandbox: Sandbox, token: SecretStr | None
    ) -> None:
        self._inbox, self._replica, self._sandbox, self._token = inbox, replica, sandbox, token
        self._failure = ""

    def routes(self) -> list[web.RouteDef]:
        checks = [web.get("/healthz", _alive), web.get("/readyz", self._ready)]
        return checks + ([web.get("/metrics", self._metrics)] if self._token else [])

    async def look(self) -> None:
        """A chore, so that a stranger's requests cost nothing."""
        self._failure = await self._first_failure()

    async def _first_failure(self) -> str:
        files = self._inbox.files
        checks = {"the data folder cannot be written": Files(files.folder).check}
        if files.are_copies:
            checks["the object store does not answer"] = files.check
        for failure, check in checks.items():
            try:
                await asyncio.wait_for(asyncio.to_thread(check), PATIENCE_SECONDS)
            except (OSError, Problem):
                return failure
        return "" if await self._sandbox.check() else "the sandbox does not start"

    async def _ready(self, _: web.Request) -> web.Response:
        failure = self._failure if self._replica.is_beating else "the database cannot be written"
        return web.Response(status=503 if failure else 200, text=failure or "ok")

    async def _metrics(self, request: web.Request) -> web.Response:
        given = request.headers.get("Authorization", "").encode(errors="replace")
        wanted = f"Bearer {self._token and self._token.get_secret_value()}".encode()
        if not secrets.compare_digest(given, wanted):
            raise web.HTTPUnauthorized(headers={"WWW-Authenticate": "Bearer"})
        with suppress(*OUTAGE):
            count, seconds = await asyncio.to_thread(self._inbox.depth)
            metrics.DEPTH.set(count)
            metrics.OLDEST.set(seconds)
        metrics.REPLICAS.set(len(self._replica.alive))
        kind = {"Content-Type": prometheus_client.CONTENT_TYPE_PLAIN_0_0_4}
        return web.Response(body=prometheus_client.generate_latest(), headers=kind)


async def _alive(_: web.Request) -> web.Response:
    return web.Response(text="ok")
