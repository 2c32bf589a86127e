from datetime import UTC, date, datetime

import pytest

from tests.tables.reading import Read, column, read, written


@pytest.mark.parametrize(
    ("cells", "values", "keys"),
    [
        (["1", "-2", "", "NA"], [1, -2, None, None], []),
        (["1.5", "2e-3", ".5"], [1.5, 0.002, 0.5], []),
        (["1,234.5", "12,34,567"], [1234.5, 1234567], []),
        (["1.234,5", "7"], [1234.5, 7], []),
        (["1\u202f234,5", "1'000"], [1234.5, 1000], []),
        (["１，２３４，５６７", "△５"], [1234567, -5], []),
        (["−3", "4-", "+5"], [-3, -4, 5], []),
        (["($1,200.50)", "$3", "$ -"], [-1200.5, 3, 0], ["currency"]),
        (["7%", "-12.5 %"], [0.07, -0.125], ["percentages_as_fractions"]),
        (["1.234,50 €", "12,- €", "-3 €"], [1234.5, 12, -3], ["currency"]),
        (["￥１，２００，０００", "￥５"], [1200000, 5], ["currency"]),
        (["1,200,300円", "▲50円"], [1200300, -50], ["currency"]),
        (["CHF 1'200.50", "CHF -3"], [1200.5, -3], ["currency"]),
        (["R$ 1.200,50", "-R$ 3,00"], [1200.5, -3], ["currency"]),
        (["12.5 kg", "3kg"], [12.5, 3], ["currency"]),
        (["80 m²", "95,5 m²"], [80, 95.5], ["currency"]),
        (["(12.5%)", "0"], [-0.125, 0], ["percentages_as_fractions"]),
        (["15833943400000001", "5", ""], [15833943400000001, 5, None], []),
        (['="007"', '="12"'], ["007", "12"], []),
        (["Zu\u0308rich", "Zürich"], ["Zürich", "Zürich"], []),
        (["Old\u00a0Town", "Old Town"], ["Old Town", "Old Town"], []),
        (["10.2020", "11.2020"], [date(2020, 10, 1), date(2020, 11, 1)], ["months_as_first_days"]),
        (["10.2020", "11.4020"], [10.202, 11.402], []),
        (["0001-01-01T00:00+01:00"], [datetime(1, 1, 1, tzinfo=UTC)], ["times_converted_to_utc"]),
        (["USD 12.50", "USD 56.19"], [12.5, 56.19], ["currency"]),
        (["WAHR", "FALSCH"], [True, False], []),
        (["1.338", "520"] * 5, [1338, 520] * 5, []),
        (
            ["Jan 2024", "March 2024"],
            [date(2024, 1, 1), date(2024, 3, 1)],
            ["months_as_first_days"],
        ),
        (["2024-01", "2024-02"], [date(2024, 1, 1), date(2024, 2, 1)], ["months_as_first_days"]),
        (["Jan-24", "Feb-24"], [date(2024, 1, 1), date(2024, 2, 1)], ["months_as_first_days"]),
        (["1", "-", "2"], [1, None, 2], ["markers_read_as_missing"]),
        (["1.234", "5"], [1.234, 5], ["assumed_decimal_point"]),
        (["TRUE", "false", ""], [True, False, None], []),
        (["2024-01-31", "2024/2/1"], [date(2024, 1, 31), date(2024, 2, 1)], []),
        (["03/04/2026", "13/04/2026"], [date(2026, 4, 3), date(2026, 4, 13)], []),
        (["3/4/2026", "4/13/2026"], [date(2026, 3, 4), date(2026, 4, 13)], []),
        (["5 März 2024", "Jan 2nd, 2024"], [date(2024, 3, 5), date(2024, 1, 2)], []),
        (["2024年1月5日", "0001/1/1"], [date(2024, 1, 5), date(1, 1, 1)], []),
        (["31.12.99"], [date(1999, 12, 31)], ["two_digit_years"]),
        (["03/04/2026"], [date(2026, 3, 4)], ["assumed_month_first"]),
        (["1/13/2024 12:05 AM"], [datetime.fromisoformat("2024-01-13T00:05")], []),
        (
            ["2024-01-01T09:00:00+09:00", "1 Jan 2024 00:00 -0130"],
            [datetime(2024, 1, 1, tzinfo=UTC), datetime(2024, 1, 1, 1, 30, tzinfo=UTC)],
            ["times_converted_to_utc"],
        ),
    ],
)
def test_values(cells, values, keys):
    found, notes = column(cells)
    assert (found, list(notes)) == (values, keys)


