"""Expiring links to downloads and to the upload page. Calls block: use a thread.

A link's token is its only proof, so it is random, and a reset deletes the conversation's links.
"""

import secrets
import time
from dataclasses import asdict, dataclass, fields
from typing import Literal

import sqlalchemy as sa

from bot.storage.conversations import digest
from bot.storage.schema import links

Purpose = Literal["answer", "report", "upload"]


@dataclass(frozen=True)
class Link:
    purpose: Purpose
    conversation: str
    about: str
    """For downloads, a message. For an upload, what its front end needs in order to reply."""
    language: str
    person: str
    """Whose message it was made for."""


@dataclass(frozen=True)
class Links:
    engine: sa.Engine
    base_url: str | None
    hours: float

    def make(self, link: Link) -> str:
        """Its address, or nothing if the bot does not know its own."""
        if not self.base_url:
            return ""
        token, now = secrets.token_urlsafe(24), time.time()
        row = asdict(link) | {"token": digest(token), "expires": now + self.hours * 3600}
        with self.engine.begin() as db:
            db.execute(links.insert(), row)
        return f"{self.base_url}/{'upload' if link.purpose == 'upload' else 'download'}/{token}"

    def find(self, token: str) -> Link | None:
        with self.engine.connect() as db:
            row = db.execute(links.select().where(_is_live(token))).first()
        return Link(*(getattr(row, each.name) for each in fields(Link))) if row else None

    def use_up(self, token: str) -> bool:
        """False if it had gone already."""
        with self.engine.begin() as db:
            return bool(db.execute(links.delete().where(_is_live(token))).rowcount)


def _is_live(token: str) -> sa.ColumnElement[bool]:
    return (links.c.token == digest(token)) & (links.c.expires >= time.time())
