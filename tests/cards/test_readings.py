"""What a card says of a workbook with many sheets."""

import pytest

from analysis.results import Answer, Note, Source
from cards import html, ideas
from cards.adaptive import reply_card
from cards.reply import Reply
from cards.wording import speaking, word
from tests.standins.teams import Card
from tests.tables.files import ROWS, Page, xlsx
from tests.tables.reading import Read


@pytest.fixture(scope="module")
def book():
    pages = {f"T{n}": Page([[f"T{n} Sales {n}"], [], *ROWS, ["Total", 20 + n]]) for n in range(3)}
    return Read(xlsx(**pages), name="book.xlsx").file


def in_sight(reply):
    card = reply_card(reply)
    return Card([each for each in card["body"] if each.get("isVisible", True)]).text


def test_sheets_are_listed_with_their_titles(book):
    assert ["T1", "Sales 1", "3", "2"] in Card(reply_card(Reply(files=[book]))).rows


def test_only_what_could_change_an_answer_stays_in_sight(book):
    reply = Reply(files=[book])
    for shown in (in_sight(reply), html.turn(reply).partition("<details>")[0]):
        assert "says 20" in shown and "says 21" not in shown and "as a title" not in shown
    assert "says 21" in Card(reply_card(reply)).text and "says 21" in html.turn(reply)


def test_an_answer_brings_its_own_sheet_into_sight(book):
    answer = Answer(text="16", sources=[Source(name="book.xlsx/T1", version="", row_count=3)])
    shown = in_sight(Reply(question="Sum?", answer=answer, files=[book]))
    assert "says 21" in shown and "says 20" not in shown


def test_two_files_fold_apart(book):
    ids = [x["id"] for x in reply_card(Reply(files=[book, book]))["body"] if "id" in x]
    assert len(set(ids)) == len(ids) > 1


def test_a_correction_is_named_as_its_button_is():
    note = Note.of("read_as_before", choice="day first, header rows 3 to 4")
    with speaking("ja"):
        assert "「日・月の順で読み込む、3–4行目を列名にする」" in word(note)


def test_no_breakdown_is_suggested_by_a_column_of_gaps():
    table = Read("n,remark\n1,late\n2,\n3,\n4,lost\n5,\n").file.main_table
    assert not any("group" in idea.params for idea in ideas.first(table))
