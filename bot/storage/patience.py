"""Outlast a database that restarts, or a disk that is full for a while."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import ParamSpec, TypeVar

import sqlalchemy as sa
import stamina

from analysis.results import Problem
from analysis.sandbox import DISK_FULL

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

# To psycopg, a database that is read-only, as in a failover, is an internal error.
OUTAGE = (sa.exc.OperationalError, sa.exc.InterfaceError, sa.exc.InternalError, sa.exc.TimeoutError)
A_WHILE, A_DAY = 45, 24 * 3600


class Superseded(Exception):
    """The conversation has changed since it was loaded, so the message must be looked at anew."""


def is_disk_full(error: Exception) -> bool:
    cause = getattr(error, "orig", error)
    in_database = getattr(cause, "sqlite_errorname", None) or getattr(cause, "sqlstate", None)
    return in_database in ("SQLITE_FULL", "53100") or getattr(cause, "errno", 0) in DISK_FULL


def through_outages(
    work: Callable[Arguments, Awaitable[Result]],
) -> Callable[Arguments, Awaitable[Result]]:
    return stamina.retry(on=OUTAGE, attempts=None, timeout=A_WHILE, wait_max=3)(work)


async def patiently(
    work: Callable[Arguments, Result], *arguments: Arguments.args, **named: Arguments.kwargs
) -> Result:
    """In a thread, for as long as it takes."""
    passing = (*OUTAGE, Problem)  # storage has no other problem than an object store that is down
    async for attempt in stamina.retry_context(passing, attempts=None, timeout=A_DAY, wait_max=3):
        with attempt:
            done = await asyncio.to_thread(work, *arguments, **named)
    return done
