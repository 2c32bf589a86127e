"""`save`, `saved` and `run`. The shared bot allows three questions and three files."""

import io
import json

import pandas as pd
import pytest

from tests.samples import BY_REGION, TOTAL
from tests.standins.cloud import wait_for
from tests.standins.model import python
from tests.standins.teams import Card, Thread
from tests.tables.files import Page, xlsx

ADAPT, AGAIN = "Have the model adapt it", "Run with these"


def export(month, regions=("North", "West"), columns="date region units revenue"):
    days = pd.date_range(f"2026-{month:02}-01", periods=pd.Period(f"2026-{month}").days_in_month)
    rows = [
        {
            "date": day,
            "region": regions[n % len(regions)],
            "units": n % 7,
            "revenue": month * 100.5 + n,
        }
        for n, day in enumerate(days)
    ]
    return pd.DataFrame(rows)[columns.split()].to_csv(index=False).encode()


def months(*numbers):
    return export(numbers[0]) + b"".join(export(n).partition(b"\n")[2] for n in numbers[1:])


MARCH, APRIL = {"march.csv": export(3)}, {"april.csv": export(4)}


def saved(thread, model, *codes, files=MARCH):
    thread.ask("", files)
    for number, code in enumerate(codes):
        model.will_say(code if code.startswith("```") else python(code))
        thread.ask(f"question {number}")
    return thread.ask("save monthly")


def test_a_team_saves_march_and_a_colleague_gets_april(thread, model, sheetmate, tmp_path):
    thread.ask("remember our fiscal year starts in April")
    quarters = 'df.groupby(df["date"].dt.to_period("Q-MAR").astype(str))["revenue"].sum()'
    model.will_say(python("df.units.mean()"), BY_REGION, python(f"# term 1\n{quarters}.iloc[0]"))
    thread.ask("a false start", MARCH), thread.ask("which region?"), thread.ask("this quarter?")
    card = thread.ask("save Monthly sales")
    assert "3 questions" in card.text and "No rows are saved" in card.text
    unticked = card.inputs | {"tick:1": "false"}
    assert "Only Member A" in thread.press(card, "Update", **unticked).text
    assert "2 questions" in thread.press(card, "Update", "Member A", **unticked).text
    thread.ask("forget")

    april, new = thread.sibling(), export(4, ("North", "West", "East"), "revenue units region date")
    offer = april.ask("", {"april.csv": new}, sender="Member B")
    summary = april.press(offer, "Run “Monthly sales”").text
    frame, march = (pd.read_csv(io.BytesIO(each)) for each in (new, MARCH["march.csv"]))
    totals = frame.groupby("region").revenue.sum().sort_values(ascending=False)
    assert f"{totals.index[0]} sold most: {totals.iloc[0]:,.2f}." in summary
    assert f"\n{frame.revenue.sum():,.0f}\n" in summary and "Previous run (march.csv, " in summary
    assert (
        f"{march.revenue.sum():,.2f} ({frame.revenue.sum() / march.revenue.sum() - 1:+.1%}"
        in summary
    )
    assert "false start" not in summary and "0 of 3" in april.ask("help").text
    by_region, quarter = (
        Card(post.cards[-1]) for post in april.posts() if "entities" in post.activity
    )
    assert by_region.rows[1:] == [[name, f"{total:,.0f}"] for name, total in totals.items()]
    assert by_region.charts and "From april.csv" in by_region.text and "march" not in by_region.text
    assert "Your term: “our fiscal year" in quarter.text
    assert "East" in thread.bot.get(by_region.links["Table (CSV)"]).text

    may, renamed = thread.sibling(), export(5).replace(b"revenue", b"net sales")
    asked = may.ask("run monthly SALES", {"may.csv": renamed})
    stopped = may.press(asked, AGAIN, **{"box:revenue": "revenue"})
    assert (
        "no column “revenue”, so this step did not run. New in this file: “net sales”"
        in stopped.text
    )
    assert len(model.requests) == 3
    model.will_say(python("df['net sales'].sum()"))
    assert "16,042.50" in (adapted := may.press(stopped, ADAPT)).text
    assert quarters in model.requests[3][-1]["content"]

    link = may.press(may.ask("saved"), "Script").links["Script"]
    (tmp_path / "analysis.py").write_bytes(thread.bot.get(link).content)
    (tmp_path / "june.csv").write_bytes(export(6)), (tmp_path / "may.csv").write_bytes(renamed)
    done = sheetmate("run", "analysis.py", "june.csv", "--json")
    line = json.loads(done.stdout.splitlines()[1])
    assert (
        line["value"] == 18525 and "From june.csv" in line["text"] and "(april.csv" in line["text"]
    )
    done = sheetmate("run", "analysis.py", "may.csv")
    assert done.returncode == 1 and "no column “revenue”" in done.stdout

    assert "now has the adapted code" in may.press(adapted, "Keep this in the saved analysis").text
    later, renamed = thread.sibling(), export(7).replace(b"revenue", b"net sales")
    asked = later.ask("run monthly sales again", {"july.csv": renamed})
    july = later.press(asked, AGAIN, **{"box:revenue": "revenue"})
    assert "22,273.50\n" in july.text and "which region?\njuly.csv: There is no column" in july.text


