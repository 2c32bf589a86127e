"""Gather the files that came with an activity, whichever kind of conversation it is in."""

import asyncio
from collections.abc import Awaitable, Callable, Iterator
from functools import partial
from pathlib import Path

from yarl import URL

from analysis.results import Note, Problem
from analysis.runner import check_size
from bot.conversation.commands import command_in
from bot.conversation.message import Attachment, file_name
from bot.settings import Settings
from bot.storage.conversation import Conversation
from bot.storage.conversations import digest
from bot.storage.patience import is_disk_full
from bot.teams.activity import Activity
from bot.teams.client import Client
from bot.teams.downloads import download
from bot.teams.graph import Graph, Post, Reference

PERSONAL_FILE = "application/vnd.microsoft.teams.file.download.info"

Save = Callable[[Path], Awaitable[None]]
Found = tuple[str, str, Save]
"""An attachment's ref and name, and how to download it to a path."""


class Attachments:
    def __init__(self, client: Client, settings: Settings) -> None:
        self._client = client
        self._graph = Graph(client, settings.graph_url)
        self._has_graph = client.peers.may_call(URL(settings.graph_url))
        self._limit_mb = settings.max_file_mb

    async def fetch(
        self, activity: Activity, conversation: Conversation, folder: Path
    ) -> list[Attachment]:
        try:
            found = await self._find(activity, conversation)
        except Problem as problem:
            return [Attachment(ref=activity.key, name="", content=problem.note)]
        if command_in(activity.words) == "forget":  # it only needs to know what not to fetch again
            return [Attachment(ref=ref, name="", content=Note.of("file_gone")) for ref, *_ in found]
        new = {ref: (name, save) for ref, name, save in found if ref not in conversation.seen}
        return await asyncio.gather(*(_try(ref, *each, folder) for ref, each in new.items()))

    async def _find(self, activity: Activity, conversation: Conversation) -> list[Found]:
        if activity.press:
            return []
        if activity.conversation.conversation_type == "personal" or not self._has_graph:
            return list(self._enclosed(activity))
        # Until there is a file, the thread's first post may be where it is.
        posts = await self._graph.posts(activity, with_root=not conversation.datasets)
        return [
            (
                digest(post.id, file.id, file.content_url),
                file.name,
                partial(self._from_graph, activity, post, file),
            )
            for post in posts
            for file in post.files
        ]

    def _enclosed(self, activity: Activity) -> Iterator[Found]:
        for number, file in enumerate(activity.attachments):
            if file.content_type == PERSONAL_FILE:
                save = partial(self._download, file.download_url, personal=True)
                yield digest(activity.id, str(number)), file.name, save

    async def _from_graph(self, activity: Activity, post: Post, file: Reference, to: Path) -> None:
        item = await self._graph.item(activity, post, file)
        check_size(item.size, self._limit_mb)
        await self._download(item.download_url, to, personal=False)

    async def _download(self, address: str, to: Path, *, personal: bool) -> None:
        await download(self._client, address, to, self._limit_mb, personal=personal)


async def _try(ref: str, name: str, save: Save, folder: Path) -> Attachment:
    try:
        await save(folder / ref)
    except Problem as problem:
        return Attachment(ref=ref, name=file_name(name), content=problem.note)
    except OSError as error:
        note = Note.of("disk_full" if is_disk_full(error) else "download_failed")
        return Attachment(ref=ref, name=file_name(name), content=note)
    return Attachment(ref=ref, name=file_name(name), content=folder / ref)
