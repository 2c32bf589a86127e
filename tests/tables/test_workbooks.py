from datetime import date, time, timedelta

import pytest

from tests.tables.files import ROWS, Formatted, Page, ods, xls, xlsx, zipped
from tests.tables.reading import SOLD, Read, read, refusal

OLE = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1".ljust(512, b"\0")


@pytest.fixture(params=[xlsx, xls, ods])
def book(request):
    return request.param


def values(book, cells):
    found = Read(book(Data=Page([["key", "value"], *(["k", cell] for cell in cells)])))
    return found.columns["value"], found.units.get("value", ""), list(found.notes)


def test_every_sheet_is_a_table_and_the_largest_is_the_main_one(book):
    found = Read(book(Cover=Page([["Sales"]]), Empty=Page([]), Few=Page(ROWS[:2]), All=Page(ROWS)))
    assert found.tables == {"Few": {"city": ["Leeds"], "units": [3]}, "All": SOLD}
    assert found.file.main == "file.csv/All"
    assert found.notes == {"sheet_has_no_rows": {"file": "file.csv/Cover", "text": "Sales"}}


def test_a_report_away_from_the_corner(book):
    rows = [[None], ["In tonnes"], [None], *([None, *row] for row in [*ROWS, ["Total", 16]])]
    found = Read(book(Data=Page(rows, merges=[(1, 0, 1, 2)])))
    assert (found.columns, found.notes["lines_above_table"]) == (SOLD, {"text": "In tonnes"})
    assert "header row 5" in found.file.main_table.other_headers


def test_merged_names_and_labels_cover_their_cells_and_amounts_count_once(book):
    rows = [
        ["region", "Plan", None, None],
        [None, "n", "cost", "fee"],
        ["North", 1, 2, 50],
        [None, 3, 4, None],
        ["South", 5, 6, 70],
    ]
    merges = [(0, 0, 1, 0), (0, 1, 0, 2), (2, 0, 3, 0), (2, 3, 3, 3)]
    assert read(book(Data=Page(rows, merges=merges)))[0] == {
        "region": ["North", "North", "South"],
        "Plan n": [1, 3, 5],
        "Plan cost": [2, 4, 6],
        "fee": [50, None, 70],
    }


def test_what_is_hidden_is_announced_and_can_be_left_out(book):
    content = book(Data=Page(ROWS, hidden_rows=[2]), Old=Page(ROWS + ROWS[1:], is_hidden=True))
    found = Read(content)
    assert (found.columns, list(found.tables)) == (SOLD, ["Data", "Old"])
    assert found.notes["hidden_rows_read"] == {"count": 1, "instead": "visible rows only"}
    assert found.notes["hidden_sheets_read"]["sheets"] == "“Old”"

    visible = Read(content, "visible rows only")
    assert visible.tables == {"Data": {"city": ["Leeds", "Cork"], "units": [3, 9]}}
    assert set(visible.notes) == {"hidden_rows_left_out", "hidden_sheets_left_out"}


def test_a_total_of_the_visible_rows_is_still_a_total():
    content = xlsx(Data=Page([*ROWS, ["Total", 7]], hidden_rows=[3]))
    columns, notes = read(content)
    assert (columns, notes["totals_left_out_rows_differ"]["sum"]) == (SOLD, "16")
    assert "totals_left_out_rows_add_up" in read(content, "visible rows only")[1]


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        ([1.234, 5.678], ([1.234, 5.678], "", [])),
        ([1.234, "1.234,5", "n/a"], ([1.234, 1234.5, None], "", [])),
        ([12345, "00501"], (["12345", "00501"], "", [])),
        ([12345678901.0, "X1", "X2"], (["12345678901", "X1", "X2"], "", [])),
        ([1e15, "9007199254740993"], (["1000000000000000", "9007199254740993"], "", [])),
        ([True, False], ([True, False], "", [])),
        ([date(2026, 3, 4), "13/04/2026"], ([date(2026, 3, 4), date(2026, 4, 13)], "", [])),
        ([Formatted(501, "00000", "00501")], (["00501"], "", [])),
        ([Formatted(5e6, '0.0,, "M€"', "5.0 M€")], ([5e6], "€", ["currency"])),
        ([Formatted(5, r"0\ \k\g", "5 kg")], ([5], "kg", ["currency"])),
        ([Formatted(0.07, "0%", "7%")], ([0.07], "%", ["percentages_as_fractions"])),
        ([Formatted(-1.234, "#,##0.00 [$€-407]", "-1,23 €"), 2], ([-1.234, 2], "€", ["currency"])),
        (
            [Formatted(5, '0 "€"', "5 €"), Formatted(6, '_("$"* 0_)', "6 $")],
            (["5 €", "6 $"], "", ["mixed_units_kept_as_text"]),
        ),
    ],
)
def test_cells_keep_what_they_hold_and_show(book, cells, expected):
    assert values(book, cells) == expected


