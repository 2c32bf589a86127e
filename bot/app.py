"""`sheetmate serve`: the aiohttp app, and everything that it keeps open while it runs."""

import asyncio
import fcntl
import gc
import logging
import os
import signal
from collections.abc import Iterator
from contextlib import AsyncExitStack, contextmanager
from pathlib import Path

import sqlalchemy as sa
from aiohttp import web

from analysis.results import Problem
from analysis.runner import Runner
from bot import wiring
from bot.settings import Settings
from bot.storage.conversations import Store
from bot.storage.database import open_lasting
from bot.storage.inbox import Inbox
from bot.storage.queue import Queue
from bot.teams import endpoint, trust
from bot.teams.attachments import Attachments
from bot.teams.client import Client
from bot.teams.turns import Turns

log = logging.getLogger(__name__)


async def serve(settings: Settings, runner: Runner, port: int, playground: bool) -> None:
    _configure_logging()
    peers = trust.choose(settings, playground=playground)
    async with AsyncExitStack() as stack:
        folder = stack.enter_context(_own(settings.data_dir))
        engine = open_lasting(folder)
        store, inbox = Store(engine, folder), Inbox(engine, folder)
        core = await stack.enter_async_context(wiring.open_core(settings, runner, store))
        log.info("Generated code runs in the %s sandbox", runner.sandbox.mode)
        client = await stack.enter_async_context(Client(peers))
        turns = Turns(core, inbox, client, Attachments(client, settings))
        queue = await stack.enter_async_context(Queue(inbox, turns.intake, turns.answer))

        server = web.AppRunner(_app(peers, queue, engine), access_log=None)
        await server.setup()
        stack.push_async_callback(server.cleanup)
        await web.TCPSite(server, peers.listen_on, port).start()
        gc.freeze()  # or each full collection walks every library, and stalls requests for 90 ms
        host, port = server.addresses[0][:2]
        print(f"Listening on http://{host}:{port}/api/messages", flush=True)
        await _until_stopped()


def _app(peers: trust.Peers, queue: Queue, engine: sa.Engine) -> web.Application:
    async def alive(_: web.Request) -> web.Response:
        return web.Response(text="ok")

    async def ready(_: web.Request) -> web.Response:
        try:
            await asyncio.to_thread(_ping, engine)
        except sa.exc.SQLAlchemyError:
            return web.Response(status=503, text="the database does not answer")
        return web.Response(text="ok")

    app = web.Application()
    app.router.add_post("/api/messages", endpoint.Endpoint(peers, queue).receive)
    app.router.add_get("/healthz", alive)
    app.router.add_get("/readyz", ready)
    return app


def _ping(engine: sa.Engine) -> None:
    with engine.connect() as db:
        db.exec_driver_sql("SELECT 1 FROM conversations LIMIT 1")


@contextmanager
def _own(folder: Path) -> Iterator[Path]:
    """Two bots on one folder would each take the other's running turns for crashed ones."""
    wiring.keep_from_sandbox(folder)
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    with (folder / "lock").open("w") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise Problem("data_dir_busy", path=str(folder)) from None
        os.umask(0o077)  # the folder may be one that others can enter
        yield folder.resolve()


async def _until_stopped() -> None:
    stop = asyncio.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        asyncio.get_running_loop().add_signal_handler(number, stop.set)
    await stop.wait()


def _configure_logging() -> None:
    # Libraries stay at WARNING: below that they log addresses, some of which are signed.
    logging.basicConfig(format="%(asctime)s %(levelname)s %(name)s: %(message)s")
    for package in ("bot", "analysis"):
        logging.getLogger(package).setLevel(logging.INFO)
