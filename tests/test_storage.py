import json
import os
import sqlite3
import threading
from contextlib import closing
from datetime import date

import pyarrow as pa
import pytest
import sqlalchemy as sa
from alembic import command
from alembic.autogenerate import compare_metadata
from alembic.config import Config
from alembic.migration import MigrationContext

from analysis.chart import Chart
from analysis.results import Answer, Dataset, Problem
from bot.storage import audit, database
from bot.storage.conversation import Turn
from bot.storage.conversations import Store
from bot.storage.database import connect, migrate
from bot.storage.erasing import Erasure
from bot.storage.files import DataFolder, Files
from bot.storage.inbox import Arrival, Inbox
from bot.storage.patience import Superseded
from bot.storage.schema import metadata
from cards import html
from cards.reply import Reply

TURN = Turn("Member A", date(2026, 12, 1), "total?", "7")


@pytest.fixture
def store(tmp_path):
    migrate(engine := connect(tmp_path))
    return Store(engine, DataFolder(tmp_path))


def with_file(conversation):
    (path := conversation.new_table_path()).write_text("rows")
    conversation.datasets.append(dataset := Dataset(name="a.csv", path=path))
    dataset.original.write_text("as it came")
    return dataset


def test_the_migrations_build_the_schema(store):
    with store.engine.connect() as db:
        assert compare_metadata(MigrationContext.configure(db), metadata) == []


def test_a_reply_is_stored_whole(store):
    reply = Reply(answer=Answer(code="x", value={"a": [1, 2.5]}, charts=[Chart(png=b"\xff\xfe?")]))
    store.save(store.load("one"), "message", reply)
    assert store.reply_to("message") == reply


def test_a_reset_touches_no_other_conversation(store):
    for key in ("one", "two"):
        conversation = store.load(key)
        conversation.turns.append(TURN)
        store.save(conversation, f"ask {key}", Reply())
    (conversation := store.load("two")).reset()
    store.save(conversation, "reset", Reply())

    assert (store.load("one").turns, store.load("two").turns) == ([TURN], [])
    assert store.reply_to("ask one") and not store.reply_to("ask two")


def test_a_replica_that_wakes_late_saves_nothing(store):
    store.save(store.load("one"), "first", Reply())
    late, prompt = store.load("one"), store.load("one")
    late.turns.append(TURN)
    late.new_table_path().write_bytes(b"made too late")
    prompt.forget([])
    store.save(prompt, "forget", Reply())
    late.new_table_path().write_bytes(b"made too late")
    with pytest.raises(Superseded):
        store.save(late, "second", Reply())
    store.discard(late)
    assert store.load("one").turns == [] and not any(late.folder.glob("*"))


@pytest.mark.parametrize("is_early", [False, True])
def test_a_file_is_on_the_disk_before_the_database_names_it(store, monkeypatch, is_early):
    flushed, at_commit = [], []
    monkeypatch.setattr(os, "fsync", lambda descriptor: flushed.append(os.fstat(descriptor).st_ino))
    sa.event.listen(store.engine, "commit", lambda _: at_commit.extend(flushed))
    dataset = with_file(conversation := store.load("one"))
    if is_early:
        store.publish_early(conversation)
        assert [each.result() for each in conversation.publishing.values()] and flushed
    store.save(conversation, "message", Reply())
    needed = dataset.path, dataset.original, *dataset.path.parents[:2]
    assert set(at_commit) == {path.stat().st_ino for path in needed}
    assert at_commit.count(dataset.path.stat().st_ino) == 1


def test_a_file_that_the_disk_refuses_is_never_named(store, monkeypatch):
    def refuse(_):
        raise OSError("the disk has failed")

    monkeypatch.setattr(os, "fsync", refuse)
    with_file(conversation := store.load("one"))
    store.publish_early(conversation)
    with pytest.raises(OSError, match="has failed"):
        store.save(conversation, "message", Reply())
    store.discard(conversation)
    assert store.load("one").datasets == [] and not any(conversation.folder.glob("*"))


def test_a_follow_up_reads_nothing_of_the_turns_before_it(store):
    old = with_file(conversation := store.load("one"))
    conversation.turns.append(TURN)
    store.save(conversation, "first", Reply())
    (left_by_a_crash := conversation.new_table_path()).touch()

    conversation, statements = store.load("one"), []
    conversation.turns.append(TURN)
    (not_kept := conversation.new_table_path()).touch()
    sa.event.listen(store.engine, "before_cursor_execute", lambda *x: statements.append(x[2]))
    store.save(conversation, "second", Reply())
    assert [each.split()[0] for each in statements] == ["UPDATE", "INSERT", "SELECT", "INSERT"]
    assert not not_kept.exists()

    (conversation := store.load("one")).datasets.clear()
    new = with_file(conversation)
    store.save(conversation, "third", Reply())
    assert not left_by_a_crash.exists() and not old.original.exists()
    assert store.load("one").datasets == [new] and store.load("one").turns == [TURN] * 2


