"""The tests' stand-ins for Microsoft's services, with a clock on the cards that arrive."""

import queue
import tempfile
import time
import uuid
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

import requests
from aiohttp import web

from bench.accuracy import ROOT
from bench.speed import files
from bench.speed.model import Scripted
from tests.standins.cloud import Cloud
from tests.standins.connector import Connector
from tests.standins.program import PUBLIC_URL, Bot, environment
from tests.standins.teams import WORKING, Card

SETTINGS = {
    "PYTHONPATH": str(ROOT),  # this checkout, whichever is installed
    "SHEETMATE_MAX_TURNS": "1000",
    "SHEETMATE_MESSAGES_PER_MINUTE": "100000",
    "SHEETMATE_MESSAGES_WAITING": "100000",
}
# Teams takes 8 sends in 2 seconds from a chat or channel, and 60 in 30. A turn makes two.
PAUSE = 1
PATIENCE = 900


class Clocked(Connector):
    """Waiting on `arrivals` costs nothing, where polling for cards would slow what is timed."""

    def __init__(self, identity):
        super().__init__(identity)
        self.arrivals = defaultdict(queue.SimpleQueue)

    def routes(self):
        def noting(handler):
            async def handle(request):
                await request.read()
                at, response = time.monotonic(), await handler(request)
                if request.method != "GET":
                    card = Card((await request.json())["attachments"][0]["content"])
                    self.arrivals[request.match_info["conversation"]].put((at, card))
                return response

            return handle

        return [web.route(x.method, x.path, noting(x.handler)) for x in super().routes()]


class Stage(Cloud):
    """All that a part runs on, and the options that it was given."""

    def __init__(self, folder, options):
        self.folder, self.options = folder, options
        super().__init__(folder)

    async def _start(self):
        self.connector, self.model = Clocked(self.identity), Scripted(self.options.delay)
        await super()._start()

    def new_folder(self):
        return Path(tempfile.mkdtemp(dir=self.folder))

    def file(self, rows, kind="csv"):
        return files.made(self.options.cache, kind, rows)

    def environment(self, **settings):
        return environment(self, **SETTINGS | settings)

    def bot(self, **settings):
        """A cold start, so that its sandbox is among its own children."""
        settings = SETTINGS | {"SHEETMATE_PUBLIC_URL": PUBLIC_URL} | settings
        return Bot(self, self.new_folder(), cold=True, **settings)


@dataclass
class Turn:
    started: float
    acknowledged: float
    shown: float
    """When its first card came."""
    ended: float
    card: Card


class Member:
    """Someone who asks in one conversation, and is no other conversation's member."""

    def __init__(self, chat):
        self.chat, self._ended, chat.person = chat, 0, str(uuid.uuid4())
        self._http = requests.Session()
        self._http.trust_env = False

    def rest(self):
        time.sleep(max(self._ended + PAUSE - time.monotonic(), 0))

    def ask(self, text, attached=None, cards=1):
        """`attached` is files' contents by name. The turn ends with the last of so many cards."""
        cloud, activity = self.chat.cloud, self.chat.compose(text, attached)
        arrivals = cloud.connector.arrivals[self.chat.id]
        signed = {"Authorization": cloud.identity.sign(activity["serviceUrl"])}
        self.rest()
        started, url = time.monotonic(), f"{self.chat.bot.url}/api/messages"
        self._http.post(url, json=activity, headers=signed, timeout=PATIENCE).raise_for_status()
        acknowledged, times = time.monotonic(), []
        while cards:
            self._ended, card = arrivals.get(timeout=PATIENCE)
            times.append(self._ended)
            cards -= not card.text.endswith(WORKING)
        return Turn(started, acknowledged, times[0], self._ended, card)
