"""Durable turns on DBOS, which no other module imports.

Each message gets two workflows. Its intake starts at once; its turn waits for that, and for the
conversation's earlier turns. After a crash either may run again, so both must be safe to repeat.
"""

import asyncio
import itertools
import logging
import time
from collections.abc import Awaitable, Callable, Mapping
from contextlib import suppress
from typing import Literal, Protocol, Self, TypeVar

import stamina
from dbos import (
    DBOS,
    DBOSPortableJSONSerializer,
    SetEnqueueOptions,
    SetWorkflowID,
    WorkflowHandleAsync,
)
from sqlalchemy.exc import OperationalError

from analysis.results import Problem
from bot.locks import Locks
from bot.storage.inbox import Entry, Inbox

log = logging.getLogger(__name__)

Result = TypeVar("Result")
Stage = Literal["intake", "answer"]

QUEUE = "turns"
GIVEN_UP = ("ERROR", "MAX_RECOVERY_ATTEMPTS_EXCEEDED")
TURNS_AT_ONCE = 32
DRAIN_SECONDS = 20
REMEMBER_SECONDS = 24 * 3600


class FrontEnd(Protocol):
    async def intake(self, entry: Entry) -> None: ...

    async def answer(self, entry: Entry) -> None: ...


class Queue:
    """Outside `async with` it only stores messages. DBOS allows one of these in a process."""

    def __init__(self, inbox: Inbox, fronts: Mapping[str, FrontEnd]) -> None:
        if any(entry.front_end not in fronts for entry in inbox.unfinished()):
            raise Problem("teams_messages_wait")
        self._inbox, self._fronts = inbox, fronts
        self._arriving = Locks()
        self._is_open, self._caught_up = False, asyncio.Event()
        self._started: set[str] = set()
        self._running: set[asyncio.Task[None]] = set()

        @DBOS.workflow(name="intake", max_recovery_attempts=10)
        async def intake_workflow(key: str) -> None:
            await DBOS.run_step_async({"name": "intake"}, self._run, "intake", key)

        @DBOS.workflow(name="turn", max_recovery_attempts=10)
        async def turn_workflow(key: str) -> None:
            await DBOS.run_step_async({"name": "turn"}, self._after_intake, key)

        self._intake, self._turn = intake_workflow, turn_workflow

    async def __aenter__(self) -> Self:
        DBOS(
            config={
                "name": "sheetmate",
                "system_database_url": self._inbox.engine.url.render_as_string(hide_password=False),
                "serializer": DBOSPortableJSONSerializer(),  # the default is pickle
                "application_version": "1",  # by default an upgrade strands waiting turns
                "executor_id": "sheetmate",
                "log_level": "WARNING",
            }
        )
        DBOS.launch()
        await DBOS.register_queue_async(
            QUEUE,
            partition_concurrency=1,
            worker_concurrency=TURNS_AT_ONCE,
            polling_interval_sec=0.1,
        )
        self._is_open = True
        await self._adopt()
        self._caught_up.set()
        self._chores = asyncio.gather(_every(1, self._adopt), _every(3600, self._sweep))
        return self

    async def __aexit__(self, failure: object, *_: object) -> None:
        """Give work in hand time to end. What is cut off stays pending, for the next start."""
        self._chores.cancel()
        # After a failure, such as a lost claim, another process may be doing the same work.
        if seconds := DRAIN_SECONDS if self._running and not failure else 0:
            log.info("Finishing answers for up to %d s; Ctrl+C leaves them for later", seconds)
        await asyncio.to_thread(DBOS.destroy, workflow_completion_timeout_sec=seconds)
        for task in self._running:
            task.cancel()
        await asyncio.gather(self._chores, *self._running, return_exceptions=True)

    async def submit(
        self, key: str, conversation: str, payload: str, attachments: str | None = None
    ) -> None:
        """Once this returns the message will be handled, and only once for each key."""
        async with self._arriving[conversation]:
            entry = await asyncio.to_thread(
                self._inbox.add, key, conversation, payload, attachments
            )
            if self._is_open:
                await self._caught_up.wait()  # or it could overtake one that was only stored
                await self._start(entry)

    async def _adopt(self) -> None:
        """Start what an earlier process left, or one that waits to take over has stored."""
        waiting = await asyncio.to_thread(self._inbox.unfinished)
        self._started &= {entry.key for entry in waiting}
        for entry in waiting:
            if entry.key in self._started or entry.front_end not in self._fronts:
                continue
            turn = await DBOS.get_workflow_status_async(f"turn-{entry.key}")
            if turn and turn.status in GIVEN_UP:
                log.error("Message %s was given up: %s", entry.key, turn.status)
                await asyncio.to_thread(self._inbox.finish, entry.key)
            else:
                await self._start(entry)

    async def _start(self, entry: Entry) -> None:
        with SetWorkflowID(f"intake-{entry.key}"):
            await DBOS.start_workflow_async(self._intake, entry.key)
        # Before SQLite 3.42, DBOS times arrivals to the second, so the order must be spelt out.
        order = SetEnqueueOptions(queue_partition_key=entry.conversation, priority=entry.position)
        with SetWorkflowID(f"turn-{entry.key}"), order:
            await DBOS.enqueue_workflow_async(QUEUE, self._turn, entry.key)
        DBOS.wake_queue(QUEUE)
        self._started.add(entry.key)

    async def _after_intake(self, key: str) -> None:
        with suppress(Exception):  # the turn tells the user if intake came to nothing
            intake: WorkflowHandleAsync[None] = await DBOS.retrieve_workflow_async(
                f"intake-{key}", existing_workflow=False
            )
            await intake.get_result(polling_interval_sec=0.02)
        await self._run("answer", key)
        await _patiently(self._inbox.finish, key)

    async def _run(self, stage: Stage, key: str) -> None:
        entry = await _patiently(self._inbox.get, key)
        if entry.payload is None:
            return
        task = asyncio.ensure_future(getattr(self._fronts[entry.front_end], stage)(entry))
        self._running.add(task)
        task.add_done_callback(self._running.discard)
        try:
            await task
        except Exception:  # DBOS would keep the error's text, which may quote the message
            log.exception("Message %s failed", key)

    async def _sweep(self) -> None:
        old = await asyncio.to_thread(self._inbox.finished_before, time.time() - REMEMBER_SECONDS)
        for start in range(0, len(old), 200):
            keys = [entry.key for entry in old[start : start + 200]]
            ids = [f"{kind}-{key}" for kind, key in itertools.product(("intake", "turn"), keys)]
            await DBOS.delete_workflows_async(ids)
            await asyncio.to_thread(self._inbox.delete, keys)


@stamina.retry(on=OperationalError, attempts=None, timeout=REMEMBER_SECONDS, wait_max=5)
async def _patiently(use_database: Callable[[str], Result], key: str) -> Result:
    """Outlast an outage: a workflow that raises is never run again."""
    return await asyncio.to_thread(use_database, key)


async def _every(seconds: int, chore: Callable[[], Awaitable[None]]) -> None:
    while True:
        try:
            await chore()
        except Exception as error:  # while the database is down, a traceback each second is noise
            log.error("%s failed: %s", chore.__name__, type(error).__name__)
        await asyncio.sleep(seconds)
