"""Each way of deleting reaches PostgreSQL and the object store."""

import socket
from datetime import timedelta

import pytest
from pydantic import SecretStr

from analysis.results import Dataset, Problem
from bot import admin
from bot.settings import Settings
from bot.storage import audit, bucket, erasing
from bot.storage.conversations import Store
from bot.storage.database import connect, migrate
from cards.reply import Reply

WAYS = {
    "idle": lambda store: erasing.expire(store, days=1),
    "removed": lambda store: erasing.remove_app(store, "-", "gone", 0, audit.Event("removed", "")),
    "erased": lambda store: erasing.Erasure(store, "gone").carry_out(),
}


@pytest.fixture
def container(objects, monkeypatch):
    for name, value in (environment := objects.new_container()).items():
        monkeypatch.setenv(name, value)
    return environment


@pytest.fixture
def store(postgres, container, tmp_path):
    migrate(engine := connect(tmp_path, SecretStr(postgres.new_database())))
    store = Store(engine, bucket.Bucket(tmp_path, container["SHEETMATE_FILES_URL"]))
    for name in ("gone", "stays"):
        conversation = store.load(name)
        (path := conversation.new_table_path()).write_text(name)
        conversation.datasets.append(Dataset(name=name, path=path))
        conversation.team = name
        store.save(conversation, name, Reply(question=name), [audit.Event("asked", name, name)])
    with engine.begin() as db:
        db.exec_driver_sql("UPDATE conversations SET touched = 0 WHERE key = 'gone'")
    yield store
    engine.dispose()


@pytest.mark.parametrize("way", WAYS)
def test_only_its_own_conversation_goes(way, store, objects, container):
    WAYS[way](store)
    assert list(objects.contents(container).values()) == [b"stays"]
    assert not store.reply_to("gone") and store.reply_to("stays")


def test_erase_refuses_a_folder_that_the_bot_does_not_use(store, tmp_path):
    url = SecretStr(store.engine.url.render_as_string(hide_password=False))
    without_the_bucket = Settings.model_construct(data_dir=tmp_path, database_url=url)
    with pytest.raises(Problem, match="erase_without_files"):
        admin.erase(without_the_bucket, "gone", is_confirmed=True)
    assert store.load("gone").datasets


def test_nothing_counts_as_deleted_while_the_object_store_is_down(store, monkeypatch, tmp_path):
    monkeypatch.setattr(bucket, "PATIENCE", timedelta(0))
    with socket.socket() as unanswered:
        unanswered.bind(("127.0.0.1", 0))
        monkeypatch.setenv(
            "AZURE_STORAGE_ENDPOINT", "http://{}:{}".format(*unanswered.getsockname())
        )
        with pytest.raises(Problem, match="files_down"):
            WAYS["idle"](Store(store.engine, bucket.Bucket(tmp_path, "az://files")))
    assert store.load("gone").datasets
