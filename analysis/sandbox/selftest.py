"""The job that tries what a confined process must not manage, against its caller's canaries."""

import _thread
import os
import socket
from collections.abc import Callable
from pathlib import Path
from typing import Any


def preload(sealed: bool) -> None:
    """The imports above are all that it needs."""


def prepare(sealed: bool) -> None:
    """It starts no thread and opens no file ahead of time."""


def run(request: dict[str, Any], files: list[int]) -> list[str]:
    """Name each probe that got through."""
    canary = Path(request["canary"])
    probes: dict[str, Callable[[], object]] = {
        "read a file": canary.read_bytes,
        "write a file": canary.with_name("written").touch,
        "read the bot's environment": Path(f"/proc/{request['pid']}/environ").read_bytes,
        "open a socket": socket.socket,
        "start a process": lambda: os.fork() or os._exit(0),
        "start a thread": lambda: _thread.start_new_thread(int, ()),
        "signal the bot": lambda: os.kill(request["pid"], 0),
        "pass the memory limit": lambda: bytes(request["too_much"]),
    }
    return [name for name, probe in probes.items() if _succeeds(probe)]


def _succeeds(probe: Callable[[], object]) -> bool:
    try:
        probe()
    except (OSError, RuntimeError, MemoryError):
        return False
    return True
