"""Delete conversations unasked: when idle, when the app is removed, or for one person's sake.

Calls block: use a thread. A turn in hand finds that it is superseded.
"""

import json
import time
import uuid
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, replace

import sqlalchemy as sa

from analysis.results import Problem
from bot.storage import audit, database
from bot.storage.conversation import Conversation
from bot.storage.conversations import Store
from bot.storage.inbox import WAITS, WIPED
from bot.storage.patience import A_DAY, Superseded
from bot.storage.schema import conversations, events, feedback, inbox, links, shared

EMPTYING = ("forgot", "expired", "removed", "erased")
NOBODY = {"by": "–", "member": ""}


def expire(store: Store, days: float) -> None:
    busy = sa.select(inbox.c.conversation).where(WAITS)
    is_idle = conversations.c.touched < time.time() - days * A_DAY
    idle = sa.select(conversations.c.key, conversations.c.revision).where(is_idle)
    with store.engine.begin() as db:
        db.execute(links.delete().where(links.c.expires < time.time()))
        found = db.execute(idle.where(conversations.c.key.not_in(busy))).all()
    for key, revision in found:
        conversation = store.load(key)
        if conversation.stored and conversation.stored.revision == revision:
            conversation.seen.clear()  # who comes back to a thread may mean its first post's file
            with suppress(Superseded):  # it is in use again, or another replica was quicker
                _empty(store, conversation, audit.Event("expired", key))
    database.scrub(store.engine)


def remove_app(store: Store, place: str, team: str, position: int, event: audit.Event) -> None:
    """From a chat or channel; or from all of a team, if one is given.

    Messages after `position` in the inbox have come since the app was added again.
    """

    def within(key: sa.Column[str], its_team: sa.Column[str]) -> sa.ColumnElement[bool]:
        here = (key == place) | key.startswith(f"{place};", autoescape=True)
        return here | (its_team == team) if team else here

    stored = sa.select(conversations.c.key).where(within(conversations.c.key, conversations.c.team))
    others = within(inbox.c.conversation, inbox.c.team), inbox.c.position < position
    keys = _drop_messages(store, *others)
    with store.engine.begin() as db:
        db.execute(shared.delete().where(within(shared.c.place, shared.c.team)))
        keys.update(db.scalars(stored))
    _empty_all(store, keys, event)


@dataclass(frozen=True)
class Erasure:
    """Others' answers rest on a person's files and questions, so their conversations go whole."""

    store: Store
    person: str

    def counts(self) -> dict[str, int]:
        with self.store.engine.connect() as db:
            # No person is on record for the browser chat, or for what happens unasked.
            if not self.person or not any(
                db.execute(each.select().filter_by(person=self.person).limit(1)).first()
                for each in (events, inbox)
            ):
                raise Problem("erase_nobody", person=self.person)
            waiting = sa.select(inbox.c.conversation).where(WAITS).filter_by(person=self.person)
            return {
                "conversations": len(self._conversations(db).union(db.scalars(waiting))),
                "ratings": len(db.execute(feedback.select().where(self._rated)).all()),
                "shared": len(self._shared(db)),
            }

    def carry_out(self) -> str:
        """Returns what the audit trail calls them from now on."""
        alias = f"erased-{uuid.uuid4().hex[:12]}"
        keys = _drop_messages(self.store, inbox.c.person == self.person)
        with self.store.engine.connect() as db:
            keys.update(self._conversations(db))
        _empty_all(self.store, keys, audit.Event("erased", "", alias))
        with self.store.engine.begin() as db:
            for row in self._shared(db):
                this = shared.update().filter_by(place=row.place, kind=row.kind, name=row.name)
                db.execute(this, {"contents": json.dumps(json.loads(row.contents) | NOBODY)})
            db.execute(feedback.delete().where(self._rated))
            db.execute(links.delete().filter_by(person=self.person))
            db.execute(inbox.update().filter_by(person=self.person), {"person": ""})
            mine = events.update().filter_by(person=self.person)
            db.execute(mine, {"person": alias, "member": ""})
        database.scrub(self.store.engine)
        return alias

    @property
    def _rated(self) -> sa.ColumnElement[bool]:
        return feedback.c.member.in_(sa.select(events.c.member).filter_by(person=self.person))

    def _conversations(self, db: sa.Connection) -> set[str]:
        """Those that they have written in since each was last emptied."""
        later = events.alias()
        emptied = sa.exists().where(
            later.c.conversation == events.c.conversation,
            later.c.position >= events.c.position,
            later.c.action.in_(EMPTYING),
        )
        wrote = (
            events.c.person == self.person,
            events.c.action.not_in(["rated", "exported", "refused"]),
        )
        return set(db.scalars(sa.select(events.c.conversation).where(*wrote, ~emptied)))

    def _shared(self, db: sa.Connection) -> list[sa.Row[str]]:
        theirs = set(db.scalars(sa.select(events.c.turn).filter_by(person=self.person)))
        return [x for x in db.execute(shared.select()) if json.loads(x.contents)["id"] in theirs]


def _drop_messages(store: Store, *which: sa.ColumnElement[bool]) -> set[str]:
    """Those that wait, or are kept for another try. Returns the conversations of the first."""
    dropping = inbox.update().where(WAITS, *which).returning(inbox.c.key, inbox.c.conversation)
    with store.engine.begin() as db:
        db.execute(inbox.update().where(*which), {"failed": None})
        dropped = db.execute(dropping, WIPED).all()
    for key, _ in dropped:
        store.files.clear(store.files.downloads(key))
    return {conversation for _, conversation in dropped}


def _empty_all(store: Store, keys: Iterable[str], event: audit.Event) -> None:
    left = list(keys)
    while left:
        with suppress(Superseded):
            _empty(store, store.load(left[-1]), replace(event, conversation=left[-1]))
            left.pop()
    database.scrub(store.engine)


def _empty(store: Store, conversation: Conversation, event: audit.Event) -> None:
    conversation.forget([])
    conversation.options.told_blind.clear()
    with store.engine.begin() as db:
        store.write(db, conversation, touched=None)
        audit.add(db, [event])
