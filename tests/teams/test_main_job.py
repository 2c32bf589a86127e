"""Mention the bot, attach a CSV, get a card with a chart."""

import io

from PIL import Image

from tests.samples import BY_MONTH, BY_REGION, BY_REGION_CODE, FILES, TOTAL
from tests.standins.cloud import wait_for
from tests.standins.model import Held, python
from tests.standins.teams import Card, GroupChat


def test_a_working_card_is_replaced_by_the_whole_answer(thread, model):
    model.will_say(held := Held(BY_REGION))
    asked = thread.say("which region sold most? Chart it", FILES)

    (post,) = wait_for(thread.posts)
    assert Card(post.cards[0]).text.endswith("which region sold most? Chart it\nWorking on it…")
    held.release.set()
    card = thread.reply_to(asked)

    assert thread.posts() == [post] and len(post.cards) == 2
    assert "which region sold most? Chart it\nWest sold most: 3,199.50." in card.text
    assert card.rows == [
        ["region", "revenue"],
        ["West", "3,199.50"],
        ["North", "2,000.75"],
        ["South", "1,950.75"],
    ]
    (chart,) = card.charts
    colours = Image.open(io.BytesIO(chart)).convert("RGB").getcolors()
    assert any(count > 50_000 and blue > red + 100 for count, (red, _, blue) in colours), "no bars"
    assert "From sales.csv: total of revenue by region, over all 6 rows." in card.text
    toggles = {
        each["title"]: each["targetElements"][0] for each in card.all("Action.ToggleVisibility")
    }
    hidden = {each["id"]: each for each in card.all("Container") if each.get("isVisible") is False}
    assert list(toggles.values()) == list(hidden)
    assert Card(hidden[toggles["Show code"]]).text == BY_REGION_CODE
    assert len(card.all("Input.Text")) == 1 and len(model.requests) == 1


def test_anyone_in_the_thread_can_follow_up(thread, model):
    model.will_say(BY_REGION, BY_MONTH)
    thread.ask("which region sold most?", FILES)
    card = thread.ask("And by month?", sender="Member B")

    assert card.rows[1:] == [
        ["2026-01", "1,650.50"],
        ["2026-02", "3,900.25"],
        ["2026-03", "1,600.25"],
    ]
    first, second = model.requests
    assert second[:2] == first, "the prefix must not change, or the provider's cache misses"
    assert BY_REGION_CODE in second[2]["content"] and '["West", 3199.5]' in second[2]["content"]
    assert second[3]["content"] == '["Member B", Tuesday 2026-12-01 UTC-08:00]\nAnd by month?'


def test_the_follow_up_box_asks_without_calling_graph(thread, model, cloud):
    model.will_say(BY_REGION, TOTAL)
    card = thread.ask("which region sold most?", FILES)
    cloud.calls.clear()
    assert (
        "and in all?\nThe total is 7,151.00."
        in thread.press(card, "Ask", question="and in all?").text
    )
    assert not cloud.called("graph")


def test_a_file_alone_gets_a_summary_and_suggestions_with_no_model_call(thread, model):
    card = thread.ask("", FILES)
    assert "sales.csv\n6 rows, 4 columns" in card.text
    assert [row[:2] for row in card.rows[1:]] == [
        ["date", "date"],
        ["region", "text"],
        ["units", "whole number"],
        ["revenue", "number"],
    ]
    assert not model.requests

    model.will_say(BY_REGION)
    assert thread.press(card, "Chart revenue by region").charts
    assert model.requests[0][-1]["content"].endswith("\nChart revenue by region")


def test_personal_chat_needs_no_mention_and_no_graph(chat, model, cloud):
    model.will_say(BY_REGION)
    assert "West sold most" in chat.ask("which region sold most?", FILES).text
    assert not cloud.called("graph")


def test_a_group_chat_reads_the_senders_own_upload(cloud, bot, model):
    model.will_say(TOTAL)
    assert "7,151.00" in GroupChat(cloud, bot).ask("total?", FILES).text


def test_small_talk_is_answered_as_talk(thread, model):
    model.will_say("Hello! What would you like to know?")
    card = thread.ask("hello", FILES)
    assert card.text.endswith("Hello! What would you like to know?")
    assert not card.all("Action.ToggleVisibility")


def test_failing_code_is_repaired_out_of_sight(thread, model):
    model.will_say(python("df.takings.sum()"), TOTAL, "You are welcome.")
    card = thread.ask("total?", FILES)
    assert "7,151.00" in card.text and "takings" not in card.text
    thread.ask("thanks")
    assert "takings" not in str(model.requests[-1])


def test_what_was_assumed_of_a_file_is_said_with_its_first_answer(thread, model):
    model.will_say(TOTAL)
    with_total = b"region;revenue\nNorth;1.200,50\nSouth;450,00\nWest;49,50\nTotal;1.700,00\n"
    card = thread.ask("total?", {"sales.csv": with_total})
    assert "The total is 1,700.00." in card.text
    assert any(line.startswith("sales.csv: ") and "Total" in line for line in card.text.split("\n"))


def test_the_bots_name_survives_inside_the_question(thread, model):
    model.will_say("None.")
    thread.ask("rows where tool is Sheetmate &amp; R&notes by <at>Member B</at>&nbsp;", FILES)
    assert model.requests[0][-1]["content"].endswith(
        "\nrows where tool is Sheetmate & R&notes by Member B"
    )
