"""The chat, in Chromium."""

import base64
import signal
from datetime import datetime
from pathlib import Path
from zoneinfo import ZoneInfo

import pytest
from playwright.sync_api import expect

from tests.samples import BY_REGION, BY_REGION_CODE, FILES, SALES, TOTAL
from tests.standins.cloud import wait_for
from tests.standins.model import Held, error, python
from tests.standins.program import NO_CREDENTIALS, Bot

AXE = (Path(__file__).parents[1] / "node_modules/axe-core/axe.min.js").read_text()
MARKUP = '<img src=x onerror="document.title=1"> "><b>{{ 7 * 7 }}'
WIDE = python("df.pivot_table(index='region', columns='date', values='revenue')")
DRAG = """files => {
  const dragged = new DataTransfer();
  for (const [name, content] of Object.entries(files)) {
    dragged.items.add(new File([Uint8Array.fromBase64(content)], name));
  }
  return dragged;
}"""


def drop(page, files):
    encoded = {name: base64.b64encode(content).decode() for name, content in files.items()}
    page.dispatch_event("main", "drop", {"dataTransfer": page.evaluate_handle(DRAG, encoded)})


def say(page, text):
    page.locator("textarea").fill(text)
    page.keyboard.press("Enter")


def shows(page, words):
    reply = page.locator(".turn").last.locator(".reply")
    expect(reply).to_contain_text(words)
    return reply


def button(page, name):
    return page.get_by_role("button", name=name, exact=True).last


def test_drop_a_file_ask_watch_and_read_the_answer(page, model):
    drop(page, FILES)
    shows(page, "6 rows, 4 columns")
    model.will_say(python("df.nothing"), held := Held(BY_REGION))
    say(page, "Which region?")
    expect(page.locator(".step").last).to_contain_text("step 2 of")
    page.reload()
    expect(page.locator(".turn").last).to_contain_text("Which region? Taking another look")
    held.release.set()

    reply = shows(page, "West sold most: 3,199.50.")
    expect(reply.locator(".headline")).to_be_in_viewport()
    assert reply.get_by_alt_text("Revenue by region").evaluate("chart => chart.naturalWidth") > 500
    assert reply.get_by_role("row").all_inner_texts()[:2] == ["region\trevenue", "West\t3,199.50"]
    expect(reply.locator("pre")).to_be_hidden()
    reply.get_by_text("Show code").click()
    assert reply.locator("pre").inner_text() == BY_REGION_CODE

    before = page.locator(".turn").all_text_contents()
    page.reload()
    expect(page.locator(".turn")).to_have_text(before)


def test_the_example_and_its_buttons_by_keyboard_alone(page, model):
    def tab_to(name):
        for _ in range(8):
            page.keyboard.press("Shift+Tab")
            if page.evaluate("document.activeElement.textContent") == name:
                return page.keyboard.press("Enter")
        pytest.fail(f"{name} is out of reach")

    tab_to("Use the example")
    shows(page, "600 rows")
    model.will_say(BY_REGION, TOTAL)
    tab_to("Chart revenue by region")
    reply = shows(page, "West sold most")
    tab_to("Show code")
    expect(reply.locator("pre")).to_be_visible()

    for key in [*["Tab"] * 5, *"In", "Shift+Enter", *"all?", "Enter"]:
        page.keyboard.press(key)
    shows(page, "204,354.30")
    assert model.requests[1][-1]["content"] == "In\nall?"


def test_enter_that_confirms_a_japanese_word_sends_nothing(page):
    page.get_by_role("textbox").fill("売上")
    page.get_by_role("textbox").dispatch_event("keydown", {"key": "Enter", "isComposing": True})
    expect(page.get_by_role("textbox")).to_have_value("売上")


def test_try_again_the_turn_cap_and_reset_in_two_tabs(page, visit, site, model):
    other = visit(site)
    with page.expect_file_chooser() as choosing:
        button(page, "Choose a file").click()
    choosing.value.set_files({"name": "売上.csv", "mimeType": "text/csv", "buffer": SALES})
    model.will_say(*[error(500) for _ in range(3)], "One.", "Two.", "Three.")
    say(page, "first")
    button(page, "Try again").click()
    for text in ("second", "third"):
        say(page, text)
    shows(other, "the last question")
    assert [request[-1]["content"].split("\n")[-1] for request in model.requests[3:]] == [
        "first",
        "second",
        "third",
    ]

    shows(page, "Three.").get_by_role("button", name="Reset").click()
    for tab in (page, other):
        shows(tab, "kept the files")
        expect(tab.locator(".turn")).to_have_count(1)
    button(page, "売上.csv").click()
    shows(page, "6 rows")


def test_the_header_asks_before_it_clears_answers(page, site, model):
    model.will_say(TOTAL)
    drop(page, {"private.csv": SALES.replace(b"West", b"Canary")})
    say(page, "total?")
    shows(page, "7,151.00")
    page.once("dialog", lambda dialog: dialog.dismiss())
    button(page, "Forget").click()
    say(page, "files")
    shows(page, "6 rows")

    page.once("dialog", lambda dialog: dialog.accept())
    button(page, "Forget").click()
    expect(button(page, "Use the example")).to_be_visible()
    assert b"Canary" not in site.stored()


