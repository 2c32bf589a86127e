"""`approve on`: nothing runs until its asker says so. The shared bot allows three questions."""

import pytest

from tests.samples import FILES, TOTAL
from tests.standins.cloud import wait_for
from tests.standins.model import error, python
from tests.standins.program import Bot
from tests.standins.teams import Card, Chat, Thread

PLAN = python("# Add up the revenue.\nanswer(f'The total is {df.revenue.sum():,.2f}.')")
UNITS = python("answer(f'{df.units.sum()} units')")


@pytest.fixture
def thread(thread):
    assert "Approval is on" in thread.ask("approve on", FILES).text
    return thread


def propose(thread, model, reply=PLAN, question="total?", **options):
    model.will_say(reply)
    return thread.ask(question, **options)


def rebuff(thread, card, value, sender="Member A"):
    """The new card that a press gets when it settles nothing."""
    before, versions = len(thread.posts()), len(card.post.cards)
    thread.click(card, value, sender)
    text = Card(
        wait_for(lambda: [x for x in thread.posts()[before:] if x.cards[1:]])[0].cards[1]
    ).text
    assert len(card.post.cards) == versions
    return text


def test_the_plan_is_shown_and_its_answer_takes_its_place_with_no_further_call(thread, model):
    card = propose(thread, model)
    assert "Add up the revenue.\nIt will calculate from revenue in sales.csv." in card.text
    assert "df.revenue.sum()" in card.text and "7,151" not in card.text
    assert list(card.buttons) == ["Run", "Cancel", "Change"]
    assert "one-line comment" in model.requests[0][0]["content"]

    answer = thread.decide(card, "Run")
    assert "Member A asked\ntotal?\nThe total is 7,151.00." in answer.text
    assert "Run" not in answer.buttons and len(model.requests) == 1
    assert "1 of 3" in thread.ask("help").text


def test_each_run_of_a_question_is_approved_and_a_second_press_approves_nothing(thread, model):
    first = propose(thread, model, python("print(df.units.max() * 1000)"))
    model.will_say(PLAN)
    second = thread.decide(first, "Run")
    assert "Add up the revenue." in second.text
    assert "000" in model.requests[1][-1]["content"]
    assert "no longer waiting" in rebuff(thread, second, first.buttons["Run"] | {"question": "x"})
    assert "7,151.00" in thread.decide(second, "Run").text


def test_cancelling_runs_nothing_and_is_free(thread, model):
    card = propose(thread, model, python("keep('cut', df.head(1))"))
    assert "It keeps a table" in card.text
    assert "did not run" in thread.decide(card, "Cancel").text
    assert "no longer waiting" in rebuff(thread, card, card.buttons["Run"])
    assert "cut" not in thread.ask("files").text and "0 of 3" in thread.ask("help").text


def test_a_change_brings_new_code_to_approve(thread, model):
    card = propose(thread, model)
    assert "box was empty" in rebuff(thread, card, card.buttons["Change"] | {"question": " "})
    model.will_say(UNITS)
    changed = thread.decide(card, "Change", question="units, not revenue")
    assert "df.units.sum()" in changed.text and "Run" in changed.buttons
    *_, declined, wish = (message["content"] for message in model.requests[1])
    assert declined == PLAN and '"units, not revenue"' in wish
    assert "total?\nunits, not revenue\n" in thread.decide(changed, "Run").text


def test_only_the_asker_decides_and_others_do_not_wait(thread, model):
    card = propose(thread, model)
    for title in card.buttons:
        value = card.buttons[title] | {"question": "x"}
        assert "Only Member A" in rebuff(thread, card, value, "Member B")
    theirs = propose(thread, model, UNITS, "units?", sender="Member B")
    assert " units" in thread.decide(theirs, "Run", "Member B").text
    assert "7,151.00" in thread.decide(card, "Run").text


def test_a_namesake_is_not_the_asker(thread, model):
    card = propose(thread, model)
    press = {"value": card.buttons["Run"], "from": {"id": "29:other", "name": "Member A"}}
    thread.event(**press, replyToId="there")
    assert "Only Member A" in thread.reply_to({"id": "there"}).text


def test_a_press_cannot_reach_another_conversation_or_overwrite_another_card(thread, model, cloud):
    card, other = propose(thread, model), Thread(cloud, thread.bot)
    assert "no longer waiting" in rebuff(other, other.ask("help"), card.buttons["Run"])

    innocent = thread.ask("files")
    thread.click(innocent, card.buttons["Run"] | {"code": "1 / 0"})
    wait_for(lambda: "7,151.00" in Card(card.post.cards[-1]).text)
    assert innocent.post.cards[-1] == innocent.json


def test_code_runs_on_the_files_that_it_was_shown_for(thread, model):
    first, second = propose(thread, model), propose(thread, model)
    thread.ask("", {"other.csv": b"revenue\n1\n"})
    assert "7,151.00" in thread.decide(first, "Run").text
    thread.ask("", {"sales.csv": b"revenue\n2\n"})
    stale = thread.decide(second, "Run")
    assert "A file has changed" in stale.text and stale.buttons["Try again"]["question"] == "total?"


