import pytest

from analysis.outcome import Outcome
from analysis.results import Table

ROWS = [["East", 0.3689, 36.89, 1.0], ["West", -1.0663, -106.63, 0.5]]
TABLE = Table(columns=["region", "share", "in_per_cent", "weight"], rows=ROWS, row_count=2)


@pytest.mark.parametrize(
    ("sentence", "units"),
    [
        ("East has 36.9% of sales.", ["", "%", "", ""]),
        ("36.9％から-106.6％です。", ["", "%", "", ""]),
        ("Of all orders, 36.9% were late.", []),
        ("Sales rose by 50%, to 100% of the plan.", []),
        ("East sold 36.9 tonnes, and 12.5% were late.", []),
    ],
)
def test_a_column_is_in_per_cent_only_where_the_sentence_shows_it(sentence, units):
    assert Outcome(text=sentence, table=TABLE).answer("", []).table.units == units
