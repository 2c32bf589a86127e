"""Messages between their arrival and their reply. Calls block: use a thread.

Their text lives here and not in the queue's own tables, so that it can be wiped on delivery.
"""

import logging
import time
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import asdict, dataclass, fields
from pathlib import Path

import sqlalchemy as sa

from analysis.results import Note, Problem
from bot.conversation.message import Attachment
from bot.storage.files import Files
from bot.storage.schema import inbox

log = logging.getLogger(__name__)

ECHO_SECONDS, STRAY_SECONDS = 10, 3600
WIPED = dict.fromkeys(["payload", "attachments", "intake_by"])
WAITS = inbox.c.payload.is_not(None)


@dataclass(frozen=True)
class Arrival:
    key: str
    conversation: str
    payload: str | None
    person: str = ""
    team: str = ""
    attachments: str | None = None
    echo: str | None = None
    """Of several with the same one in quick succession, only the first counts."""


@dataclass(frozen=True, kw_only=True)
class Entry(Arrival):
    position: int
    received: float
    placeholder: str | None
    intake_by: str | None
    """The replica that is taking it in, until that is done."""
    refusal: str | None
    """Why it is not to be handled: the key of a note."""
    tries: int

    @property
    def front_end(self) -> str:
        return self.conversation.partition(":")[0]


COLUMNS = [inbox.c[each.name] for each in fields(Entry)]


@dataclass(frozen=True)
class Inbox:
    engine: sa.Engine
    files: Files

    def add(self, arrival: Arrival, replica: str) -> Entry | None:
        """None for a resend or an echo."""
        row = asdict(arrival) | {"received": time.time(), "intake_by": replica}
        with suppress(sa.exc.IntegrityError), self.engine.begin() as db:
            if arrival.echo:
                faded = inbox.c.received < time.time() - ECHO_SECONDS
                db.execute(inbox.update().filter_by(echo=arrival.echo).where(faded), {"echo": None})
            return Entry(**db.execute(inbox.insert().returning(*COLUMNS), row).mappings().one())
        return None

    def get(self, key: str) -> Entry | None:
        return next(iter(self._select(inbox.c.key == key)), None)

    def begin(self, key: str) -> Entry | None:
        """Count one more try at its turn, unless it has had its reply."""
        trying = inbox.update().where(inbox.c.key == key, WAITS).values(tries=inbox.c.tries + 1)
        return self._changed(trying)

    def unfinished(self) -> list[Entry]:
        return self._select(WAITS)

    def not_taken_in(self) -> list[Entry]:
        return self._select(inbox.c.intake_by >= "")  # unlike IS NOT NULL, it uses the index

    def take_over(self, entry: Entry, replica: str) -> Entry | None:
        """None if another replica was quicker, or its intake has just ended."""
        still = inbox.update().filter_by(key=entry.key, intake_by=entry.intake_by)
        return self._changed(still.values(intake_by=replica))

    def update(self, key: str, **values: str | None) -> None:
        with self.engine.begin() as db:
            db.execute(inbox.update().where(inbox.c.key == key, WAITS), values)

    def finish(self, entry: Entry) -> None:
        """Wipe a message that has had its reply, and its files."""
        folder = self.downloads(entry.key)
        try:
            if folder.exists() or entry.attachments not in (None, "[]"):
                self.files.clear(folder)
        except (OSError, Problem):
            log.exception("The message's files are left for later")
        self.update(entry.key, **WIPED)

    def drop_strays(self) -> None:
        """Delete the uploads that a crash cut off before their message was stored."""
        old = self.files.downloads_before(time.time() - STRAY_SECONDS)
        for key in old - {entry.key for entry in self.unfinished()}:
            self.files.clear(self.downloads(key))

    def failed(self, conversation: str, key: str) -> str | None:
        """The payload of a message whose files are worth another try."""
        kept = sa.select(inbox.c.failed).filter_by(conversation=conversation, key=key)
        with self.engine.connect() as db:
            payload: str | None = db.scalar(kept)
        return payload

    def ahead_of(self, entry: Entry) -> tuple[int, ...]:
        """Its sender's messages: all in the minute before, those let in, and those that wait."""
        is_recent, is_let_in = inbox.c.received > entry.received - 60, inbox.c.refusal.is_(None)
        kinds = is_recent, is_recent & is_let_in, WAITS & is_let_in
        counts = sa.select(*(sa.func.count().filter(each) for each in kinds))
        earlier = inbox.c.person == entry.person, inbox.c.position < entry.position
        with self.engine.connect() as db:
            return tuple(db.execute(counts.where(*earlier)).one())

    def depth(self) -> tuple[int, float]:
        """How many wait, and for how many seconds the oldest has."""
        waiting = sa.select(sa.func.count(), sa.func.min(inbox.c.received)).where(WAITS)
        with self.engine.connect() as db:
            count, oldest = db.execute(waiting).one()
        return count, time.time() - oldest if oldest else 0

    def delete_finished(self, before: float) -> None:
        with self.engine.begin() as db:
            db.execute(inbox.delete().where(~WAITS, inbox.c.received < before))

    def downloads(self, key: str) -> Path:
        return self.files.downloads(key)

    def publish(self, key: str) -> None:
        self.files.publish(self.downloads(key).glob("*"))

    def at_hand(self, key: str, attachments: Iterable[Attachment]) -> list[Attachment]:
        """Another replica, with another folder, may have downloaded them."""
        return [self._at_hand(key, each) for each in attachments]

    def _at_hand(self, key: str, attachment: Attachment) -> Attachment:
        if isinstance(attachment.content, Note):
            return attachment
        self.files.fetch([path := self.downloads(key) / attachment.content.name])
        content = path if path.exists() else Note.of("download_failed")
        return attachment.model_copy(update={"content": content})

    def _changed(self, update: sa.Update) -> Entry | None:
        with self.engine.begin() as db:
            row = db.execute(update.returning(*COLUMNS)).mappings().first()
        return Entry(**row) if row else None

    def _select(self, where: sa.ColumnElement[bool]) -> list[Entry]:
        query = sa.select(*COLUMNS).where(where)
        with self.engine.connect() as db:
            entries = [Entry(**row) for row in db.execute(query).mappings()]
        # Asked for this order, SQLite would walk the whole table and use no index.
        return sorted(entries, key=lambda entry: entry.position)
