"""Being a member of the team: the greeting, labels, feedback, languages and suggestions."""

import csv
import io
import json

import pytest

from bot.conversation.commands import command_in
from tests.samples import BY_REGION, FILES, SALES, TOTAL
from tests.standins import program
from tests.standins.identity import TENANT
from tests.standins.model import python
from tests.standins.teams import BOT, Chat, GroupChat, Thread
from tests.tables.files import ROWS, Page, xlsx


@pytest.mark.parametrize("kind", [Chat, GroupChat, Thread])
def test_an_install_gets_one_greeting_and_other_arrivals_none(cloud, bot, kind):
    place = kind(cloud, bot)
    place.event(type="conversationUpdate", membersAdded=[{"id": "29:newcomer"}])
    place.event(type="installationUpdate", action="add-upgrade")
    place.event(type="installationUpdate", action="add")
    place.event(type="conversationUpdate", membersAdded=[BOT])
    greeting = place.reply_to({"id": None})
    assert "Hello, I am Sheetmate" in greeting.text
    assert ("@mention" in greeting.text) == (kind is not Chat)
    assert "sheetmate-example.csv" in place.press(greeting, "Use the example").text
    assert [bool(post.parent) for post in place.posts()] == [False, True]


def test_a_greeting_whose_sending_is_repeated_shows_once(chat, cloud):
    cloud.fail("POST smba", 502, times=1, applied=True)
    chat.event(type="installationUpdate", action="add")
    chat.reply_to({"id": None})
    chat.ask("help")
    assert sum("Hello, I am" in str(post.cards) for post in chat.posts()) == 1


def test_a_team_is_greeted_in_the_channel_that_was_picked(thread):
    data = thread.channel_data | {"settings": {"selectedChannel": {"id": f"{thread.id}-picked"}}}
    thread.event(type="conversationUpdate", membersAdded=[BOT], channelData=data, locale="ko-KR")
    thread.id += "-picked"
    assert "안녕하세요" in thread.reply_to({"id": None}).text


@pytest.mark.parametrize("kind", ["private", "shared"])
def test_a_channel_with_a_site_of_its_own_takes_its_files_and_not_the_teams(
    cloud, bot, model, kind
):
    thread, team = Thread(cloud, bot, kind), Thread(cloud, bot)
    model.will_say(python("[len(table) for table in tables.values()]"))
    card = thread.ask("rows?", FILES | {"goals.csv": b"goal\n5\n"})
    assert card.rows == [["value"], ["6"], ["1"]]
    assert "somewhere else" in thread.ask("", links={"a.csv": team.upload("a.csv", SALES)}).text


def test_another_tenants_member_is_heard_only_in_a_shared_channel_that_is_ours(cloud, bot):
    def status(kind, host):
        thread = Thread(cloud, bot, kind)
        thread.channel_data["tenant"] = {"id": "another-tenant"}
        activity = thread.compose("help")
        activity["conversation"]["tenantId"] = host
        return thread.send(activity).status_code

    assert [status("shared", TENANT), status("private", TENANT)] == [200, 403]
    assert [status("shared", "another-tenant"), status("shared", None)] == [403, 403]


def test_the_file_that_was_replaced_is_at_hand_but_never_counted_in(chat, model):
    chat.ask("", FILES)
    card = chat.ask("", {"sales.csv": b"region,revenue\nWest,5.5\n"})
    both = "[tables['sales.csv (earlier)'].revenue.sum(), pd.concat(tables.values()).revenue.sum()]"
    model.will_say(python(both))
    changed = chat.press(card, "What changed in sales.csv?")
    assert changed.rows[1:] == [["7,151.00"], ["5.50"]] and "sales.csv (earlier)" in changed.text
    assert "before it was replaced" in model.requests[0][0]["content"]
    assert "I also have sales.csv (earlier)" in chat.ask("files").text


def test_a_correction_holds_for_both_versions_and_the_same_bytes_replace_nothing(chat, model):
    days = b"day,n\n01/02/2026,1\n03/02/2026,2\n"
    months = python("[t.day.dt.month.sum() for t in (tables['d.csv (earlier)'], df)]")
    chat.ask("", {"d.csv": days})
    chat.ask("", second := {"d.csv": days + b"05/02/2026,3\n"})
    chat.ask("read with day first")
    model.will_say(months, months)
    assert chat.ask("months?", second).rows[1:] == [["4"], ["6"]]
    third = chat.ask("months?", {"d.csv": days + b"05/06/2026,3\n"})
    assert third.rows[1:] == [["6"], ["10"]] and "as you corrected" in third.text


def test_a_sheet_that_was_chosen_stays_the_main_table(chat, model):
    chat.ask("", {"b.xlsx": xlsx(A=Page([*ROWS, *ROWS[1:]]), B=Page(ROWS))})
    chat.ask("read B as the main table")
    model.will_say(python("len(df)"))
    assert "b.xlsx/B" in chat.ask("rows?", {"b.xlsx": xlsx(A=Page(ROWS), B=Page(ROWS[:-1]))}).text


