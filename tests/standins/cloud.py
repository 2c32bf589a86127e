"""One loopback server that plays every outside service, from a thread of its own.

The bot reaches it through HTTPS_PROXY and a test certificate authority, so it runs unchanged,
with Microsoft's real addresses. The proxy leads nowhere else.
"""

import asyncio
import re
import socket
import ssl
import threading
import time
from contextlib import suppress
from dataclasses import dataclass

import aiohttp
import trustme
from aiohttp import web

from tests.standins.connector import Connector
from tests.standins.graph import Graph
from tests.standins.hub import Hub
from tests.standins.identity import Identity
from tests.standins.model import Model

HOSTS = [
    "login.botframework.com",
    "login.microsoftonline.com",
    "smba.trafficmanager.net",
    "graph.microsoft.com",
    "*.sharepoint.com",
    "*.openai.azure.com",
    "api.openai.com",
    "bot.example",
    "elsewhere.example",
]


@dataclass
class Fault:
    pattern: str
    status: int
    times: int
    headers: dict
    applied: bool = False


@dataclass
class Call:
    line: str
    token: str | None
    at: float


def wait_for(find, seconds=30):
    deadline, pause = time.monotonic() + seconds, 0.005
    while not (found := find()):
        assert time.monotonic() < deadline, "it did not happen in time"
        time.sleep(pause := min(1.2 * pause, 0.05))
    return found


class Cloud:
    def __init__(self, folder):
        self.calls, self.faults, self.violations = [], [], []
        self.identity = Identity()
        self.connector = Connector(self.identity)
        self.graph = Graph(self.identity)
        self.model = Model(self.identity)
        self.hub = Hub()
        self.ingress = None
        """The address of the bot behind https://bot.example, if one runs."""
        self.mishap = None
        """A function from "METHOD host/path" to a Fault or None, for faults that come by chance."""
        self._authority = trustme.CA()
        self._trusted = folder / "authority.pem"
        self._authority.cert_pem.write_to_path(self._trusted)
        self._loop = asyncio.new_event_loop()
        threading.Thread(target=self._loop.run_forever, daemon=True).start()
        asyncio.run_coroutine_threadsafe(self._start(), self._loop).result()

    @property
    def network(self):
        """The environment that sends a process's HTTPS here."""
        trusted = str(self._trusted)
        return {"HTTPS_PROXY": self._proxy, "SSL_CERT_FILE": trusted, "REQUESTS_CA_BUNDLE": trusted}

    def fail(self, pattern, status, times=1000, applied=False, **headers):
        """Answer with `status` where "METHOD host/path" matches the pattern.

        Status 0 drops the connection. If `applied`, the request takes effect first.
        """
        named = {name.replace("_", "-"): value for name, value in headers.items()}
        self.faults.append(Fault(pattern, status, times, named, applied))

    def called(self, pattern):
        return [call for call in self.calls if re.search(pattern, call.line)]

    def clear(self):
        for log in (self.calls, self.faults, self.violations):
            log.clear()
        for service in (self.identity, self.connector, self.graph, self.model, self.hub):
            service.clear()
        self.ingress = self.mishap = None

    async def _start(self):
        app = web.Application(middlewares=[self._watch], client_max_size=8 << 20)
        for service in (self.identity, self.connector, self.graph, self.model, self.hub):
            app.add_routes(service.routes())
        app.router.add_post("/api/messages", self._forward)
        runner = web.AppRunner(app, access_log=None)
        await runner.setup()
        tls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
        self._authority.issue_cert(*HOSTS).configure_cert(tls)
        plain, secure = (socket.create_server(("127.0.0.1", 0)) for _ in range(2))
        await web.SockSite(runner, plain).start()
        await web.SockSite(runner, secure, ssl_context=tls).start()
        self.url = f"http://127.0.0.1:{plain.getsockname()[1]}"
        self._secure = secure.getsockname()
        proxy = await asyncio.start_server(self._tunnel, "127.0.0.1", 0)
        self._proxy = f"http://127.0.0.1:{proxy.sockets[0].getsockname()[1]}"

    async def _tunnel(self, reader, writer):
        async def pipe(source, sink):
            with suppress(ConnectionError):
                while chunk := await source.read(1 << 18):
                    sink.write(chunk)
                    await sink.drain()
            sink.close()

        await reader.readuntil(b"\r\n\r\n")
        inner_reader, inner_writer = await asyncio.open_connection(*self._secure)
        writer.write(b"HTTP/1.1 200 OK\r\n\r\n")
        await asyncio.gather(pipe(reader, inner_writer), pipe(inner_reader, writer))

    async def _forward(self, request):
        if not self.ingress:
            raise web.HTTPBadGateway
        async with aiohttp.request(
            "POST", self.ingress + request.path, data=request.content
        ) as got:
            return web.Response(status=got.status, headers=got.headers, body=await got.read())

    @web.middleware
    async def _watch(self, request, handler):
        line = f"{request.method} {request.host}{request.path}"
        self.calls.append(Call(line, request.headers.get("Authorization"), time.monotonic()))
        if not (fault := self._fault_for(line)):
            return await self._serve(request, handler, line)
        has_begun = False  # a download that is under way can only be cut off
        if fault.applied:
            with suppress(web.HTTPException):
                has_begun = (await self._serve(request, handler, line)).prepared
        if (has_begun or not fault.status) and request.transport:
            request.transport.abort()
        return web.json_response({"error": {}}, status=fault.status or 500, headers=fault.headers)

    def _fault_for(self, line):
        for fault in self.faults:
            if fault.times and re.search(fault.pattern, line):
                fault.times -= 1
                return fault
        return self.mishap and self.mishap(line)

    async def _serve(self, request, handler, line):
        try:
            return await handler(request)
        except ConnectionError:  # the bot was killed in mid-request
            raise web.HTTPBadRequest from None
        except AssertionError as broken:
            self.violations.append(f"{line}: {broken}")
            raise web.HTTPBadRequest from None
