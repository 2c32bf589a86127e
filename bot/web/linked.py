"""What an expiring link from a card leads to: a download, or the upload page."""

import asyncio
import uuid
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace

from aiohttp import web

from analysis.results import Note, Problem
from bot.conversation.message import ATTACHMENTS
from bot.storage.inbox import Arrival, Inbox
from bot.storage.links import Link, Links
from bot.storage.queue import Queue
from bot.web import uploads
from bot.web.downloads import Downloads
from bot.web.pages import notice, page
from cards import downloads, html
from cards.wording import speaking

GONE = 410


@dataclass(frozen=True)
class Linked:
    links: Links
    downloads: Downloads
    inbox: Inbox
    queue: Queue
    limits: uploads.Limits
    question_in: Callable[[str], str]
    arrival: Callable[[str, str, str], Arrival]
    """From a link's `about`, a new id and the question."""

    def routes(self) -> list[web.RouteDef]:
        return [
            web.get("/download/{token}/{name}", self._download, allow_head=False),
            web.get("/upload/{token}", self._form),
            web.post("/upload/{token}", self._receive),
        ]

    async def _download(self, request: web.Request) -> web.StreamResponse:
        name, link = request.match_info["name"], await self._link(request)
        if not link or link.purpose != ("report" if name in downloads.REPORT else "answer"):
            return notice(request, Note.of("download_expired"), GONE)
        with speaking(link.language):
            return await self.downloads.send(
                request, link.conversation, link.about, name, link.person
            )

    async def _form(self, request: web.Request) -> web.Response:
        if not (link := await self._link(request)) or link.purpose != "upload":
            return notice(request, Note.of("upload_expired"), GONE)
        return self._page(link, self.question_in(link.about))

    async def _receive(self, request: web.Request) -> web.Response:
        if not (link := await self._link(request)) or link.purpose != "upload":
            return notice(request, Note.of("upload_expired"), GONE)
        upload = uuid.uuid4().hex
        folder = self.inbox.downloads(key := self.arrival(link.about, upload, "").key)
        form, is_queued = uploads.Form(self.question_in(link.about)), False
        try:
            await form.read(request, folder, self.limits)
            await asyncio.to_thread(self.inbox.publish, key)
            if not await asyncio.to_thread(self.links.use_up, request.match_info["token"]):
                return notice(request, Note.of("upload_expired"), GONE)
            arrived = self.arrival(link.about, upload, form.question)
            files, is_queued = ATTACHMENTS.dump_json(form.attachments).decode(), True
            await self.queue.submit(replace(arrived, attachments=files))
        except Problem as problem:
            return self._page(link, form.question, problem.note)
        finally:
            if not is_queued:
                with suppress(Problem):
                    await asyncio.to_thread(self.inbox.files.clear, folder)
        return notice(request, Note.of("upload_done"), 200, link.language)

    def _page(self, link: Link, question: str, problem: Note | None = None) -> web.Response:
        with speaking(link.language):
            text = html.upload_page(question, self.limits.file_mb, problem)
        return page(text, 400 if problem else 200)

    async def _link(self, request: web.Request) -> Link | None:
        return await asyncio.to_thread(self.links.find, request.match_info["token"])
