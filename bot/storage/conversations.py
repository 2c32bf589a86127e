"""Conversations, loaded for a turn and saved whole at its end. Calls block: use a thread."""

import hashlib
import json
import time
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import sqlalchemy as sa
from pydantic import TypeAdapter

from analysis.results import Dataset, Problem, at_hand
from bot.storage import audit, database
from bot.storage.conversation import Conversation, Turn
from bot.storage.files import Files
from bot.storage.options import Options, Waiting
from bot.storage.patience import Superseded
from bot.storage.schema import (
    QUOTED,
    cards,
    conversations,
    feedback,
    files,
    inbox,
    links,
    replies,
    turns,
)
from cards.reply import Reply

WAITING = TypeAdapter(list[Waiting], config={"defer_build": True})


@dataclass(frozen=True)
class Store:
    engine: sa.Engine
    files: Files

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
        seen, since = set(row.seen), (row.team, row.revision)
        return Conversation(key, folder, row.epoch, asked, datasets, seen, *held, *since)

    def reply_to(self, message: str) -> Reply | None:
        with self.engine.connect() as db:
            stored = db.scalar(sa.select(replies.c.reply).where(replies.c.message == message))
        return Reply.model_validate_json(stored) if stored else None

    def history(self, key: str) -> list[str]:
        """The messages that have been answered since the last reset, oldest first."""
        answered = sa.select(replies.c.message).where(replies.c.conversation == key)
        with self.engine.connect() as db:
            return list(db.scalars(answered.order_by(replies.c.number)))

    def save(
        self,
        conversation: Conversation,
        message: str,
        reply: Reply,
        happened: Sequence[audit.Event] = (),
    ) -> None:
        """The conversation and the reply that changed it, in one transaction."""
        said = {id: each.model_dump_json() for id, each in {message: reply, **reply.more}.items()}
        spare = self._publish(conversation, said.values())
        self.commit(conversation, said, happened)
        with suppress(Problem):  # the next turn finds them spare as well
            self.files.delete(spare)
        if conversation.is_reset:
            database.scrub(self.engine)

    def commit(
        self, conversation: Conversation, said: dict[str, str], happened: Sequence[audit.Event]
    ) -> None:
        with self.engine.begin() as db:
            self.write(db, conversation, touched=time.time())
            numbered = enumerate(said.items(), _count(db, replies, conversation.key))
            rows = [{"number": n, "message": id, "reply": text} for n, (id, text) in numbered]
            db.execute(replies.insert().values(conversation=conversation.key), rows)
            audit.add(db, happened)

    def write(self, db: sa.Connection, conversation: Conversation, touched: float | None) -> None:
        """Raises Superseded unless the database still holds what was loaded."""
        key = conversation.key
        _save_head(db, conversation, touched)
        for table in (turns, replies, links, cards) if conversation.is_reset else ():
            db.execute(table.delete().where(table.c.conversation == key))
        _append(db, turns, key, map(asdict, conversation.turns))
        _save_files(db, conversation)
        if conversation.is_forgotten:
            db.execute(feedback.update().filter_by(conversation=key), dict.fromkeys(QUOTED, ""))
            db.execute(inbox.update().filter_by(conversation=key), {"failed": None})
            self.files.clear(conversation.folder)  # before the commit, so that a crash repeats it

    def fetch(self, conversation: Conversation, *, originals: bool) -> list[Dataset]:
        """Have its files here. Returns those that are lost."""
        datasets = conversation.datasets if originals else at_hand(conversation.datasets)
        self.files.fetch(each.path for each in datasets)
        self.files.fetch(each.original for each in datasets if originals and not each.is_kept)
        return [each for each in at_hand(conversation.datasets) if not each.path.exists()]

    def lost_tables(self) -> int:
        """How many are in the database, but not among the files."""
        with self.engine.connect() as db:
            rows = db.execute(sa.select(files.c.conversation, files.c.stored_as)).all()
        stored = {key: self.files.stored_in(self.tables_of(key)) for key in dict(rows)}
        return sum(name not in stored[key] for key, name in rows)

    def tables_of(self, key: str) -> Path:
        return self.files.folder / "tables" / digest(key)

    def _publish(self, conversation: Conversation, said: Iterable[str]) -> list[Path]:
        """Store the new files that it needs, and return those that it does not.

        They are listed before the commit, when no later turn can have added any.
        """
        folder, here = conversation.folder, {path.name for path in conversation.folder.glob("*")}
        if conversation.is_forgotten or not (here or conversation.datasets):
            return []
        stored = self.files.stored_in(folder)
        spare = self._spare(conversation, here | stored, "".join(said))
        self.files.publish(folder / name for name in here - stored - spare)
        return [folder / name for name in spare]

    def discard(self, lost: Conversation) -> None:
        """Delete the files of a turn that has failed, unless it was saved after all."""
        made = [path.with_suffix(end) for path in lost.made for end in (".arrow", ".original")]
        spare = self._spare(self.load(lost.key), {path.name for path in made}, "")
        self.files.delete(lost.folder / name for name in spare)

    def _spare(self, conversation: Conversation, names: set[str], said: str) -> set[str]:
        """What a correction or a reset replaced, what was not kept, or a crash left."""
        kept = {each.path.stem for each in conversation.datasets}
        others = {name for name in names if Path(name).stem not in kept and name not in said}
        if not others or conversation.is_reset:
            return others
        # Searching the JSON of the answers that need a file beats parsing it.
        needy = replies.c.conversation == conversation.key, replies.c.reply.contains('"stored_as"')
        with self.engine.connect() as db:
            earlier = "".join(db.scalars(sa.select(replies.c.reply).where(*needy)))
        return {name for name in others if name not in earlier}


def digest(*parts: str) -> str:
    """A short name that is safe in a path or a log, and gives away nothing of its parts."""
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:32]


def _save_head(db: sa.Connection, conversation: Conversation, touched: float | None) -> None:
    key, revision = conversation.key, conversation.revision
    held = {
        "epoch": conversation.epoch,
        "revision": (revision or 0) + 1,
        "team": conversation.team,
        "touched": touched,
        "seen": sorted(conversation.seen),
        "options": conversation.options.model_dump_json(),
        "waiting": WAITING.dump_json(conversation.waiting).decode(),
    }
    try:
        if revision is None:
            db.execute(conversations.insert(), held | {"key": key})
        elif not db.execute(
            conversations.update().filter_by(key=key, revision=revision), held
        ).rowcount:
            raise Superseded
    except sa.exc.IntegrityError:
        raise Superseded from None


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
