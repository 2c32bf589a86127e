from datetime import date

import pytest

from tests.tables.reading import SALES, SOLD, Read, read


@pytest.mark.parametrize("label", ["Total", "Grand total:", "Summe", "合計", "Total sales", ""])
def test_a_total_is_left_out(label):
    columns, notes = read(f"{SALES}{label},16\n")
    assert (columns, list(notes)) == (SOLD, ["totals_left_out_rows_add_up"])


def test_a_total_on_top():
    assert read(SALES.replace("Leeds", "Total,16\nLeeds"))[0] == SOLD


def test_a_total_that_does_not_add_up_says_so():
    columns, notes = read(SALES + "Total,20\n")
    params = notes["totals_left_out_rows_differ"]
    assert (columns, params["stated"], params["sum"]) == (SOLD, "20", "16")


def test_subtotals_around_a_company_called_total():
    rows = "A,10\nTotal Tools,25\nNorth total,35\nB,7\nC,11\nSouth total,18\nTotal,53\n"
    columns, notes = read("name,n\n" + rows)
    assert columns == {"name": ["A", "Total Tools", "B", "C"], "n": [10, 25, 7, 11]}
    assert notes["totals_left_out_rows_add_up"]["count"] == 3


def test_a_label_alone_is_no_evidence():
    assert read(SALES + "Total Tools,5\n")[1] == {}
    columns, notes = read(SALES + "Total,5\n")
    assert (columns["units"], list(notes)) == ([3, 4, 9, 5], ["possible_totals_kept"])


def test_a_total_label_does_not_keep_dates_as_text():
    columns, _ = read("day,n\n2024-01-01,3\n2024-01-02,4\nTotal,7\n")
    assert columns["day"] == [date(2024, 1, 1), date(2024, 1, 2)]


def test_totals_stay_reachable_and_can_be_counted_after_all():
    found = Read(SALES + "Total,16\n")
    assert found.set_aside == {"city": ["Total"], "units": [16]}
    kept = Read(SALES + "Total,16\n", found.notes["totals_left_out_rows_add_up"]["instead"])
    assert (kept.columns["units"], kept.set_aside) == ([3, 4, 9, 16], None)


def test_a_doubtful_total_can_be_left_out():
    _, notes = read(SALES + "Total,5\n")
    assert read(SALES + "Total,5\n", notes["possible_totals_kept"]["instead"])[0] == SOLD


def test_a_sum_under_any_name_is_found_by_its_figures():
    found = Read("land,a,b\nPeru,120,7\nChad,300,11\nWorld,470,21\nYemen,50,3\n")
    assert found.set_aside == {"land": ["World"], "a": [470], "b": [21]}


@pytest.mark.parametrize(
    "text",
    [
        "name,n\nA,1\nB,2\nC,3\nD,6\n",
        "day,a,b\n2024-01-01,100,20\n2024-01-02,150,30\n2024-01-03,50,10\n2024-01-04,300,60\n",
        "fuel,n\nShell,20\nTotal,30\nEsso,25\nShell,21\nTotal,45\n",
    ],
)
def test_a_chance_sum_is_data(text):
    assert Read(text).set_aside is None


def test_subtotals_with_no_label():
    assert read("name,n\nA,10\nB,25\n,35\nC,7\nD,11\n,18\n")[0]["n"] == [10, 25, 7, 11]


def test_a_total_for_every_group():
    rows = "".join(
        f"{y},Total,{2 * y + 7}\n{y},Men,{y}\n{y},Women,{y + 7}\n" for y in range(1, 400)
    )
    assert set(read(f"area,sex,n\n{rows}")[0]["sex"]) == {"Men", "Women"}


def test_an_average_below_the_rows():
    columns, notes = read(SALES + "Average,5.33\nTotal,16\n")
    assert columns == SOLD and set(notes) == {"totals_left_out_rows_add_up", "averages_left_out"}
    assert len(read(SALES + "Average,8\n")[0]["units"]) == 4
