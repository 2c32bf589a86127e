import pytest

from analysis.outcome import Outcome
from analysis.results import Table

ROWS = [["East", 0.3689, 36.89, 1.0], ["West", -0.1663, -16.63, 0.5]]
TABLE = Table(columns=["region", "share", "in_per_cent", "weight"], rows=ROWS, row_count=2)


@pytest.mark.parametrize(
    ("sentence", "units"),
    [
        ("East has 36.9% of sales.", ["", "%", "", ""]),
        ("36.9％から-16.6％です。", ["", "%", "", ""]),
        ("Of all orders, 36.9% were late.", []),
        ("Sales rose by 50%, to 100% of the plan.", []),
        ("East sold 36.9 tonnes, and 12.5% were late.", []),
    ],
)
def test_a_column_is_in_per_cent_only_where_the_sentence_shows_it(sentence, units):
    assert Outcome(text=sentence, table=TABLE).answer("", []).table.units == units


def test_a_correlation_in_a_list_of_key_figures_is_no_percentage():
    table = Table(columns=["", "value"], rows=[["margin", 0.125], ["link", 0.62]], row_count=2)
    assert Outcome(text="The margin is 12.5%.", table=table).answer("", []).table.units == []
