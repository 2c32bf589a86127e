"""A chart's facts become a few sentences."""

from typing import get_args

import pytest
from pydantic import ValidationError

from analysis.chart import Chart, Kind, Point
from cards.alt import alt_text


def alt(**fields):
    return alt_text(Chart(png=b"", **fields))


def test_a_chart_stored_without_facts_has_its_title():
    assert alt_text(Chart.model_validate_json('{"png": "", "title": "Sales"}')) == "Sales"
    assert alt() == "Chart"


def test_it_gives_the_kind_axes_series_and_extremes():
    assert alt(
        kind="grouped_bar",
        title="Who sold {most}?",
        measure="Revenue",
        by="Region",
        series=["Web", "Shop"],
        series_count=5,
        highest=Point(value=2000, label="West", series="Web"),
        lowest=Point(value=-1.005),
    ) == (
        "Grouped bar chart: Who sold {most}? Revenue by Region. Series: Web, Shop and 3 more. "
        "Highest: 2,000 (Web, West). Lowest: -1.01."
    )


def test_it_does_not_repeat_the_title():
    words = alt(kind="bar", title="Revenue by region", measure="Revenue", by="Region")
    assert words == "Bar chart: Revenue by region."


def test_of_several_panels_it_says_which_it_describes():
    words = alt(kind="pie", panels=2, highest=Point(value=75, label="West"))
    assert words == "Chart in 2 panels. First panel: Pie chart. Largest: 75% (West)."


@pytest.mark.parametrize("kind", get_args(Kind))
def test_every_kind_has_words(kind):
    assert ": 3" in alt(kind=kind, highest=Point(value=3), lowest=Point(value=1))


@pytest.mark.parametrize(
    "forged",
    [
        {"kind": "help"},
        {"title": "x" * 201},
        {"series": ["x"] * 7},
        {"by": "x" * 81},
        {"highest": {"value": float("nan")}},
        {"png": bytes(1_000_001)},
    ],
)
def test_what_code_can_forge_is_bounded(forged):
    with pytest.raises(ValidationError):
        Chart(**{"png": b""} | forged)
