"""A conversation as a page, a workbook and a script."""

import ast
import json
import re
from datetime import date
from pathlib import Path
from string import Formatter
from tomllib import loads

import openpyxl
import pytest

import cards
from analysis.results import Problem
from bot.replay import syntax
from bot.replay.matching import match
from bot.replay.plan import Needed
from cards.wording import LANGUAGES, speaking
from tests.samples import BY_REGION_CODE, FILES, SALES
from tests.standins.model import python

landlock_only = pytest.mark.mode("landlock")

DAYS = b"day,n\n01/02/2026,1\n01/03/2026,2\n02/04/2026,4\n"
NEWER = SALES + b"2026-04-01,East,5,1000.00\n"
FORGERY = '\n# %% 9\n#: main "days.csv"\r# %% then\u2028raise SystemExit'


@landlock_only
async def test_the_page_and_the_workbook_hold_each_answer(talk):
    await talk.ask(BY_REGION_CODE, "'<script>Which?</script>' [a/b]", files=FILES)
    talk.model.will_say(*[python("df[df.region == 'Nort'].revenue.sum()")] * 3)
    assert (await talk.say("=Total for Nort", day=date(2026, 3, 19))).meant == ["North"]
    await talk.say("help")
    await talk.ask("df.sample(600, replace=True, random_state=1)", "Many")
    asked = talk.last
    await talk.ask("df.units.sum()", "Too late")
    page = (await talk.get("report.html", asked)).path.read_text()
    assert page.count("<article") == 3 and "Too late" not in page and "<script" not in page
    for part in ["&lt;script&gt;Which?", "Asker · 2026-03-19", "West sold most", "“North”"]:
        assert part in page
    assert "default-src 'none'" in page and "Showing 200 of 600 rows." in page
    assert re.findall(r'(?:src|href)="([^#].{13})', page) == ["data:image/png"]
    with speaking("ja"):
        export = await talk.get("report.xlsx", asked)
    assert export.filename == "sales - レポート.xlsx"
    contents, first, withheld, many = openpyxl.load_workbook(export.path).worksheets
    assert (contents.title, first.title) == ("目次", "1 '<script>Which < script>' a b")
    assert contents["B6"].hyperlink.location == "'2 =Total for Nort'!A1"
    assert (withheld["A1"].value, withheld["A1"].data_type) == ("=Total for Nort", "s")
    assert len(first._images) == 1 and list(first.values)[-1][:2] == ("South", 1950.75)
    assert sum(row[1] in ("North", "South", "West") for row in many.values) == 600


@landlock_only
async def test_the_script_reaches_the_same_figures(talk, sheetmate, tmp_path):
    months = "(df.day.dt.month * df.n).sum()"
    answers = [await talk.ask(months, FORGERY, files=FILES | {"days.csv": DAYS})]
    await talk.say(f"read days.csv with {'day' if answers[0].value == 11 else 'month'} first")
    answers.append(await talk.ask(f'note = """{FORGERY}"""\n{months} + len(note)'))
    await talk.say("read sales.csv as the main table")
    answers.append(await talk.ask("(today - df.date.max()).days", day=date(2026, 5, 1)))
    answers.append(await talk.ask("keep('sales.csv', df[df.units > 1])\nlen(df)"))
    answers.append(await talk.ask("keep('sales.csv', df[df.units > 3])\ndf.units.sum()"))
    answers.append(await talk.ask("tables['sales.csv (kept)'].revenue.sum()"))
    growth = "df.revenue.sum() - tables['sales.csv (earlier)'].revenue.sum()"
    answers.append(await talk.ask(growth, files={"sales.csv": NEWER}))
    script = (await talk.get("report.py")).path
    assert "sheetmate run report.py 1/sales.csv days.csv 3/sales.csv" in script.read_text()
    assert ast.parse(script.read_bytes())
    (tmp_path / "days.csv").write_bytes(DAYS)
    (tmp_path / "april.csv").write_bytes(NEWER)
    done = sheetmate("run", str(script), "days.csv", "sales.csv", "april.csv", "--json")
    lines = list(map(json.loads, done.stdout.splitlines()))
    assert [each["value"] for each in lines] == [each.value for each in answers]
    assert [each["value"] for each in lines[2:]] == [39, 6, 18, 4600.75, 1000]
    assert lines[1]["code"] == answers[1].code.replace("\r", "\n")
    assert (done.returncode, done.stderr) == (0, "Reading april.csv as sales.csv.\n")
    short = sheetmate("run", str(script), "sales.csv")
    assert short.returncode == 2 and "sales.csv (1), days.csv, sales.csv (3)" in short.stderr


