"""Nothing of one conversation can be reached from another, even by the same member.

Each payload is first tried from elsewhere, and then by its owner, for whom it must work.
"""

import copy
import json
import uuid
from urllib.parse import quote

import pytest

from bot.storage import database
from bot.storage.cards import all_feedback
from tests.samples import FILES, SALES
from tests.standins.cloud import wait_for
from tests.standins.model import python
from tests.standins.teams import BOT, WORKING, Card, Chat, GroupChat, Thread

OPEN, CSV = "Open the upload page", "Table (CSV)"


class Owner:
    """A conversation with one of everything, each marked with a word that is nowhere else."""

    def __init__(self, place):
        self.place, self.mark = place, (mark := f"canary{uuid.uuid4().hex[:8]}")
        place.cloud.model.will_say(python("df"), python(f"df.head(1)  # {mark}"))
        self.answer = place.ask(f"{mark}?", {"pay.csv": f"name,pay\n{mark},1\n".encode()})
        self.term = place.ask(f"remember pay is {mark}") and place.ask("terms")
        self.form, self.saved = place.ask("save monthly"), place.ask("saved")
        self.report, self.upload = place.ask("report"), place.ask("upload")
        place.ask("approve on")
        self.proposal = place.ask("first?")

    def presses(self):
        """Every button that names something, and what it says to its owner. Deletions go last."""
        analysis = self.saved.buttons["Delete"]
        step = analysis | {"about": f"{analysis['about']} 1", "question": ""}
        answered = self.answer.buttons["Get new links"]
        return [
            (answered, self.mark),
            (self.saved.buttons["Script"], "monthly"),
            (self.form.buttons["Update"] | self.form.inputs, self.mark),
            (step | {"act": "keep", "about": f"{step['about']} {answered['about']}"}, "monthly"),
            (self.term.buttons["Delete"], self.mark),
            (analysis, "I have deleted “monthly”"),
        ]


def press(place, value, card=None):
    """The new card that it brings. The press may claim to be on any card."""
    before = len(place.posts())
    place.event(value=value, replyToId=card.post.id if card else uuid.uuid4().hex)

    def final():
        cards = [Card(post.cards[-1], post) for post in place.posts()[before:]]
        return next((each for each in cards if not each.text.endswith(WORKING)), None)

    return wait_for(final)


def alike(place, id):
    other = copy.copy(place)
    other.id = id
    return other


def seen_by(*places):
    return json.dumps([post.cards for place in places for post in place.posts()])


@pytest.fixture(scope="module")
def owner(running_cloud, bot):
    running_cloud.clear()
    return Owner(Thread(running_cloud, bot))


@pytest.fixture
def neighbour(owner):
    """Another channel of the team, whose id starts as the owner's does."""
    return alike(owner.place, owner.place.id.replace(";", "2;"))


def test_no_command_in_another_channel_shows_anything(owner, neighbour):
    commands = ["files", "download", "report", "terms", "saved", "/run monthly"]
    for command in [*commands, "read pay.csv as the main table", "save monthly"]:
        card = press(neighbour, {"action": "ask", "question": command})
        assert not card.links and "monthly”, with" not in card.text and "1 row" not in card.text
    for command in ("reset", "forget"):
        press(neighbour, {"action": "ask", "question": command})
    assert owner.mark not in seen_by(neighbour)
    assert owner.mark in owner.place.bot.get(owner.answer.links[CSV]).text
    assert "1 row" in owner.place.ask("files").text


def test_another_thread_shares_terms_and_analyses_and_nothing_else(owner, model):
    sibling = alike(owner.place, f"{owner.place.id}0")
    assert owner.mark in press(sibling, {"action": "ask", "question": "terms"}).text
    assert not press(sibling, owner.answer.buttons["Get new links"], owner.answer).links
    assert not press(sibling, {"action": "ask", "question": "report"}).links
    keep = owner.presses()[3][0]
    assert "did nothing" in press(sibling, keep).text
    model.will_say(python("df"))
    assert "I need a file" in press(sibling, {"action": "ask", "question": "all?"}).text
    assert len(model.requests[0]) == 2 and "pay.csv" not in str(model.requests)


def test_a_chat_whose_id_goes_on_from_anothers_shares_nothing(chat):
    chat.ask("remember pay is canary")
    other = alike(chat, f"{chat.id};messageid=1")
    assert "no terms here" in other.ask("terms").text
    other.event(type="conversationUpdate", membersRemoved=[BOT])
    other.ask("help")
    assert "canary" in chat.ask("terms").text


def test_a_message_with_the_id_of_anothers_does_not_get_its_reply(owner, chat):
    activity = chat.compose("help") | {"id": owner.answer.post.parent}
    chat.send(activity)
    assert "0 of 3" in chat.reply_to(activity).text


