"""The Bot Connector: it takes cards within Teams' limits, and remembers every version."""

import base64
import io
import itertools
import json
import re
from dataclasses import dataclass

from aiohttp import web
from PIL import Image

ACTIVITY = "/emea/v3/conversations/{conversation}/activities/{id}"
DATA_URI = re.compile(r"data:image/png;base64,([\w+/=]+)")


@dataclass
class Posted:
    id: str
    conversation: str
    parent: str
    cards: list
    activity: dict
    """The last version."""


class Connector:
    def __init__(self, identity):
        self.posted = []
        self.teams = {}
        self._identity = identity
        self._ids = itertools.count(1)

    def routes(self):
        return [
            web.post(ACTIVITY, self._post),
            web.post(ACTIVITY.removesuffix("/{id}"), self._post),
            web.put(ACTIVITY, self._put),
            web.get("/emea/v3/teams/{team}", self._team),
        ]

    async def _post(self, request):
        card, path = await self._card(request), request.match_info
        where = path["conversation"], path.get("id")
        self.posted.append(Posted(f"card-{next(self._ids)}", *where, [card], await request.json()))
        return web.json_response({"id": self.posted[-1].id}, status=201)

    async def _put(self, request):
        card, path = await self._card(request), request.match_info
        for posted in self.posted:
            if (posted.id, posted.conversation) == (path["id"], path["conversation"]):
                posted.activity = await request.json()
                posted.cards.append(card)
                return web.json_response({"id": posted.id})
        raise web.HTTPNotFound

    async def _team(self, request):
        self._authorise(request)
        team = request.match_info["team"]
        return web.json_response({"id": team, "aadGroupId": self.teams[team]})

    def _authorise(self, request):
        self._identity.require(request, "smba.trafficmanager.net", "https://api.botframework.com")

    async def _card(self, request):
        self._authorise(request)
        activity = await request.json()
        (attachment,) = activity["attachments"]
        assert activity["type"] == "message"
        assert not activity.get("text"), "text beside a card splits the message"
        assert attachment["contentType"] == "application/vnd.microsoft.card.adaptive"
        assert attachment["content"]["version"] == "1.5"
        assert len(activity.get("entities", [])) <= 1, "multiple root message entities"
        text = json.dumps(activity, ensure_ascii=False)
        assert len(DATA_URI.sub("", text).encode("utf-16")) < 100_000, "MessageSizeTooBig"
        for png in map(base64.b64decode, DATA_URI.findall(text)):
            assert len(png) < 1 << 20 and max(Image.open(io.BytesIO(png)).size) <= 1024
        return attachment["content"]
