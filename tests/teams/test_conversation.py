"""Commands, the turn cap and personas. The shared bot allows three questions."""

import uuid

import pytest

from tests.samples import FILES, SALES, TOTAL
from tests.standins.cloud import wait_for
from tests.standins.model import Held, python
from tests.standins.program import Bot
from tests.standins.teams import Thread


def test_the_last_question_is_answered_in_full_and_the_next_is_refused(thread, model):
    model.will_say(TOTAL, python("df.nothing"), TOTAL, TOTAL)
    assert "last question" not in thread.ask("one", FILES).text
    thread.ask("help")
    assert "last question" not in thread.ask("two, with a repair").text
    last = thread.ask("three")
    assert "The total is 7,151.00." in last.text and "last question" in last.text

    refusal = thread.ask("four")
    assert "reached its limit" in refusal.text and len(model.requests) == 4

    thread.press(refusal, "Reset")
    model.will_say(TOTAL)
    assert "7,151.00" in thread.ask("one again").text


def test_gilgamesh_changes_the_voice_and_ends_the_audience(cloud, model, tmp_path):
    with Bot(cloud, tmp_path, SHEETMATE_PERSONA="gilgamesh", SHEETMATE_MAX_TURNS="1") as bot:
        thread = Thread(cloud, bot)
        model.will_say(TOTAL)
        card = thread.ask("total?", FILES)
        assert "King of Uruk" in model.requests[0][0]["content"]
        assert "The total is 7,151.00." in card.text and "This audience is over" in card.text
        assert "You dare" in thread.ask("more?").text


def test_reset_clears_the_messages_keeps_the_files_and_voids_old_buttons(thread, model):
    model.will_say(TOTAL, TOTAL)
    before = thread.ask("first question", FILES)
    after = thread.ask("reset")
    stale = thread.press(before, "Ask", question="from the old card")
    assert "before the conversation was reset" in stale.text and "from the old card" in stale.text

    assert "7,151.00" in thread.press(after, "Ask", question="second question").text
    assert len(model.requests[1]) == 2


def test_forget_leaves_nothing_on_disk_and_does_not_fetch_the_first_post_again(
    thread, model, bot, cloud
):
    cell, name, question = (f"canary-{uuid.uuid4().hex}" for _ in range(3))
    model.will_say(python("df"), python("df"))
    thread.ask(question, {f"{name}.csv": f"who,pay\n{cell},1\n".encode()})
    assert all(text.encode() in bot.stored() for text in (cell, name, question))

    assert "deleted my copy" in thread.ask("forget").text
    assert "I need a file" in thread.ask("total?").text
    assert not any(text.encode() in bot.stored() for text in (cell, name, question))
    assert len(cloud.called("download.aspx")) == 1


def test_forget_as_the_first_mention_never_fetches_the_first_post(thread, bot, cloud):
    name = f"canary-{uuid.uuid4().hex}"
    thread.say("the export", {f"{name}.csv": SALES}, mention=False)
    thread.ask("forget")
    assert "no file in this conversation" in thread.ask("files").text
    assert not cloud.called("download.aspx") and name.encode() not in bot.stored()


def test_an_empty_box_is_pointed_out(thread):
    assert thread.press(thread.ask("", FILES), "Ask", question=" ").text.startswith(
        "The box was empty"
    )


def test_a_file_sent_while_forget_waits_its_turn_is_kept(thread, model, cloud):
    model.will_say(held := Held(TOTAL))
    thread.say("total?", FILES)
    thread.say("forget")
    thread.say("", {"next.csv": SALES})
    wait_for(lambda: len(cloud.called("download.aspx")) >= 2)
    held.release.set()
    listed = thread.ask("files").text
    assert "next.csv" in listed and "sales.csv" not in listed


def test_files_lists_them_and_there_is_a_limit(thread):
    assert "no file in this conversation" in thread.ask("files").text
    card = thread.ask("", {f"{name}.csv": SALES for name in "abcd"})
    assert "d.csv: This conversation already holds its limit of 3 files" in card.text
    listed = "".join(f"{name}.csv\n6 rows, 4 columns\n" for name in "abc")
    warning, _, rest = thread.ask("files").text.partition("\n")
    assert "could not read d.csv" in warning and rest.startswith(listed)


@pytest.mark.parametrize("text", ["help", "Help?", "/help", ""])
def test_help_needs_no_model(thread, text):
    assert "since the last reset: 0 of 3" in thread.ask(text).text


@pytest.mark.parametrize(
    "text",
    ["read the notes with care", "forget the returns", "files per owner", "help me chart this"],
)
def test_text_that_only_starts_like_a_command_is_a_question(thread, model, text):
    model.will_say(TOTAL)
    assert "7,151.00" in thread.ask(text, FILES).text


def test_the_example_is_offered_where_there_is_no_file_and_never_joins_real_ones(thread, model):
    model.will_say(python("df"), TOTAL, TOTAL)
    assert "600 rows" in thread.press(thread.ask("total?"), "Use the example").text
    assert "From sheetmate-example.csv" in thread.ask("total?").text

    assert "cleared the example" in thread.ask("", FILES).text
    assert "will not mix" in thread.ask("example").text
    assert "7,151.00" in thread.ask("total?").text
    assert "sheetmate-example" not in str(model.requests[-1]) and len(model.requests[-1]) == 2

    thread.ask("forget")
    assert "600 rows" in thread.press(thread.ask("help"), "Use the example").text


@pytest.mark.parametrize("approves", [False, True])
def test_a_follow_up_adds_only_the_result_and_its_own_words(chat, model, approves):
    written = "Here it is.\n```py\nanswer(f'{df.units.sum()} units', value=df.units.sum())\n\n```"
    chat.ask(f"approve {'on' if approves else 'off'}", FILES)
    model.will_say(f"{written}\nThat makes 99.", "Hello.")
    card = chat.ask("units?")
    assert "20 units" in (chat.decide(card, "Run") if approves else card).text
    chat.ask("hi")
    first, (*start, said, asked) = model.requests
    assert start == first and asked["content"] == "hi"
    assert said["content"] == f'{written}\nResult from "sales.csv":\n20 units'
