"""What each version of the schema stored opens whole, and its turns in hand are answered."""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from tests.samples import SALES, TOTAL
from tests.standins.cloud import wait_for
from tests.standins.connector import Posted
from tests.standins.program import Bot
from tests.standins.teams import Card, Chat
from tests.stored.make import CHAT, TERM

STORED = sorted(Path(__file__).with_name("stored").glob("[0-9]*"))


def test_the_newest_schema_has_been_recorded():
    newest = max(Path(__file__).parents[1].glob("bot/storage/migrations/versions/[0-9]*.py"))
    assert newest.name[:4] == STORED[-1].name, "run: python -m tests.stored.make"


@pytest.mark.parametrize("stored", STORED, ids=lambda path: path.name)
def test_it_opens(stored, cloud, model, objects, tmp_path):
    data = shutil.copytree(stored, tmp_path / "sheetmate-data")
    with closing(sqlite3.connect(data / "sheetmate.db")) as db:
        db.executescript((stored / "dump.sql").read_text())
    ids = json.loads((stored / "cards.json").read_text())
    working = [cloud.connector.add(Posted(id, CHAT, None, [], {}, [])) for id in ids]
    model.will_say(TOTAL)
    # The newest is also given a bucket, into which its files must move.
    bucket = objects.new_container() if stored == STORED[-1] else {}
    with Bot(cloud, tmp_path, **bucket) as bot:
        wait_for(lambda: all(each.cards for each in working))
        assert "7,151.00" in Card(working[0].cards[-1]).text
        assert "2 rows" in Card(working[1].cards[-1]).text
        assert len(model.requests[0]) == 4 and TERM in model.requests[0][0]["content"]
        chat = Chat(cloud, bot)
        chat.id = CHAT
        chat.send(asked := chat.compose("run monthly") | {"id": "no resend of a stored one"})
        assert "7,151.00" in chat.reply_to(asked).text
        assert bot.errors() == []
    assert not bucket or (
        SALES in objects.contents(bucket).values() and not any(data.glob("tables"))
    )
