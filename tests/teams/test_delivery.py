"""One answer for each question, in order, through resends, refusals and restarts."""

import sqlite3
import subprocess
from contextlib import closing, suppress

import pytest
import stamina

from bot.storage.conversations import digest
from bot.teams.client import Refused, retries
from tests.samples import BY_MONTH, BY_REGION, FILES, TOTAL
from tests.standins.cloud import wait_for
from tests.standins.model import Held, python
from tests.standins.program import Bot
from tests.standins.teams import Chat, Thread

POST, PUT = "POST smba", "PUT smba"


def query(bot, sql):
    with closing(sqlite3.connect(bot.folder / "sheetmate-data/sheetmate.db")) as db, db:
        return db.execute(sql).fetchall()


def settle(bot):
    wait_for(lambda: not query(bot, "SELECT 1 FROM inbox WHERE payload IS NOT NULL"))


def test_a_resent_activity_is_answered_once(thread, model, cloud):
    model.will_say(TOTAL)
    activity = thread.say("total?", FILES)
    for _ in range(10):
        assert thread.send(activity).status_code == 200
    assert "7,151.00" in thread.reply_to(activity).text and len(cloud.called("GET tenant")) == 1
    assert thread.send(activity).status_code == 200
    assert "1 of 3" in thread.ask("help").text
    assert [len(post.cards) for post in thread.posts(activity)] == [2]


def test_a_busy_conversation_queues_in_order_and_holds_up_no_other(thread, chat, model):
    model.will_say(held := Held("First."), "Second.", "Third.")
    asked = [thread.say(text) for text in ("one", "help", "two", "help", "three", "help")]
    wait_for(lambda: len(thread.posts()) == len(asked))  # working cards do not wait their turn
    assert "0 of 3" in chat.ask("help").text

    held.release.set()
    cards = [thread.reply_to(activity).text for activity in asked]
    for card, expected in zip(
        cards, ["First", "1 of", "Second", "2 of", "Third", "3 of"], strict=True
    ):
        assert expected in card


def test_sends_are_tried_again_when_teams_throttles(chat, cloud):
    cloud.fail(POST, 429, times=1)
    cloud.fail(PUT, 502, times=2)
    cloud.fail(PUT, 401, times=1)
    chat.ask("help")
    assert [len(post.cards) for post in chat.posts()] == [2]


def test_a_request_whose_reply_is_lost_brings_no_second_answer(chat, cloud):
    cloud.fail(POST, 502, times=1, applied=True)
    cloud.fail(PUT, 500, times=1, applied=True)
    chat.ask("help")
    chat.ask("files")
    assert ["0 of 3" in str(post.cards) for post in chat.posts()] == [False, True, False]


def test_the_answer_gets_a_new_card_if_there_is_no_working_card_to_replace(chat, cloud):
    cloud.fail(POST, 500, times=1)
    assert "0 of 3" in chat.ask("help").text
    cloud.fail(PUT, 404, times=1)
    assert "0 of 3" in chat.ask("help").text


def test_an_answer_outlasts_an_outage_whole(chat, cloud, model):
    cloud.fail(PUT, 500, times=10)
    model.will_say(BY_REGION)
    assert chat.ask("which region?", FILES).charts
    assert [len(post.cards) for post in chat.posts()] == [2]


def test_a_card_refused_as_too_large_goes_without_its_chart(chat, cloud, model):
    cloud.fail(PUT, 413, times=1)
    model.will_say(BY_REGION)
    card = chat.ask("which region?", FILES)
    assert "West sold most" in card.text and "without it" in card.text and not card.charts


def test_a_card_that_is_still_too_large_gets_smaller(chat, cloud, model):
    model.will_say(*[python("pd.concat([df] * 4)")] * 2)
    whole = chat.ask("list?", FILES)
    cloud.fail(PUT, 413, times=1)
    assert 1 < len(chat.ask("list?").rows) < len(whole.rows)


def test_a_long_answer_in_japanese_fits(chat, model):
    model.will_say(python("pd.DataFrame({f'列{n}': ['売上' * 40] * 20 for n in range(4)})"))
    assert len(chat.ask("list?", FILES).rows) > 10