def test_files_that_cannot_be_used_say_why_and_hold_their_questions_back(page, model):
    drop(page, {"big.csv": b"1\n" * (1 << 20), "empty.csv": b""} | FILES)
    reply = shows(page, "6 rows")
    expect(reply.locator(".problem")).to_contain_text(["big.csv: It is larger", "empty.csv: "])
    say(page, "total?")
    say(page, "in all?")
    expect(page.locator(".reply", has_text="have not answered")).to_have_count(2)

    model.will_say(TOTAL, "Hello.")
    button(page, "Answer from the files already here").dblclick()
    say(page, "hi")
    shows(page, "Hello.")
    expect(page.locator(".answer")).to_have_count(2)


def test_a_question_whose_file_was_not_sent_is_handed_back(page):
    uploads = []
    page.route("**/chat/messages*", lambda route: uploads.append(route), times=1)
    with page.expect_request("**/chat/messages*"):
        drop(page, FILES)
    say(page, "total?")
    wait_for(lambda: page.title() and uploads)[0].abort()
    expect(page.get_by_role("status")).to_contain_text("not sent")
    expect(page.get_by_role("textbox")).to_have_value("total?")


def test_users_text_stays_text(page, model):
    quoted = MARKUP.replace('"', '""')
    drop(page, {f"{MARKUP}.csv": f'kind,"{quoted}"\na,1.5\nb,2.5\n'.encode()})
    model.will_say(python(f"answer(df.columns[1], table=[df.columns[1]])  # {MARKUP}"))
    shows(page, "2 rows").get_by_role("button").first.click()
    expect(shows(page, "Show code").locator(".headline, td")).to_have_text([MARKUP, MARKUP])
    assert MARKUP in model.requests[0][-1]["content"]
    assert page.locator("main img, main b").count() == 0 and page.title() == "Sheetmate"


@pytest.mark.parametrize("zone", ["Pacific/Kiritimati", "Pacific/Pago_Pago"])
def test_the_model_is_told_the_readers_date(page, visit, site, model, zone):
    model.will_say("Hello.")
    days = [datetime.now(ZoneInfo(zone)).date()]
    say(visit(site, timezone_id=zone), "hi")
    shows(page, "Hello.")
    days.append(datetime.now(ZoneInfo(zone)).date())
    assert model.requests[0][-1]["content"] in [f"[{day:%A} {day} {zone}]\nhi" for day in days]


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_it_fits_a_phone_and_passes_the_accessibility_rules(page, visit, site, model, scheme):
    def assert_fit_for_use():
        page.evaluate(AXE)
        assert [(v["id"], v["nodes"]) for v in page.evaluate("axe.run()")["violations"]] == []
        for part in ("html", "header", "main"):
            assert page.locator(part).evaluate("part => part.scrollWidth") <= 340

    page = visit(site, color_scheme=scheme, viewport={"width": 340, "height": 700})
    expect(button(page, "Use the example")).to_be_visible()
    assert_fit_for_use()
    model.will_say(BY_REGION, WIDE)
    drop(page, {"empty.csv": b""})
    drop(page, {f"{'sales' * 30}.csv": SALES})
    say(page, "x" * 200)
    shows(page, "West sold most").get_by_text("Show code").click()
    say(page, "by date?")
    shows(page, "2026-03-23")
    assert_fit_for_use()
    red = page.evaluate("parseInt(getComputedStyle(document.body).backgroundColor.slice(4))")
    assert (red < 128) == (scheme == "dark")


def test_a_question_in_hand_survives_an_impatient_stop(visit, cloud, model, tmp_path):
    model.will_say(held := Held(TOTAL), TOTAL)
    with Bot(cloud, tmp_path, **NO_CREDENTIALS) as bot:
        old = visit(bot)
        drop(old, FILES)
        say(old, "total?")
        expect(old.locator(".step").last).to_contain_text("Working out")
        wait_for(lambda: model.requests)
        bot.process.send_signal(signal.SIGINT)
        wait_for(lambda: "Finishing answers" in bot.log)
        bot.process.send_signal(signal.SIGINT)
        assert bot.process.wait(10) == 1
        held.release.set()
        expect(old.get_by_role("status")).to_contain_text("not answering")

        bot.start(port=bot.url.rpartition(":")[2])
        expect(old.get_by_role("status")).to_contain_text("Open the new address")
        new = visit(bot)
        shows(new, "7,151.00")
        expect(new.locator(".turn")).to_have_count(2)
        bot.stop()


def test_a_reading_is_corrected_by_its_button(page):
    drop(page, {"days.csv": b"Report,,\nday,a,b\n03/04/2026,1,2\n05/06/2026,3,4\n"})
    shows(page, "2026-03-04")
    button(page, "Read the day first").click()
    reply = shows(page, "2026-04-03")
    reply.get_by_text("Change the header or sheet").click()
    button(page, "No row has the column names").click()
    shows(page, "Column 1")
