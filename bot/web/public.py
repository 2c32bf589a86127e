"""Open to anyone: the page that the Teams app links to."""

from aiohttp import web

from bot.settings import Settings
from bot.web.pages import language_in
from cards import html
from cards.wording import speaking


def routes(settings: Settings) -> list[web.RouteDef]:
    async def about(request: web.Request) -> web.Response:
        with speaking(language_in(request)):
            told = settings.organisation, settings.retention_days, settings.hide_cells
            return web.Response(text=html.about_page(*told), content_type="text/html")

    return [web.get("/about", about)]
