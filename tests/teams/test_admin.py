"""What an admin and an operator are promised."""

import json
import os
import re
import sqlite3
import uuid
from contextlib import closing

import pytest
from prometheus_client.parser import text_string_to_metric_families

from tests.samples import TOTAL
from tests.standins import program
from tests.standins.cloud import wait_for
from tests.standins.model import Held, completion, error, python
from tests.standins.program import Bot
from tests.standins.teams import BOT, Chat, Thread

PILOT = str(uuid.uuid4())
NAMES = ("listed", "hasty", "rushed", "thirsty", "leaver", "watched")
PEOPLE = {name: str(uuid.uuid4()) for name in NAMES}
SETTINGS = {
    "SHEETMATE_ALLOWED_TEAMS": f"{PILOT.upper()}, 19%3Aother%40thread.tacv2",
    "SHEETMATE_ALLOWED_USERS": ",".join(PEOPLE.values()),
    "SHEETMATE_MESSAGES_PER_MINUTE": "8",
    "SHEETMATE_MESSAGES_WAITING": "3",
    "SHEETMATE_DAILY_TOKENS_PER_USER": "100000",
    "SHEETMATE_DAILY_TOKENS": "1000000",
    "SHEETMATE_METRICS_TOKEN": "metrics-canary",
    "SHEETMATE_PUBLIC_URL": program.PUBLIC_URL,
}


@pytest.fixture(scope="module")
def bot(running_cloud, tmp_path_factory):
    with Bot(running_cloud, tmp_path_factory.mktemp("admin"), **SETTINGS) as bot:
        yield bot
        assert bot.errors() == [] and "canary" not in bot.log


def chat_of(name, cloud, bot):
    chat = Chat(cloud, bot)
    chat.person = PEOPLE[name]
    return chat


def pilot_thread(cloud, bot):
    thread = Thread(cloud, bot, group=PILOT)
    thread.person = str(uuid.uuid4())
    return thread


def sheet(secret):
    return {f"{secret}.csv": f"who,revenue\n{secret}-cell,5\n".encode()}


def rate(chat, card, **said):
    rating = {"value": {"actionValue": said}, "replyToId": card.post.id}
    chat.event(type="invoke", name="message/submitAction", **rating)


def command(cloud, bot, *arguments):
    return program.run(cloud, bot.folder, *arguments)


def trail(cloud, bot):
    return list(map(json.loads, command(cloud, bot, "audit", "--json").stdout.splitlines()))


def query(bot, sql, *values):
    with closing(sqlite3.connect(bot.folder / "sheetmate-data/sheetmate.db")) as db, db:
        return db.execute(sql, values).fetchall()


def test_only_listed_teams_and_people_are_served(cloud, bot):
    for outsider in (Chat(cloud, bot), Thread(cloud, bot)):
        assert "only available to some" in outsider.ask("total?", sheet("outsider")).text
    assert not cloud.called("sharepoint|graph")
    outsider = Chat(cloud, bot)
    flood = [outsider.say("help") for _ in range(8)]
    rate(outsider, outsider.reply_to(flood[0]), reaction="like")
    wait_for(lambda: not query(bot, "SELECT * FROM inbox WHERE payload IS NOT NULL"))
    assert len(outsider.posts()) == 3 and query(bot, "SELECT * FROM feedback") == []
    for insider in (chat_of("listed", cloud, bot), pilot_thread(cloud, bot)):
        assert "1 row" in insider.ask("", sheet("insider")).text


def test_a_flood_is_refused_and_holds_up_nobody_else(cloud, bot, model):
    hasty = chat_of("hasty", cloud, bot)
    model.will_say(held := Held("First."), TOTAL)
    asked = [hasty.say(text) for text in ("one", "help", "help")]
    late = chat_of("hasty", cloud, bot)
    refused = late.ask("total?", sheet("late"))
    assert "more messages than I can take" in refused.text and not cloud.called("sharepoint")
    assert "0 of 20" in chat_of("listed", cloud, bot).ask("help").text

    held.release.set()
    hasty.reply_to(asked[-1])
    assert "5.00" in late.press(refused, "Try again").text  # its file comes along
    cards = [chat_of("hasty", cloud, bot).ask("help").text for _ in range(5)]
    assert ["more messages" in each for each in cards] == [False] * 4 + [True]


def test_the_next_answer_warns_of_a_refused_message(cloud, bot, model):
    chat = chat_of("rushed", cloud, bot)
    chat.ask("", sheet("first"))
    model.will_say(held := Held("First."), TOTAL)
    asked = [chat.say(text) for text in ("one", "help", "help", "help")]
    held.release.set()
    assert "more messages" in chat.reply_to(asked[-1]).text
    assert "If it had a file" in chat.ask("total?").text


def test_budgets_stop_the_model_and_nothing_else(cloud, bot, model):
    def costing(tokens):
        return completion("Hello.") | {"usage": {"prompt_tokens": tokens, "completion_tokens": 1}}

    thirsty, other = chat_of("thirsty", cloud, bot), pilot_thread(cloud, bot)
    model.will_say(costing(100_000), costing(900_000), "Good morning.")
    try:
        thirsty.ask("hello?")
        thirsty.ask("forget")
        assert "You have used your allowance" in thirsty.ask("hello?").text
        assert "Hello." in other.ask("hello?").text
        assert "organisation has used" in pilot_thread(cloud, bot).ask("hello?").text
        assert "1 of 20" in other.ask("help").text
    finally:
        query(bot, "UPDATE events SET at = at - 24 * 3600")
    assert "Good morning." in thirsty.ask("hello?").text