@pytest.mark.parametrize(
    ("code", "replaced", "outcome"),
    [
        ("df.revenue.sum()", "sales.csv", "The result is 1\n"),
        ("tables['sales.csv'].revenue.sum()", "other.csv", "7,151"),
        ("tables['sales.csv'].revenue.sum()", "sales.csv", "A file has changed"),
        ("sum(each.revenue.sum() for each in tables.values())", "sales.csv", "A file has changed"),
        ("pd.read_csv('sales.csv').revenue.sum()", "sales.csv", "A file has changed"),
        ("len(df.query('revenue < @tables[\"sales.csv\"].size'))", "sales.csv", "has changed"),
        ("globals()['tables']['sales.csv'].revenue.sum()", "sales.csv", "A file has changed"),
    ],
)
def test_only_a_file_that_the_code_may_read_voids_it(thread, model, code, replaced, outcome):
    card = propose(thread, model, python(code), files={"other.csv": b"revenue\n1\n"})
    thread.ask("", {replaced: b"revenue\n2\n"})
    assert outcome in thread.decide(card, "Run").text


def test_a_replaced_file_with_no_table_voids_it_too(thread, model):
    code = python("sum(len(each) for each in files.values())")
    card = propose(thread, model, code, files={"notes.md": b"# Notes\n\nSome words.\n"})
    thread.ask("", {"notes.md": b"# Notes\n\nSome other words.\n"})
    assert "A file has changed" in thread.decide(card, "Run").text


@pytest.mark.parametrize(
    ("code", "replies", "cause"),
    [
        ("import os\nos._exit(0)", list, "crashed"),
        ("df.nothing", lambda: [error(503) for _ in range(3)], "could not reach"),
    ],
)
def test_try_again_after_a_failed_run_asks_for_approval_anew(thread, model, code, replies, cause):
    card = propose(thread, model, python(code))
    model.will_say(*replies(), PLAN)
    failed = thread.decide(card, "Run")
    assert cause in failed.text and list(failed.buttons) == ["Try again"]
    anew = thread.press(failed, "Try again", "Member A")
    assert "total?" in anew.text and "7,151" not in anew.text
    assert "7,151.00" in thread.decide(anew, "Run").text


def test_cheaper_code_after_a_limit_is_approved_too(thread, model):
    card = propose(thread, model, python("np.ones(10**10).sum()"))
    model.will_say(PLAN)
    cheaper = thread.decide(card, "Run")
    assert "Add up the revenue." in cheaper.text and "7,151" not in cheaper.text
    assert "7,151.00" in thread.decide(cheaper, "Run").text


def test_a_run_whose_file_is_lost_keeps_its_question_in_sight(thread, model, bot):
    before = set(bot.folder.rglob("*.arrow"))
    card = propose(thread, model, files={"other.csv": b"revenue\n1\n"})
    (stored,) = set(bot.folder.rglob("*.arrow")) - before
    stored.unlink()
    failed = thread.decide(card, "Run")
    assert failed.text.startswith("Member A asked\ntotal?\nother.csv: ")


def test_the_answer_repeats_what_the_plan_said_of_its_file(thread, model):
    card = propose(thread, model, files={"sales.csv": b"item,revenue\na,1\nb,2\nc,4\nTotal,7\n"})
    answer = thread.decide(card, "Run").text
    assert "is 7.00" in answer and "total row" in answer and "replaces the earlier" in answer


def test_a_reset_voids_what_waits_and_keeps_approval_on(thread, model):
    card = propose(thread, model)
    thread.ask("reset")
    assert "before the conversation was reset" in rebuff(thread, card, card.buttons["Run"])
    assert "no longer waiting" in rebuff(thread, card, card.buttons["Run"] | {"epoch": None})
    assert "Approval is on" in thread.ask("approve").text
    thread.ask("Approve off.")
    assert "7,151.00" in propose(thread, model).text


def test_talk_needs_no_approval_and_waiting_questions_cannot_pass_the_cap(thread, model):
    card = propose(thread, model)
    for _ in range(3):
        assert "Hello." in propose(thread, model, "Hello.", "hi").text
    assert "reached its limit" in thread.decide(card, "Run").text


def test_an_account_with_a_made_up_figure_is_not_the_headline(thread, model):
    card = propose(thread, model, python("# The total is 9,999.\ndf.revenue.plot()"))
    assert "approves it.\nIt will calculate from revenue in sales.csv. It draws a" in card.text


def test_an_operator_can_require_it_and_it_survives_a_crash(cloud, model, tmp_path):
    with Bot(cloud, tmp_path, SHEETMATE_REQUIRE_APPROVAL="true") as bot:
        chat = Chat(cloud, bot)
        assert "Your admin requires" in chat.ask("approve off", FILES).text
        card = propose(chat, model, TOTAL)
        chat.ask("help")
        bot.kill()
        bot.start()
        assert "7,151.00" in chat.decide(card, "Run").text
