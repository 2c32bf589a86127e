"""The two models: a scripted one that notes its times, and Sheetmate's real local one."""

import asyncio
import itertools
import json
import os
import subprocess
import sys
import time
from contextlib import contextmanager
from dataclasses import dataclass

import requests
from aiohttp import web

from bench.speed.processes import end
from tests.standins.model import completion


@dataclass
class Call:
    messages: list
    received: float
    replied: float


class Scripted:
    """Unlike the tests' model it takes any client's request, and can stream."""

    def __init__(self, delay):
        self.delay, self.calls = delay, []

    def routes(self):
        return [web.post("/v1/chat/completions", self._complete)]

    def play(self, *replies):
        """Say these in turn, over and over. A function is given the last message to reply to."""
        self._replies, self.calls = itertools.cycle(replies), []

    @property
    def seconds(self):
        """How long it has kept its callers waiting since `play`."""
        return sum(call.replied - call.received for call in self.calls)

    async def _complete(self, request):
        body, received = await request.json(), time.monotonic()
        reply = next(self._replies)
        text = reply(body["messages"][-1]["content"]) if callable(reply) else reply
        await asyncio.sleep(self.delay)
        self.calls.append(Call(body["messages"], received, time.monotonic()))
        about = {"id": "scripted", "created": 0, "model": body["model"]}
        about["usage"] = {"prompt_tokens": 1, "completion_tokens": 1, "total_tokens": 2}
        whole = about | completion(text) | {"object": "chat.completion"}
        if not body.get("stream"):
            return web.json_response(whole)
        (choice,) = whole["choices"]
        choice["delta"] = choice.pop("message")
        events = f"data: {json.dumps(whole | {'object': 'chat.completion.chunk'})}\n\n"
        return web.Response(text=f"{events}data: [DONE]\n\n", content_type="text/event-stream")


@dataclass
class Local:
    name: str
    url: str
    key: str

    @property
    def settings(self):
        return {"OPENAI_BASE_URL": self.url, "OPENAI_API_KEY": self.key}

    def tokens(self, messages):
        prompt = self._post("/apply-template", messages=messages)["prompt"]
        return self._post("/tokenize", content=prompt, parse_special=True)["tokens"]

    def forget(self):
        """Its one slot holds the last prompt, which must not help the next system."""
        messages = [{"role": role, "content": "-"} for role in ("system", "user")]
        self._post("/v1/chat/completions", messages=messages, max_tokens=1)

    def _post(self, path, **body):
        with requests.Session() as http:
            http.trust_env, http.headers["Authorization"] = False, f"Bearer {self.key}"
            response = http.post(self.url.removesuffix("/v1") + path, json=body, timeout=900)
        response.raise_for_status()
        return response.json()


@contextmanager
def local_model():
    """As Sheetmate serves it: SHEETMATE_LOCAL_MODEL, or else the one that it downloads."""
    file = os.environ.get("SHEETMATE_LOCAL_MODEL")
    command = [sys.executable, "-m", "bot.local.server", *([file] if file else [])]
    server = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    try:
        if "url" not in (serving := json.loads(server.stdout.readline() or "{}")):
            sys.exit(f"The local model did not start: {serving}")
        yield Local(**serving)
    finally:
        end(server)
