"""Sheetmate as one of the systems, with no Teams, as the peers have none: only `Core.handle`."""

import asyncio
import threading
import uuid
from contextlib import AsyncExitStack
from datetime import UTC, datetime
from pathlib import Path

from bot import settings, wiring
from bot.conversation.message import Attachment, Message
from bot.storage.conversations import Store
from bot.storage.database import open_temporary
from bot.storage.files import Files


def wait(work):
    return asyncio.run_coroutine_threadsafe(work, LOOP).result()


async def open_core():
    chosen, folder = settings.load(), Path.cwd() / uuid.uuid4().hex
    folder.mkdir()
    runner = wiring.new_runner(chosen, most_cells=wiring.CARD_CELLS)
    store = Store(open_temporary(folder), Files(folder))
    return await STACK.enter_async_context(wiring.open_core(chosen, runner, store))


def start(file):
    conversation, attached = uuid.uuid4().hex, [Attachment(ref=file, name=file, content=Path(file))]

    def ask(question):
        said = uuid.uuid4().hex, conversation, "Member", datetime.now(UTC).date(), question
        reply = wait(CORE.handle(Message(*said, tuple(attached))))
        attached.clear()
        if not (answer := reply.answer):
            raise RuntimeError(reply.problems)
        for chart in answer.charts:
            Path("chart.png").write_bytes(chart.png)
        table = answer.table and {"rows": answer.table.rows}
        return {"text": answer.text, "value": answer.value, "table": table}

    return ask


# The loop runs between questions too, as a server's does.
LOOP, STACK = asyncio.new_event_loop(), AsyncExitStack()
threading.Thread(target=LOOP.run_forever, daemon=True).start()
CORE = wait(open_core())
