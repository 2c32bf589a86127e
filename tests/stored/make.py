"""`python -m tests.stored.make` records what this version stores, for later ones to open.

It holds a conversation with a file, a term and a saved analysis, and two questions in hand.
"""

import json
import shutil
import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path

from tests.samples import FILES, TOTAL
from tests.standins.cloud import Cloud, wait_for
from tests.standins.model import Held
from tests.standins.program import Bot
from tests.standins.teams import Chat

CHAT = "a:stored"
TERM = "Revenue means the amount column"


def converse(cloud, bot):
    """Returns the working cards that are left."""
    chat = Chat(cloud, bot)
    chat.id = CHAT
    cloud.model.will_say(TOTAL, held := Held("Never heard."))
    chat.ask("total?", FILES)
    chat.ask(f"remember {TERM}")
    chat.ask("save monthly")
    chat.say("once more?")
    wait_for(lambda: len(cloud.model.requests) == 2)
    last = chat.say("", {"more.csv": b"n\n1\n2\n"})
    wait_for(lambda: chat.posts(last) and b'more.csv","content":"/' in bot.stored())
    bot.kill()
    held.release.set()
    return [post.id for post in chat.posts()[-2:]]


def record(data, cards):
    with closing(sqlite3.connect(data / "sheetmate.db")) as db:
        (version,) = db.execute("SELECT version_num FROM alembic_version").fetchone()
        target = Path(__file__).with_name(version)
        shutil.copytree(data, target, ignore=shutil.ignore_patterns("sheetmate.db*", "lock"))
        (target / "dump.sql").write_text("\n".join(db.iterdump()).replace(str(data), "/data"))
    (target / "cards.json").write_text(json.dumps(cards))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        cloud = Cloud(folder := Path(name))
        with Bot(cloud, folder) as bot:
            record(folder / "sheetmate-data", converse(cloud, bot))
