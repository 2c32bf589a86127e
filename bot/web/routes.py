"""The browser chat's addresses, and who may use them."""

import asyncio
import secrets
import shutil
import uuid
from importlib.resources import files
from weakref import WeakSet

from aiohttp import web
from aiohttp.typedefs import Handler

from bot.loopback import sent_locally
from bot.storage.inbox import Arrival
from bot.storage.queue import Queue
from bot.web import uploads
from bot.web.chat import CONVERSATION, MESSAGE, Chat
from bot.web.downloads import Downloads
from bot.web.pages import language_in
from cards import html
from cards.wording import say, speaking

ASSETS = {
    "/chat.css": ("text/css", files("bot.web") / "static/chat.css"),
    "/chat.js": ("text/javascript", files("bot.web") / "static/chat.js"),
    "/icon.png": ("image/png", files("appmanifest") / "color.png"),
}
PAGE_HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": "default-src 'self'; img-src 'self' data:; base-uri 'none'; "
    "form-action 'none'; frame-ancestors 'none'",
    "Referrer-Policy": "same-origin",
}


class Routes:
    def __init__(self, chat: Chat, queue: Queue, downloads: Downloads, limit_mb: int) -> None:
        self._downloads = downloads
        self._chat, self._queue, self._limit_mb = chat, queue, limit_mb
        # It stays in the address. A cookie would also go to every other port of this machine.
        self._token = secrets.token_urlsafe(24)
        self._sockets: WeakSet[web.WebSocketResponse] = WeakSet()

    def address(self, port: int) -> str:
        return f"http://127.0.0.1:{port}/?token={self._token}"

    def add_to(self, app: web.Application) -> None:
        app.router.add_get("/", self._guarded(self._page))
        app.router.add_get("/chat/turns", self._guarded(self._watch))
        app.router.add_post("/chat/messages", self._guarded(self._receive))
        app.router.add_get("/chat/files/{message}/{name}", self._guarded(self._download))
        app.add_routes(web.get(path, _asset) for path in ASSETS)
        app.on_shutdown.append(self._hang_up)

    def _guarded(self, handler: Handler) -> Handler:
        async def guarded(request: web.Request) -> web.StreamResponse:
            token = request.query.get("token", "").encode(errors="replace")
            own = f"http://{request.host}"
            from_here = sent_locally(request.headers) and request.headers.get("Origin", own) == own
            with speaking(language_in(request)):
                if not (from_here and secrets.compare_digest(token, self._token.encode())):
                    raise web.HTTPForbidden(text=say("chat_forbidden"))
                return await handler(request)

        return guarded

    async def _page(self, _: web.Request) -> web.Response:
        model = self._chat.core.model
        page = html.chat_page(model.name, is_local=model.is_local, limit_mb=self._limit_mb)
        return web.Response(text=page, content_type="text/html", headers=PAGE_HEADERS)

    async def _receive(self, request: web.Request) -> web.Response:
        key = uuid.uuid4().hex
        folder = self._chat.inbox.downloads(key)
        try:
            message = await uploads.read(request, key, folder, self._limit_mb)
            await asyncio.to_thread(self._chat.inbox.publish, key)
        except BaseException:  # a closed tab too
            await asyncio.to_thread(shutil.rmtree, folder, ignore_errors=True)
            raise
        await self._queue.submit(Arrival(key, CONVERSATION, MESSAGE.dump_json(message).decode()))
        self._chat.changed()
        return web.Response(status=202)

    async def _download(self, request: web.Request) -> web.StreamResponse:
        path = request.match_info
        return await self._downloads.send(request, CONVERSATION, path["message"], path["name"])

    async def _watch(self, request: web.Request) -> web.WebSocketResponse:
        socket = web.WebSocketResponse(compress=False)
        await socket.prepare(request)
        self._sockets.add(socket)
        sending = asyncio.create_task(self._send_views(socket))
        try:
            await socket.receive()  # the page says nothing, so this is its end
        finally:
            sending.cancel()
        return socket

    async def _send_views(self, socket: web.WebSocketResponse) -> None:
        try:
            async for view in self._chat.views():
                await socket.send_json(view)
        except ConnectionError:
            pass
        finally:
            await socket.close()  # so that the page connects again, and does not wait for ever

    async def _hang_up(self, _: web.Application) -> None:
        await asyncio.gather(*(socket.close() for socket in self._sockets))


async def _asset(request: web.Request) -> web.Response:
    kind, file = ASSETS[request.path]
    return web.Response(body=await asyncio.to_thread(file.read_bytes), content_type=kind)