def rate(place, card, reaction, comment):
    said = {"reaction": reaction, "feedback": json.dumps({"feedbackText": comment})}
    value = {"actionName": "feedback", "actionValue": said}
    sent = place.event(type="invoke", name="message/submitAction", value=value, replyToId=card)
    assert (sent.status_code, sent.json()) == (200, {})


def test_answers_carry_the_label_and_their_feedback_can_be_exported(chat, model, cloud, bot):
    def exported(*options):
        assert not chat.ask("help").post.activity.keys() & {"entities", "channelData"}
        return program.run(cloud, bot.folder, "feedback", *options).stdout

    model.will_say(TOTAL)
    post = chat.ask("=total?", FILES).post
    assert post.activity["entities"][0]["additionalType"] == ["AIGeneratedContent"]
    assert post.activity["channelData"] == {"feedbackLoop": {"type": "default"}}
    rate(chat, post.id, "like", "")
    rate(chat, post.id, "dislike", '@SUM(A1), "違う"')
    (row,) = [r for r in csv.DictReader(io.StringIO(exported())) if chat.id in r["conversation"]]
    assert [row["reaction"], row["comment"]] == ["dislike", '\'@SUM(A1), "違う"']
    assert [row["question"], row["answer"]] == ["'=total?", "The total is 7,151.00."]

    chat.ask("forget")
    (line,) = [json.loads(each) for each in exported("--json").splitlines() if chat.id in each]
    assert (line["reaction"], line["question"], line["code"]) == ("dislike", "", "")


def test_suggestions_go_on_from_their_own_answer(chat, model):
    model.will_say(TOTAL, "Hello.", BY_REGION)
    card = chat.ask("total?", FILES)
    assert list(card.buttons) == ["By region", "By month", "Ask"]
    chat.ask("hi")
    chat.press(card, "By region")
    assert model.requests[2][-1]["content"].endswith("total?\nBy region")


def test_a_double_press_asks_once(chat, model):
    card = chat.ask("", FILES)
    model.will_say("It lists sales.")
    for _ in range(2):
        chat.click(card, card.buttons["Summarise this file"])
    assert "1 of 3" in chat.ask("help").text and len(chat.posts()) == 3


@pytest.mark.parametrize(
    ("locale", "reset", "code", "done"),
    [("ja-JP", "リセット。", "コード", "ファイル"), ("ko-KR", "초기화", "코드", "파일")],
)
def test_fixed_texts_follow_each_senders_locale(thread, model, locale, reset, code, done):
    thread.locale = locale
    model.will_say(python("df.n.sum()"))
    card = thread.ask("total?", {"a.csv": b"day,n\n01/02/2026,1\n03/04/2026,2\n"})
    assert any(code in each["title"] for each in card.all("Action.ToggleVisibility"))
    assert "result" not in card.text and "From" not in card.text
    assert all(ord(letter) < 0x3000 for letter in str(model.requests)), "the model reads English"
    assert done in thread.ask(reset).text
    thread.locale = "fr-FR"
    assert "0 of 3" in thread.ask("help").text


@pytest.mark.parametrize(
    ("typed", "command"),
    [
        *((each, "reset") for each in ["Reset", "/reset", "reset.", " RESET! ", "`reset`"]),
        *((each, "reset") for each in ["reset please", "Please, reset", "ｒｅｓｅｔ", "ﾘｾｯﾄ"]),
        *((each, "reset") for each in ["リセットしてください。", "초기화", "초기화해 줘"]),
        *((each, "approve on") for each in ["/Approve  ON", "承認オン", "승인 켜기"]),
        ("파일삭제", "forget"),
        ("ペルソナ　Gilgamesh", "persona Gilgamesh"),
        ("Remember that VAT is 19%.", "remember VAT is 19%."),
        ("覚えて：年度は4月始まり", "remember 年度は4月始まり"),
        ('Save as "Monthly sales".', "save Monthly sales"),
        ("/run Monthly", "run Monthly"),
        ("forget?", None),
        ("Persona breakdown?", None),
        ("ペルソナ ごとの売上を教えて", None),
        ("remember the first chart? Make it a pie", None),
        ("save this as US sales", "save US sales"),
        ("save chart as png", None),
        ("Remember, only won deals. Show the total", None),
        ("save the cleaned table", None),
        ("run a regression", None),
        ("reset the index", None),
        ("report sales by region", None),
        ("approve on time or late?", None),
        ("persona with most sales?", None),
        ("download speed", None),
        ("for get", None),
        ("リセットした顧客は何人？", None),
        ("초기화 횟수는?", None),
        ("please", None),
    ],
)
def test_commands_as_people_type_them(typed, command):
    assert command_in(typed) == command