@pytest.mark.parametrize(
    ("cells", "keys"),
    [
        (["00501", "12345"], []),
        (["123456789012345678", "923456789012345", "1" * 16], []),
        (["12345678901234567890123", "5"], []),
        (["4.00638E+12", "4.00639E+12"], ["ids_were_rounded"]),
        (["2009-10", "2010-11", "2011-12"], []),
        (["Jan-05", "Jan-06", "Jan-07"], []),
        (["10:30", "11:45"], []),
        (["15.01.", "16.01."], []),
        (["(1970)", "(1975)"], []),
        (["1", "2", "3+"], ["mostly_numbers_kept_as_text"]),
        (["+34 612 345 678", "+48 501 234 567"], []),
        (["192.168.100.101", "172.217.168.110"], []),
        (["5K", "12M"], []),
        (["12A", "14C"], []),
        (["1st", "2nd"], []),
        (["10-20", "20-30"], []),
        (["10.0.0.1", "192.168.100.200"], []),
        (["5 kg", "6 lb"], ["mixed_units_kept_as_text"]),
        (["North", "north", "South"], ["spellings_differ"]),
        (["+4915112345678", "+4915112345679"], []),
        (["12", "13", "0x1F"], []),
        (["12", "13", "12E3"], []),
        (["NA", "EMEA", "None"], []),
        (["NA", "NA"], []),
        (["yes", "no"], []),
        (["1.2.10", "1.3.11"], []),
        (["$5", "€6"], ["mixed_units_kept_as_text"]),
        (["5%", "6"], ["mixed_units_kept_as_text"]),
        (["1", "2", "10²"], ["mostly_numbers_kept_as_text"]),
        (["1.5", "2.5", "1,5"], ["mostly_numbers_kept_as_text"]),
        (["1.5", "2.5", "inf"], ["mostly_numbers_kept_as_text"]),
        (["true", "false", "maybe"], ["mostly_booleans_kept_as_text"]),
        (["2024-01-01", "2024-02-30"], ["mostly_dates_kept_as_text"]),
        (["2024-01-01", "0000-01-01"], ["mostly_dates_kept_as_text"]),
        (["13/01/2024", "01/13/2024"], ["mostly_dates_kept_as_text"]),
        (["2024-01-01 10:00Z", "2024-01-01 10:00"], ["mostly_dates_kept_as_text"]),
    ],
)
def test_what_stays_text(cells, keys):
    found, notes = column(cells)
    assert (found, list(notes)) == (cells, keys)


def test_digits_are_dates_only_under_a_name_that_says_so():
    assert column(["20240131"], name="order_date") == ([date(2024, 1, 31)], {})
    assert column(["45322"], name="Date")[0] == [date(2024, 1, 31)]
    for name in ("updates", "Paid to date", "Sales To Date"):
        assert column(["45322"], name=name) == ([45322], {})


def test_a_name_can_show_that_digits_are_codes():
    assert column(["3.10", "3.1"], name="Version")[0] == ["3.10", "3.1"]
    assert column(["20-10-15"], name="Sort code")[0] == ["20-10-15"]


def test_semicolons_tip_an_ambiguity_and_the_note_shows_the_reading():
    columns, notes = read("n;day\n1.234;03/04/2026\n")
    assert columns == {"n": [1234], "day": [date(2026, 4, 3)]}
    assert notes["assumed_decimal_comma"]["columns"] == "“n” (“1.234” → 1234)"
    assert notes["assumed_day_first"]["columns"] == "“day” (“03/04/2026” → 3 Apr 2026)"


def test_other_columns_settle_an_ambiguity():
    columns, notes = read("a;b;c;d\n1.234;0.5;03/04/2026;12/31/2026\n")
    assert (columns["a"], columns["c"], notes) == ([1.234], [date(2026, 3, 4)], {})


def test_every_row_is_checked_across_blocks():
    columns, notes = read("a,b,c\n" + "1000,2000,30\n" * 400_000 + "1.5,7x\n4,5,6\n")
    assert (columns["a"][-2], columns["b"][-2], columns["c"][-2:]) == (1.5, "7x", [None, 6])
    assert notes["mostly_numbers_kept_as_text"]["columns"] == "“b” (“7x”)"
    assert notes["short_rows_kept"]["row"] == 400_002


def test_notes_stay_few_and_short_on_a_wide_file():
    _, notes = read(written([["x" * 300] * 500, ["5%"] * 500]), max_columns=500)
    assert {key: params["count"] for key, params in notes.items()} == {
        "duplicate_names_numbered": 499,
        "percentages_as_fractions": 500,
    }


