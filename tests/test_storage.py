import json
from datetime import date

import pyarrow as pa
import pytest
from alembic import command
from alembic.autogenerate import compare_metadata
from alembic.config import Config
from alembic.migration import MigrationContext

from analysis.chart import Chart
from analysis.results import Answer
from bot.storage.conversation import Turn
from bot.storage.conversations import Store
from bot.storage.database import connect, migrate
from bot.storage.files import Files
from bot.storage.patience import Superseded
from bot.storage.schema import metadata
from cards import html
from cards.reply import Reply

TURN = Turn("Member A", date(2026, 12, 1), "total?", "7")


@pytest.fixture
def store(tmp_path):
    migrate(engine := connect(tmp_path))
    return Store(engine, Files(tmp_path))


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
