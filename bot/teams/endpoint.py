"""POST /api/messages: authenticate, record, acknowledge. The work happens elsewhere."""

import logging
from typing import Any

from aiohttp import web
from pydantic import TypeAdapter
from yarl import URL

from bot.storage.conversations import digest
from bot.storage.inbox import Arrival
from bot.storage.patience import OUTAGE
from bot.storage.queue import Queue
from bot.teams.activity import Activity
from bot.teams.trust import Peers

log = logging.getLogger(__name__)

JSON_OBJECT = TypeAdapter(dict[str, Any])
OF_INTEREST = ("message", "invoke", "conversationUpdate", "installationUpdate")


class Endpoint:
    def __init__(self, peers: Peers, queue: Queue) -> None:
        self._peers, self._queue = peers, queue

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
        try:
            if activity.is_for_bot:
                await self._queue.submit(arrival(activity, body.decode()))
        except OUTAGE as error:
            log.error("Message %s could not be stored: %s", activity.key, type(error).__name__)
            raise web.HTTPServiceUnavailable from None
        return web.json_response({})  # the only body that Teams takes in return for feedback


def arrival(activity: Activity, payload: str) -> Arrival:
    person = activity.sender.aad_object_id.casefold() or activity.sender.id
    where = activity.key, activity.conversation_key
    return Arrival(*where, payload, person, activity.team, echo=_echo(activity))


def _echo(activity: Activity) -> str | None:
    """A double press, like an install, brings two activities with ids of their own."""
    if activity.is_install:
        return digest(activity.conversation_key)
    if activity.press and not activity.press.is_from_link:
        who = activity.conversation_key, activity.sender.id, activity.reply_to_id
        return digest(*who, repr(activity.press))
    return None
