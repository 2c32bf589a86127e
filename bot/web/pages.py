"""Responses whose address is a secret: never cached, framed or named to another site."""

from aiohttp import web

from analysis.results import Note
from cards import html
from cards.wording import language_of, speaking

PRIVATE = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": "default-src 'none'; style-src 'unsafe-inline'; base-uri 'none'; "
    "form-action 'self'; frame-ancestors 'none'",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    "X-Robots-Tag": "noindex",
}


def page(text: str, status: int = 200) -> web.Response:
    return web.Response(text=text, status=status, content_type="text/html", headers=PRIVATE)


def notice(request: web.Request, note: Note, status: int, language: str = "") -> web.Response:
    with speaking(language or language_in(request)):
        return page(html.notice_page(note), status)


def language_in(request: web.Request) -> str:
    return language_of(request.headers.get("Accept-Language", ""))
