"""Which reply each posted card shows, and what members said of it. Calls block: use a thread."""

import time
from collections.abc import Iterator
from dataclasses import dataclass

import sqlalchemy as sa

from bot.storage.audit import moment
from bot.storage.conversations import Store, digest
from bot.storage.database import upsert
from bot.storage.schema import QUOTED, cards, feedback
from cards import content
from cards.wording import word

EXPORTED = ("given", "conversation", "reaction", "comment", *QUOTED)


@dataclass(frozen=True)
class Cards:
    store: Store

    def note(self, conversation: str, card: str, message: str) -> None:
        key = {"conversation": conversation, "card": card}
        upsert(self.store.engine, cards, key, {"message": message})

    def showing(self, conversation: str, message: str) -> str | None:
        return self._find(cards.c.card, conversation=conversation, message=message)

    def rate(self, conversation: str, card: str, member: str, reaction: str, comment: str) -> None:
        """It replaces the member's earlier word on that card. After a reset, no reply is quoted."""
        message = self._find(cards.c.message, conversation=conversation, card=card)
        row = {"given": time.time(), "reaction": reaction, "comment": comment}
        key = {"conversation": conversation, "card": card, "member": digest(member)}
        blank = dict.fromkeys(QUOTED, "")
        upsert(self.store.engine, feedback, key | blank, row | self._quoted(message))

    def _quoted(self, message: str | None) -> dict[str, str]:
        if not (reply := self.store.reply_to(message) if message else None):
            return {}
        said = [content.sentence(reply.answer)] if reply.answer else map(word, reply.problems)
        code = reply.answer.code if reply.answer else ""
        return {"question": reply.question, "answer": " ".join(said), "code": code or ""}

    def _find(self, column: sa.ColumnElement[str], **values: str) -> str | None:
        with self.store.engine.connect() as db:
            return db.scalar(sa.select(column).filter_by(**values))


def all_feedback(engine: sa.Engine) -> Iterator[dict[str, str]]:
    """Oldest first."""
    with engine.connect() as db:
        for row in db.execute(feedback.select().order_by(feedback.c.given)).mappings():
            yield {name: row[name] for name in EXPORTED} | {"given": moment(row["given"])}
