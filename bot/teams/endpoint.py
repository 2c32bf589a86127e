"""POST /api/messages: authenticate, record, acknowledge. The work happens elsewhere."""

from typing import Any

from aiohttp import web
from cachetools import TTLCache
from pydantic import TypeAdapter
from yarl import URL

from bot.storage.conversations import digest
from bot.storage.queue import Queue
from bot.teams.activity import Activity
from bot.teams.trust import Peers

JSON_OBJECT = TypeAdapter(dict[str, Any])
OF_INTEREST = ("message", "invoke", "conversationUpdate", "installationUpdate")
ECHO_SECONDS = 10


class Endpoint:
    def __init__(self, peers: Peers, queue: Queue) -> None:
        self._peers, self._queue = peers, queue
        self._recent: TTLCache[str, str] = TTLCache(10_000, ttl=ECHO_SECONDS)

    async def receive(self, request: web.Request) -> web.Response:
        body = await request.read()
        try:
            raw = JSON_OBJECT.validate_json(body)
            await self._peers.admit(request, raw)
            if raw.get("type") not in OF_INTEREST:
                return web.json_response({})
            activity = Activity.model_validate(raw)
            if not self._peers.may_call(URL(activity.service_url)):
                raise web.HTTPForbidden
        except ValueError:
            raise web.HTTPBadRequest(text="This is not a Bot Framework activity.") from None
        # The permission to read attachments brings every message in the team. Keep none of them.
        if activity.is_for_bot and not self._is_echo(activity):
            await self._queue.submit(activity.key, activity.conversation_key, body.decode())
        return web.json_response({})  # the only body that Teams takes in return for feedback

    def _is_echo(self, activity: Activity) -> bool:
        """A double press, like an install, brings two activities with ids of their own."""
        if not (activity.press or activity.is_install):
            return False
        who = (
            activity.conversation_key,
            activity.sender.id * bool(activity.press),
            activity.reply_to_id,
        )
        return (
            self._recent.setdefault(digest(*who, repr(activity.press)), activity.id) != activity.id
        )