def test_the_trail_has_no_content_and_outlives_forget(cloud, bot, model):
    chat = chat_of("watched", cloud, bot)
    model.will_say(python("df"))
    assert bot.get(chat.ask("canary?", sheet("canary")).links["Table (CSV)"]).ok
    chat.ask("forget")
    events = trail(cloud, bot)
    own = [each for each in events if each["conversation"] == f"teams:{chat.id}"]
    assert [each["action"] for each in own] == ["attached", "asked", "exported", "forgot"]
    assert {each["person"] for each in own} == {PEOPLE["watched"]} and int(own[1]["tokens"])
    assert "canary" not in str(events) and b"canary-cell" not in bot.stored()


def test_erasing_a_person(cloud, bot, model):
    leaver, stayer = chat_of("leaver", cloud, bot), pilot_thread(cloud, bot)
    model.will_say(TOTAL)
    card = leaver.ask("leaver-question?", sheet("leaver"), sender="Member Z")
    leaver.ask("remember Sales are net", sender="Member Z")
    rate(leaver, card, reaction="like", feedback='{"feedbackText": "leaver-comment"}')
    stayer.ask("", sheet("stayer"))
    wait_for(lambda: query(bot, "SELECT * FROM feedback"))

    told = command(cloud, bot, "erase", PEOPLE["leaver"]).stdout
    assert re.search("1 conversations.* 1 ratings.* 1 terms", told) and b"leaver-" in bot.stored()
    alias = command(cloud, bot, "erase", PEOPLE["leaver"].upper(), "--yes").stdout.split()[-1]
    assert not re.search(f"leaver-|Member Z|{PEOPLE['leaver']}".encode(), bot.stored())
    assert "erased" in [x["action"] for x in trail(cloud, bot) if x["person"] == alias[:-1]]
    assert "stayer.csv" in stayer.ask("files").text and "Sales are net" in leaver.ask("terms").text


def test_removing_the_app_deletes_its_teams_conversations(cloud, bot, model):
    thread, other = pilot_thread(cloud, bot), pilot_thread(cloud, bot)
    thread.ask("", sheet("removed"))
    other.ask("", sheet("remaining"))
    model.will_say(held := Held("removed-answer"))
    thread.sibling().say("removed-question?", sheet("removed"))
    wait_for(lambda: model.requests)
    gone = {"type": "conversationUpdate", "membersRemoved": [BOT]}
    thread.sibling().event(**gone)
    wait_for(lambda: b"removed-cell" not in bot.stored())
    held.release.set()
    assert "remaining.csv" in other.ask("files").text
    wait_for(lambda: not query(bot, "SELECT * FROM workflow_status WHERE status = 'PENDING'"))
    assert b"removed-" not in bot.stored()


def test_what_is_said_once_the_app_is_back_is_answered(cloud, bot, model):
    chat = pilot_thread(cloud, bot)
    model.will_say(held := Held("First."))
    chat.say("one")
    wait_for(lambda: model.requests)
    chat.event(type="installationUpdate", action="remove")
    asked = chat.say("help")
    held.release.set()
    assert "0 of 20" in chat.reply_to(asked).text


def test_an_error_card_leads_to_the_log_and_the_metrics(cloud, bot, model):
    model.will_say(python("import os\nos._exit(0)"), error(401))
    thread = pilot_thread(cloud, bot)
    cards = [thread.ask("canary?", sheet("canary")), thread.ask("canary?")]
    rate(thread, cards[1], reaction="dislike")
    thread.ask("help")
    for card, cause in zip(cards, ["code_stopped_crash", "model_key"], strict=True):
        reference = re.search(r"Reference for your admin: (\w+)", card.text)[1]
        assert cause in str([x for x in bot.lines() if x.get("turn", "").startswith(reference)])

    for headers in ({}, {"Authorization": "Bearer wrong"}):
        assert bot.get("/metrics", headers=headers).status_code == 401
    text = bot.get("/metrics", headers={"Authorization": "Bearer metrics-canary"}).text
    samples = [each for family in text_string_to_metric_families(text) for each in family.samples]
    counted = {(each.name, *each.labels.values()) for each in samples if each.value}
    stages = ("queue", "intake", "read", "model", "run", "delivery", "whole")
    assert counted >= {
        ("sheetmate_turns_total", "failed"),
        ("sheetmate_tokens_total", "input"),
        ("sheetmate_sandbox_kills_total", "crash"),
        ("sheetmate_replicas",),
        ("sheetmate_feedback_total", "dislike"),
        *(("sheetmate_stage_seconds_count", each) for each in stages),
    }
    assert "sheetmate_queue_depth" in text and "canary" not in text


def test_idle_conversations_and_old_messages_are_deleted(cloud, bot):
    idle, recent = pilot_thread(cloud, bot), pilot_thread(cloud, bot)
    idle.ask("remember Years start in April")
    idle.ask("", sheet("idle"))
    recent.ask("", sheet("recent"))
    bot.stop()
    for thread, days in [(idle, 31), (recent, 29)]:
        older = "UPDATE conversations SET touched = touched - ? * 24 * 3600 WHERE key = ?"
        query(bot, older, days, f"teams:{thread.id}")
    query(bot, "UPDATE inbox SET received = received - 25 * 3600")
    (stray := bot.folder / "sheetmate-data/downloads/cut-off").mkdir()
    os.utime(stray, (0, 0))
    bot.start()
    wait_for(lambda: not stray.exists())
    wait_for(lambda: b"idle-cell" not in bot.stored() and not query(bot, "SELECT * FROM inbox"))
    wait_for(lambda: not query(bot, "SELECT * FROM workflow_status"))
    assert b"recent-cell" in bot.stored()
    assert "no file" in idle.ask("files").text and "April" in idle.ask("terms").text
