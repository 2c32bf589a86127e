"""The bot's handle on one fork server: start it, and have it fork and kill workers."""

import asyncio
import itertools
import json
import os
import signal
import socket
import subprocess
import sys
import sysconfig
import weakref
import zoneinfo
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import analysis
from analysis.sandbox import EXPECT_ONE

# One thread and the system allocator, so that the memory limit measures real use.
ENVIRONMENT = {
    "ARROW_DEFAULT_MEMORY_POOL": "system",
    "ARROW_IO_THREADS": "1",
    "JE_ARROW_MALLOC_CONF": "background_thread:false",
    "MALLOC_ARENA_MAX": "1",
    "MALLOC_MMAP_THRESHOLD_": str(32 << 20),
    "MALLOC_TRIM_THRESHOLD_": str(256 << 20),
    "MPLBACKEND": "agg",
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "PYTHONUTF8": "1",
    "TZ": "UTC",
}


def library_folders() -> list[Path]:
    """All that a worker may read under Landlock. Never a checkout's root, where `.env` lives."""
    packages = [p for p in sys.path if Path(p).name in ("site-packages", "dist-packages")]
    folders: list[str | Path] = [
        sysconfig.get_path("stdlib"),
        Path(sys.base_prefix, "lib"),
        "/usr/lib",
        *analysis.__path__,
        *packages,
        *zoneinfo.TZPATH,
    ]
    return [Path(folder).resolve() for folder in folders if Path(folder).is_dir()]


def library_holding(path: Path) -> Path | None:
    """The readable folder that `path` is in, or would be. Like Landlock, it goes by inode."""
    real = path.resolve()
    above = [each for each in (real, *real.parents) if os.access(each, os.F_OK)]
    return next((each for each in library_folders() if any(map(each.samefile, above))), None)


class Worker(NamedTuple):
    name: bytes
    channel: socket.socket


class ForkServer:
    """With no `readable` folders its workers are sealed: they can open no file at all."""

    def __init__(self, jobs: Sequence[str], readable: Sequence[Path]) -> None:
        self._control, theirs = socket.socketpair(socket.AF_UNIX, socket.SOCK_SEQPACKET)
        arguments = json.dumps([jobs, [str(folder) for folder in readable]])
        with theirs:
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-m", "analysis.sandbox.server", arguments],
                stdin=theirs.fileno(),
                stdout=subprocess.DEVNULL,
                env=ENVIRONMENT | {"PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))},
                cwd="/",
                start_new_session=True,
            )
        weakref.finalize(self, self._process.kill)  # for a command that fails while this loads
        self._control.setblocking(False)
        self._names = (b"%d" % number for number in itertools.count())
        self._spare: Worker | None = None

    @property
    def alive(self) -> bool:
        return self._process.poll() is None

    @property
    def was_killed(self) -> bool:
        return self._process.poll() == -signal.SIGKILL

    async def ready(self) -> None:
        """Wait for the libraries to load."""
        if self._spare is None:
            if not await asyncio.get_running_loop().sock_recv(self._control, 8):
                self.close()
                raise OSError("the fork server did not start")
            self._spare = self._fork()

    def take(self) -> Worker:
        """A worker that was forked ahead of need. It serves once, and must then be dismissed."""
        worker, self._spare = self._spare or self._fork(), self._fork()
        return worker

    def forewarn(self) -> None:
        with suppress(OSError):  # if it has died, whoever takes it finds that out
            if self._spare:
                self._spare.channel.send(EXPECT_ONE)

    def dismiss(self, worker: Worker) -> None:
        if worker.channel.fileno() >= 0:
            worker.channel.close()
            with suppress(OSError):  # if the server has died, so has the worker
                self._control.send(worker.name)

    async def post_mortem(self, worker: Worker) -> bool:
        """Dismiss one that broke off. True if it was killed, rather than ending by its own act."""
        with self._send(worker.name) as answer:
            worker.channel.close()
            if status := await asyncio.get_running_loop().sock_recv(answer, 8):
                return int(status) == -signal.SIGKILL
        self.close()
        raise OSError("the fork server has died")

    def close(self) -> None:
        self._process.kill()
        self._process.wait()
        self._control.close()
        if self._spare:
            self._spare.channel.close()

    def _fork(self) -> Worker:
        name = next(self._names)
        return Worker(name, self._send(name))

    def _send(self, name: bytes) -> socket.socket:
        """With one end of a new socket. Returns the other."""
        ours, theirs = socket.socketpair()
        with theirs:
            try:
                socket.send_fds(self._control, [name], [theirs.fileno()])
            except OSError as error:
                ours.close()
                if isinstance(error, ConnectionError):  # it is dying, and may still look alive
                    self.close()
                raise
        ours.setblocking(False)
        return ours
