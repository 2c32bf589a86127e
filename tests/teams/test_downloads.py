"""The links on cards. tests/exports has what the files hold."""

import io
import json

import openpyxl

from tests.samples import BY_REGION, FILES, TOTAL
from tests.standins.model import python
from tests.standins.teams import Chat

LONG = {"長い.csv": ("n,note\n" + "".join(f"{n},=row{n}\n" for n in range(4000))).encode()}


def test_a_table_that_is_cut_on_the_card_downloads_whole(chat, model, bot):
    model.will_say(python("df"))
    card = chat.ask("すべて?", LONG)
    got = bot.get(card.links["Table (CSV)"])
    lines = got.content.decode("utf-8-sig").splitlines()
    assert len(lines) == 4001 and "'=row3999" in lines[-1]
    assert got.headers["Content-Disposition"].startswith("attachment;")
    assert got.headers["Cache-Control"] == "no-store"
    book = openpyxl.load_workbook(io.BytesIO(bot.get(card.links["Table (Excel)"]).content))
    assert [(c.value, c.data_type) for c in book.active[4001]] == [(3999, "n"), ("=row3999", "s")]


def test_a_link_opens_its_own_answer_alone_and_only_until_a_reset(chat, model, bot):
    model.will_say(BY_REGION)
    link = chat.ask("which region?", FILES).links["Chart"]
    assert bot.get(link).content.startswith(b"\x89PNG")
    base = link.rpartition("/")[0]
    for other in (f"{base}/report.html", f"{base}/chart-2.png", f"{base}x/chart-1.png"):
        assert bot.get(other).status_code == 410
    chat.ask("reset")
    assert bot.get(link).status_code == 410
    assert not list((bot.folder / "sheetmate-data/downloads").glob("*/*.png"))


def test_new_links_are_for_the_card_that_was_pressed_and_in_its_conversation_alone(
    chat, model, bot, cloud
):
    model.will_say(BY_REGION, python("df.head(2)"))
    first, _ = chat.ask("which region?", FILES), chat.ask("two rows?")
    renewed = chat.press(first, "Get new links")
    assert "which region?" in renewed.text and "West" in bot.get(renewed.links["Table (CSV)"]).text
    assert "two rows?" in chat.ask("download").text
    stolen = Chat(cloud, bot).press(first, "Get new links")
    assert "no such table" in stolen.text and not stolen.links


def test_the_report_in_its_three_forms(chat, model, bot, sheetmate, tmp_path):
    assert "nothing to report" in chat.ask("report", FILES).text
    model.will_say(BY_REGION, TOTAL, "Later.")
    chat.ask("which region?"), chat.ask("total?")
    links = chat.ask("report").links
    chat.ask("said after the link was given")
    page, book, script = (bot.get(links[each]) for each in ("Web page", "Excel", "Script"))
    assert "7,151.00" in page.text and "data:image/png" in page.text and "Later." not in page.text
    assert len(openpyxl.load_workbook(io.BytesIO(book.content)).worksheets) == 3

    (tmp_path / "report.py").write_bytes(script.content)
    lines = sheetmate("run", "report.py", "sales.csv", "--json").stdout.splitlines()
    assert [json.loads(line)["value"] for line in lines] == ["West", 7151]
