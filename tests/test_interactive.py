"""`sheetmate ask` as someone at a terminal sees it."""

import re

import pytest

from tests.samples import BY_REGION, SALES, TOTAL
from tests.standins.model import Held, python
from tests.standins.screen import Screen

UP, CONTROL_C, CONTROL_D = "\x1b[A", "\x03", "\x04"
PROMPT = r"\x1b\[0m>"


@pytest.fixture
def screen(cloud, tmp_path, request):
    (tmp_path / "sales.csv").write_bytes(SALES)
    cold = getattr(request, "param", "") == "cold"
    with Screen(cloud, tmp_path, "ask", "sales.csv", columns=50, cold=cold) as screen:
        screen.wait_for(f"6 rows, 4 columns.*Ctrl\\+D.*{PROMPT}")
        yield screen


def test_code_can_be_changed_before_it_is_approved(screen, model):
    model.will_say(python("df.units.sum()"), TOTAL)
    for typed, shown in [("approve on", "is on"), ("total?", "df.units.*Type yes")]:
        screen.type(f"{typed}\r")
        screen.wait_for(f"{shown}.*{PROMPT}")
    screen.type("of revenue\r")
    screen.wait_for(f"df.revenue.*Type yes.*{PROMPT}")
    screen.type("yes\r")
    screen.wait_for("7,151.00")


def test_it_shows_progress_saves_charts_and_recalls_questions(screen, model, tmp_path):
    model.will_say(held := Held(BY_REGION), TOTAL)
    screen.type("which region?\r")
    screen.wait_for("Working out how to answer… 0 s")
    held.release.set()
    screen.wait_for(f"\r\x1b\\[KWest sold most.*chart-1.png.*{PROMPT}")
    assert (tmp_path / "sheetmate-charts/chart-1.png").exists()

    screen.type(f"{UP} In all?\r")
    screen.wait_for(f"7,151.00.*{PROMPT}")
    assert model.requests[1][-1]["content"].endswith("which region? In all?")
    screen.type(CONTROL_D)
    assert screen.status() == 0


def test_a_wide_table_goes_on_below_with_every_figure_whole(screen, model):
    model.will_say(python("df.pivot_table(index='region', columns='date', values='revenue')"))
    screen.type("by date?\r")
    screen.wait_for("Here is the result.")
    shown = screen.wait_for("From sales.csv")
    cells = re.sub(r"2026-\d\d-\d\d", "", shown)
    assert max(map(len, shown.splitlines())) <= 50 and shown.count("region ") == 2
    figures = [float(figure.replace(",", "")) for figure in re.findall(r"[\d,]+\.?\d*", cells)]
    assert sorted(figures) == [99.5, 450, 800.25, 1200.5, 1500.75, 3100]
    screen.type("quit\r")
    assert screen.status() == 0


@pytest.mark.parametrize("screen", ["cold"], indirect=True)
def test_control_c_leaves_at_once_while_the_model_thinks(screen, model):
    model.will_say(held := Held(TOTAL))
    screen.type("total?\r")
    screen.wait_for("Working out how to answer… 1 s")
    screen.type(CONTROL_C)
    assert screen.status() == 130
    held.release.set()
