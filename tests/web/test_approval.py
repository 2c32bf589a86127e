"""Approval, downloads, personas and languages in the browser chat."""

from playwright.sync_api import expect

from tests.samples import BY_REGION, FILES, TOTAL
from tests.standins.model import python
from tests.web.test_page import AXE, button, drop, say, shows


def test_a_proposal_survives_a_reload_and_gives_way_to_its_outcome(page, model):
    drop(page, FILES)
    say(page, "approve on")
    try:
        model.will_say(python("df.units.sum()"), TOTAL, TOTAL)
        say(page, "total?")
        shows(page, "It will calculate from units in sales.csv.")
        page.reload()
        page.get_by_placeholder("Or say what to change").fill("of revenue")
        page.evaluate(AXE)
        assert page.evaluate("axe.run().then(found => found.violations.map(v => v.id))") == []
        page.keyboard.press("Enter")
        shows(page, "df.revenue.sum()")
        button(page, "Run").click()
        shows(page, "The total is 7,151.00.")
        say(page, "again?")
        button(page, "Cancel").click()
        shows(page, "did not run")
        expect(page.locator(".decide")).to_have_count(0)
        expect(page.locator(".turn")).to_have_count(5)
    finally:
        say(page, "approve off")
        shows(page, "Approval is off")


def test_tables_and_the_report_download_and_only_with_the_token(page, model, site):
    def fetched(title):
        with page.expect_download() as download:
            page.get_by_role("link", name=title).click()
        return download.value.path().read_text(encoding="utf-8-sig")

    drop(page, FILES)
    model.will_say(BY_REGION)
    say(page, "which region?")
    shows(page, "West sold most").get_by_text("Download").click()
    assert fetched("Table (CSV)").splitlines()[:2] == ["region,revenue", "West,3199.5"]
    say(page, "report")
    assert "West sold most" in fetched("Web page")
    address = page.get_by_role("link", name="Script").get_attribute("href")
    assert site.get(address.partition("?")[0]).status_code == 403


def test_the_page_speaks_the_browsers_language(visit, site):
    page = visit(site, locale="ja-JP")
    say(page, "ペルソナ")
    shows(page, "現在のペルソナは analyst です")
    expect(page.locator("html")).to_have_attribute("lang", "ja")
    assert "Attach" not in page.inner_text("footer")