async def test_being_told_to_wait_uses_up_no_try():
    async def tries(*refusals):
        left = list(refusals)
        with suppress(Refused), stamina.set_testing(True, attempts=99, cap=True):
            async for attempt in retries():
                with attempt:
                    raise left.pop(0)
        return len(refusals) - len(left)

    assert await tries(*[Refused(429, "1")] * 9, Refused(403)) == 10
    assert await tries(*[Refused(429)] * 9) == await tries(*[Refused(503, "1")] * 9) == 5


def test_try_again_brings_the_file_that_could_not_be_fetched(thread, chat, cloud, model):
    for place, service in [(thread, "GET graph"), (chat, "sharepoint")]:
        cloud.fail(service, 429, times=5)
        failed = place.ask("total?", FILES)
        stranger = Chat(cloud, chat.bot).press(failed, "Try again")
        assert "Reference" in failed.text and "no longer with me" in stranger.text
        model.will_say(TOTAL)
        assert "7,151.00" in place.press(failed, "Try again").text


def test_a_channels_sends_keep_within_teams_rates(thread, cloud):
    before = cloud.connector.throttled
    threads = [thread.sibling() for _ in range(6)]
    for each, asked in [(each, each.say("help")) for each in threads]:
        each.reply_to(asked)
    assert cloud.connector.throttled == before


def test_one_answer_each_through_crashes_and_a_drain(cloud, model, tmp_path):
    with Bot(cloud, tmp_path, cold=True) as bot:
        thread, chat, newcomer = Thread(cloud, bot), Chat(cloud, bot), Chat(cloud, bot)
        model.will_say(TOTAL, lost := Held("Never heard."), BY_REGION, BY_MONTH)
        cloud.fail(f"{PUT}.*{chat.id}", 429, times=1, Retry_After="30")
        undelivered = chat.say("total?", FILES)
        wait_for(lambda: cloud.called(PUT))
        cloud.fail(f"{PUT}.*{newcomer.id}", 429, times=1, applied=True, Retry_After="30")
        newcomer.event(type="installationUpdate", action="add")
        newcomer.reply_to({"id": None})
        first = thread.say("which region?", FILES)
        wait_for(lambda: len(model.requests) == 2)
        second = thread.say("And by month?")
        fatal = thread.say("This one has brought it down six times.")
        bot.kill()
        query(bot, "UPDATE inbox SET tries = 6 WHERE payload LIKE '%six times%'")
        lost.release.set()
        bot.start()
        assert "7,151.00" in chat.reply_to(undelivered).text and "1 of 20" in chat.ask("help").text
        card = thread.reply_to(first)
        assert "West sold most" in card.text and "3,900.25" in thread.reply_to(second).text
        assert len(thread.posts(first)) == 1 and len(model.requests[-1]) == 4
        assert "Try again" in thread.reply_to(fatal).buttons
        assert [newcomer.ask("help").post] == newcomer.posts()[1:], "it was greeted twice"

        model.will_say(held := Held(TOTAL))
        asked = thread.say("total?")
        wait_for(lambda: len(model.requests) == 5)
        bot.process.terminate()
        wait_for(lambda: "Finishing answers" in bot.log)
        held.release.set()
        assert "7,151.00" in thread.reply_to(asked).text and bot.process.wait(30) == 0


@pytest.fixture(scope="module")
def strict_bot(running_cloud, tmp_path_factory):
    folder = tmp_path_factory.mktemp("strict")
    with Bot(running_cloud, folder, SHEETMATE_MESSAGES_PER_MINUTE="1") as bot:
        yield bot


def test_a_flood_is_warned_once_in_each_chat_and_loses_no_rating(cloud, strict_bot):
    chat, other = Chat(cloud, strict_bot), Chat(cloud, strict_bot)
    flood = [chat.say("help") for _ in range(9)]
    warning, elsewhere = chat.reply_to(flood[6]), other.ask("help")
    liked = {"value": {"actionValue": {"reaction": "like"}}, "replyToId": warning.post.id}
    chat.event(type="invoke", name="message/submitAction", **liked)
    settle(strict_bot)
    assert "may skip your messages" in warning.text and "Try again" in warning.buttons
    assert "may skip your messages" in elsewhere.text and chat.posts()[-1] is warning.post
    assert query(strict_bot, "SELECT reaction FROM feedback") == [("like",)]


