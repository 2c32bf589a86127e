"""One answer for each question, in order, through resends, refusals and restarts."""

import sqlite3
from contextlib import closing

from tests.samples import BY_MONTH, BY_REGION, FILES, TOTAL
from tests.standins.cloud import wait_for
from tests.standins.model import Held
from tests.standins.program import Bot
from tests.standins.teams import Chat, Thread

POST, PUT = "POST smba", "PUT smba"


def test_a_resent_activity_is_answered_once(thread, model):
    model.will_say(TOTAL)
    activity = thread.say("total?", FILES)
    assert thread.send(activity).status_code == 200
    thread.reply_to(activity)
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
    chat.ask("help")
    assert [len(post.cards) for post in chat.posts()] == [2]


def test_the_answer_is_posted_anew_if_there_is_no_working_card_to_replace(chat, cloud):
    cloud.fail(POST, 500, times=1)
    assert "0 of 3" in chat.ask("help").text
    for status in (404, 500):
        cloud.fail(PUT, status, times=1)
        assert "0 of 3" in chat.ask("help").text


def test_an_answer_outlasts_an_outage(chat, cloud):
    cloud.fail(PUT, 503, times=6)
    chat.ask("help")
    assert [len(post.cards) for post in chat.posts()] == [2]


def test_a_card_refused_as_too_large_goes_without_its_chart(chat, cloud, model):
    cloud.fail(PUT, 413, times=1)
    model.will_say(BY_REGION)
    card = chat.ask("which region?", FILES)
    assert "West sold most" in card.text and "without it" in card.text and not card.charts


def test_files_history_and_the_count_survive_a_restart(cloud, model, tmp_path):
    with Bot(cloud, tmp_path, cold=True) as bot:
        thread = Thread(cloud, bot)
        model.will_say(BY_REGION, BY_MONTH)
        first = thread.ask("which region?", FILES)
        bot.stop()
        bot.start()
        assert "3,900.25" in thread.press(first, "Ask", question="And by month?").text
        assert model.requests[1][:2] == model.requests[0] and len(model.requests[1]) == 4
        assert "2 of 20" in thread.ask("help").text


def test_questions_in_hand_are_answered_after_a_crash(cloud, model, tmp_path):
    with Bot(cloud, tmp_path) as bot:
        thread = Thread(cloud, bot)
        model.will_say(lost := Held("Never heard."), BY_REGION, BY_MONTH)
        first = thread.say("which region?", FILES)
        wait_for(lambda: model.requests)
        second = thread.say("And by month?")
        bot.kill()
        lost.release.set()
        bot.start()
        assert "West sold most" in thread.reply_to(first).text
        assert "3,900.25" in thread.reply_to(second).text
        assert len(thread.posts(first)) == 1 and len(model.requests[-1]) == 4


def test_a_crash_just_before_delivery_does_not_count_the_question_twice(cloud, model, tmp_path):
    with Bot(cloud, tmp_path) as bot:
        chat = Chat(cloud, bot)
        cloud.fail(PUT, 429, times=1, Retry_After="30")
        model.will_say(BY_REGION)
        asked = chat.say("which region?", FILES)
        wait_for(lambda: cloud.called(PUT))
        bot.kill()
        bot.start()
        assert chat.reply_to(asked).charts
        assert "1 of 20" in chat.ask("help").text


def test_stopping_lets_the_turn_in_hand_finish(cloud, model, tmp_path):
    with Bot(cloud, tmp_path) as bot:
        chat = Chat(cloud, bot)
        model.will_say(held := Held(TOTAL))
        asked = chat.say("total?", FILES)
        wait_for(lambda: model.requests)
        bot.process.terminate()
        held.release.set()
        assert "7,151.00" in chat.reply_to(asked).text
        assert bot.process.wait(30) == 0


def test_the_queue_forgets_messages_after_a_day(cloud, tmp_path):
    def query(sql):
        with closing(sqlite3.connect(tmp_path / "sheetmate-data/sheetmate.db")) as db, db:
            return db.execute(sql).fetchall()

    with Bot(cloud, tmp_path) as bot:
        chat = Chat(cloud, bot)
        chat.ask("help")
        chat.ask("help")
        bot.stop()
        query("UPDATE inbox SET received = received - 25 * 3600 WHERE position = 1")
        bot.start()
        wait_for(lambda: query("SELECT position FROM inbox") == [(2,)])
        assert query("SELECT count(*) FROM workflow_status") == [(2,)]
