"""POST /api/messages: authenticate, record, acknowledge. The work happens elsewhere."""

from dataclasses import dataclass
from typing import Any

from aiohttp import web
from pydantic import TypeAdapter
from yarl import URL

from bot.storage.queue import Queue
from bot.teams.activity import Activity
from bot.teams.trust import Peers

JSON_OBJECT = TypeAdapter(dict[str, Any])


@dataclass(frozen=True)
class Endpoint:
    peers: Peers
    queue: Queue

    async def receive(self, request: web.Request) -> web.Response:
        body = await request.read()
        try:
            raw = JSON_OBJECT.validate_json(body)
            await self.peers.admit(request, raw)
            if raw.get("type") != "message":
                return web.json_response({})
            activity = Activity.model_validate(raw)
            if not self.peers.may_call(URL(activity.service_url)):
                raise web.HTTPForbidden
        except ValueError:
            raise web.HTTPBadRequest(text="This is not a Bot Framework activity.") from None
        # The permission to read attachments brings every message in the team. Keep none of them.
        if activity.is_for_bot:
            await self.queue.submit(activity.key, activity.conversation_key, body.decode())
        return web.Response()