def test_a_renamed_column_stands_in_once_it_is_confirmed(chat, model):
    saved(chat, model, TOTAL, "tables['march.csv'].query('revenue > 0').revenue.max()")
    asked = chat.ask("run monthly", {"april.csv": export(4).replace(b"revenue", b"takings")})
    assert asked.inputs == {"box:revenue": "takings"} and "12,495" not in asked.text
    assert "already in use" in chat.press(asked, AGAIN, **{"box:revenue": "units"}).text
    ran = chat.press(asked, AGAIN, **asked.inputs)
    assert "12,495.00" in ran.text and "\n431\n" in ran.text and not ran.inputs
    assert "used “takings” in place of “revenue”" in ran.text


def test_a_press_confirms_no_period_that_is_in_doubt(chat, model):
    chat.ask("", MARCH)
    model.will_say(python("answer(f'{df.units.sum()} in FY2025')"))
    model.will_say(python("df[df.date.dt.month == 3].revenue.sum()"))
    chat.ask("in FY2025?"), chat.ask("in March?"), chat.ask("save monthly")
    asked = chat.ask("run monthly", APRIL)
    assert asked.inputs == {"box:March": "April", "box:2025": ""}
    ran = chat.press(asked, AGAIN, **asked.inputs)
    assert "12,495" in ran.text and "Not run: its code says 2025" in ran.text
    assert "85 in FY2025" in chat.press(ran, AGAIN, **ran.inputs | {"box:2025": "2025"}).text


def test_a_period_outside_the_new_file_is_asked_about_before_anything_runs(thread, model):
    dated = """x = df[df.date.between("2026-03-01", "2026-03-31")].units.sum()
answer(f"{x} units in March", value=x)"""
    saved(thread, model, dated, TOTAL)
    april = thread.sibling()
    first = april.ask("run monthly", APRIL)
    assert "this file runs from 2026-04-01 to 2026-04-30" in first.text
    assert "units in" not in first.text and "The total" not in first.text
    assert list(first.inputs.values()) == ["April", "2026-04-01", "2026-04-30"]

    assert "cannot put" in april.press(first, AGAIN, **{"box:March": "'); import os #"}).text
    assert "Not run" in april.press(first, AGAIN, **first.inputs | {"box:March": "June"}).text
    second = april.press(first, AGAIN, **first.inputs).text
    assert "85 units in April" in second and second.count("Previous run (march.csv") == 2


@pytest.mark.parametrize(
    ("code", "new", "said"),
    [
        ("df.iloc[:, 2].sum()", export(4, columns="revenue region date units"), "\n85\n"),
        ("df.units.sum()", export(4).replace(b",3,", b",few,"), "“units” now holds text"),
        ("df[df.revenue > 316.5].units.sum()", export(4), "has “316.5”"),
        ("df[df.region == 'West'].units.sum()", export(4, ["North"]), "No row has “West”"),
        (
            "df[df.region.isin(['North', 'West'])].units.sum()",
            export(4, ["North", "East"]),
            "“East”",
        ),
        (
            "df[df.date.dt.month == 3].units.sum()",
            months(3, 4),
            "still says March",
        ),
        ("df.units.sum()", export(3), "are not new"),
        ("df.units.sum()", export(3, ["South"]), "same dates as when it was saved"),
        ("df[df.date <= '03/20/2026'].units.sum()", months(3, 4), "cannot safely move"),
        (
            "df[df.date.astype(str).str[5:7] == '03'].units.sum()",
            months(3, 4),
            "exactly the previous run's",
        ),
        (
            "df[df.date.astype(str).str[5:7] == '03'].iloc[:, 2].sum()",
            months(3, 4).replace(b"\n", b",x\n"),
            "exactly the previous run's",
        ),
        ("x = df.units.mean() / 10\nanswer(f'{x:.1%}', value=x)", export(4), "0.3 percentage"),
    ],
    ids=[
        "reordered",
        "retyped",
        "copied",
        "absent",
        "new value",
        "longer",
        "same",
        "resent",
        "either order",
        "hidden period",
        "hidden period and another doubt",
        "points",
    ],
)
def test_what_a_new_file_may_do_to_saved_code(chat, model, code, new, said):
    chat.ask("", MARCH)
    model.will_say(python(code))
    chat.ask("how many?")
    chat.ask("save monthly")
    assert said in chat.ask("run monthly", {"new.csv": new}).text