def test_the_next_answer_warns_of_a_message_that_was_skipped(cloud, strict_bot, model):
    def sent_by(person, *message):
        chat.person = person
        return chat.say(*message)

    chat = Chat(cloud, strict_bot)
    chat.reply_to(sent_by("flooder", "", FILES))
    flood = [sent_by("flooder", "help") for _ in range(6)]
    assert "may skip your messages" in chat.reply_to(flood[-1]).text
    chat.reply_to(sent_by("tidy", "reset"))
    skipped = sent_by("flooder", "", {"sales.csv": b"revenue\n1\n"})
    model.will_say(TOTAL)
    assert "If it had a file" in chat.reply_to(sent_by("asker", "total?")).text
    assert chat.posts(skipped) == []


def test_the_next_answer_warns_of_an_upload_that_was_refused(cloud, strict_bot, model):
    (chat := Chat(cloud, strict_bot)).person = "uploader"
    chat.ask("", FILES)
    chat.event(value={"action": "ask", "question": "", "epoch": 0, "isFromLink": True})
    chat.person = "other asker"
    model.will_say(TOTAL)
    assert "If it had a file" in chat.ask("total?").text


def test_what_a_failed_first_turn_leaves_goes_with_the_app(cloud, strict_bot):
    fail = "SELECT RAISE(ABORT, 'broken')"  # once the table is on the disk
    query(strict_bot, f"CREATE TRIGGER broken BEFORE INSERT ON files BEGIN {fail}; END")
    (thread := Thread(cloud, strict_bot)).person = "someone else"
    failed = thread.ask("", {"pay.csv": b"name,pay\ncanary,1\n"})
    query(strict_bot, "DROP TRIGGER broken")
    assert "Try again" in failed.buttons and b"pay.csv" in strict_bot.stored()
    tables = strict_bot.folder / "sheetmate-data/tables" / digest(f"teams:{thread.id}")
    tables.mkdir(parents=True, exist_ok=True)
    (tables / "left").write_text("canary")  # as if it could not be deleted at the time

    thread.id = thread.channel_data["team"]["id"]  # the team's first channel is told
    thread.event(type="installationUpdate", action="remove")
    settle(strict_bot)
    assert b"canary" not in strict_bot.stored() and b"pay.csv" not in strict_bot.stored()


@pytest.fixture
def small_disk(tmp_path):
    (disk := tmp_path / "sheetmate-data").mkdir()
    if subprocess.run(["mount", "-t", "tmpfs", "-o", "size=12m", "tmpfs", disk]).returncode:
        pytest.skip("mounting a disk needs root")
    yield disk
    subprocess.run(["umount", "--lazy", disk], check=True)


def test_a_full_disk_loses_no_acknowledged_question(cloud, model, tmp_path, small_disk):
    def fill(name):
        with suppress(OSError), (small_disk / name).open("wb", buffering=0) as filler:
            while filler.write(bytes(4096)):
                pass

    with Bot(cloud, tmp_path) as bot:
        chat, big = Chat(cloud, bot), {"big.csv": b"amount\n" + b"1000000\n" * 2_000_000}
        failed = chat.ask("total?", big)
        assert "storage is full" in failed.text

        model.will_say(held := Held(TOTAL))
        asked = chat.say("total?", FILES)
        wait_for(lambda: model.requests)
        fill("filler")
        held.release.set()
        wait_for(lambda: bot.get("/readyz").status_code == 503)
        assert chat.send(chat.compose("help")).status_code == 503
        subprocess.run(["mount", "-o", "remount,size=200m", small_disk], check=True)
        assert "7,151.00" in chat.reply_to(asked).text

        model.will_say(python("len(df)"))
        assert "2,000,000" in chat.press(failed, "Try again").text
