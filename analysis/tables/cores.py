"""Spread large work over the cores. Arrow lets go of Python's lock while it computes."""

import os
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

COUNT = min(len(os.sched_getaffinity(0)), 4)
WORTH_IT = 200_000  # cells, or bytes of text
VAST = 12_000_000  # cells. Past this, memory matters more than time

_pool = ThreadPoolExecutor(COUNT)


def start() -> None:
    """A confined process can start no thread, so all of them must be there before."""
    together = threading.Barrier(COUNT)
    list(_pool.map(lambda _: together.wait(), range(COUNT)))


def spread(work: Callable[[Item], Result], items: Iterable[Item], size: int) -> Iterator[Result]:
    """Like `map`, but for large work it starts at once. The work must not spread any further."""
    return _pool.map(work, items) if size > WORTH_IT else map(work, items)
