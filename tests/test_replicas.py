"""Real replicas, on a real PostgreSQL and a real object store."""

import signal
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pytest

from tests.samples import BY_REGION, FILES, SALES, TOTAL
from tests.standins.cloud import wait_for
from tests.standins.model import Held, python
from tests.standins.postgres import PASSWORD
from tests.standins.program import Bot
from tests.standins.teams import Chat, Thread


@pytest.fixture
def start(cloud, postgres, tmp_path):
    """Starts replicas at the same moment, each in a folder of its own."""
    shared = {"SHEETMATE_DATABASE_URL": postgres.new_database(), "SHEETMATE_TAKEOVER_SECONDS": "5"}

    def start(*names, **settings):
        bots = [Bot(cloud, tmp_path / name, **shared | settings) for name in names]
        for bot in bots:
            bot.folder.mkdir()
        with ThreadPoolExecutor() as pool:
            return list(pool.map(stack.enter_context, bots))

    start.settings = shared
    with ExitStack() as stack:
        yield start


def test_any_replica_serves_a_conversation_and_outlives_another(start, objects, cloud, model):
    bucket = objects.new_container() | {"SHEETMATE_PUBLIC_URL": "https://bot.example"}
    one, two = start("one", "two", **bucket)
    thread = Thread(cloud, one)
    model.will_say(python("df[df.units > 0]"))
    link = thread.ask("which\0 rows?", FILES).links["Table (CSV)"]
    assert SALES in objects.contents(bucket).values()
    assert one.get(link).content == two.get(link).content and b"West" in two.get(link).content

    assert "deleted" in thread.ask("forget").text
    wait_for(lambda: not objects.contents(bucket) and b"West" not in one.stored() + two.stored())

    # One falls silent in mid-turn, as if it had died, and later wakes.
    model.will_say(BY_REGION, held := Held("Heard too late."), TOTAL, "Third.")
    two.process.send_signal(signal.SIGTERM)
    assert two.process.wait(30) == 0
    thread.ask("which region?", FILES)
    first, second = thread.say("total?"), thread.say("and then?")
    wait_for(lambda: len(model.requests) == 3 and thread.posts(second))
    two.start()
    one.process.send_signal(signal.SIGSTOP)
    assert "7,151.00" in thread.reply_to(first).text and "Third." in thread.reply_to(second).text
    held.release.set()
    one.process.send_signal(signal.SIGCONT)
    assert one.process.wait(30) == 1 and "Taken for dead" in one.log
    assert len(thread.posts(first)) == 1 and "Heard" not in str(thread.posts(first))
    thread.bot = two
    assert "3 of 20" in thread.ask("help").text
    assert PASSWORD not in one.log + two.log and "canary" not in one.log + two.log


def test_the_answer_outlasts_a_restart_and_a_restore(start, cloud, model, postgres, sheetmate):
    model.will_say(held := Held(TOTAL), TOTAL, TOTAL)
    [bot] = start("only")
    chat = Chat(cloud, bot)
    chat.ask("", FILES)
    asked = chat.say("total?")
    wait_for(lambda: model.requests)
    postgres.stop()
    try:
        held.release.set()
        assert chat.send(chat.compose("not acknowledged")).status_code == 503
        wait_for(lambda: bot.get("/readyz").status_code == 503)
    finally:
        postgres.start()
    assert "7,151.00" in chat.reply_to(asked).text and len(model.requests) == 1
    wait_for(lambda: bot.get("/readyz").status_code == 200)

    elsewhere = sheetmate("serve", "--port", "0", "--playground", **start.settings)
    assert elsewhere.returncode == 2 and "keeps its files elsewhere" in elsewhere.stderr

    restored = postgres.copy_of(start.settings["SHEETMATE_DATABASE_URL"])
    bot.kill()
    folder = str(bot.folder / "sheetmate-data")
    [chat.bot] = start("restored", SHEETMATE_DATABASE_URL=restored, SHEETMATE_DATA_DIR=folder)
    assert "7,151.00" in chat.ask("again?").text and len(model.requests[1]) == 4

    for path in bot.folder.rglob("*.arrow"):  # a backup of the files that is older
        path.unlink()
    assert "sales.csv: My copy of it is missing" in chat.ask("total?").text
    assert "7,151.00" in chat.ask("total?", FILES).text


def test_a_database_or_bucket_that_refuses_stops_start_up(sheetmate, postgres, objects):
    wrong = postgres.new_database().replace(PASSWORD, "wrong-canary")
    for settings, cause in [
        ({"SHEETMATE_DATABASE_URL": wrong}, "password"),
        ({"SHEETMATE_DATABASE_URL": postgres.new_database(owned=False)}, "permission"),
        (objects.new_container() | {"SHEETMATE_FILES_URL": "az://absent"}, "object store"),
    ]:
        done = sheetmate("serve", **settings)
        assert done.returncode == 2 and cause in done.stderr and "canary" not in done.stderr
