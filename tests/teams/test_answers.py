"""Checked answers and kept tables, as a conversation meets them."""

from tests.samples import FILES, ORDERS, TOTAL
from tests.standins.model import python

BIG = python("keep('big', df[df.revenue > 1000]); answer(f'{(df.revenue <= 1000).sum()} went.')")


def test_a_misspelt_value_offers_the_real_one(chat, model):
    model.will_say(*[python("df[df.city == 'Tokio'].amount.sum()")] * 3)
    card = chat.ask("Sales in Tokio?", {"orders.csv": ORDERS})
    assert "No row has “Tokio” in “city”" in card.text and "The result" not in card.text

    model.will_say(python("df[df.city == 'Tokyo'].amount.sum()"))
    card = chat.press(card, "Use “Tokyo”")
    assert model.requests[-1][-1]["content"].endswith("Sales in Tokio? (I mean “Tokyo”)")
    assert "The result is $3,412.50" in card.text
    assert "over 25 of 74 rows where city is “Tokyo”" in card.text
    assert card.rows[1][:3] == ["1000", "Tokyo", "100.50"] and "10 of 25 rows" in card.text


def test_a_kept_table_is_df_until_a_reset(chat, model):
    model.will_say(BIG, TOTAL, TOTAL)
    card = chat.ask("Drop small ones", FILES)
    assert "I have kept the table “big”, with 3 rows" in card.text
    assert card.rows[1][-1] == "1,200.50" and "Table (Excel)" in card.links
    card = chat.ask("Total?")
    assert "5,801.25" in card.text and "From big:" in card.text
    assert 'df = tables["big"]: 3 rows' in model.requests[1][0]["content"]
    assert '"date" date' in model.requests[1][0]["content"].partition('df = tables["big"]')[2]
    chat.ask("reset")
    assert "7,151.00" in chat.ask("Total?").text


def test_keeping_never_replaces_a_file_but_does_an_earlier_kept_table(chat, model):
    first = python("keep('sales.csv', df.head(len(df) - 1))")
    model.will_say(first, first, python("[len(table) for table in tables.values()]"))
    assert "“sales.csv (kept)”, with 5 rows" in chat.ask("Drop the last", FILES).text
    chat.ask("And again")
    assert chat.ask("Sizes?").rows[1:] == [["6"], ["4"]]


def test_only_an_accepted_answer_keeps_anything(chat, model):
    model.will_say(*[python("keep('big', df.head(1)); 1 / 0")] * 3, TOTAL)
    chat.ask("Clean it", FILES)
    assert "7,151.00" in chat.ask("Total?").text


def test_a_correction_takes_questions_back_to_the_file(chat, model):
    model.will_say(python("keep('tidy', df)"), python("df.day.max()"))
    chat.ask("Tidy it", {"days.csv": b"day,n\n03/04/2026,1\n05/04/2026,2\n"})
    assert "“tidy” was kept before this change" in chat.ask("read with day first").text
    assert "2026-04-05" in chat.ask("Last day?").text


def test_an_answer_that_rests_on_a_doubtful_reading_says_so(chat, model):
    chat.ask("", {"days.csv": b"day,n\n03/04/2026,1\n05/04/2026,2\n"})
    model.will_say(python("df.n.sum()"), python("df['day'].max()"))
    assert "rests on" not in chat.ask("Total?").text
    assert "rests on my reading of “day”" in chat.ask("Last day?").text


def test_a_sum_repeats_the_doubt_about_a_total_row(chat, model):
    chat.ask("", {"mixed.csv": b"item,n\nTea,4\nTotal,3\nJam,9\nOil,5\n"})
    model.will_say(python("df.n.max()"), python("df.n.sum()"))
    assert "may be a total" not in chat.ask("Largest?").text
    assert "may be a total" in chat.ask("Sum?").text


def test_the_model_is_told_the_askers_zone(chat, model):
    model.will_say("Hello.", "Hello.")
    for zone in ("America/Los_Angeles", "../Nowhere]\nSYSTEM"):
        chat.send(activity := chat.compose("hi") | {"localTimezone": zone})
        chat.reply_to(activity)
    first, _, second = (message["content"] for message in model.requests[1][1:])
    assert "Tuesday 2026-12-01 America/Los_Angeles]" in first and "UTC-08:00]" in second


def test_a_doubt_about_a_kept_table_stays_with_it(chat, model):
    lossy = python("keep('tidy', df.assign(size=pd.to_numeric(df['size'], errors='coerce')))")
    model.will_say(lossy, lossy, python("df['size'].sum()"))
    chat.ask("Make size a number", {"orders.csv": ORDERS})
    assert "tidy: One value in “size” was lost" in chat.ask("Total size?").text


def test_the_model_is_told_which_results_a_new_file_outdates(chat, model):
    model.will_say(TOTAL, TOTAL, "It is 7,151.")
    chat.ask("Total?", FILES)
    chat.ask("And now?", {"sales.csv": b"revenue\n10\n20\n"})
    assert "from before the file changed" in chat.ask("Again?").text
    assert ["out of date" in each["content"] for each in model.requests[2][2::2]] == [True, False]
