"""`sheetmate serve`: the aiohttp app, and everything that it keeps open while it runs."""

import asyncio
import gc
import logging
import os
import socket
import threading
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from functools import partial

from aiohttp import web

from analysis.results import Problem
from analysis.runner import Runner
from bot import logs, signals, wiring
from bot.chores import every
from bot.conversation.core import Core
from bot.heartbeat import as_replica
from bot.settings import Settings
from bot.storage import database, erasing
from bot.storage.cards import Cards
from bot.storage.conversations import Store
from bot.storage.copies import Copies
from bot.storage.inbox import Inbox
from bot.storage.links import Links
from bot.storage.queue import DRAIN_SECONDS, FrontEnd, Queue
from bot.storage.replicas import alone_in
from bot.teams import endpoint, trust, uploads
from bot.teams.attachments import Attachments
from bot.teams.client import Client
from bot.teams.delivery import Delivery
from bot.teams.gate import Gate
from bot.teams.intake import Intake
from bot.teams.turns import Turns
from bot.web import public
from bot.web.chat import Chat
from bot.web.downloads import Downloads
from bot.web.health import Health
from bot.web.linked import Linked
from bot.web.routes import Routes
from bot.web.uploads import Limits
from cards.wording import say

log = logging.getLogger(__name__)

LOOPBACK, EVERYWHERE = "127.0.0.1", "0.0.0.0"


async def serve(settings: Settings, runner: Runner, port: int, playground: bool) -> None:
    logs.configure()
    peers = trust.choose(settings, playground=playground)
    async with AsyncExitStack() as stack:  # what is opened last is closed first
        store = _open_store(settings, stack)
        listener = stack.enter_context(_bind(settings, playground, port))  # before any download
        core = await stack.enter_async_context(wiring.open_core(settings, runner, store))
        log.info("Generated code runs in the %s sandbox", runner.sandbox.mode)
        core.read_ahead()
        joining = as_replica(store, settings.takeover_seconds, in_teams=bool(peers))
        replica = await stack.enter_async_context(joining)

        inbox, copies = Inbox(store.engine, store.files), Copies(store)
        chat = Chat(core, inbox)
        fronts: dict[str, FrontEnd] = {"web": chat}
        host, port = listener.getsockname()
        own_url = f"http://{host}:{port}" if playground else settings.public_url
        links = Links(store.engine, own_url, settings.link_hours)
        if peers:
            client = await stack.enter_async_context(Client(peers, lambda: len(replica.alive)))
            fronts["teams"] = _teams(settings, core, inbox, client, links)
        queue = await stack.enter_async_context(Queue(inbox, replica, copies, fronts))
        health = Health(inbox, replica, runner.sandbox, settings.metrics_token)
        await stack.enter_async_context(_chores(settings, store, queue, copies, health))

        downloads = Downloads(core, inbox, copies)
        app, page = web.Application(), Routes(chat, queue, downloads, settings.max_file_mb)
        app.add_routes([*health.routes(), *public.routes(settings)])
        if peers:
            app.router.add_post("/api/messages", endpoint.Endpoint(peers, queue).receive)
            limits = Limits(settings.max_files, settings.max_file_mb)
            to_teams = uploads.question_in, uploads.arrival
            app.add_routes(Linked(links, downloads, inbox, queue, limits, *to_teams).routes())
        if not settings.credentials:
            page.add_to(app)
        stop = _stop_signal()
        await stack.enter_async_context(_serving(app, listener))
        gc.freeze()  # or each full collection walks every library, and stalls requests for 90 ms
        if peers:
            print(say("listening", url=f"http://{host}:{port}/api/messages"), flush=True)
        if not settings.credentials:
            print(say("open_chat", url=page.address(port)), flush=True)
        await stop.wait()


def _open_store(settings: Settings, stack: AsyncExitStack) -> Store:
    folder = wiring.data_folder(settings)
    if settings.files_url or not settings.database_url:  # otherwise replicas share it
        stack.enter_context(alone_in(folder))
    database.migrate(engine := database.connect(folder, settings.database_url))
    return Store(engine, wiring.files_of(settings))


def _teams(settings: Settings, core: Core, inbox: Inbox, client: Client, links: Links) -> Turns:
    delivery, gate = Delivery(client, links), Gate(settings, inbox, client)
    intake = Intake(core, inbox, gate, Attachments(client, settings), delivery)
    return Turns(core, inbox, Cards(core.store), intake, delivery)


@asynccontextmanager
async def _chores(
    settings: Settings, store: Store, queue: Queue, copies: Copies, health: Health
) -> AsyncIterator[None]:
    expire = partial(asyncio.to_thread, erasing.expire, store, settings.retention_days)
    async with (
        every(1, "takeover", queue.take_over),
        every(2, "copies", copies.tidy),
        every(5, "health", health.look),
        every(60, "ended turns", queue.delete_ended),
        every(3600, "resends", queue.sweep),
        every(3600, "retention", expire),
    ):
        yield


def _bind(settings: Settings, playground: bool, port: int) -> socket.socket:
    for_chat = LOOPBACK if playground else str(settings.chat_listen_on)
    try:
        return socket.create_server((EVERYWHERE if settings.credentials else for_chat, port))
    except OSError as error:
        why = os.strerror(error.errno or 0).lower()
        raise Problem("port_refused", port=port, why=why) from None


@asynccontextmanager
async def _serving(app: web.Application, listener: socket.socket) -> AsyncIterator[None]:
    server = web.AppRunner(app, access_log=None, shutdown_timeout=5)
    await server.setup()
    try:
        await web.SockSite(server, listener).start()
        yield
    finally:
        await server.cleanup()


def _stop_signal() -> asyncio.Event:
    """A second signal, or a drain that hangs, ends as a crash does: every turn resumes later."""
    stop, deadline = asyncio.Event(), threading.Timer(DRAIN_SECONDS + 7, os._exit, [1])
    deadline.daemon = True

    def stopping() -> None:
        if stop.is_set():
            os._exit(1)
        stop.set()
        deadline.start()

    signals.on_stop(stopping)
    return stop
