"""Microsoft Graph's messages and drives, and the SharePoint downloads that they lead to."""

import math
import re
import time
import uuid
from urllib.parse import unquote

from aiohttp import web

# Re-encoding an address would change these escapes.
SIGNATURE = "tempauth=v1.signed%2Fcanary%3A%7E"
PLACE = re.compile(r"/(?:teams/[^/]+/channels|chats)/([^/]+)")


class Graph:
    def __init__(self, identity):
        self.resources = {}
        """JSON by decoded path below /v1.0."""
        self._contents = {}
        self._identity = identity
        self.clear()

    def clear(self):
        self.between_reads = 0
        """Seconds, in one channel or chat. Graph's own 1 would add as much to every question."""
        self._last_read = {}

    def routes(self):
        return [
            web.get("/v1.0/{path:.*}", self._get),
            web.get("/{site:.*}/_layouts/15/download.aspx", self._download),
        ]

    def download_url(self, site, content, signed=True):
        name = uuid.uuid4().hex
        self._contents[name] = content, signed
        return f"{site}/_layouts/15/download.aspx?UniqueId={name}" + f"&{SIGNATURE}" * signed

    async def _get(self, request):
        self._identity.require(request, "graph.microsoft.com", "https://graph.microsoft.com")
        assert not request.query_string and " " not in request.raw_path
        path = unquote(request.raw_path).removeprefix("/v1.0")
        if place := PLACE.match(path):
            self._count(place[1], time.monotonic())
        if path not in self.resources:
            return web.json_response({"error": {"code": "NotFound"}}, status=404)
        return web.json_response(self.resources[path])

    def _count(self, place, now):
        if (wait := self._last_read.get(place, -math.inf) + self.between_reads - now) > 0:
            raise web.HTTPTooManyRequests(headers={"Retry-After": str(math.ceil(wait))})
        self._last_read[place] = now

    async def _download(self, request):
        content, signed = self._contents[request.query["UniqueId"]]
        if signed:
            assert request.raw_path.endswith(SIGNATURE), "the signature was altered"
            assert "Authorization" not in request.headers, "a token went to a signed address"
        else:
            claims = self._identity.require(request, request.host, f"https://{request.host}")
            if claims["proof"] == "secret":  # as from March 2027
                raise web.HTTPUnauthorized
        response = web.StreamResponse()  # with no length, so the bot must count for itself
        await response.prepare(request)
        await response.write(content)
        return response
