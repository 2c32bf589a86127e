"""Open to anyone: the health checks, and the page that the Teams app links to."""

import asyncio

import sqlalchemy as sa
from aiohttp import web

from bot.web.pages import language_in
from cards import html
from cards.wording import speaking


def routes(engine: sa.Engine, organisation: str) -> list[web.RouteDef]:
    async def alive(_: web.Request) -> web.Response:
        return web.Response(text="ok")

    async def ready(_: web.Request) -> web.Response:
        try:
            await asyncio.to_thread(_ping, engine)
        except sa.exc.SQLAlchemyError:
            return web.Response(status=503, text="the database does not answer")
        return web.Response(text="ok")

    async def about(request: web.Request) -> web.Response:
        with speaking(language_in(request)):
            return web.Response(text=html.about_page(organisation), content_type="text/html")

    return [web.get("/healthz", alive), web.get("/readyz", ready), web.get("/about", about)]


def _ping(engine: sa.Engine) -> None:
    with engine.connect() as db:
        db.exec_driver_sql("SELECT 1 FROM conversations LIMIT 1")
