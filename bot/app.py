"""`sheetmate serve`: the aiohttp app, and everything that it keeps open while it runs."""

import asyncio
import gc
import logging
import os
import socket
import threading
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager, suppress

from aiohttp import web

from analysis.results import Problem
from analysis.runner import Runner
from bot import signals, wiring
from bot.settings import Settings
from bot.storage import database
from bot.storage.cards import Cards
from bot.storage.claims import Claim, claim_on
from bot.storage.conversations import Store
from bot.storage.inbox import Inbox
from bot.storage.links import Links
from bot.storage.queue import DRAIN_SECONDS, FrontEnd, Queue
from bot.teams import endpoint, trust, uploads
from bot.teams.attachments import Attachments
from bot.teams.client import Client
from bot.teams.delivery import Delivery
from bot.teams.turns import Turns
from bot.web import public
from bot.web.chat import Chat
from bot.web.downloads import Downloads
from bot.web.linked import Linked
from bot.web.routes import Routes
from bot.web.uploads import Limits
from cards.wording import say

log = logging.getLogger(__name__)

LOOPBACK, EVERYWHERE = "127.0.0.1", "0.0.0.0"


async def serve(settings: Settings, runner: Runner, port: int, playground: bool) -> None:
    _configure_logging()
    peers = trust.choose(settings, playground=playground)
    async with AsyncExitStack() as stack:
        folder = wiring.data_folder(settings)
        engine = database.connect(folder, settings.database_url)
        claim = stack.enter_context(claim_on(engine, folder))
        listener = stack.enter_context(_bind(settings, playground, port))  # before any download
        database.migrate(engine)
        store, inbox = Store(engine, folder), Inbox(engine, folder)
        inbox.drop_strays()
        core = await stack.enter_async_context(wiring.open_core(settings, runner, store))
        log.info("Generated code runs in the %s sandbox", runner.sandbox.mode)

        chat = Chat(core, inbox)
        fronts: dict[str, FrontEnd] = {"web": chat}
        host, port = listener.getsockname()
        own_url = f"http://{host}:{port}" if playground else settings.public_url
        links = Links(engine, own_url, settings.link_hours)
        if peers:
            client = await stack.enter_async_context(Client(peers))
            attachments, delivery = Attachments(client, settings), Delivery(client, links)
            fronts["teams"] = Turns(core, inbox, Cards(store), attachments, delivery)
        queue = Queue(inbox, fronts)
        working = await stack.enter_async_context(AsyncExitStack())  # closes after the server

        downloads, limits = Downloads(core, inbox), Limits(settings.max_files, settings.max_file_mb)
        app, page = web.Application(), Routes(chat, queue, downloads, settings.max_file_mb)
        app.add_routes(public.routes(engine, settings.organisation))
        if peers:
            app.router.add_post("/api/messages", endpoint.Endpoint(peers, queue).receive)
            back = uploads.question_in, uploads.arrival
            app.add_routes(Linked(links, downloads, inbox, queue, limits, *back).routes())
        if not settings.credentials:
            page.add_to(app)
        stop = _stop_signal()
        await stack.enter_async_context(_serving(app, listener))
        if peers:
            print(say("listening", url=f"http://{host}:{port}/api/messages"), flush=True)
        if not settings.credentials:
            print(say("open_chat", url=page.address(port)), flush=True)
        await _work(queue, claim, working, stop)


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


async def _work(queue: Queue, claim: Claim, stack: AsyncExitStack, stop: asyncio.Event) -> None:
    """Run turns until stopped. While another process does, messages are only stored."""
    if not await asyncio.to_thread(claim):
        log.info("Another Sheetmate is answering from this database; waiting to take over")
    while not await asyncio.to_thread(claim):
        if await _stops_soon(stop):
            return
    await stack.enter_async_context(queue)
    gc.freeze()  # or each full collection walks every library, and stalls requests for 90 ms
    while not await _stops_soon(stop):
        if await asyncio.to_thread(claim) is False:
            raise Problem("database_taken")


async def _stops_soon(stop: asyncio.Event) -> bool:
    with suppress(TimeoutError):
        await asyncio.wait_for(stop.wait(), 1)
    return stop.is_set()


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


def _configure_logging() -> None:
    # Libraries stay at WARNING: below that they log addresses, some of which are signed.
    logging.basicConfig(format="%(asctime)s %(levelname)s %(name)s: %(message)s", force=True)
    for package in ("bot", "analysis"):
        logging.getLogger(package).setLevel(logging.INFO)
