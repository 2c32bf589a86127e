import csv
import gzip
import io
import random
import re
import string
import tomllib
import zipfile
from datetime import UTC, date, datetime, timedelta
from pathlib import Path

import pyarrow as pa
import pytest

from analysis.results import Problem
from analysis.tables.reading import read_table

ROOT = Path(__file__).parents[2]
CATALOGUE = tomllib.loads((ROOT / "cards/locales/en/reading.toml").read_text(encoding="utf-8"))
TYPES = {pa.int64(), pa.float64(), pa.bool_(), pa.date32(), pa.large_string()}
TYPES |= {pa.timestamp("us"), pa.timestamp("us", "UTC")}
SALES = "city,units\nLeeds,3\nPerth,4\nCork,9\n"
SOLD = {"city": ["Leeds", "Perth", "Cork"], "units": [3, 4, 9]}


def check_wording(note):
    """Every note that any test provokes must format, in both of its forms."""
    for key in {note.key} | ({f"{note.key}_one"} & CATALOGUE.keys()):
        assert len(CATALOGUE[key].format(**note.params)) < 1500


def read(content, max_columns=100):
    data = content.encode() if isinstance(content, str) else content
    try:
        table, notes = read_table(data, max_columns)
    except Problem as problem:
        check_wording(problem.note)
        raise
    for note in notes:
        check_wording(note)
    assert set(table.schema.types) <= TYPES
    assert all(table.column_names) and len(set(table.column_names)) == table.num_columns
    return table.to_pydict(), {note.key: note.params for note in notes}


def refusal(content, **options):
    with pytest.raises(Problem) as caught:
        read(content, **options)
    return caught.value.note


def written(rows, separator=",", newline="\n"):
    text = io.StringIO()
    csv.writer(text, delimiter=separator, lineterminator=newline).writerows(rows)
    return text.getvalue()


def column(cells, separator=",", name="value"):
    columns, notes = read(written([("key", name), *(("k", cell) for cell in cells)], separator))
    return columns[name], notes


def zipped(name):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        archive.writestr(name, SALES)
    return content.getvalue()


@pytest.mark.parametrize(
    "text",
    [
        SALES,
        SALES.rstrip(),
        *(SALES.replace(",", other) for other in (";", "\t", "|", " , ")),
        *(SALES.replace("\n", other) for other in ("\r", "\r\n", "\r\r\n", ",\n", "\n\n", "\n,\n")),
        "sep=^\n" + SALES.replace(",", "^"),
        re.sub(r"(\w+)", r' "\1"', SALES),
        re.sub(r"(\w+)", r"'\1'", SALES),
    ],
)
def test_dialects_read_alike_and_without_notes(text):
    assert read(text) == (SOLD, {})


@pytest.mark.parametrize(
    ("encoding", "words"),
    [
        ("utf-8-sig", ["Größe", "Zürich"]),
        ("utf-16", ["店舗", "東京"]),
        ("cp1252", ["Bibliothèque", "Réunion à côté du café"]),
        ("cp932", ["お客様の名前", "株式会社さくら商店"]),
        ("cp1251", ["Название города", "Нижний Новгород"]),
    ],
)
def test_encodings(encoding, words):
    assert read(f"{words[0]},n\n{words[1]},1\n".encode(encoding))[0][words[0]] == [words[1]]