@landlock_only
async def test_each_look_runs_apart_and_a_failure_stops_only_its_cell(talk, sheetmate, tmp_path):
    looks = ["df = df[df.units > 3]\nprint(df.revenue.sum())", "print(df.revenue.sum())"]
    talk.model.will_say(*map(python, looks), "Large orders make 4600.75 of 7151.")
    await talk.say("Why?", FILES)
    await talk.ask("keep('west', df[df.region == 'West'])\nlen(df)")
    await talk.ask("len(df)")
    script = (await talk.get("report.py")).path
    (tmp_path / "next.csv").write_bytes(SALES.replace(b"region", b"area"))
    done = sheetmate("run", str(script), "next.csv")
    assert done.returncode == 1 and done.stdout.startswith("1. Why?\n\n4600.75\n7151.0\n")
    assert "3. question\n\nThe table “west” is missing" in done.stdout


@landlock_only
async def test_a_script_takes_corrections_and_leaves_out_what_was_typed(talk, sheetmate, tmp_path):
    code = "answer('It is 987,654.', value=(df.day.dt.month * df.n).sum())"
    talk.model.will_say(*[python(code)] * 2)
    answer = (await talk.say("question", {"days.csv": DAYS})).answer
    assert (answer.text, answer.value) == ("", 11)
    (tmp_path / "days.csv").write_bytes(DAYS)
    script = str((await talk.get("report.py")).path)
    done = sheetmate("run", script, "days.csv", "--json", "--say", "read with day first")
    line = json.loads(done.stdout)
    assert line["value"] == 24 and "987" not in line["text"]


@pytest.mark.parametrize(
    ("needed", "given", "matched"),
    [
        ("a b", "b a", "a b"),
        ("a b", "x a", "a x"),
        ("a b", "x y", "x y"),
        ("a a", "old/a new/a", "old/a new/a"),
        ("a a?", "x a", "x a"),
        ("a? a", "a", "a"),
        ("a? b", "x", "x"),
        ("a? b", "a", "script_lacks_files"),
        ("a b", "x", "script_lacks_files"),
        ("a", "x y", "script_has_spare_files"),
    ],
)
def test_files_are_matched_by_name_and_then_in_order(needed, given, matched):
    files = [
        Needed(number=number, name=name[0], optional="?" in name)
        for number, name in enumerate(needed.split())
    ]
    try:
        found = match(files, list(map(Path, given.split())), {})
        assert " ".join(str(found[number]) for number in sorted(found)) == matched
    except Problem as problem:
        assert problem.note.key == matched


@pytest.mark.parametrize(
    "line",
    [
        "#: today yesterday",
        '#: colour "red"',
        '#: sees {"file": 2}',
        '#: sees {"file": 1, "choices": {"a": ["upside down"]}}',
        "# %% next",
    ],
)
def test_a_wrong_directive_is_refused_by_its_line(line):
    with pytest.raises(Problem) as raised:
        syntax.read(f'{syntax.FIRST_LINE}\n#: file {{"number": 1, "name": "a"}}\n# %% 1\n{line}\n1')
    assert raised.value.note.params == {"line": 4}


def test_every_language_has_each_text_with_the_same_blanks():
    def blanks(language):
        page = Path(cards.__file__).parent / "locales" / language / "exports.toml"
        texts = loads(page.read_text(encoding="utf-8"))
        keys = [key for key in texts if not key.endswith("_one")]
        return {key: {part[1] for part in Formatter().parse(texts[key])} - {None} for key in keys}

    assert all(blanks(each) == blanks("en") for each in LANGUAGES)
