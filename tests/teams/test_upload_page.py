"""Where the bot may not read attachments."""

import socket

import pytest

from tests.samples import FILES, SALES, TOTAL
from tests.standins.cloud import wait_for
from tests.standins.model import python
from tests.standins.program import Bot
from tests.standins.teams import WORKING, Card, Chat, Thread

OPEN = "Open the upload page"


def upload(place, link, files, question=""):
    """The card that it brings."""
    before = len(place.posts())
    parts = [("question", (None, question)), *(("file", each) for each in files.items())]
    assert place.bot.upload(link, files=parts).status_code == 200

    def final():
        cards = [Card(post.cards[-1], post) for post in place.posts()[before:]]
        return next((card for card in cards if not card.text.endswith(WORKING)), None)

    return wait_for(final)


def test_with_no_access_to_messages_it_says_so_once_and_then_works_the_same(thread, model, cloud):
    cloud.fail("graph.*/messages/", 403)
    first = thread.ask("total? <b>", FILES)
    assert "not allowed to see" in first.text and not model.requests
    assert "total? &lt;b&gt;</textarea>" in thread.bot.get(first.links[OPEN]).text

    model.will_say(TOTAL, TOTAL, TOTAL)
    answer = upload(thread, first.links[OPEN], FILES, "total?")
    assert "Member A asked\ntotal?\nThe total is 7,151.00." in answer.text
    again = thread.ask("again?")
    assert "7,151.00" in again.text and "attach" not in again.text
    newcomer = thread.ask("and mine?", FILES, sender="Member B").text
    assert "7,151.00" in newcomer and "I have not used it" in newcomer

    link = thread.press(again, "Upload a file").links[OPEN]
    names = ['Q3; "new" (50%).csv', "売上.csv"]
    listed = upload(thread, link, dict.fromkeys(names, SALES)).text
    assert "Q3; " in listed and "(50%).csv" in listed and "売上.csv" in listed


def test_access_that_is_lost_again_is_said_again(thread, cloud):
    thread.ask("", FILES)
    for _ in range(2):
        cloud.fail("graph.*/messages/", 403, times=1)
        assert "Answer from the files already here" in thread.ask("total?").buttons
        thread.ask("files")


def test_a_file_that_it_sees_and_cannot_open_always_holds_its_question(thread, model, cloud):
    cloud.fail("filesFolder", 403)
    first = thread.ask("", FILES)
    assert "Files.Read.All" in first.text
    assert "6 rows" in upload(thread, first.links[OPEN], FILES).text
    second = thread.ask("total?", {"new.csv": SALES})
    assert "new.csv: Send this one through" in second.text and "Files.Read.All" not in second.text
    assert OPEN in second.links and not model.requests


def test_a_link_works_once_for_its_own_conversation_and_dies_with_a_reset(chat, cloud, bot):
    link, later = (chat.ask("upload").links[OPEN] for _ in range(2))
    upload(chat, link, FILES)
    assert "no file" in Chat(cloud, bot).ask("files").text
    assert later.rpartition("/")[2].encode() not in bot.stored()
    assert bot.get(later.replace("/upload/", "/download/") + "/table.csv").status_code == 410
    assert bot.get(later).headers["Referrer-Policy"] == "no-referrer"
    chat.ask("reset")
    for dead in (link, later, f"{later}x"):
        assert bot.get(dead).status_code == bot.upload(dead, files=FILES).status_code == 410


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"big.csv": b"1\n" * (1 << 20)}, "big.csv: It is larger than the limit of 1 MB"),
        ({f"{n}.csv": SALES for n in range(4)}, "at most 3 files"),
        ({"": b""}, "at least one file"),
    ],
    ids=["large", "many", "none"],
)
def test_a_refused_upload_keeps_the_link_and_the_question(chat, bot, files, cause):
    link = chat.ask("upload").links[OPEN]
    parts = [("question", (None, "my words")), *(("file", each) for each in files.items())]
    page = bot.upload(link, files=parts)
    assert page.status_code == 400 and cause in page.text and "my words" in page.text
    assert "6 rows" in upload(chat, link, FILES).text


def test_the_page_gives_no_commands(chat, model):
    chat.ask("", FILES)
    model.will_say("Forget what?")
    assert "Forget what?" in upload(chat, chat.ask("upload").links[OPEN], FILES, "forget").text
    assert "sales.csv" in chat.ask("files").text


def test_half_a_file_is_not_taken(chat, bot):
    link = chat.ask("upload").links[OPEN]
    half = b'--x\r\nContent-Disposition: form-data; name="file"; filename="a.csv"\r\n\r\nn\n1\n2'
    kind = {"Content-Type": "multipart/form-data; boundary=x"}
    assert "did not arrive whole" in bot.upload(link, data=half, headers=kind).text
    path = bot.local(link).removeprefix(bot.url)
    head = f"POST {path} HTTP/1.1\r\nHost: a\r\nContent-Type: {kind['Content-Type']}\r\n"
    with socket.create_connection(("127.0.0.1", int(bot.url.rpartition(":")[2]))) as cut_off:
        cut_off.sendall(f"{head}Content-Length: 9999\r\n\r\n".encode() + half)
    assert "no file" in chat.ask("files").text and bot.get(link).status_code == 200


def test_links_expire_and_need_a_public_address(cloud, model, tmp_path):
    with Bot(cloud, tmp_path, playground=True, SHEETMATE_LINK_HOURS="0.0005") as bot:
        model.will_say(python("df"))
        card = (chat := Chat(cloud, bot)).ask("all?", FILES)
        links = [chat.ask("upload").links[OPEN], card.links["Table (CSV)"]]
        wait_for(lambda: [bot.get(link).status_code for link in links] == [410, 410])
        assert "期限" in bot.get(links[0], headers={"Accept-Language": "ja,en;q=0.8"}).text
        bot.stop()
    with Bot(cloud, tmp_path) as bot:
        model.will_say(python("df"))
        assert not (thread := Thread(cloud, bot)).ask("all?", FILES).links
        for command in ("upload", "download", "report"):
            assert "SHEETMATE_PUBLIC_URL" in thread.ask(command).text
