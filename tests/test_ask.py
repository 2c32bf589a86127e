"""Approval, downloads and languages in `sheetmate ask`."""

import json

import pytest

from tests.samples import BY_REGION, TOTAL
from tests.standins.model import python

REQUIRED = {"SHEETMATE_REQUIRE_APPROVAL": "true"}


def test_in_a_pipe_only_yes_runs_and_the_next_question_is_not_swallowed(sheetmate, model):
    model.will_say(python("df.units.sum()"), python("print(len(df))"), TOTAL)
    typed = "approve on\nunits?\ntotal?\nYes\ny\n"
    done = sheetmate("ask", "sales.csv", "--json", typed=typed)
    _, cancelled, answered = map(json.loads, done.stdout.splitlines())
    assert (answered["value"], answered["model_calls"]) == (7151, 2)
    assert (cancelled["status"], cancelled["code"], done.returncode) == ("failed", None, 1)
    assert "from units in sales.csv.\n\n    df.units.sum()\n\nType yes" in done.stderr


def test_with_nobody_to_approve_nothing_runs(sheetmate, model):
    model.will_say(TOTAL)
    done = sheetmate("ask", "sales.csv", "-q", "total?", **REQUIRED)
    assert done.returncode == 1 and "did not run" in done.stdout and "7,151" not in done.stdout


def test_downloads_and_the_report_are_saved_beside_the_charts(sheetmate, model, tmp_path):
    model.will_say(BY_REGION)
    asked = ["-q", "which region?", "-q", "download", "-q", "report"]
    done = sheetmate("ask", "sales.csv", *asked, "--out", "out")
    saved = {path.name for path in (tmp_path / "out").iterdir()}
    assert saved > {"table-1.csv", "table-1.xlsx", "report-1.html", "report-1.xlsx", "report-1.py"}
    assert done.returncode == 0 and all(name in done.stdout for name in saved)
    assert "West sold most" in sheetmate("run", "out/report-1.py", "sales.csv").stdout


@pytest.mark.parametrize(
    ("locale", "said"), [("ja_JP.UTF-8", "承認はオフ"), ("C", "Approval is off")]
)
def test_it_speaks_the_terminals_language(sheetmate, locale, said):
    assert said in sheetmate("ask", "-q", "approve", LANG=locale).stdout