def test_a_month_that_is_picked_by_a_german_name_stops_on_a_longer_file(chat, model):
    first = "Monat,Umsatz\nFebruar,1\nMärz,20\nMärz,30\n"
    saved(chat, model, "df[df.Monat == 'März'].Umsatz.sum()", files={"a.csv": first.encode()})
    longer = {"b.csv": f"{first}März,4\nApril,70\n".encode()}
    assert "Not run: its code picks dates by “März”" in chat.ask("run monthly", longer).text


def test_a_winner_that_was_typed_after_a_look_is_not_repeated(chat, model):
    look = "print(df.groupby('region').revenue.sum().idxmax())"
    chat.ask("", MARCH)
    model.will_say(python(look), python("answer('North sold the most.', value=df.revenue.sum())"))
    assert "North sold the most." in chat.ask("who?").text
    chat.ask("save monthly")
    again = chat.ask("run monthly", APRIL).text
    assert "who?\n12,495\n" in again and "): North sold the most. (9,811.50)" in again


def test_kept_tables_readings_and_renamed_sheets_carry_over(thread, model):
    def book(sheet, *days):
        return xlsx(**{sheet: Page([["day", "n"], *([day, n] for n, day in enumerate(days))])})

    thread.ask("", {"a.xlsx": book("One", "01/02/2026", "03/02/2026", "04/02/2026")})
    thread.ask("read with day first")
    model.will_say(
        python("keep('some', tables['One'].query('n > 0'))"), python("df.day.dt.month.sum()")
    )
    thread.ask("drop the zeros"), thread.ask("months?")
    card = thread.ask("save monthly")
    assert (
        "I have kept “drop the zeros”"
        in thread.press(card, "Update", "Member A", **{"tick:1": "false"}).text
    )
    other = thread.sibling()
    new = {"b.xlsx": book("Two", "01/03/2026", "02/03/2026", "05/03/2026")}
    assert "months?\n6\nPrevious run (a.xlsx" in other.ask("run monthly", new).text
    model.will_say(python("len(df)"))
    assert "The result is 2" in other.ask("and how many?").text
    assert "dt.month.sum()" in model.requests[-1][-2]["content"]


def test_files_that_are_alike_are_told_apart_by_name(thread, model):
    gap = "tables['actual 03.csv'].revenue.sum() - tables['budget 03.csv'].revenue.sum()"
    saved(thread, model, gap, files={"actual 03.csv": export(3), "budget 03.csv": export(1)})
    other = thread.sibling()
    assert (
        "need a file like budget 03.csv"
        in other.ask("run monthly", {"actual 04.csv": export(4)}).text
    )
    assert "\n-3,547.50\n" in other.ask("run monthly", {"budget 04.csv": export(5)}).text


def test_names_belong_to_their_channel_and_are_not_overwritten_unasked(thread, model, cloud, bot):
    saved(thread, model, TOTAL)
    assert "already an analysis" in (taken := thread.ask("save MONTHLY")).text
    assert "I have saved" in thread.press(taken, "Replace it").text
    assert "no saved analysis called “montly”" in thread.ask("run montly").text
    listed, elsewhere = thread.ask("saved"), Thread(cloud, bot)
    assert "No analyses" in elsewhere.ask("saved").text
    for title in ("Script", "Delete"):
        assert "meanwhile" in elsewhere.press(listed, title).text
    model.will_say("Of what?", "Of what?")
    assert (
        "Of what?" in elsewhere.ask("run monthly").text
        and "Of what?" in thread.ask("run a test").text
    )
    assert "No analyses" in thread.press(listed, "Delete").text


