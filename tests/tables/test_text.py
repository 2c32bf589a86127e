import re

import pytest

from tests.tables.reading import SALES, SOLD, Read, column, read, refusal


@pytest.mark.parametrize(
    "text",
    [
        SALES,
        SALES.rstrip(),
        *(SALES.replace(",", other) for other in (";", "\t", "|", " , ")),
        *(SALES.replace("\n", other) for other in ("\r", "\r\n", "\r\r\n", ",\n", "\n\n", "\n,\n")),
        re.sub(r"(.+)", r'"\1"', SALES),
        SALES.replace("\n", ";;\n"),
        "+---+---+\n" + re.sub(r"(\w+),(\w+)", r"| \1 | \2 |", SALES) + "+---+---+\n",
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
        (b"7z\xbc\xaf\x27\x1c", "file_is_archive"),
        (b"%PDF-1.4\n", "file_is_pdf"),
        (b"\x89PNG\r\n", "file_is_image"),
        (b"\n<!DOCTYPE html><p>Sign in", "file_is_web_page"),
        (b'<?xml version="1.0"?><a/>', "file_is_xml"),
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


def test_the_encoding_is_found_when_only_the_last_lines_show_it():
    text = "name,n\n" + "plain,1\n" * 50_000 + "東京の本店,2\n大阪の支店,3\n"
    assert read(text.encode("cp932"))[0]["name"][-1] == "大阪の支店"


def test_pound_signs_from_excel_are_not_taken_for_letters():
    found = Read(("item,cost (£m),paid\n" + "tea,1,£2.50\n" * 300).encode("cp1252"))
    assert list(found.columns)[1] == "cost (£m)" and found.units == {"paid": "£"}


def test_thai():
    assert read("จังหวัด,n\nกรุงเทพมหานคร,1\n".encode("cp874"))[0]["จังหวัด"] == ["กรุงเทพมหานคร"]


def test_columns_parted_by_spaces():
    text = '  site   n  depth\n "Old Town"  1   2.5\nCork  20  3.5\n'
    assert read(text)[0] == {"site": ["Old Town", "Cork"], "n": [1, 20], "depth": [2.5, 3.5]}
    assert list(read("Room name\nRoom 1\nRoom 2\n")[0]) == ["Room name"]


def test_a_table_copied_from_a_chat():
    text = "```\n| city | units |\n|:--|--:|\n| Leeds | 3 |\n| Perth | 4 |\n| Cork | 9 |\n```\n"
    assert read(text)[0] == SOLD


def test_files_joined_end_to_end():
    assert read(SALES.encode("utf-8-sig") * 2)[0]["units"] == [3, 4, 9] * 2


def test_a_file_cut_short_is_refused():
    whole = ("city,units,note\n" + "Leeds,3,東京\n" * 3 + "Perth,45,大阪\n").encode()
    assert refusal(whole[:-9]).key == "last_row_cut_short"
    assert refusal(whole[:-2]).key == "file_is_not_text"


@pytest.mark.parametrize(
    "text",
    ["import os\n\ndef f(a, b):\n    return a\n", "Dear all,\n\nThe figures are in.\nThanks\n"],
)
def test_text_that_is_no_table_is_kept_whole(text):
    found = Read(text, name="attached.txt")
    assert (found.tables, found.members) == ({}, {"": text.encode()})


@pytest.mark.parametrize("name", ["export.txt", "download", "sales.pdf"])
def test_a_table_is_one_under_any_name(name):
    assert read(f"Sales\n\n{SALES}", name=name)[0] == SOLD
    assert read("city\nLeeds\nOld Town\n", name=name)[0] == {"city": ["Leeds", "Old Town"]}


def test_commas_in_a_single_column_of_names():
    assert read("Name\nLee, A\nKim, B\n")[0] == {"Name": ["Lee, A", "Kim, B"]}


def test_a_backslash_escapes_only_quotes():
    columns, _ = read('id,text,path,n\n1,"say \\"hi\\"",C:\\new,5\n2,"a \\"b\\", c",x,\\N\n')
    assert (columns["text"][0], columns["path"][0], columns["n"]) == (
        'say "hi"',
        "C:\\new",
        [5, None],
    )


def test_ditto_marks_do_not_swallow_a_row_in_silence():
    assert read('item,city\nA,Rome\nB,"\nC,"\nD,Oslo\n')[1]["cell_holds_rows"] == {"row": 3}


@pytest.mark.parametrize("gap", ["\t", " "])
def test_r_gives_its_row_names_no_name(gap):
    text = '"mpg"_"cyl"\n"Model A"_21_6\n"Model B"_22.8_4\n'.replace("_", gap)
    assert read(text)[0] == {"Column 1": ["Model A", "Model B"], "mpg": [21, 22.8], "cyl": [6, 4]}
