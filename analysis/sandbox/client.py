"""Run a job in the sandbox. There is no other way to run one, and no unconfined mode."""

import asyncio
import json
import math
import os
import socket
import sys
import tempfile
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal, Self, TypeVar

from pydantic import TypeAdapter

from analysis.meter import meter, stage
from analysis.results import Problem
from analysis.sandbox import ORDER
from analysis.sandbox.admission import Admission
from analysis.sandbox.budget import memory_budget
from analysis.sandbox.forks import ForkServer, library_folders
from analysis.sandbox.replies import Envelope, opened, result_in
from analysis.sandbox.replies import Reason as Reason
from analysis.sandbox.replies import Stopped as Stopped

Mode = Literal["landlock", "seccomp"]
Jobs = tuple[str, ...]
Result = TypeVar("Result")

MB = 1 << 20
LONG_WAIT = 0.15  # seconds
SELF_TEST = "analysis.sandbox.selftest"


@dataclass(frozen=True)
class Limits:
    seconds: float
    memory: int
    reply_size: int = 8 * MB
    file_size: int = 0
    reply_values: float = math.inf
    """Checking a reply holds the bot up, and goes by its values rather than its bytes."""


class Sandbox:
    """Libraries start loading at once; `async with` waits for them and for the self-test.

    A job that is not among `jobs` gets a fork server of its own, when it is first asked for.
    At most `runs` go at once, and their memory limits add up to at most `memory` bytes.
    """

    def __init__(
        self,
        jobs: Sequence[str],
        runs: int = 1,
        modes: Sequence[Mode] = ("landlock", "seccomp"),
        memory: int | None = None,
    ) -> None:
        if sys.platform != "linux":
            raise Problem("not_linux")
        self._jobs = (SELF_TEST, *jobs)
        self._modes = modes
        self.memory = memory or memory_budget()
        self._admission = Admission(runs, self.memory)
        self._has_ended, self._expected = False, 0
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
        self._has_ended = True
        self._close()

    async def check(self) -> bool:
        """True if the main fork server is up, or could be started again. It takes no place."""
        try:
            return (await self._ready(self._jobs)).alive
        except Stopped:
            return False

    @contextmanager
    def expecting(self) -> Iterator[None]:
        """Around a wait for a run. If it lasts, and nothing else goes on, a worker warms up."""

        def forewarn() -> None:
            is_quiet = self._admission.is_idle and self._expected == 1
            if is_quiet and (server := self._servers.get(self._jobs)):
                server.forewarn()

        timer = asyncio.get_running_loop().call_later(LONG_WAIT, forewarn)
        self._expected += 1
        try:
            yield
        finally:
            self._expected -= 1
            timer.cancel()

    async def run(
        self,
        job: str,
        request: object,
        files: Sequence[int],
        limits: Limits,
        expect: TypeAdapter[Result],
        timed_as: str = "run",
    ) -> Result:
        """Raises Stopped if a limit is hit, or the reply, which is untrusted, is not `expect`."""
        try:
            envelope = await self._dispatch(job, request, files, limits, timed_as)
            return result_in(envelope, expect, limits.reply_values)
        except Stopped as stopped:
            meter().stops[stopped.reason] += 1
            raise

    async def _dispatch(
        self, job: str, request: object, files: Sequence[int], limits: Limits, timed_as: str
    ) -> Envelope:
        while True:
            # Before taking a place, so that one server's start holds up no other server's runs.
            with stage("sandbox_wait"):
                server = await self._ready(self._jobs if job in self._jobs else (job,))
            ticket = self._admission.join(meter().person, limits.memory)
            try:
                with stage("sandbox_wait"):
                    await ticket.admitted.wait()
                if server.alive:  # it may have died during the wait for a place
                    granted = replace(limits, memory=ticket.memory)
                    with stage(timed_as):
                        return await _attempt(server, _order(job, request, granted), files, granted)
            finally:
                self._admission.leave(ticket)

    async def _ready(self, jobs: Jobs) -> ForkServer:
        async with self._starting[jobs]:
            if self._has_ended:
                raise Stopped("crash", "the sandbox has ended")
            if jobs in self._servers and not self._servers[jobs].alive:
                self._servers.pop(jobs).close()
            try:
                if jobs not in self._servers:
                    self._servers[jobs] = self._new_server(jobs)
                await self._servers[jobs].ready()
            except OSError as error:
                raise _failure(self._servers.get(jobs), error) from None
            return self._servers[jobs]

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


def _order(job: str, request: object, limits: Limits) -> bytes:
    order = {
        "job": job,
        "request": request,
        "memory": limits.memory,
        "cpu_seconds": math.ceil(limits.seconds) + 1,  # in case our own clock is held up
        "file_size": limits.file_size,
    }
    return json.dumps(order).encode()


async def _attempt(
    server: ForkServer, order: bytes, files: Sequence[int], limits: Limits
) -> Envelope:
    try:
        worker = server.take()
        try:
            async with asyncio.timeout(limits.seconds):
                if envelope := opened(await _exchange(worker.channel, order, files, limits)):
                    return envelope
                raise Stopped("killed" if await server.post_mortem(worker) else "crash")
        finally:
            server.dismiss(worker)
    except TimeoutError:
        raise Stopped("time") from None
    except OSError as error:
        raise _failure(server, error) from None


async def _exchange(
    channel: socket.socket, order: bytes, files: Sequence[int], limits: Limits
) -> bytes:
    loop, reply = asyncio.get_running_loop(), bytearray()
    with suppress(ConnectionError):  # the worker has gone, and its reply is short
        socket.send_fds(channel, [ORDER], files)
        await loop.sock_sendall(channel, order)
        channel.shutdown(socket.SHUT_WR)
        while chunk := await loop.sock_recv(channel, MB):
            reply += chunk
            if len(reply) > limits.reply_size:
                raise Stopped("output")
    return bytes(reply)


def _failure(server: ForkServer | None, error: OSError) -> Stopped:
    return Stopped("killed" if server and server.was_killed else "crash", str(error))
