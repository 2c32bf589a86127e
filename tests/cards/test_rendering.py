"""Cards from the running bot, as a browser shows them."""

import pytest

from analysis.results import Answer, Table
from cards.adaptive import reply_card
from cards.reply import Reply
from tests.cards.renderer import DESKTOP, PHONE, renderer
from tests.samples import BY_REGION, FILES
from tests.standins.model import python
from tests.standins.teams import Card
from tests.tables.files import ROWS, Page, xlsx

MARKUP = "[a](https://elsewhere.example) **b** <img src=x> {{DATE(2026-01-05T00:00:00Z)}}"
RIGHTMOST_BUTTON = """Math.max(
  0, ...[...document.querySelectorAll("button")].map(each => each.getBoundingClientRect().right)
)"""


@pytest.fixture(scope="module")
def show():
    with renderer() as show:
        yield show


def test_every_kind_of_card_is_valid_and_fits_both_widths(show, chat, model):
    wide = "df.pivot_table(index='region', columns='date', values='revenue')"
    model.will_say(BY_REGION, python(wide), "Good day.")
    chat.ask("", FILES)
    chat.ask("", {"book.xlsx": xlsx(A=Page([["Title"], *ROWS], hidden_rows=[2]), B=Page(ROWS))})
    chat.ask("read sales.csv as the main table")
    chat.ask("total?", {"empty.csv": b""})
    for text in ("which region?", "by date?", "hello", "one too many", "files", "help", "reset"):
        chat.ask(text)
    for text in ("report", "persona", "upload", "approve on"):
        chat.ask(text)
    model.will_say(BY_REGION)
    chat.decide(chat.ask("which region?"), "Run")
    chat.event(type="installationUpdate", action="add")
    for text in ("report", "download", "remember a = b", "terms", "save it_all", "saved"):
        chat.ask(text)
    chat.decide(chat.ask("run it_all"), "Run")
    for text in ("approve off", "help"):
        chat.ask(text)
    for card in (card for post in chat.posts() for card in post.cards):
        for width in (DESKTOP, PHONE):
            page = show(card, width)
            assert Card(card).all("TextRun")[0]["text"] in page.inner_text("body")
            assert page.evaluate("document.documentElement.scrollWidth") <= width
            assert page.evaluate(RIGHTMOST_BUTTON) <= width - 20


def test_the_chart_shows_the_code_unfolds_and_the_box_submits(show, chat, model):
    model.will_say(BY_REGION)
    page = show(chat.ask("which region?", FILES).json)
    page.wait_for_function("document.querySelector('img').naturalWidth > 600")
    assert "groupby" not in page.inner_text("body")
    page.get_by_role("button", name="Show code").click()
    assert 'ascending=False)\ntotals.plot.bar(title="' in page.inner_text("body")

    page.get_by_placeholder("Ask a follow-up question").fill("And by month?")
    page.get_by_role("button", name="Ask", exact=True).click()
    assert page.evaluate("submitted") == {"action": "ask", "epoch": 0, "question": "And by month?"}


def test_on_a_phone_no_word_runs_into_the_next_column(show):
    headings = ["Id", "School", "Number of pupils who sat it", "Average score in reading"]
    row = ["01M292", "Henry Street School For International Studies", 29, 355]
    table = Table(columns=headings, rows=[row], row_count=1)
    page = show(reply_card(Reply(answer=Answer(table=table))), PHONE)
    word, beside = (page.get_by_text(text).bounding_box() for text in row[:2])
    assert word["x"] + word["width"] < beside["x"]


def test_users_text_stays_text(show, chat, model):
    model.will_say(python("answer(df.columns[0], table=df)"))
    files = {f"{MARKUP}.csv": f"{MARKUP},n\n{MARKUP},1\nother,2\n".encode()}
    for card, places in [(chat.ask("", files), 2), (chat.ask(MARKUP), 5)]:
        page = show(card.json)
        assert page.locator("a, img, strong").count() == 0
        assert page.inner_text("body").replace("\u2060", "").count(MARKUP) >= places
