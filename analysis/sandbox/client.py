"""Run a job in the sandbox. There is no other way to run one, and no unconfined mode."""

import asyncio
import json
import math
import os
import socket
import sys
import tempfile
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, Self, TypeVar

from pydantic import TypeAdapter

from analysis.data import Data
from analysis.results import Problem
from analysis.sandbox.forks import ForkServer, library_folders

Mode = Literal["landlock", "seccomp"]
Reason = Literal["time", "memory", "output", "crash", "setup"]
Jobs = tuple[str, ...]
Result = TypeVar("Result")

MB = 1 << 20
SELF_TEST = "analysis.sandbox.selftest"


@dataclass(frozen=True)
class Limits:
    seconds: float
    memory: int
    reply_size: int = 8 * MB
    file_size: int = 0


class Stopped(Exception):
    """The job gave no usable result."""

    def __init__(self, reason: Reason, detail: str = "") -> None:
        super().__init__(detail or reason)
        self.reason, self.detail = reason, detail


class Envelope(Data):
    result: Any = None
    stopped: Reason | None = None
    detail: str = ""


class Sandbox:
    """Libraries start loading at once; `async with` waits for them and for the self-test.

    A job that is not among `jobs` gets a fork server of its own, when it is first asked for.
    """

    def __init__(
        self, jobs: Sequence[str], runs: int = 1, modes: Sequence[Mode] = ("landlock", "seccomp")
    ) -> None:
        if sys.platform != "linux":
            raise Problem("not_linux")
        self._jobs = (SELF_TEST, *jobs)
        self._modes = modes
        self._places = asyncio.Semaphore(runs)
        self._starting: dict[Jobs, asyncio.Lock] = defaultdict(asyncio.Lock)
        self.mode = modes[0]
        self._servers = {self._jobs: self._new_server(self._jobs)}

    async def __aenter__(self) -> Self:
        failures = []
        for mode in self._modes:
            self.mode = mode
            if not (failure := await self._self_test()):
                return self
            failures.append(f"{mode} mode: {failure}")
            self._close()
        raise Problem("no_sandbox", why="; ".join(failures))

    async def __aexit__(self, *_: object) -> None:
        self._close()

    async def check(self) -> bool:
        return (await self._ready(self._jobs)).alive

    async def run(
        self,
        job: str,
        request: object,
        files: Sequence[int],
        limits: Limits,
        expect: TypeAdapter[Result],
    ) -> Result:
        """Raises Stopped if a limit is hit, or the reply, which is untrusted, is not `expect`."""
        order = {
            "job": job,
            "request": request,
            "memory": limits.memory,
            "cpu_seconds": math.ceil(limits.seconds) + 1,  # in case our own clock is held up
            "file_size": limits.file_size,
        }
        try:
            reply = await self._dispatch(job, json.dumps(order).encode(), files, limits)
        except TimeoutError:
            raise Stopped("time") from None
        except OSError as error:
            raise Stopped("crash", str(error)) from None
        return _unpack(reply, expect)

    async def _dispatch(
        self, job: str, order: bytes, files: Sequence[int], limits: Limits
    ) -> bytes:
        while True:
            # Before taking a place, so that one server's start holds up no other server's runs.
            server = await self._ready(self._jobs if job in self._jobs else (job,))
            async with self._places:
                if server.alive:  # it may have died during the wait for a place
                    return await _exchange(server, order, files, limits)

    async def _ready(self, jobs: Jobs) -> ForkServer:
        async with self._starting[jobs]:
            if jobs in self._servers and not self._servers[jobs].alive:
                self._servers.pop(jobs).close()
            if jobs not in self._servers:
                self._servers[jobs] = self._new_server(jobs)
            server = self._servers[jobs]
            await server.ready()
            return server

    def _new_server(self, jobs: Jobs) -> ForkServer:
        return ForkServer(jobs, library_folders() if self.mode == "landlock" else [])

    def _close(self) -> None:
        for server in self._servers.values():
            server.close()

    async def _self_test(self) -> str:
        """Why this mode does not hold, if it does not."""
        with tempfile.TemporaryDirectory() as folder:
            canary = Path(folder, "canary")
            canary.touch()  # noqa: ASYNC240 (once, at start-up)
            request = {"canary": str(canary), "pid": os.getpid(), "too_much": 512 * MB}
            limits = Limits(seconds=30, memory=256 * MB)
            try:
                escapes = await self.run(SELF_TEST, request, [], limits, TypeAdapter(list[str]))
            except Stopped as stopped:
                return str(stopped)
        return f"confined code could {', '.join(escapes)}" if escapes else ""


async def _exchange(
    server: ForkServer, order: bytes, files: Sequence[int], limits: Limits
) -> bytes:
    loop, reply = asyncio.get_running_loop(), bytearray()
    with server.worker() as channel:
        async with asyncio.timeout(limits.seconds):
            socket.send_fds(channel, [b"."], files)
            await loop.sock_sendall(channel, order)
            channel.shutdown(socket.SHUT_WR)
            while chunk := await loop.sock_recv(channel, MB):
                reply += chunk
                if len(reply) > limits.reply_size:
                    raise Stopped("output")
    return bytes(reply)


def _unpack(reply: bytes, expect: TypeAdapter[Result]) -> Result:
    try:
        envelope = Envelope.model_validate_json(reply)
        if envelope.stopped:
            raise Stopped(envelope.stopped, envelope.detail[:200])
        return expect.validate_python(envelope.result)
    except ValueError:
        raise Stopped("crash") from None
