"""Make an export and send it, for whoever has been let in."""

import asyncio
import shutil
import uuid
from contextlib import suppress
from urllib.parse import quote

from aiohttp import web

from analysis.meter import metering
from analysis.results import Problem
from bot import exports
from bot.conversation.core import Core
from bot.storage import audit
from bot.storage.copies import Copies
from bot.storage.inbox import Inbox
from bot.web.pages import PRIVATE, notice
from cards.wording import spoken

AT_ONCE = 2  # they share the sandbox with people who wait for answers


class Downloads:
    def __init__(self, core: Core, inbox: Inbox, copies: Copies) -> None:
        self._core, self._inbox, self._copies = core, inbox, copies
        self._places = asyncio.Semaphore(AT_ONCE)

    async def send(
        self, request: web.Request, conversation: str, message: str, name: str, person: str = ""
    ) -> web.StreamResponse:
        core, folder = self._core, self._inbox.downloads(uuid.uuid4().hex)
        await asyncio.to_thread(folder.mkdir, parents=True)
        try:
            async with self._places, self._copies.holding(conversation):
                with metering(message, person):
                    made = await exports.make(
                        core.store, core.runner, conversation, message, name, folder
                    )
            event = audit.Event("exported", conversation, person, turn=message)
            await asyncio.to_thread(audit.record, core.store.engine, event)
            return await _stream(request, made, name)
        except Problem as problem:
            status = 410 if problem.note.key == "download_gone" else 422
            return notice(request, problem.note, status, spoken())
        finally:
            await asyncio.to_thread(shutil.rmtree, folder, ignore_errors=True)


async def _stream(request: web.Request, made: exports.Export, name: str) -> web.StreamResponse:
    """It is made afresh each time, so a part of it must not be joined to an earlier one."""
    saved_as = f"attachment; filename=\"{name}\"; filename*=UTF-8''{quote(made.filename, safe='')}"
    kind = {"Content-Type": made.content_type, "Content-Disposition": saved_as}
    response = web.StreamResponse(headers=PRIVATE | kind)
    with await asyncio.to_thread(made.path.open, "rb") as file:
        response.content_length = (await asyncio.to_thread(made.path.stat)).st_size
        await response.prepare(request)
        with suppress(ConnectionError):
            while chunk := await asyncio.to_thread(file.read, 1 << 20):
                await response.write(chunk)
    return response