def test_the_look_for_idle_messages_uses_an_index(store):
    asked = []
    sa.event.listen(store.engine, "before_cursor_execute", lambda *x: asked.append(x[2:4]))
    Inbox(store.engine, store.files).not_taken_in()
    statement, values = asked[0]
    with store.engine.connect() as db:
        assert (
            "USING INDEX" in db.exec_driver_sql(f"EXPLAIN QUERY PLAN {statement}", values).one()[3]
        )


def test_a_turn_in_hand_stores_nothing_once_its_sender_is_erased(store):
    Inbox(store.engine, store.files).add(Arrival("message", "shared", "text", "leaver"), "replica")
    erasure = Erasure(store, "leaver")
    assert erasure.counts()["conversations"] == 1
    erasure.carry_out()
    with pytest.raises(Superseded):
        store.save(store.load("shared"), "message", Reply(question="theirs"))
    assert not store.reply_to("message")


def test_an_empty_id_erases_nobody(store):
    store.save(store.load("web:local"), "message", Reply(), [audit.Event("asked", "web:local")])
    with pytest.raises(Problem, match="erase_nobody"):
        Erasure(store, "").counts()


def test_a_folder_goes_whole_though_another_deletes_in_it(tmp_path, monkeypatch):
    (folder := tmp_path / "one").mkdir()
    for name in "abc":
        (folder / name).touch()
    unlink = os.unlink

    def twice(*arguments, **named):
        unlink(*arguments, **named)
        unlink(*arguments, **named)

    with monkeypatch.context() as patch:
        patch.setattr(os, "unlink", twice)
        Files(tmp_path).clear(folder)
    assert not folder.exists()


def test_the_log_is_emptied_though_another_checkpoint_is_under_way(store, tmp_path, monkeypatch):
    def opened(**how):
        return closing(sqlite3.connect(tmp_path / "sheetmate.db", **how))

    def checkpoint():
        with opened() as db:
            while db.execute("PRAGMA wal_checkpoint(FULL)").fetchone()[0]:
                pass

    store.save(store.load("one"), "message", Reply(question="canary"))
    with opened() as writer, opened(timeout=0) as probe:
        writer.execute("DELETE FROM replies")  # the other checkpoint waits for this
        (other := threading.Thread(target=checkpoint)).start()
        while not probe.execute("PRAGMA wal_checkpoint(PASSIVE)").fetchone()[0]:
            pass
        with monkeypatch.context() as patch:
            patch.setattr("time.sleep", lambda _: (writer.commit(), other.join()))
            database.scrub(store.engine)
        writer.commit()
        other.join()
        assert b"canary" not in (tmp_path / "sheetmate.db-wal").read_bytes()


async def test_a_file_stored_with_one_table_opens_after_the_upgrade(runner, tmp_path):
    engine, column = connect(tmp_path), {"name": "n", "type": "integer"}
    profile = {"row_count": 2, "columns": [column], "rows": [[3]], "notes": []}
    reply = {
        "files": [{"name": "a.csv", "profile": profile}],
        "problems": [{"key": "file_is_json"}],
    }
    with engine.begin() as db:
        settings = Config(attributes={"connection": db})
        settings.set_main_option("script_location", "bot.storage:migrations")
        command.upgrade(settings, "0002")
        db.exec_driver_sql("INSERT INTO conversations VALUES ('one', 0, '[]')")
        row = ("one", 0, "a.csv", "a.arrow", json.dumps(profile))
        db.exec_driver_sql("INSERT INTO files VALUES (?, ?, ?, ?, ?)", row)
        db.exec_driver_sql("INSERT INTO replies VALUES ('m', 'one', ?, 0)", (json.dumps(reply),))
    migrate(engine)

    store = Store(engine, Files(tmp_path))
    [dataset] = store.load("one").datasets
    dataset.path.parent.mkdir(parents=True)
    table = pa.table({"n": [3, 4]})
    with pa.ipc.new_file(dataset.path, table.schema) as writer:
        writer.write_table(table)
    assert (await runner.execute("df.n.sum()", [dataset])).value == 7
    shown = html.turn(store.reply_to("m"))
    assert "2 rows, 1 column" in shown and "Attach it again" in shown
