"""The bot on a real PostgreSQL, and one process taking over from another."""

import signal
import time

import pytest
from pydantic import SecretStr

from bot.storage.database import connect
from bot.storage.inbox import Inbox
from tests.samples import BY_REGION, FILES, TOTAL
from tests.standins.cloud import wait_for
from tests.standins.model import Held
from tests.standins.postgres import PASSWORD
from tests.standins.program import NO_CREDENTIALS, Bot
from tests.standins.teams import Chat, Thread


@pytest.fixture
def start(cloud, postgres, tmp_path):
    """Each call gives another process, on the same database and data folder."""
    shared = {
        "SHEETMATE_DATABASE_URL": postgres.new_database(),
        "SHEETMATE_DATA_DIR": str(tmp_path / "data"),
    }

    def start(name, **settings):
        (tmp_path / name).mkdir()
        return Bot(cloud, tmp_path / name, **shared | settings)

    start.inbox = Inbox(connect(tmp_path, SecretStr(shared["SHEETMATE_DATABASE_URL"])), tmp_path)
    return start


def test_a_new_process_waits_then_takes_the_conversation_over(start, cloud, model, tmp_path):
    model.will_say(BY_REGION, TOTAL, held := Held("Lost with its process."), TOTAL)
    with start("old") as old:
        thread = Thread(cloud, old)
        assert "West sold most" in thread.ask("which\0 region?", FILES).text
        with start("new") as new:
            thread.bot = new
            assert new.get("/readyz").status_code == 200
            assert "7,151.00" in thread.ask("total?").text
            assert "answered" not in new.log and "waiting to take over" in new.log

            asked = thread.say("again?")
            wait_for(lambda: len(model.requests) == 3)
            old.kill()
            held.release.set()
            assert "7,151.00" in thread.reply_to(asked).text
            assert len(model.requests[3]) == 6 and len(thread.posts()) == 3

            assert "deleted" in thread.ask("forget").text
            new.stop()
            assert PASSWORD not in old.log + new.log
    assert [path for path in (tmp_path / "data").rglob("*") if path.is_file()] == []


def test_it_outlasts_a_restart_of_the_database_in_mid_turn(start, cloud, model, postgres):
    model.will_say(held := Held(TOTAL))
    with start("only", cold=True) as bot:
        chat = Chat(cloud, bot)
        chat.ask("", FILES)
        asked = chat.say("total?")
        wait_for(lambda: model.requests and chat.posts(asked))
        postgres.stop()
        try:
            held.release.set()
            assert "Try again" in chat.reply_to(asked).text
            assert bot.get("/readyz").status_code == 503
        finally:
            postgres.start()
        assert "6 rows" in chat.ask("files").text
        assert bot.get("/readyz").status_code == 200
        wait_for(lambda: not start.inbox.unfinished())


def test_a_browser_chat_on_the_same_database_leaves_teams_messages_alone(start, cloud):
    with start("chat", **NO_CREDENTIALS) as site, start("teams") as bot:
        chat = Chat(cloud, bot)
        asked = chat.say("help")
        time.sleep(2)  # it looks for stored messages each second
        site.stop()
        assert "Attach a CSV" in chat.reply_to(asked).text


def test_one_that_lost_its_claim_stops(start, cloud, postgres):
    with start("first") as first:
        Chat(cloud, first).ask("help")
        with start("second") as second:
            first.process.send_signal(signal.SIGSTOP)
            postgres.stop()
            postgres.start()
            Chat(cloud, second).ask("help")
            first.process.send_signal(signal.SIGCONT)
            assert first.process.wait(30) == 2 and "took over" in first.log


def test_a_database_that_refuses_stops_start_up(sheetmate, postgres):
    wrong = postgres.new_database().replace(PASSWORD, "wrong-canary")
    for url, cause in [(wrong, "password"), (postgres.new_database(owned=False), "permission")]:
        done = sheetmate("serve", SHEETMATE_DATABASE_URL=url)
        assert done.returncode == 2 and cause in done.stderr and "canary" not in done.stderr