def test_an_unreadable_file_is_not_stood_in_for_by_the_old_one(chat, model):
    saved(chat, model, TOTAL)
    assert "The total" not in chat.ask("run monthly", {"april.csv": b""}).text


def test_a_replay_waits_for_approval_too(chat, model):
    saved(chat, model, TOTAL)
    chat.ask("approve on")
    card = chat.ask("run monthly", APRIL)
    assert "df.revenue.sum()" in card.text and list(card.buttons) == ["Run", "Cancel"]
    assert "12,495" not in card.text and "12,495.00" in chat.decide(card, "Run").text
    wait_for(lambda: "From april.csv" in Card(chat.posts()[-1].cards[-1]).text)


def test_on_a_file_that_grows_a_change_moves_the_end_and_never_only_the_label(chat, model):
    by_month = "m = df.groupby(df.date.dt.month).units.sum()\nanswer(f'March had {m.loc[3]}.')"
    to_date = "df[df.date.between('2026-01-01', '2026-03-31')].revenue.sum()"
    quarter = "df[df.date.dt.month.isin([1, 2, 3])].units.sum()"
    saved(chat, model, by_month, to_date, quarter, files={"a.csv": months(1, 2, 3)})
    first = chat.ask("run monthly", {"b.csv": months(1, 2, 3, 4)})
    assert first.inputs["box:2026-01-01"] == "2026-01-01" and "still says" in first.text
    assert "March had" not in first.text.partition("Previous")[0]
    second = chat.press(first, AGAIN, **first.inputs).text
    assert "April had" not in second and second.count("under a new name") == 2
    assert f"{pd.read_csv(io.BytesIO(months(1, 2, 3, 4))).revenue.sum():,.0f}" in second


def test_a_copied_winner_stops_its_step_but_account_codes_do_not(chat, model):
    best = "answer(f'{df.groupby(\"region\").revenue.sum().idxmax()} leads')"
    saved(
        chat, model, best, "df[df.region == 'North'].units.sum()", "df.units.between(0, 4999).sum()"
    )
    again = chat.ask("run monthly", APRIL).text
    assert again.count("Not run") == 1 and "has “North”" in again


def test_printed_rows_are_not_kept(thread, model):
    thread.ask("", MARCH)
    model.will_say(python("print(df.nlargest(2, 'revenue'))"), "The last days are the largest.")
    thread.ask("what stands out?"), thread.ask("save monthly")
    thread.sibling().ask("run monthly", APRIL)
    script = thread.bot.get(thread.press(thread.ask("saved"), "Script").links["Script"]).text
    assert "april.csv" in script and "431" not in script


def test_two_months_are_put_in_their_order_and_a_misfit_is_not_stood_in_for(
    thread, model, sheetmate, tmp_path
):
    rise = "tables['sales_mar.csv'].revenue.sum() - tables['sales_feb.csv'].revenue.sum()"
    saved(thread, model, rise, files={"sales_feb.csv": export(2), "sales_mar.csv": export(3)})
    other, newer = thread.sibling(), {"sales_apr.csv": export(4), "sales_mar.csv": export(3)}
    assert "\n2,683.50\n" in other.ask("run monthly", newer).text
    assert "Nothing has run" in other.ask("run monthly", {"sales_may.csv": export(5).upper()}).text

    link = thread.press(thread.ask("saved"), "Script").links["Script"]
    for name, content in (newer | {"a.py": thread.bot.get(link).content}).items():
        (tmp_path / name).write_bytes(content)
    done = sheetmate("run", "a.py", "sales_mar.csv", "sales_apr.csv", "--json")
    assert json.loads(done.stdout)["value"] == 2683.5
    assert "Reading sales_mar.csv as sales_feb.csv" in done.stderr


def test_a_corrected_copy_is_not_needed_twice_and_a_button_runs_its_own_file(thread, model):
    model.will_say(TOTAL, python("df.units.sum()"))
    (
        thread.ask("total?", {"export.csv": export(2)}),
        thread.ask("units?", {"export (1).csv": export(3)}),
    )
    thread.ask("save monthly")
    other = thread.sibling()
    offer, _ = other.ask("", APRIL), other.ask("", {"may.csv": export(5)})
    ran = other.press(offer, "Run “monthly”").text
    assert "12,495.00" in ran and "\n85\n" in ran and "may.csv: I have not used" in ran
