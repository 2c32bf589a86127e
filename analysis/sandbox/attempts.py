"""Try a job again if it was killed, and leave nothing of an attempt that failed."""

import logging
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar, TypeVarTuple

from analysis.sandbox import DISK_FULL
from analysis.sandbox.replies import Stopped

log = logging.getLogger(__name__)

Result = TypeVar("Result")
Arguments = TypeVarTuple("Arguments")


async def once_more_if_killed(
    attempt: Callable[[*Arguments], Awaitable[Result]], *arguments: *Arguments
) -> Result:
    try:
        return await attempt(*arguments)
    except Stopped as stopped:
        if stopped.reason != "killed":
            raise
    log.warning("A sandbox was killed from outside, so its job runs again")
    return await attempt(*arguments)


@contextmanager
def created(path: Path) -> Iterator[int]:
    """A new file's descriptor. A failure takes the half-written file with it."""
    try:
        file = path.open("xb")
    except OSError as error:
        if error.errno in DISK_FULL:
            raise Stopped("disk") from None
        raise
    with file:
        try:
            yield file.fileno()
        except BaseException:
            delete(path)
            raise


def delete(path: Path) -> None:
    path.unlink(missing_ok=True)
