import pytest
from playwright.sync_api import expect, sync_playwright

from tests.standins.browser import launch
from tests.standins.program import NO_CREDENTIALS, Bot

expect.set_options(timeout=20_000)


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield launch(playwright)


@pytest.fixture(scope="module")  # an idle bot polls, so a new start costs less than keeping it
def site(running_cloud, tmp_path_factory):
    """`sheetmate serve` with no credentials."""
    limits = {"SHEETMATE_MAX_TURNS": "3", "SHEETMATE_MAX_FILE_MB": "1"}
    with Bot(running_cloud, tmp_path_factory.mktemp("site"), **NO_CREDENTIALS | limits) as site:
        yield site
        assert site.errors() == []


@pytest.fixture
def visit(browser, cloud):
    """Opens a page, which must raise no error and call no other address than its own."""
    contexts, faults = [], []

    def visit(bot, **options):
        contexts.append(browser.new_context(**options))
        page = contexts[-1].new_page()
        page.on("pageerror", faults.append)
        page.on("console", lambda said: "Policy" in said.text and faults.append(said.text))
        page.on("request", lambda sent: sent.url.startswith(bot.url) or faults.append(sent.url))
        page.goto(bot.address)
        return page

    yield visit
    for context in contexts:
        context.close()
    assert faults == []


@pytest.fixture
def page(visit, site):
    page = visit(site)
    page.locator("textarea").fill("forget")
    page.keyboard.press("Enter")
    expect(page.locator(".turn").last).to_contain_text("deleted my copy")
    expect(page.locator(".turn")).to_have_count(1)
    return page
