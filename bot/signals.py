"""The ways in which a command is asked to stop: Ctrl+C, a supervisor, a closed terminal."""

import asyncio
import signal
import sys
from collections.abc import Callable


def on_stop(act: Callable[[], object]) -> None:
    if sys.platform == "win32":  # it has no such signals, and runs nothing that must tidy up
        return
    numbers = [signal.SIGINT, signal.SIGTERM]
    if signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:  # as it is under nohup
        numbers.append(signal.SIGHUP)
    for number in numbers:
        asyncio.get_running_loop().add_signal_handler(number, act)