@pytest.mark.parametrize(
    "cell",
    [
        *("31JAN2024", "31-Jan-2024", "31. Januar 2024", "31 de enero de 2024", "2024 Jan 31"),
        *("Wednesday, January 31, 2024", "Mi, 31.01.2024", "31 января 2024 г.", "31 stycznia 2024"),
        *("令和6年1月31日", "R6.1.31", "２０２４／０１／３１", "2024/1/31(水)", "2024년 1월 31일"),
        *("2024. 01. 31.", "31st of January 2024", "31 janv. 2024", "31.1.2024"),
    ],
)
def test_spellings_of_a_day(cell):
    assert column([cell]) == ([date(2024, 1, 31)], {})


@pytest.mark.parametrize(
    "cell",
    [
        *("2024-01-31 14:05", "1/31/2024 2:05:00 PM", "31.01.2024, 14:05 Uhr", "31/01/2024 14h05"),
        *("2024. 1. 31. 오후 2:05:00", "2024年1月31日 14時5分", "Wed Jan 31 14:05:00 2024"),
        *("Jan 31, 2024 at 2:05\u202fp.m.", "31JAN2024:14:05:00", "2024-01-31 14:05:00.0000000"),
    ],
)
def test_spellings_of_a_moment(cell):
    assert column([cell]) == ([datetime.fromisoformat("2024-01-31T14:05")], {})


@pytest.mark.parametrize(
    "cell",
    ["31/Jan/2024:09:05:00 -0500", "2024-01-31 06:05 PST", "Wed, 31 Jan 2024 15:05:00 GMT+1"],
)
def test_spellings_of_a_zone(cell):
    found, notes = column([cell])
    assert found == [datetime(2024, 1, 31, 14, 5, tzinfo=UTC)] and "times_converted_to_utc" in notes


@pytest.mark.parametrize(
    ("cells", "first", "other"),
    [
        (["03/04/2026", "05/06/2026"], date(2026, 3, 4), date(2026, 4, 3)),
        (["01/02/2026", "01/03/2026", "01/04/2026"], date(2026, 2, 1), date(2026, 1, 2)),
        (["24/01/05", "24/01/31", "24/02/14"], date(2024, 1, 5), date(2005, 1, 24)),
        (["1,234", "5,678"], 1234, 1.234),
    ],
)
def test_an_ambiguity_offers_the_other_reading_and_the_way_back(cells, first, other):
    def offer(notes):
        return next(params["instead"] for params in notes.values() if "instead" in params)

    found, notes = column(cells)
    changed, new_notes = column(cells, offer(notes))
    assert (found[0], changed[0]) == (first, other)
    assert column(cells, offer(new_notes))[0] == found


def test_a_choice_cannot_overrule_what_the_cells_prove():
    assert column(["13/04/2026"], "month first", "year first") == ([date(2026, 4, 13)], {})
    assert column(["1.5"], "decimal comma") == ([1.5], {})


def test_a_mistyped_day_does_not_put_the_year_first():
    assert "mostly_dates_kept_as_text" in column(["28/01/24", "31/02/24", "15/03/24"])[1]


def test_odd_cells_are_blanked_only_on_request():
    cells = ["3", "about 4", "5", "6", "tbd"]
    assert column(cells)[1]["mostly_numbers_kept_as_text"]["instead"] == "odd cells blank"
    found, notes = column(cells, "odd cells blank")
    assert found == [3, None, 5, 6, None]
    assert notes["odd_cells_read_as_missing"]["columns"] == "“value” (“about 4” … ×2)"


def test_units_stay_with_their_columns():
    assert Read("a,b,c\n£5,7%,1\n£6,8%,2\n").units == {"a": "£", "b": "%"}


@pytest.mark.parametrize(
    ("usual", "last", "ends"),
    [
        ("1.234", "2,5", [1234, 2.5]),
        ("01/02/2024", "01/13/2024 10:00", [datetime(2024, 1, 2), datetime(2024, 1, 13, 10)]),  # noqa: DTZ001
        ("$5", "€6", ["$5", "€6"]),
        ("1 Jan 2024 10:00", "1 Jan 2024 10:00 UTC", ["1 Jan 2024 10:00", "1 Jan 2024 10:00 UTC"]),
    ],
)
def test_the_last_of_many_rows_decides_for_all(usual, last, ends):
    found, _ = column([usual] * 100_001 + [last], separator=";")
    assert [found[0], found[-1]] == ends


def test_figures_that_are_mostly_withheld_get_a_note_and_can_be_read():
    cells = ["x", "x", "x", "1,200", "x", "35", "x"]
    kept, notes = column(cells)
    assert kept == cells and notes["mostly_numbers_kept_as_text"]["instead"] == "odd cells blank"
    assert column(cells, "odd cells blank")[0] == [None, None, None, 1200, None, 35, None]


def test_a_column_of_ticks_gets_no_note():
    assert column(["x", "", "x", "x"]) == (["x", None, "x", "x"], {})
