"""What a process and all below it use, from /proc."""

import os
import signal
import time
from contextlib import suppress
from pathlib import Path

TICKS = os.sysconf("SC_CLK_TCK")


def children(pid):
    found = []
    with suppress(OSError):  # it has just ended
        for thread in Path(f"/proc/{pid}/task").iterdir():
            with suppress(OSError):
                found += map(int, (thread / "children").read_text().split())
    return found


def family(pid):
    return [pid, *(each for child in children(pid) for each in family(child))]


def cpu_seconds(pid):
    """Children that have ended are counted only in whole ticks, so take a mean of several."""
    total = 0
    for each in family(pid):
        with suppress(OSError):
            ended = Path(f"/proc/{each}/stat").read_text().rpartition(")")[2].split()[13:15]
            clock = ~each << 3 | 2  # what clock_getcpuclockid gives, which Python lacks
            total += time.clock_gettime(clock) + sum(map(int, ended)) / TICKS
    return total


def settle(pid):
    """Wait for the work that follows a reply, so that it is counted and delays nobody else."""
    used = cpu_seconds(pid)
    for _ in range(50):
        time.sleep(0.1)
        before, used = used, cpu_seconds(pid)
        if used - before < 0.01:
            break
    return used


def megabytes(pid, field):
    with suppress(OSError, IndexError):
        status = Path(f"/proc/{pid}/status").read_text()
        return int(status.split(f"{field}:")[1].split()[0]) * 1024 / 10**6
    return 0


def end(process):
    for pid in family(process.pid) if process.poll() is None else []:
        with suppress(ProcessLookupError):
            os.kill(pid, signal.SIGKILL)
    process.wait()
