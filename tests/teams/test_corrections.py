"""What was assumed of a file is on its card, and the buttons there put it right."""

from tests.standins.model import python
from tests.tables.files import ROWS, Page, xlsx, zipped

UNSURE = {"days.csv": b"day,n\n03/04/2026,1\n05/06/2026,2\n"}
FIRST_MONTH = python("df.day.min().month_name()")
UNITS = python("df.units.sum()")
BOOK = {"book.xlsx": xlsx(Few=Page(ROWS[:2]), All=Page(ROWS, hidden_rows=[3]))}


def test_an_ambiguous_date_is_asked_about_and_the_question_can_be_asked_again(thread, model):
    model.will_say(FIRST_MONTH, FIRST_MONTH)
    first = thread.ask("when did it start?", UNSURE)
    assert "The result is March" in first.text and "days.csv: The dates in “day”" in first.text
    assert "I took the month to come first" in model.requests[0][0]["content"]

    changed = thread.press(first, "Read the day first")
    assert (
        "→ 3 Apr 2026) as you asked" in changed.text and "Read the month first" in changed.buttons
    )
    assert "April" in thread.press(changed, "Ask again: when did it start?").text
    assert "out of date" in model.requests[1][2]["content"]


def test_the_sheet_and_hidden_rows_can_be_chosen_and_the_choices_add_up(chat, model):
    model.will_say(UNITS, UNITS)
    card = chat.ask("", BOOK)
    assert "Questions are about “All”" in card.text and "One row is hidden" in card.text
    card = chat.press(card, "Ask about Few")
    card = chat.press(card, "Use the visible rows only")
    assert "The result is 3\nFrom book.xlsx/Few" in chat.ask("units?").text
    chat.ask("reset")
    chat.ask("Read all as the main table.")
    assert (
        "The result is 7\nFrom book.xlsx/All: total of units, over all 2 rows"
        in chat.ask("units?").text
    )
    assert "before the conversation was reset" in chat.press(card, "Include what is hidden").text


def test_the_header_row_can_be_chosen(chat):
    card = chat.ask("", {"list.csv": b"Report,final\ncity,size\nLeeds,large\n"})
    card = chat.press(card, "Names in row 2: city | size")
    assert card.rows[1:] == [["city", "text", "Leeds", "0"], ["size", "text", "large", "0"]]


def test_a_correction_that_cannot_be_made_changes_nothing(chat, model):
    assert "no file" in chat.ask("read with day first").text
    chat.ask("", BOOK)
    assert "rows 1 to 3" in chat.ask("read with header row 9").text
    assert "no file or sheet called “Other”" in chat.ask("read Other with no header").text
    model.will_say(UNITS)
    assert "The result is 16" in chat.ask("units?").text


def test_one_copy_of_a_file_is_kept_and_forget_deletes_it(chat, bot):
    content = b"day,marker-of-the-original\n03/04/2026,1\n"
    chat.press(chat.ask("", {"days.csv": content}), "Read the day first")
    originals = (bot.folder / "sheetmate-data").rglob("*.original")
    assert [each.read_bytes() for each in originals].count(content) == 1
    chat.ask("forget")
    assert b"marker-of-the-original" not in bot.stored()


def test_a_zip_can_be_looked_into(chat, model):
    model.will_say(python("for name in files: print(files[name].decode())"), "It greets people.")
    card = chat.ask("what is in this zip?", {"code.zip": zipped({"hello.py": "greet(people)"})})
    assert "greet(people)" in model.requests[1][-1]["content"]
    assert "It greets people.\nFrom code.zip/hello.py" in card.text


def test_a_question_waits_if_a_table_in_the_zip_could_not_be_read(chat):
    content = zipped({"jan.csv": "n\n1\n", "feb.csv": "<html>Sign in"})
    card = chat.ask("total?", {"months.zip": content})
    assert "months.zip/feb.csv: This is a web page" in card.text
    assert "Answer from the files already here" in card.buttons


def test_members_that_were_read_differently_are_corrected_apart(chat, model):
    members = {"uk.csv": "day;n\n03/04/2026;1\n", "us.csv": "day,n\n03/04/2026,1\n"}
    chat.press(chat.ask("", {"both.zip": zipped(members)}), "Read the month first")
    chat.ask("read us.csv with day first")
    model.will_say(python("str([each.day[0].month for each in tables.values()])"))
    assert "[3, 4]" in chat.ask("months?").text


def test_a_correction_with_no_name_finds_the_file_that_it_fits(chat):
    chat.ask("", UNSURE | BOOK)
    assert "→ 3 Apr 2026" in chat.ask("read with day first").text
    assert "changes nothing" in chat.ask("read with decimal comma").text


def test_a_new_version_keeps_the_header_row_only_where_the_names_are_the_same(chat):
    chat.ask("", {"staff.csv": b"list,of staff\nname,town\nAnn,Leeds\nBo,Cork\n"})
    chat.ask("read with header row 2")
    alike = chat.ask("", {"staff.csv": b"list,of staff\nname,town\nAnn,Leeds\nCy,Bath\n"})
    assert "as you corrected the earlier one" in alike.text
    bare = chat.ask("", {"staff.csv": b"name,town\nAnn,Leeds\nCy,Bath\nDi,York\n"})
    assert "as you corrected" not in bare.text and "3 rows" in bare.text
