"""Conversations, loaded for a turn and saved whole at its end. Calls block: use a thread."""

import hashlib
import json
import time
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import sqlalchemy as sa
from pydantic import TypeAdapter

from analysis.results import Dataset, Problem, at_hand
from bot.storage import audit, database
from bot.storage.conversation import Conversation, Stored, Turn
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
_background = ThreadPoolExecutor(thread_name_prefix="publishing")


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
            file_rows = [
                {"name": r.name, "stored_as": r.stored_as, "contents": r.contents}
                for r in _rows(db, files, key)
            ]
        return Conversation(
            key,
            folder,
            epoch=row.epoch,
            turns=asked,
            datasets=[_dataset(each, folder) for each in file_rows],
            seen=set(row.seen),
            options=Options.model_validate_json(row.options),
            waiting=WAITING.validate_json(row.waiting),
            team=row.team,
            stored=Stored(row.revision, len(asked), file_rows),
        )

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
        spare = self._publish(conversation, "".join(said.values()))
        self.commit(conversation, said, happened)
        with suppress(Problem):  # a later turn finds them spare as well
            self.files.delete(spare)
        if conversation.is_reset:
            database.scrub(self.engine)

    def publish_early(self, conversation: Conversation) -> None:
        """Start to store the files that it has just taken in, so that `save` need not wait.

        This call does not block. The files must be complete.
        """
        kept = {each.path.stem for each in conversation.datasets}
        for path in conversation.new_files() - conversation.publishing.keys():
            if path.stem in kept and path.exists():
                conversation.publishing[path] = _background.submit(self.files.publish, [path])

    def commit(
        self, conversation: Conversation, said: dict[str, str], happened: Sequence[audit.Event]
    ) -> None:
        """`said` is the JSON of each reply, by its message."""
        earlier = sa.select(sa.func.count()).where(replies.c.conversation == conversation.key)
        wiped = sa.exists().where(inbox.c.key.in_(said), inbox.c.payload.is_(None))
        with self.engine.begin() as db:
            self.write(db, conversation, touched=time.time())
            count, is_wiped = db.execute(earlier.add_columns(wiped)).one()
            if is_wiped:  # its sender was erased, or the app removed, while the turn was in hand
                raise Superseded
            numbered = enumerate(said.items(), count)
            rows = [{"number": n, "message": id, "reply": text} for n, (id, text) in numbered]
            db.execute(replies.insert().values(conversation=conversation.key), rows)
            audit.add(db, happened)

    def write(self, db: sa.Connection, conversation: Conversation, touched: float | None) -> None:
        """Raises Superseded unless the database still holds what was loaded."""
        key, stored = conversation.key, conversation.stored
        _save_head(db, conversation, touched)
        for table in (turns, replies, links, cards) if conversation.is_reset else ():
            db.execute(table.delete().where(table.c.conversation == key))
        start = stored.turns if stored and not conversation.is_reset else 0
        _insert(db, turns, key, map(asdict, conversation.turns[start:]), start)
        if _have_files_changed(conversation):
            db.execute(files.delete().where(files.c.conversation == key))
            _insert(db, files, key, map(_file_row, conversation.datasets))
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

    def discard(self, lost: Conversation) -> None:
        """Delete the files of a turn that has failed, unless it was saved after all."""
        wait(lost.publishing.values())
        unused = _unused(lost.new_files(), self.load(lost.key), "")
        self.files.delete(self._unused_by_replies(unused, lost.key))

    def _publish(self, conversation: Conversation, said: str) -> set[Path]:
        """Store the new files that it needs, and return the files that it does not."""
        wait(conversation.publishing.values())
        if conversation.is_forgotten:
            return set()
        for early in conversation.publishing.values():
            early.result()
        new = set(filter(Path.exists, conversation.new_files()))
        spare = _unused(new, conversation, said)
        self.files.publish(new - spare - conversation.publishing.keys())
        return spare | self._left_over(conversation, said)

    def _left_over(self, conversation: Conversation, said: str) -> set[Path]:
        """What a correction or a reset replaced, or a crash left.

        They are listed before the commit, when no later turn can have added any.
        """
        folder, stored = conversation.folder, conversation.stored
        is_follow_up = stored and stored.turns and not conversation.is_reset
        if is_follow_up and not _have_files_changed(conversation):
            return set()  # it has replaced nothing, and looking costs more with each reply
        if not ((here := set(folder.glob("*"))) or conversation.datasets):
            return set()
        found = here | {folder / name for name in self.files.stored_in(folder)}
        unused = _unused(found, conversation, said)
        if conversation.is_reset:
            return unused
        return self._unused_by_replies(unused, conversation.key)

    def _unused_by_replies(self, paths: set[Path], key: str) -> set[Path]:
        """Searching the JSON of the replies that need a file beats parsing it."""
        if not paths:
            return paths
        needy = replies.c.conversation == key, replies.c.reply.contains('"stored_as"')
        with self.engine.connect() as db:
            earlier = "".join(db.scalars(sa.select(replies.c.reply).where(*needy)))
        return {path for path in paths if path.name not in earlier}


def digest(*parts: str) -> str:
    """A short name that is safe in a path or a log, and gives away nothing of its parts."""
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:32]


def _unused(paths: set[Path], conversation: Conversation, said: str) -> set[Path]:
    """Those that belong to none of its files, and that `said` does not name."""
    kept = {each.path.stem for each in conversation.datasets}
    return {path for path in paths if path.stem not in kept and path.name not in said}


def _have_files_changed(conversation: Conversation) -> bool:
    stored = conversation.stored.files if conversation.stored else []
    return stored != list(map(_file_row, conversation.datasets))


def _save_head(db: sa.Connection, conversation: Conversation, touched: float | None) -> None:
    key, stored = conversation.key, conversation.stored
    held = {
        "epoch": conversation.epoch,
        "revision": stored.revision + 1 if stored else 1,
        "team": conversation.team,
        "touched": touched,
        "seen": sorted(conversation.seen),
        "options": conversation.options.model_dump_json(),
        "waiting": WAITING.dump_json(conversation.waiting).decode(),
    }
    if stored:
        unchanged = conversations.update().filter_by(key=key, revision=stored.revision)
        if not db.execute(unchanged, held).rowcount:
            raise Superseded
        return
    try:
        db.execute(conversations.insert(), held | {"key": key})
    except sa.exc.IntegrityError:
        raise Superseded from None


def _insert(
    db: sa.Connection, table: sa.Table, key: str, rows: Iterable[dict[str, Any]], start: int = 0
) -> None:
    if new := [row | {"conversation": key, "number": n} for n, row in enumerate(rows, start)]:
        db.execute(table.insert(), new)


def _rows(db: sa.Connection, table: sa.Table, key: str) -> Iterable[Any]:
    return db.execute(table.select().where(table.c.conversation == key).order_by(table.c.number))


def _dataset(row: dict[str, str], folder: Path) -> Dataset:
    return Dataset(**json.loads(row["contents"]), path=folder / row["stored_as"])


def _file_row(dataset: Dataset) -> dict[str, str]:
    contents = dataset.model_dump_json(exclude={"path"})
    return {"name": dataset.name, "stored_as": dataset.path.name, "contents": contents}