def test_feedback_quotes_no_card_of_another_conversation(owner, chat, bot):
    value = {"actionValue": {"reaction": "like"}}
    for place in (chat, owner.place):
        card = owner.answer.post.id
        place.event(type="invoke", name="message/submitAction", value=value, replyToId=card)
        place.ask("help")
    engine = database.existing(bot.folder / "sheetmate-data", None)
    rows = {row["conversation"]: str(row) for row in all_feedback(engine)}
    engine.dispose()
    assert [owner.mark in rows[f"teams:{x.id}"] for x in (chat, owner.place)] == [False, True]


def test_a_link_opens_nothing_but_its_own(owner, chat, bot, model):
    model.will_say(python("df"))
    own = chat.ask("all?", FILES).links[CSV].rpartition("/")[0]
    folder = next(
        x for x in bot.folder.glob("*/tables/*/*") if owner.mark.encode() in x.read_bytes()
    )
    theirs = f"tables/{folder.parent.name}/{folder.name}"
    token = owner.answer.links[CSV].split("/")[-2]
    names = [
        f"../../../{theirs}",
        str(folder),
        f"../{token}/table.csv",
        "table.csv\0",
        "analysis.py",
    ]
    for name in [*names, "../report.html", "chart-0.png"]:
        assert bot.get(f"{own}/{quote(name, safe='')}").status_code == 410, name

    links = owner.answer.links[CSV], owner.report.links["Web page"], f"{owner.upload.links[OPEN]}/"
    tokens = [link.split("/")[-2] for link in links]
    doors = ["/download/{}/table.csv", "/download/{}/report.html", "/upload/{}"]
    for token, own_door in zip(tokens, doors, strict=True):
        for door in doors:
            assert bot.get(door.format(token)).status_code == (200 if door == own_door else 410)
    assert [bot.upload(f"/upload/{x}", files=FILES).status_code for x in tokens[:2]] == [410, 410]


def test_a_files_name_is_never_a_path(owner, chat, bot, model):
    before = {x: x.read_bytes() for x in bot.folder.glob("*/tables/*/*")}
    target = next(x for x, content in before.items() if owner.mark.encode() in content)
    up = f"../../tables/{target.parent.name}/{target.name}"
    chat.ask("", {up: SALES, str(target): SALES})
    parts = [("question", (None, "")), ("file", (f"../{up}", SALES))]
    assert bot.upload(chat.ask("upload").links[OPEN], files=parts).status_code == 200
    model.will_say(python("pd.concat(tables.values())"))
    assert "West" in chat.ask("all?").text
    assert owner.mark not in seen_by(chat) + str(model.requests)
    assert target.read_bytes() == before[target]


def test_a_file_is_fetched_only_for_the_channel_whose_folder_holds_it(thread, cloud, bot):
    address = thread.upload("pay.csv", b"name\ncanary\n")
    for other in (Thread(cloud, bot, "private"), GroupChat(cloud, bot)):
        assert "somewhere else" in other.ask("", links={"pay.csv": address}).text
    # A folder of the same address is still looked into by its own id.
    assert "moved, renamed" in Thread(cloud, bot).ask("", links={"pay.csv": address}).text
    assert not cloud.called("download.aspx")
    assert "1 row" in thread.ask("", links={"pay.csv": address}).text


def test_a_channel_does_not_fetch_an_address_that_is_enclosed_as_in_a_personal_chat(
    thread, chat, cloud
):
    enclosed = chat.compose("", FILES)
    activity = thread.compose("files") | {"attachments": enclosed["attachments"]}
    thread.send(activity)
    assert "no file" in thread.reply_to(activity).text and not cloud.called("download.aspx")
    chat.send(enclosed)
    assert "6 rows" in chat.reply_to(enclosed).text


def test_only_its_own_conversation_decides_on_waiting_code(owner, neighbour, model):
    sibling, buttons = alike(owner.place, f"{owner.place.id}0"), owner.proposal.buttons
    for other in (neighbour, sibling):
        for value in buttons.values():
            said = value | {"question": "all rows", "epoch": None}
            assert "no longer waiting" in press(other, said, owner.proposal).text
    assert owner.mark in owner.place.decide(owner.proposal, "Run").text


def test_a_button_works_only_where_its_card_is(cloud, bot, model):
    owner, stranger = Owner(Chat(cloud, bot)), Chat(cloud, bot)
    presses, requests = owner.presses(), len(model.requests)
    keep, update = presses[3][0], presses[2][0]
    adapt = keep | {"act": "adapt", "box:March": "May"}
    others = [adapt, update | {"act": "replace"}, keep | {"isFromLink": True, "epoch": None}]
    for value in [*(value for value, _ in presses), *others]:
        press(stranger, value, owner.answer)
    shown = seen_by(stranger)
    assert owner.mark not in shown and "Action.OpenUrl" not in shown and "monthly" not in shown
    assert len(model.requests) == requests

    model.will_say(python("df"))
    press(owner.place, adapt)
    assert owner.mark in model.requests[-1][-1]["content"]
    for value, sign in presses:
        assert sign in press(owner.place, value).text
