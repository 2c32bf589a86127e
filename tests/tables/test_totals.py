import random
from datetime import date

import pytest

from tests.tables.reading import SALES, SOLD, Read, read, written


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
        "item,n,price\nSoap,2,3.5\nPaste Total,2,4.5\nBrush,1,2.0\nGel,1,7\n",
        "day,shop,n\n2024-01-02,A,20\n2024-01-03,B,30\n2024-01-04,Total Wine,50\n2024-01-05,C,1\n",
        "item,n\nSalary,3250.50\nRent,1200\nFood,600\nCar,700\nFun,250.5\nSavings,500\n",
        "item,n,price\nA,1,100\nB,1,100\nC,1,100\nD,3,300\n",
        "item,n\nSoap,2\nBrush,3\nPaste Total 75ml,5\nFloss,4\nRazor,3\nPaste Total 1l,7\n",
        "name,rating,age,pay\nA,Good,30,520\nB,Average,40,310\nC,Poor,50,640\n",
        "order,item,n\nA0,Pen,2\nA1,Ink,2\n,Pen,4\nA2,Pad,2\nA3,Pad,1\nA4,Ink,3\n",
        "order,item,n\nA0,Pen,1\n,Pad,1\nA1,Ink,4\nA2,Pen,1\n,Pad,5\nA3,Ink,1\nA4,Pen,2\n",
        "品名,n\n包帯,2\n湿布,3\n体重計,5\n綿棒,4\n体温計,7\n",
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


@pytest.mark.parametrize(
    ("text", "count"),
    [
        ("ad,n,rate,cost\nA,246,7%,1.04\nB,492,6%,1.57\nTotal 2024,738,6.3%,1.39\n", 1),
        ("area,n\nA,13\nB,24\nEast Total,38\nC,38\nD,32\nWest Total,71\n", 2),
        ("area,n\nA,0\nB,0\nEast Total,0\nC,2\nD,5\nWest Total,7\n", 2),
        ("area,n\nA,627\nEast Total,627\nB,100\nC,250\nWest Total,350\nTotal,977\n", 3),
        ("account,n\nCash,500\nLoan,-300\nEquity,-200\nTotal,0\n", 1),
        ("year,n\n2021,10\n2022,20\n2023,35\n,65\n", 1),
        ("page,n,time\n/,120,0:01:10\n/a,30,0:00:50\n/b,10,0:00:20\n,160,0:01:00\n", 1),
        ("ad,n\nA,100\nB,50\nC,10\nTotal: Account,160\nTotal: Search,110\nTotal: Video,50\n", 3),
        ("item,n\nA,900\nB,600\nTotal Income,1500\nGross,1500\nC,200\nD,50\nTotal Costs,250\n", 2),
    ],
)
def test_totals_of_exports(text, count):
    assert len(Read(text).set_aside["n"]) == count


def test_a_compact_pivot_table():
    rows = "East,30\nApples,10\nPears,20\nWest,70\nApples,45\nPears,25\nFigs,\nGrand Total,100\n"
    found = Read(f"Row Labels,n\n{rows}")
    assert found.columns == {
        "Row Labels": ["Apples", "Pears", "Apples", "Pears", "Figs"],
        "n": [10, 20, 45, 25, None],
        "Group": ["East", "East", "West", "West", "West"],
    }
    assert found.set_aside["n"] == [30, 70, 100] and "totals_left_out_rows_add_up" in found.notes
    assert len(read(f"Row Labels,n\n{rows}", "totals kept")[0]["n"]) == 8


def test_a_pivot_table_of_three_levels():
    columns, _ = read("x,n\n2026,9\nEast,5\nA,2\nB,3\nWest,4\nA,4\nTotal,9\n")
    assert list(columns.values()) == [
        ["A", "B", "A"],
        [2, 3, 4],
        [2026] * 3,
        ["East", "East", "West"],
    ]


def test_labels_that_only_the_totals_carry_pass_to_their_rows():
    columns, _ = read("area,city,n\nEast,Total,3\n,a,1\n,b,2\nWest,Total,90\n,c,40\n,d,50\n")
    assert columns["area"] == ["East", "East", "West", "West"]


def test_a_row_with_no_label_counts_towards_the_sum_in_the_note():
    _, notes = read(SALES + ",5\nOslo,1\nTotal,30\n")
    assert notes["totals_left_out_rows_differ"]["sum"] == "22"


