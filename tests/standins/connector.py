"""The Bot Connector: it takes cards within Teams' limits, and remembers every version."""

import base64
import io
import itertools
import math
import re
import time
from collections import defaultdict
from dataclasses import dataclass

from aiohttp import web
from PIL import Image

ACTIVITY = "/emea/v3/conversations/{conversation}/activities/{id}"
DATA_URI = re.compile(r"data:image/png;base64,([\w+/=]+)")
LARGEST = 100_000  # bytes of UTF-16, without images
# Sends in so many seconds. Posts and updates both count, and a channel's threads count together.
CHAT_LIMITS = ((7, 1), (8, 2), (60, 30), (1800, 3600))
TENANT_LIMITS = ((50, 1),)
# Those of version 1.5 that Teams draws on phones too. Any other can blank the card there.
ELEMENTS = {
    *["AdaptiveCard", "Container", "ColumnSet", "Column", "ActionSet", "FactSet", "ImageSet"],
    *["Table", "TableRow", "TableCell", "TextBlock", "RichTextBlock", "TextRun", "Image"],
    *(f"Input.{each}" for each in ["Text", "Number", "Date", "Time", "Toggle", "ChoiceSet"]),
    *(f"Action.{each}" for each in ["Submit", "Execute", "OpenUrl", "ShowCard"]),
    "Action.ToggleVisibility",
}


@dataclass
class Posted:
    id: str
    conversation: str
    parent: str
    cards: list
    activity: dict
    """The last version."""
    times: list
    """When each version arrived, by the monotonic clock."""


class Connector:
    def __init__(self, identity):
        self.posted = []
        self.teams = {}
        self._identity = identity
        self._ids = itertools.count(1)
        self._by_conversation = defaultdict(dict)
        self.clear()

    def clear(self):
        self.throttled = 0
        """How many sends were over a rate limit."""
        self.largest = LARGEST
        """Lower it, and a card of that size gets 413. One over Teams' own limit is a violation."""
        self._chat_sends, self._tenant_sends = defaultdict(list), []

    def posts_in(self, conversation):
        return list(self._by_conversation.get(conversation, {}).values())

    def add(self, posted):
        self._by_conversation[posted.conversation][posted.id] = posted
        self.posted.append(posted)
        return posted

    def routes(self):
        return [
            web.post(ACTIVITY, self._post),
            web.post(ACTIVITY.removesuffix("/{id}"), self._post),
            web.put(ACTIVITY, self._put),
            web.get("/emea/v3/teams/{team}", self._team),
        ]

    async def _post(self, request):
        (activity, card, at), path = await self._receive(request), request.match_info
        where = path["conversation"], path.get("id")
        posted = Posted(f"card-{next(self._ids)}", *where, [card], activity, [at])
        return web.json_response({"id": self.add(posted).id}, status=201)

    async def _put(self, request):
        (activity, card, at), path = await self._receive(request), request.match_info
        if not (posted := self._by_conversation[path["conversation"]].get(path["id"])):
            raise web.HTTPNotFound
        posted.activity = activity
        posted.times.append(at)
        posted.cards.append(card)
        return web.json_response({"id": posted.id})

    async def _team(self, request):
        self._authorise(request)
        if (team := request.match_info["team"]) not in self.teams:
            raise web.HTTPNotFound
        return web.json_response({"id": team, "aadGroupId": self.teams[team]})

    def _authorise(self, request):
        self._identity.require(request, "smba.trafficmanager.net", "https://api.botframework.com")

    async def _receive(self, request):
        self._authorise(request)
        activity, at = await request.json(), time.monotonic()
        self._count(request.match_info["conversation"].partition(";")[0], at)
        return activity, self._card(activity, await request.text()), at

    def _count(self, chat, now):
        logs = [(self._chat_sends[chat], CHAT_LIMITS), (self._tenant_sends, TENANT_LIMITS)]
        waits = [
            sends[-most] + seconds - now
            for sends, limits in logs
            for most, seconds in limits
            if len(sends) >= most
        ]
        if (wait := max(waits, default=0)) > 0:
            self.throttled += 1
            raise web.HTTPTooManyRequests(headers={"Retry-After": str(math.ceil(wait))})
        for sends, _ in logs:
            sends.append(now)

    def _card(self, activity, text):
        """Its size is that of the text as it was sent, the strictest way to read the limit."""
        (attachment,) = activity["attachments"]
        assert activity["type"] == "message"
        assert not activity.get("text"), "text beside a card splits the message"
        assert attachment["contentType"] == "application/vnd.microsoft.card.adaptive"
        assert attachment["content"]["version"] == "1.5"
        assert len(activity.get("entities", [])) <= 1, "multiple root message entities"
        _check_elements(attachment["content"])
        size = len(DATA_URI.sub("", text).encode("utf-16"))
        assert size < LARGEST, "MessageSizeTooBig"
        if size >= self.largest:
            raise web.HTTPRequestEntityTooLarge(self.largest, size, text="MessageSizeTooBig")
        for png in map(base64.b64decode, DATA_URI.findall(text)):
            assert len(png) < 1 << 20 and max(Image.open(io.BytesIO(png)).size) <= 1024
        return attachment["content"]


def _check_elements(node):
    if isinstance(node, dict):
        assert node.get("type", "Column") in ELEMENTS, f"phones do not draw {node['type']}"
        assert len(node.get("actions", [])) <= 6, "more than six actions in a row"
        assert node.get("style") not in ("positive", "destructive"), "Teams has no such style"
        assert "isEnabled" not in node, "Teams cannot disable a button"
        node = [value for key, value in node.items() if key not in ("data", "msteams")]
    for child in node if isinstance(node, list) else []:
        _check_elements(child)
