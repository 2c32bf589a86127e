"""The fork server, and the short life of each worker that it forks.

The server is started with an empty environment and never sees a request or a user's file, so a
worker inherits warm libraries and nothing else.
"""

import errno
import gc
import importlib
import json
import os
import select
import signal
import socket
import sys
from collections.abc import Iterable, Mapping
from contextlib import suppress
from itertools import chain
from pathlib import Path
from types import ModuleType
from typing import Any, NoReturn

from analysis.sandbox import CONFINED, DISK_FULL, EXPECT_ONE, NOT_CONFINED, kernel

CHANNEL = 3
MOST_FILES = 253  # what Linux passes in one message


def serve(control: socket.socket, jobs: Mapping[str, ModuleType], readable: list[Path]) -> None:
    """A new name means "fork a worker on this socket".

    The name again means "kill it", and a socket that comes with it is told how the worker ended.
    """
    workers: dict[bytes, int] = {}
    control.send(b"ready")
    while True:
        name, channels, _, _ = socket.recv_fds(control, 64, 1)
        if not name:
            return
        if name not in workers:
            workers[name] = os.fork() or work(channels[0], jobs, readable)
        else:
            # Only this process reaps workers, so the id cannot have passed to another.
            os.kill(workers[name], signal.SIGKILL)
            _, status = os.waitpid(workers.pop(name), 0)
            with suppress(OSError, IndexError):  # nobody asked, or they have given up
                os.write(channels[0], b"%d" % os.waitstatus_to_exitcode(status))
        for channel in channels:
            os.close(channel)


def work(channel: int, jobs: Mapping[str, ModuleType], readable: list[Path]) -> NoReturn:
    try:
        _keep_only(channel)
        with os.fdopen(CHANNEL, "wb") as output:
            output.write(_reply(jobs, readable))
    finally:
        os._exit(0)


def _reply(jobs: Mapping[str, ModuleType], readable: list[Path]) -> bytes:
    try:
        order, files = _confine(jobs, readable)
    except OSError as error:
        return NOT_CONFINED + str(error).encode()
    os.write(CHANNEL, CONFINED)
    try:
        return json.dumps({"result": jobs[order["job"]].run(order["request"], files)}).encode()
    except MemoryError:
        return b'{"stopped": "memory"}'
    except Exception as error:
        return json.dumps(_why(error)).encode()


def _why(error: Exception) -> dict[str, str]:
    if isinstance(error, OSError) and error.errno in (errno.ENOMEM, *DISK_FULL):
        return {"stopped": "disk" if error.errno in DISK_FULL else "memory"}
    # Its text may quote the file, and this gets logged.
    kind = next(each for each in type(error).__mro__ if each.__module__ == "builtins")
    return {"stopped": "crash", "detail": kind.__name__}


def _confine(jobs: Mapping[str, ModuleType], readable: list[Path]) -> tuple[Any, list[int]]:
    """Get ready, wait for an order, and take on its limits before any file is touched."""
    try:
        size = kernel.address_space()
        kernel.die_first()
        kernel.drop_privileges()
        if readable:
            kernel.read_only(readable)
        for job in jobs.values():
            job.prepare(sealed=not readable)
    finally:
        order, files = _receive(jobs.values())  # even a failure is heard only as a reply
    kernel.limit(size + order["memory"], order["cpu_seconds"], order["file_size"])
    kernel.filter_calls(may_open=bool(readable))
    return order, files


def _receive(jobs: Iterable[ModuleType]) -> tuple[Any, list[int]]:
    steps = chain.from_iterable(job.rehearse() for job in jobs if hasattr(job, "rehearse"))
    with socket.socket(fileno=os.dup(CHANNEL)) as channel, channel.makefile("rb") as rest:
        while (first := socket.recv_fds(channel, 1, MOST_FILES))[0] == EXPECT_ONE:
            for _ in steps:
                if select.select([channel], [], [], 0)[0]:
                    break
        return json.load(rest), first[1]


def _keep_only(channel: int) -> None:
    null = os.open(os.devnull, os.O_RDWR)
    for standard in range(3):
        os.dup2(null, standard)
    os.dup2(channel, CHANNEL)
    os.closerange(CHANNEL + 1, os.sysconf("SC_OPEN_MAX"))


def main() -> None:
    names, folders = json.loads(sys.argv[1])
    gc.disable()  # imports make no garbage, and looking for it takes a quarter of their time
    jobs = {name: importlib.import_module(name) for name in names}
    for job in jobs.values():
        job.preload(sealed=not folders)
    gc.freeze()
    gc.enable()
    serve(socket.socket(fileno=0), jobs, [Path(folder) for folder in folders])


if __name__ == "__main__":
    main()