@pytest.mark.parametrize("seed", range(10))
def test_comments_that_speak_of_a_total_are_data(seed):
    draw = random.Random(seed)
    comments = [f"Total waste {n}" if draw.random() < 0.1 else "Fine" for n in range(300)]
    rows = [[comment, draw.randint(1, 5), draw.randint(1, 5)] for comment in comments]
    assert Read(written([["comment", "a", "b"], *rows])).set_aside is None


@pytest.mark.parametrize("label", ["計", "東北計"])
def test_japanese_subtotals(label):
    text = f"県,n\nA,13\nB,24\n{label},37\nC,38\nD,32\n{label},70\n"
    assert read(text)[0]["n"] == [13, 24, 38, 32]


@pytest.mark.parametrize("heading", ["（再掲）", "Of which:"])
def test_rows_that_restate_parts_of_the_total_are_left_out(heading):
    found = Read(f"{SALES}Total,16\n{heading},\nEurope,12\n")
    assert found.columns == SOLD and found.set_aside["units"] == [16, None, 12]


def test_a_rate_is_not_said_to_differ_from_its_sum():
    _, notes = read("area,n,change\nA,130,-40.5\nB,240,35.2\nC,110,8.1\nTotal,480,10.7\n")
    assert list(notes) == ["totals_left_out_rows_add_up"]


def test_a_subtotal_of_only_the_rows_just_above_may_have_a_rate():
    rows = "A,9,8,7,6,1.5\nB,1,2,3,4,2.5\nC,2,3,4,5,3.5\nSubtotal,3,5,7,9,3.1\nD,5,1,1,2,1.2\n"
    assert read(f"k,a,b,c,d,rate\n{rows}")[0]["k"] == ["A", "B", "C", "D"]


def test_a_meter_among_the_rows_hides_no_subtotal():
    text = "品名,n\n包帯,10\n湿布,20\n体温計,31\n小計,61\n綿棒,4\n体重計,1\n小計,5\n"
    assert read(text)[0]["n"] == [10, 20, 31, 4, 1]


def test_restated_rows_end_at_a_gap():
    columns, _ = read(f"{SALES}Total,16\nOf which,\nEurope,12\n,\nOslo,5\n")
    assert columns["city"] == [*SOLD["city"], "Oslo"]


def test_a_memo_below_a_total_is_data():
    assert read(f"{SALES}Total,16\nMemo,5\nOslo,7\n")[0]["city"][-2:] == ["Memo", "Oslo"]


def test_a_wrong_balance_is_not_taken_for_a_rate():
    _, notes = read("k,n,amount\nA,1,1000.25\nB,2,200.5\nC,3,-850.1\nTotal,6,420.65\n")
    assert notes["totals_left_out_rows_differ"]["sum"] == "350.65"


PLACES = {"North": {"Leeds": 41_873, "York": 18_052}, "South": {"Bath": 27_319, "Poole": 9_466}}


@pytest.mark.parametrize("order", [1, -1], ids=["above", "below"])
def test_a_sum_under_a_plain_name_is_a_doubt_until_someone_says(order):
    rows = [x for area, of in PLACES.items() for x in [(area, sum(of.values())), *of.items()]]
    rows = [*rows[::order], ("Isles", 1_290), ("Total", 98_000)]
    text = written([("place", "n"), *rows])
    columns, notes = read(text)
    assert len(columns["n"]) == 7 and notes["possible_totals_kept"]["count"] == 2
    columns, notes = read(text, "totals left out")
    assert sum(columns["n"]) == 98_000 and "totals_left_out_rows_add_up" in notes


@pytest.mark.parametrize("count", [8, 300])
def test_rows_that_add_up_by_chance_raise_no_doubt(count):
    draw = random.Random(count)
    rows = [
        (f"item {n}", draw.randint(1, 40), 500 * draw.randint(1, 40), 19.99 * draw.randint(1, 4))
        for n in range(count)
    ]
    rows[3:6] = [("a", 30, 15_000, 59.97), ("b", 11, 5_500, 19.99), ("c", 19, 9_500, 39.98)]
    assert read(written([("name", "n", "budget", "paid"), *rows]))[1] == {}
