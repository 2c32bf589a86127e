"""The translations match the English pages, and what is put together from them reads well."""

import re
import tomllib
from collections import Counter
from importlib.resources import files
from string import Formatter

import pytest

from analysis.chart import Chart, Point
from analysis.checks.doubts import note_on
from analysis.results import Answer, Note, Source
from analysis.workings import Condition, Finding, Selection, Step, Subject, Workings
from cards import readings, workings
from cards.alt import alt_text
from cards.numbers import with_unit
from cards.wording import ENGLISH, LANGUAGES, catalogue, say, speaking, word
from tests.tables.reading import Read

TRANSLATED = [language for language in LANGUAGES if language != ENGLISH]
FOR_OPERATORS = {"doctor.toml", "startup.toml"}
COMMANDS = {"say_read_with", "say_main_table"}  # the bot parses these, in English
# Each of these has two forms, chosen by the sound before it.
PARTICLE = re.compile(
    r"\}[”’\]]?(은|는|이|가|을|를|과|와|으로|로|라고|나|예요)|[은이을과]\([는가를와]\)"
)


def pages(language):
    folder = files("cards") / "locales" / language
    return {page.name: tomllib.loads(page.read_text(encoding="utf-8")) for page in folder.iterdir()}


def placeholders(text):
    return {tuple(field) for _, *field in Formatter().parse(text) if field[0] is not None}


def worded(make):
    said = []
    for language in (ENGLISH, "ja", "ko"):
        with speaking(language):
            said.append(make())
    return said


def line(*selections, **more):
    source = Source(name="sales.csv", version="", row_count=600)
    answer = Answer(sources=[source], workings=Workings(selections=list(selections), **more))
    return worded(lambda: workings.line(answer))


def condition(test, column="", *values, parts=()):
    subject = Subject(column=column)
    return Condition(test=test, subject=subject, values=list(values), parts=list(parts))


@pytest.mark.parametrize("page", sorted(pages(ENGLISH).keys() - FOR_OPERATORS))
@pytest.mark.parametrize("language", TRANSLATED)
def test_every_key_is_translated(language, page):
    english = pages(ENGLISH)[page].keys()
    singulars = {f"{key}_one" for key in english}  # needed only where the wording differs
    assert english - singulars - COMMANDS - pages(language).get(page, {}).keys() == set()


@pytest.mark.parametrize("language", TRANSLATED)
def test_no_key_is_unknown_or_a_command(language):
    english = pages(ENGLISH)
    for page, texts in pages(language).items():
        assert texts.keys() - (english[page].keys() - COMMANDS) == set(), page


@pytest.mark.parametrize("language", TRANSLATED)
def test_placeholders_are_those_of_the_english(language):
    english = catalogue(ENGLISH)
    for key, text in catalogue(language).items():
        allowed = [placeholders(english[key])]
        if key.endswith("_one"):  # it is given all that the plural is
            allowed.append(placeholders(english.get(key.removesuffix("_one"), english[key])))
        assert placeholders(text) in allowed, key


@pytest.mark.parametrize("language", LANGUAGES)
def test_no_key_is_in_two_pages(language):
    counts = Counter(key for texts in pages(language).values() for key in texts)
    assert [key for key, count in counts.items() if count > 1] == []


def test_no_korean_particle_depends_on_a_value():
    assert [key for key, text in catalogue("ko").items() if PARTICLE.search(text)] == []


def test_commands_and_texts_for_operators_stay_english():
    assert set(worded(lambda: say("say_main_table", name="a"))) == {"read a as the main table"}
    assert set(worded(lambda: say("listening", url="here"))) == {"Listening on here"}


def test_a_grouped_total_is_explained():
    by = [Subject(column="date", part="month"), Subject(column="city")]
    step = Step(how="sum", subject=Subject(column="qty"), by=by)
    selection = Selection(tables=["sales.csv"], row_count=600, steps=[step], blanks={"qty": 3})
    assert line(selection, then=["mean"]) == [
        "From sales.csv: total of qty by month of date and city, over all 600 rows "
        "(3 with no qty). Then: the average of those results.",
        "sales.csvより: 「date」の月と「city」ごとの「qty」の合計。対象は全600行 "
        "(「qty」が空白の行は3行)。さらに、その結果の平均を求めました。",
        "sales.csv 기준: date의 월 및 city별 qty 합계. 대상: 전체 600개 행 "
        "(qty 값이 빈 행 3개). 추가 계산: 해당 결과의 평균.",
    ]


def test_conditions_are_joined_as_clauses():
    either = condition("any", parts=[condition("at_least", "qty", 5), condition("blank", "qty")])
    conditions = [condition("is", "city", "A", "B"), either, condition("largest", "qty", 3)]
    assert line(Selection(tables=["sales.csv"], row_count=3, conditions=conditions)) == [
        "From sales.csv: 3 of 600 rows where city is “A” or “B” and "
        "(qty is at least 5 or qty is blank), taking the top 3 by qty.",
        "sales.csvより: 600行中3行、条件は「city」が「A」または「B」、かつ"
        "(「qty」が5以上、または「qty」が空白)、「qty」の上位3件を抽出。",
        "sales.csv 기준: 600개 행 중 3개, 조건: city 값이 “A” 또는 “B”, 그리고 "
        "(qty 값이 5 이상, 또는 qty 값이 비어 있음), qty 상위 3개 선택.",
    ]


def test_alt_text():
    top = Point(value=2000, label="May", series="a")
    chart = Chart(png=b"", kind="line", title="Up?", series=["a", "b"], series_count=2, highest=top)
    assert worded(lambda: alt_text(chart)) == [
        "Line chart: Up? Series: a, b. Highest: 2,000 (a, May).",
        "折れ線グラフ: Up?系列: a、b。最大: 2,000 (a、May)。",
        "꺾은선형 차트: Up? 계열: a, b. 최댓값: 2,000(a, May).",
    ]


def test_the_example_of_a_date_is_written_in_the_language():
    file = Read("day,qty\n03/04/2026,1\n05/04/2026,2\n", "day first").file
    assert worded(lambda: readings.assumptions(file, named=False)[0].text) == [
        "I read “day” (“03/04/2026” → 3 Apr 2026) as you asked.",
        "「day」 (「03/04/2026」 → 2026年4月3日)は、ご指定のとおりに読み込みました。",
        "“day” (“03/04/2026” → 2026년 4월 3일) 열은 요청하신 대로 읽었습니다.",
    ]


def test_values_from_the_file_are_not_respelt():
    tie = note_on(Finding(kind="tie", others=["Lee, Ann", "a “b” c", "→ 3 Apr 2026"]))
    with speaking("ja"):
        assert word(tie) == "「Lee, Ann」、「a “b” c」、「→ 3 Apr 2026」が同じ値で並んでいます。"
        assert "「“a”, b」" in word(Note.of("lines_above_table", text="“a”, b"))


def test_a_count_of_one_needs_no_text_of_its_own():
    assert worded(lambda: say("rows", count=1)) == ["1 row", "1行", "1개 행"]


def test_a_wide_unit_follows_its_number_closely():
    assert worded(lambda: with_unit(12000, "円")) == ["12,000 円", "12,000円", "12,000円"]
    assert set(worded(lambda: with_unit(3, "kg"))) == {"3 kg"}
