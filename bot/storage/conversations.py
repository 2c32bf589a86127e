"""Conversations, loaded for a turn and saved whole at its end. Calls block: use a thread."""

import hashlib
import json
import shutil
import uuid
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field
from datetime import date
from pathlib import Path
from typing import Any

import sqlalchemy as sa
from pydantic import TypeAdapter

from analysis.results import Dataset
from bot.storage import database
from bot.storage.options import Options, Waiting
from bot.storage.schema import QUOTED, cards, conversations, feedback, files, links, replies, turns
from cards.reply import Reply

WAITING = TypeAdapter(list[Waiting], config={"defer_build": True})


@dataclass(frozen=True)
class Turn:
    """A question, and the assistant's side of it."""

    sender: str
    day: date
    question: str
    recap: str
    zone: str = ""
    versions: str = ""
    """Of the tables that it used, with spaces between."""
    is_free: bool = False
    """It is a step of a replay, and does not count towards the cap."""


@dataclass
class Conversation:
    key: str
    folder: Path
    epoch: int = 0
    turns: list[Turn] = field(default_factory=list)
    datasets: list[Dataset] = field(default_factory=list)
    seen: set[str] = field(default_factory=set)
    """Attachments that are never taken in again."""
    options: Options = field(default_factory=Options)
    waiting: list[Waiting] = field(default_factory=list)

    @property
    def used(self) -> int:
        return sum(not each.is_free for each in self.turns)

    def reset(self) -> None:
        self.epoch += 1
        self.turns.clear()
        self.waiting.clear()
        self.datasets[:] = [each for each in self.datasets if not each.is_kept]

    def forget(self, attachments: Iterable[str]) -> None:
        self.reset()
        self.datasets.clear()
        self.seen.update(attachments)

    def new_table_path(self) -> Path:
        self.folder.mkdir(parents=True, exist_ok=True)
        return self.folder / f"{uuid.uuid4().hex}.arrow"


@dataclass(frozen=True)
class Store:
    engine: sa.Engine
    folder: Path

    def load(self, key: str) -> Conversation:
        folder = self.tables_of(key)
        with self.engine.connect() as db:
            row = db.execute(conversations.select().where(conversations.c.key == key)).first()
            if row is None:
                return Conversation(key, folder)
            asked = [
                Turn(r.sender, r.day, r.question, r.recap, r.zone, r.versions, r.is_free)
                for r in _rows(db, turns, key)
            ]
            datasets = [_dataset(r, folder) for r in _rows(db, files, key)]
        held = Options.model_validate_json(row.options), WAITING.validate_json(row.waiting)
        return Conversation(key, folder, row.epoch, asked, datasets, set(row.seen), *held)

    def reply_to(self, message: str) -> Reply | None:
        with self.engine.connect() as db:
            stored = db.scalar(sa.select(replies.c.reply).where(replies.c.message == message))
        return Reply.model_validate_json(stored) if stored else None

    def history(self, key: str) -> list[str]:
        """The messages that have been answered since the last reset, oldest first."""
        answered = sa.select(replies.c.message).where(replies.c.conversation == key)
        with self.engine.connect() as db:
            return list(db.scalars(answered.order_by(replies.c.number)))

    def save(self, conversation: Conversation, message: str, reply: Reply) -> None:
        """The conversation and the reply that changed it, in one transaction."""
        key = conversation.key
        # Files go first: if we crash in between, the message is handled again.
        if not conversation.datasets and conversation.folder.exists():
            shutil.rmtree(conversation.folder)
        with self.engine.begin() as db:
            if new_epoch := _save_head(db, conversation):
                for table in (turns, replies, links, cards):
                    db.execute(table.delete().where(table.c.conversation == key))
            if new_epoch and reply.command == "forget":
                quoted = dict.fromkeys(QUOTED, "")
                db.execute(feedback.update().where(feedback.c.conversation == key), quoted)
            _append(db, turns, key, map(asdict, conversation.turns))
            _save_files(db, conversation)
            said = enumerate({message: reply, **reply.more}.items(), _count(db, replies, key))
            rows = [
                {"number": n, "message": id, "reply": r.model_dump_json()} for n, (id, r) in said
            ]
            db.execute(replies.insert().values(conversation=key), rows)
        self._sweep(conversation)
        if new_epoch:
            database.scrub(self.engine)

    def lost_tables(self) -> int:
        """How many are in the database but not on the disk."""
        with self.engine.connect() as db:
            rows = db.execute(sa.select(files.c.conversation, files.c.stored_as)).all()
        return sum(not (self.tables_of(key) / name).exists() for key, name in rows)

    def _sweep(self, conversation: Conversation) -> None:
        """Delete what a correction or a reset replaced, what was not kept, or a crash left."""
        kept = {each.path.stem for each in conversation.datasets}
        others = [path for path in conversation.folder.glob("*") if path.stem not in kept]
        named = self._naming_files(conversation) if others else ""
        for path in others:
            if path.name not in named:
                path.unlink()

    def _naming_files(self, conversation: Conversation) -> str:
        """The JSON of the answers that need a file. Searching it beats parsing it."""
        needy = replies.c.conversation == conversation.key, replies.c.reply.contains('"stored_as"')
        with self.engine.connect() as db:
            return "".join(db.scalars(sa.select(replies.c.reply).where(*needy)))

    def tables_of(self, key: str) -> Path:
        return self.folder / "tables" / digest(key)


def digest(*parts: str) -> str:
    """A short name that is safe in a path or a log, and gives away nothing of its parts."""
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:32]


def _save_head(db: sa.Connection, conversation: Conversation) -> bool:
    """True if the epoch has moved on."""
    this = conversations.c.key == conversation.key
    epoch = db.scalar(sa.select(conversations.c.epoch).where(this))
    write = conversations.insert() if epoch is None else conversations.update().where(this)
    held = {
        "seen": sorted(conversation.seen),
        "options": conversation.options.model_dump_json(),
        "waiting": WAITING.dump_json(conversation.waiting).decode(),
    }
    db.execute(write.values(key=conversation.key, epoch=conversation.epoch, **held))
    return conversation.epoch != (epoch or 0)


def _save_files(db: sa.Connection, conversation: Conversation) -> None:
    rows, key = list(map(_file_row, conversation.datasets)), conversation.key
    stored = [(row.stored_as, row.contents) for row in _rows(db, files, key)]
    if stored != [(row["stored_as"], row["contents"]) for row in rows[: len(stored)]]:
        db.execute(files.delete().where(files.c.conversation == key))
    _append(db, files, key, rows)


def _append(db: sa.Connection, table: sa.Table, key: str, rows: Iterable[dict[str, Any]]) -> None:
    """Stores the rows past the last one stored."""
    numbered = [row | {"conversation": key, "number": n} for n, row in enumerate(rows)]
    if new := numbered[_count(db, table, key) :]:
        db.execute(table.insert(), new)


def _count(db: sa.Connection, table: sa.Table, key: str) -> int:
    return db.execute(sa.select(sa.func.count()).where(table.c.conversation == key)).scalar_one()


def _rows(db: sa.Connection, table: sa.Table, key: str) -> Iterable[Any]:
    return db.execute(table.select().where(table.c.conversation == key).order_by(table.c.number))


def _dataset(row: Any, folder: Path) -> Dataset:
    return Dataset(**json.loads(row.contents), path=folder / row.stored_as)


def _file_row(dataset: Dataset) -> dict[str, Any]:
    contents = dataset.model_dump_json(exclude={"path"})
    return {"name": dataset.name, "stored_as": dataset.path.name, "contents": contents}
