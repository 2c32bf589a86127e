"""The durable queue, on DBOS, which no other module imports. It is told only keys.

A conversation's turns run one at a time, in order, on any replica. A turn is one workflow with no
steps, so after a crash or an upgrade it starts again from what the database holds.
"""

import asyncio
from collections import defaultdict
from collections.abc import Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import sqlalchemy as sa
from dbos import DBOS, DBOSPortableJSONSerializer, SetEnqueueOptions, SetWorkflowID

from bot.storage.database import IDLE_TRANSACTION_SECONDS, POSTGRES_TIMEOUTS
from bot.storage.inbox import Entry

QUEUE, PREFIX = "turns", "turn-"
TURNS_AT_ONCE = 64


class Engine:
    """DBOS allows one of these in a process."""

    def __init__(self, turn: Callable[[str], Awaitable[None]]) -> None:
        @DBOS.workflow(name="turn", max_recovery_attempts=None)  # the inbox counts tries
        async def workflow(key: str) -> None:
            await turn(key)
            # The conversation's next turn may start once DBOS has recorded this one's end.
            asyncio.get_running_loop().call_later(0.01, DBOS.wake_queue, QUEUE)

        self._workflow = workflow

    async def start(self, database: sa.URL, replica: str) -> None:
        options: dict[str, Any] = {"connect_args": dict(POSTGRES_TIMEOUTS)}
        if database.get_backend_name() == "sqlite":
            options = {"pool_pre_ping": False}  # nothing can cut its connections
        DBOS(
            config={
                "name": "sheetmate",
                "system_database_url": database.render_as_string(hide_password=False),
                "db_engine_kwargs": options,
                "sys_db_idle_transaction_timeout_sec": IDLE_TRANSACTION_SECONDS,
                "serializer": DBOSPortableJSONSerializer(),  # the default is pickle
                "application_version": "1",  # by default an upgrade strands waiting turns
                "executor_id": replica,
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

    async def stop(self, seconds: int) -> None:
        """What is cut off stays pending, for whoever takes over."""
        asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor())  # DBOS's will close
        await asyncio.to_thread(DBOS.destroy, workflow_completion_timeout_sec=seconds)

    async def enqueue(self, entry: Entry) -> None:
        """Only the first time has any effect."""
        # Before SQLite 3.42, DBOS times arrivals to the second, so the order must be spelt out.
        order = SetEnqueueOptions(queue_partition_key=entry.conversation, priority=entry.position)
        with SetWorkflowID(PREFIX + entry.key), order:
            await DBOS.enqueue_workflow_async(QUEUE, self._workflow, entry.key)
        DBOS.wake_queue(QUEUE)

    async def begun(self) -> dict[str, set[str]]:
        """The keys of the turns that each replica has begun, and not ended."""
        keys = defaultdict(set)
        for each in await DBOS.list_workflows_async(
            status="PENDING", name="turn", load_input=False, load_output=False
        ):
            keys[each.executor_id or ""].add(each.workflow_id.removeprefix(PREFIX))
        return keys

    async def recover(self, replicas: set[str]) -> None:
        await DBOS.recover_workflows_async(list(replicas))
        DBOS.wake_queue(QUEUE)

    async def requeue(self, key: str) -> None:
        await DBOS.resume_workflow_async(PREFIX + key)

    async def delete_ended(self) -> None:
        """On SQLite, `begun` walks every workflow that is stored."""
        while ended := await DBOS.list_workflows_async(
            status=["SUCCESS", "ERROR"], name="turn", limit=200, load_input=False, load_output=False
        ):
            await DBOS.delete_workflows_async([each.workflow_id for each in ended])
