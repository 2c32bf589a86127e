"""Terms and saved analyses in the browser chat."""

from playwright.sync_api import expect

from tests.samples import TOTAL
from tests.standins.model import python
from tests.teams.test_saved import APRIL, MARCH
from tests.web.test_page import button, drop, say, shows


def test_remember_save_untick_run_and_delete(page, model):
    say(page, "remember units are cases")
    drop(page, MARCH)
    model.will_say(TOTAL, python("df[df.date.dt.month == 3].units.sum()"))
    for text in ("a false start", "units?", "save monthly"):
        say(page, text)
    page.get_by_label("a false start").uncheck()
    button(page, "Update").click()
    shows(page, "with one question")

    drop(page, APRIL)
    button(page, "Run “monthly”").click()
    shows(page, "Before I run “monthly”")
    expect(page.get_by_label("In place of March").last).to_have_value("April")
    page.get_by_label("In place of March").last.press("Enter")
    expect(shows(page, "The result is 85")).to_contain_text("Your term: “units are cases”")
    for command, left in [("saved", "No analyses"), ("terms", "no terms")]:
        say(page, command)
        shows(page, "Added on").get_by_role("button", name="Delete").click()
        shows(page, left)
