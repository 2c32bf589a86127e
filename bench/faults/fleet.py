"""The bots under test, kept running as a container platform would keep them."""

import itertools
import os
import signal
import time
from contextlib import suppress
from pathlib import Path

from tests.standins.cloud import wait_for
from tests.standins.program import Bot

LONGEST_STOP = 60  # seconds


class Replica:
    """Each start has a new folder, with its log and, unless the settings say otherwise, data."""

    def __init__(self, cloud, folder, cold, settings):
        self.bot = self.serving = None
        """`serving` is the bot while a load balancer would send it requests."""
        self.cpu_seconds = 0
        self._folders = (folder / f"start-{n}" for n in itertools.count(1))
        self._new = lambda folder: Bot(cloud, folder, cold=cold, **settings)

    @property
    def has_ended(self):
        return self.bot.process.poll() is not None

    def start(self):
        (folder := next(self._folders)).mkdir(parents=True)
        self.bot = self._new(folder)
        self.bot.start()
        wait_for(lambda: self.bot.get("/readyz").ok or time.sleep(0.1), 120)
        self._counted, self.serving = _cpu_seconds(self.bot.process.pid), self.bot

    def kill(self):
        self.serving = None
        if self.bot and not self.has_ended:
            self._count_cpu()
            self.bot.kill()

    def stop(self):
        """Whether it ended well, and in time."""
        self.serving, deadline = None, time.monotonic() + LONGEST_STOP
        self.bot.process.terminate()
        while not self.has_ended and time.monotonic() < deadline:
            self._count_cpu()
            time.sleep(0.05)
        self.kill()
        return self.bot.process.poll() == 0

    def kill_sandboxes(self):
        """Whether there were any."""
        processes = _descendants(self.bot.process.pid)
        for pid in processes:
            with suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)
        return bool(processes)

    def _count_cpu(self):
        now = max(self._counted, _cpu_seconds(self.bot.process.pid))
        self.cpu_seconds += now - self._counted
        self._counted = now


def _descendants(pid):
    children = []
    with suppress(OSError):  # it has ended
        for thread in Path(f"/proc/{pid}/task").iterdir():
            with suppress(OSError):
                children += map(int, (thread / "children").read_text().split())
    return children + [each for child in children for each in _descendants(child)]


def _cpu_seconds(pid):
    """Of a process and all below it, with the children that they have reaped."""
    ticks = 0
    for each in [pid, *_descendants(pid)]:
        with suppress(OSError):
            fields = Path(f"/proc/{each}/stat").read_text().rpartition(")")[2].split()
            ticks += sum(map(int, fields[11:15]))
    return ticks / os.sysconf("SC_CLK_TCK")