def test_errors_times_and_uncalculated_formulas_are_not_lost_in_silence():
    assert values(xlsx, [1, "#DIV/0!"]) == ([1, None], "", ["markers_read_as_missing"])
    assert values(xlsx, [1, "=B2*2"]) == ([1, None], "", ["formulas_without_results"])
    assert values(xlsx, [time(9, 30), timedelta(hours=26, seconds=0.25)])[0] == [
        "09:30:00",
        "26:00:00.25",
    ]


def test_a_workbook_cut_short_is_refused(book):
    assert refusal(book(Data=Page(ROWS))[:1500]).key == "file_is_damaged"


def test_a_sheet_too_wide_is_named_and_the_others_are_read(book):
    found = Read(book(Wide=Page([["a", "b", "c"], [1, 2, 3]]), Data=Page(ROWS)), max_columns=2)
    assert found.tables == {"Data": SOLD}
    assert found.notes["too_many_columns"]["file"] == "file.csv/Wide"


@pytest.mark.parametrize(
    ("content", "key"),
    [
        (OLE + "EncryptedPackage\0".encode("utf-16-le"), "file_is_encrypted"),
        (OLE + b"\x09\x08\x10\0\0\x06\x05\0" + bytes(12) + b"\x2f\0", "file_is_encrypted"),
        (zipped({"META-INF/manifest.xml": "<manifest:encryption-data/>"}), "file_is_encrypted"),
        (OLE + "WordDocument\0".encode("utf-16-le"), "file_is_document"),
        (zipped({"[Content_Types].xml": "", "word/document.xml": ""}), "file_is_document"),
        (xlsx(Empty=Page([])), "file_is_empty"),
        (xlsx(Data=Page(ROWS[:1])), "no_data_rows"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_refusals_name_the_cause(content, key):
    assert refusal(content).key == key


def test_a_merged_name_covers_merged_names_below_it():
    rows = [
        ["town", "Plan", None, None, None, "Actual", None],
        [None, "Jan", None, "Feb", None, "Jan", "Feb"],
        [None, "n", "cost", "n", "cost", "n", "n"],
        *([town, 1, 2, 3, 4, 5, 6] for town in ("Leeds", "Cork")),
    ]
    merges = [(0, 0, 2, 0), (0, 1, 0, 4), (0, 5, 0, 6), (1, 1, 1, 2), (1, 3, 1, 4)]
    assert read(xlsx(Data=Page(rows, merges=merges)))[0]["Plan Feb cost"] == [4, 4]


def test_a_merged_number_is_a_label_only_where_labels_stand(book):
    rows = [
        ["store", "item", "fee"],
        [101, "a", 2000],
        [None, "b", None],
        [102, "c", "$1,200.50"],
        [None, "d", None],
    ]
    merges = [(top, x, top + 1, x) for top in (1, 3) for x in (0, 2)]
    columns, notes = read(book(Data=Page(rows, merges=merges)))
    assert (columns["store"], columns["fee"]) == ([101, 101, 102, 102], [2000, None, 1200.5, None])
    assert notes["merged_amounts_counted_once"] == {"count": 2}


def test_a_hidden_row_still_gives_its_label_to_those_below():
    rows = [["area", "n"], ["East", 1], [None, 2], ["West", 5], [None, 9]]
    columns, _ = read(
        xlsx(Data=Page(rows, hidden_rows=[3])), "visible rows only", "labels filled down"
    )
    assert columns["area"] == ["East", "East", "West"]


def test_the_visible_rows_alone_may_be_none():
    content = xlsx(Data=Page([*ROWS, ["Total", 16]], hidden_rows=[1, 2, 3]))
    assert refusal(content, "visible rows only").key == "no_visible_rows"


def test_a_stray_space_does_not_make_a_sheet_wide():
    assert read(xlsx(Data=Page([[*ROWS[0], *[None] * 200, " "], *ROWS[1:]])))[0] == SOLD