@pytest.mark.parametrize(
    ("content", "key"),
    [
        (b"", "file_is_empty"),
        (b"\xef\xbb\xbf \n,,\n", "file_is_empty"),
        (b"a,b\n", "no_data_rows"),
        (zipped("xl/workbook.xml"), "file_is_workbook"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1", "file_is_office_document"),
        (zipped("sales.csv"), "file_is_archive"),
        (gzip.compress(b"a,b", mtime=0), "file_is_archive"),
        (b"PAR1\x15\x04", "file_is_parquet"),
        (b"%PDF-1.4\n", "file_is_pdf"),
        (b"\x89PNG\r\n", "file_is_image"),
        (b"\n<!DOCTYPE html><p>Sign in", "file_is_web_page"),
        (b'<?xml version="1.0"?><a/>', "file_is_xml"),
        (b'[\n {"a": 1, "b": 2}\n]', "file_is_json"),
        (b'{"a": 1}\n{"a": 2}\n', "file_is_json"),
        (bytes(range(128)), "file_is_not_text"),
        (b"a,b\n1,x,2\n2,y,3\n", "rows_longer_than_header"),
        (b"a,b\n1,2\n3," + b"x" * 9_000_000, "row_too_large"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_refusals_name_the_cause(content, key):
    assert refusal(content).key == key


def test_too_many_columns():
    assert refusal("a,b,c\n1,2,3\n", max_columns=2).params == {"count": 3, "limit": 2}


@pytest.mark.parametrize("ending", ['Oslo,"1', '"Oslo,1\nBern,2\n', '"Oslo,1\nBern,2\n"Rome",3\n'])
def test_an_open_quote_never_swallows_rows(ending):
    note = refusal(SALES + ending)
    assert (note.key, note.params) == ("quote_not_closed", {"row": 5})


def test_quoted_cells():
    cells = ["one\n\ntwo", 'a "b", c', '27" screen']
    assert column(cells) == (cells, {})


def test_one_column():
    assert read("amount\n1,5\n2,25\n") == ({"amount": [1.5, 2.25]}, {})
    assert read('name\n"Lee, Ann"\nBo\n') == ({"name": ["Lee, Ann", "Bo"]}, {})


@pytest.mark.parametrize("title", ["In tonnes\n", "In tonnes,\n,\n", "In,tonnes\n\n"])
def test_titles_are_kept_in_a_note(title):
    assert read(title + SALES) == (SOLD, {"lines_above_table": {"text": "In tonnes"}})


@pytest.mark.parametrize("footer", ["Source: ledger", "\nDraft", "* Rough, not final"])
def test_footnotes_are_kept_in_a_note(footer):
    columns, notes = read(SALES + footer)
    assert columns == SOLD
    assert notes["lines_below_table"]["text"] == footer.strip().replace(",", "")


def test_a_last_row_with_only_a_name_is_data():
    assert read(SALES + "Oslo,\n")[0]["units"] == [3, 4, 9, None]


@pytest.mark.parametrize(
    ("header", "names"),
    [
        (",Plan,,Actual\nsite,n,cost,n", ["site", "Plan n", "Plan cost", "Actual n"]),
        ("site,a,b,c\n,(kg),(m),(s)", ["site", "a (kg)", "b (m)", "c (s)"]),
        ("site,a,b,c\n----,--,--,--", ["site", "a", "b", "c"]),
        ("site,2019,2020,2021", ["site", "2019", "2020", "2021"]),
        (",0,1,2", ["Column 1", "0", "1", "2"]),
        ("a,a,a (2),", ["a", "a (3)", "a (2)", "Column 4"]),
    ],
)
def test_headers(header, names):
    columns, _ = read(f"{header}\nx,5,7,2\ny,8,1,6\n")
    assert list(columns.items()) == list(
        zip(names, [["x", "y"], [5, 8], [7, 1], [2, 6]], strict=True)
    )


def test_no_header():
    columns, notes = read("Leeds,3\nPerth,4\n")
    assert columns == {"Column 1": ["Leeds", "Perth"], "Column 2": [3, 4]}
    assert list(notes) == ["no_header_row"]


def test_a_word_in_the_first_row_does_not_make_it_a_header():
    assert column(["absent", "3", "4"])[0] == ["absent", "3", "4"]


def test_ragged_rows_keep_their_order():
    columns, notes = read("a,b,c\n1,2,3\n4,5\n10,11,12,\na,b,c\n13,14,15\n16,17,18\n")
    assert columns["a"] == [1, 4, 10, 13, 16]
    assert columns["c"] == [3, None, 12, 15, 18]
    assert notes == {
        "short_rows_kept": {"count": 1, "row": 3},
        "repeated_headers_left_out": {"count": 1},
    }


@pytest.mark.parametrize("end", ["\n", ",\n"])
def test_one_overlong_row_refuses_the_file_and_is_named(end):
    text = end.join(["a,b", "1,2", "3,x,4", *["5,6"] * 30, ""])
    assert refusal(text).params == {"count": 1, "row": 3, "text": "3 x 4"}


def test_the_encoding_is_found_when_only_the_last_lines_show_it():
    text = "name,n\n" + "plain,1\n" * 50_000 + "東京の本店,2\n大阪の支店,3\n"
    assert read(text.encode("cp932"))[0]["name"][-1] == "大阪の支店"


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
        (["123456789012345678", "5"], []),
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
    assert column(["45322"], name="updates") == ([45322], {})


def test_semicolons_tip_an_ambiguity_and_the_note_shows_the_reading():
    columns, notes = read("n;day\n1.234;03/04/2026\n")
    assert columns == {"n": [1234], "day": [date(2026, 4, 3)]}
    assert notes["assumed_decimal_comma"]["columns"] == "“n” (“1.234” → 1234)"
    assert notes["assumed_day_first"]["columns"] == "“day” (“03/04/2026” → 2026-04-03)"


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


@pytest.mark.parametrize("seed", range(60))
def test_round_trip(seed):
    draw = random.Random(seed)
    rows = range(draw.randint(3, 60))
    marks = str.maketrans(",.", draw.choice([",.", ".,", " ,", "'."]))
    spelling = draw.choice(["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%d %b %Y"])
    days = [date(2020, 1, 1) + timedelta(draw.randrange(2000)) for _ in rows]
    words = ["NA", "a, b", 'say "x"', "x;y", "two\nlines", "Zürich", "東京"]
    truth = {
        "text": ([draw.choice(words) for _ in rows], str),
        "count": ([draw.randint(-999, 999) for _ in rows], str),
        "code": ([f"0{draw.randrange(9999)}" for _ in rows], str),
        "flag": ([draw.choice([True, False]) for _ in rows], str),
        "day": ([*days[1:], date(2024, 1, 31)], lambda day: day.strftime(spelling)),
        "amount": (
            [draw.randint(-(10**8), 10**8) / 100 for _ in rows],
            lambda amount: f"{amount:,.2f}".translate(marks),
        ),
    }
    names = draw.sample(list(truth), draw.randint(2, len(truth)))
    cells = zip(*(map(truth[name][1], truth[name][0]) for name in names), strict=True)
    text = written([names, *cells], draw.choice(",;\t|"), draw.choice(["\n", "\r\n"]))
    data = text.encode(draw.choice(["utf-8", "utf-8-sig", "utf-16"]))
    assert read(data) == ({name: truth[name][0] for name in names}, {})


@pytest.mark.parametrize("seed", range(10))
def test_any_text_is_read_or_refused(seed):
    draw = random.Random(seed)
    pieces = [*',,,,;\t"\n\n\n 0129.-%$\\é', "Total", "NA", "1/2/2020", "\0", "a", "1.234", "'"]
    for _ in range(40):
        try:
            read("".join(draw.choices(pieces, k=draw.randint(1, 40))))
        except Problem:
            continue


def test_the_catalogue_matches_the_keys_in_the_source():
    source = "".join(p.read_text("utf-8") for p in (ROOT / "analysis/tables").glob("*.py"))
    called = re.findall(r'(?:Note\.of|Problem|Remark)\(\s*"(\w+)"', source)
    named = re.findall(r'"((?:file_is|assumed|mostly)_\w+)"', source)
    assert {*called, *named} == {key.removesuffix("_one") for key in CATALOGUE}
    for text in CATALOGUE.values():
        assert all(field != "" for _, field, _, _ in string.Formatter().parse(text))
