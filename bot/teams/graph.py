"""Find the files of channel posts and group chats through Microsoft Graph.

The bot can read more than the asker can, and the asker's client writes each file's address. So
that address is never fetched: it only names a path under the conversation's own folder.
"""

from collections.abc import Collection
from typing import Any
from urllib.parse import unquote

from cachetools import TTLCache
from pydantic import Field

from analysis.results import Problem
from bot.locks import Locks
from bot.teams import connector
from bot.teams.activity import Activity
from bot.teams.client import GRAPH, Client, Refused, address
from bot.teams.wire import Id, Kind, Wire, at, is_plain, valid

DENIED = (401, 403)


class Reference(Wire):
    id: str = ""
    content_type: str = ""
    content_url: str = ""
    name: str = ""


class Post(Wire):
    id: str
    author: str = at("from", "user", "id")
    attachments: list[Reference] = []

    @property
    def files(self) -> list[Reference]:
        return [each for each in self.attachments if each.content_type == "reference"]


class Folder(Wire):
    id: Id = Field(min_length=1)
    web_url: str = Field(min_length=1)
    drive: Id = at("parentReference", "driveId")


class Item(Wire):
    size: int = 0
    file: Any = None
    remote_item: Any = None
    download_url: str = Field("", alias="@microsoft.graph.downloadUrl")


class Graph:
    def __init__(self, client: Client, url: str) -> None:
        self._client = client
        self._url = url
        # Graph allows one read a second in each channel or chat, so they wait for one another.
        self._reading = Locks()
        self._folders: TTLCache[str, Folder] = TTLCache(10_000, ttl=600)

    async def posts(self, activity: Activity, *, with_root: bool) -> list[Post]:
        """The activity's own post, after the first post of its thread if that is wanted."""
        (chat, root), place = activity.conversation.split(), activity.place_key
        in_channel = activity.conversation.conversation_type == "channel"
        try:
            base = await self._channel(activity) if in_channel else ["chats", chat]
            if root in ("", activity.id):
                return [await self._post(place, [*base, "messages", activity.id], fresh=True)]
            thread = [*base, "messages", root]
            own = await self._post(place, [*thread, "replies", activity.id], fresh=True)
            return [*await self._root(place, thread), own] if with_root else [own]
        except Refused as refused:
            if refused.status not in DENIED:
                raise Problem("graph_down") from refused
            permission = "ChannelMessage.Read.Group" if in_channel else "ChatMessage.Read.Chat"
            raise Problem("message_permission", permission=permission) from refused

    async def item(self, activity: Activity, post: Post, file: Reference) -> Item:
        known = self._folders.get(activity.place_key)
        if known and not _below(known.web_url, file):  # the channel may have been renamed
            self._folders.pop(activity.place_key, None)
        try:
            folder = await self.folder(activity, post)
            path = path_under(folder.web_url, file)
            base = address(self._url, "drives", folder.drive, "items", folder.id)
            item = await self._get(Item, address(f"{base}:", *path))
        except Refused as refused:
            other = "file_gone" if refused.status == 404 else "download_failed"
            raise Problem("file_permission" if refused.status in DENIED else other) from refused
        if item.file is None or item.remote_item is not None:
            raise Problem("not_a_file")
        return item

    async def folder(self, activity: Activity, post: Post) -> Folder:
        if activity.conversation.conversation_type != "channel":
            return await self._own_drive(activity, post)
        if known := self._folders.get(place := activity.place_key):
            return known
        url = address(self._url, *await self._channel(activity), "filesFolder")
        async with self._reading[place]:
            if not (folder := self._folders.get(place)):  # another file may have been quicker
                folder = self._folders[place] = await self._get(Folder, url)
        return folder

    async def _root(self, place: str, path: list[str]) -> list[Post]:
        try:
            return [await self._post(place, path, fresh=False)]
        except Refused as refused:
            if refused.status != 404:  # its replies outlive a deleted post
                raise
        return []

    async def _post(self, place: str, path: list[str], *, fresh: bool) -> Post:
        """Graph learns of a fresh post a little late."""
        async with self._reading[place]:
            return await self._get(Post, address(self._url, *path), also=[404] if fresh else [])

    async def _own_drive(self, activity: Activity, post: Post) -> Folder:
        """A group chat has no folder: a file must be in the sender's own OneDrive."""
        sender = activity.sender.aad_object_id
        if not sender or post.author != sender:
            raise Problem("file_elsewhere")
        drive = await self._get(Folder, address(self._url, "users", sender, "drive"))
        return drive.model_copy(update={"id": "root", "drive": drive.id})

    async def _channel(self, activity: Activity) -> list[str]:
        if not (activity.team_group or activity.team):
            raise Problem("graph_down")
        group = await connector.group_of_team(self._client, activity)
        return ["teams", group, "channels", activity.conversation.split()[0]]

    async def _get(self, kind: type[Kind], url: str, also: Collection[int] = ()) -> Kind:
        if found := valid(kind, await self._client.call("GET", url, GRAPH, also=[500, *also])):
            return found
        raise Refused(0)  # what cannot be read is no answer


def path_under(folder_url: str, file: Reference) -> list[str]:
    """The file's path below the folder. Raises Problem if it could lie anywhere else."""
    if below := _below(folder_url, file):
        return below
    raise Problem("file_elsewhere")


def _below(folder_url: str, file: Reference) -> list[str] | None:
    folder = [unquote(part).casefold() for part in folder_url.rstrip("/").split("/")]
    raw = file.content_url.split("/")
    decoded = [unquote(part) for part in raw]
    # Teams sends the address raw or encoded. A name such as "50%25.csv" shows which.
    for parts in (raw, decoded) if raw[-1] == file.name != decoded[-1] else (decoded,):
        above, below = parts[: len(folder)], parts[len(folder) :]
        if [part.casefold() for part in above] == folder and below and all(map(is_plain, below)):
            return below
    return None
