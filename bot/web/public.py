"""Open to anyone: the page that the Teams app links to."""

from aiohttp import web

from bot.web.pages import language_in
from cards import html
from cards.wording import speaking


def routes(organisation: str) -> list[web.RouteDef]:
    async def about(request: web.Request) -> web.Response:
        with speaking(language_in(request)):
            return web.Response(text=html.about_page(organisation), content_type="text/html")

    return [web.get("/about", about)]
