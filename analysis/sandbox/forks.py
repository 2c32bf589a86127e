"""The bot's handle on one fork server: start it, and have it fork and kill workers."""

import asyncio
import itertools
import json
import os
import socket
import subprocess
import sys
import sysconfig
import weakref
import zoneinfo
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

import analysis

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
        self._spare: tuple[bytes, socket.socket] | None = None

    @property
    def alive(self) -> bool:
        return self._process.poll() is None

    async def ready(self) -> None:
        """Wait for the libraries to load."""
        if self._spare is None:
            if not await asyncio.get_running_loop().sock_recv(self._control, 8):
                raise OSError("the fork server did not start")
            self._spare = self._fork()

    @contextmanager
    def worker(self) -> Iterator[socket.socket]:
        """The socket of a worker that was forked ahead of need, and is killed after one use."""
        (name, channel), self._spare = self._spare or self._fork(), self._fork()
        try:
            yield channel
        finally:
            channel.close()
            with suppress(OSError):  # if the server has died, so has the worker
                self._control.send(name)

    def close(self) -> None:
        self._process.kill()
        self._process.wait()
        self._control.close()
        if self._spare:
            self._spare[1].close()

    def _fork(self) -> tuple[bytes, socket.socket]:
        name, (ours, theirs) = next(self._names), socket.socketpair()
        with theirs:
            socket.send_fds(self._control, [name], [theirs.fileno()])
        ours.setblocking(False)
        return name, ours
