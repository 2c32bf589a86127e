"""Code can write what it likes to its channel, and so could a file that took the reader over."""

import base64
import copy
import json
import logging
import os
import random
import string
import tomllib
from importlib.resources import files
from typing import get_args

import pytest

from analysis import chart, workings
from analysis.loaded import NUMBERS, reader_notes
from analysis.results import ColumnType, File, Problem
from cards.wording import LANGUAGES
from tests.sandbox.forging import STORED, as_reading, as_run, show
from tests.tables.files import zipped

pytestmark = pytest.mark.mode("seccomp")

ROUNDS = int(os.environ.get("FUZZ_ROUNDS", 250))
CODE = """
rows = df[(df.units > 1) & ((df.region == 'Nroth') | ~df.region.isna())]
totals = rows.groupby('region').units.sum()
totals.plot.bar(title='Units'); keep('totals', totals)
answer(f'In all {totals.sum()}.', value=totals.sum(), table=totals)"""
REPORT = "Title\n\nday,amount,kind\n01/02/2026,5%,a\n03/04/2026,6%,b\nTotal,11%,\n"
BUNDLE = zipped({"a.csv": REPORT, "b.csv": "x,y\n1,2\n", "c.txt": "Hello", "d.csv": ""})


@pytest.fixture(scope="module")
def honest():
    return {}


@pytest.fixture
async def replies(honest, runner, load, sales, tmp_path):
    """Real ones, to be altered."""
    if not honest:
        run = await runner.execute(CODE, [sales], None, [tmp_path / "kept"], tmp_path / "whole")
        assert run.charts and run.kept and run.findings and run.behind and run.table.whole
        honest["run"] = run.model_dump(mode="json")
        honest["read"] = (await load("a.zip", BUNDLE)).model_dump(include=set(File.model_fields))
    return copy.deepcopy(honest)


@pytest.fixture
def deliver(runner, sales, tmp_path):
    (folder := tmp_path / "folder").mkdir()

    async def deliver(work, sent, language="en"):
        sent = sent if isinstance(sent, bytes) else json.dumps({"result": sent}).encode()
        if work == "read":
            reply = await as_reading(runner, sent, sales.path, folder)
        else:
            reply = await as_run(runner, sent, sales, folder)
        show(reply, language)
        for path in folder.iterdir():
            path.unlink()
        return reply

    return deliver


def put(data, path, value):
    *way, last = [int(step) if step.isdigit() else step for step in path.split(".")]
    for step in way:
        data = data[step]
    data[last] = value


def nested(depth, wrap=lambda inner: [inner], inner=None):
    for _ in range(depth):
        inner = wrap(inner)
    return inner


def conditions(depth):
    return nested(depth, lambda inner: {"test": "not", "parts": [inner]}, {"test": "other"})


def encoded(png):
    return base64.b64encode(png).decode()


PNG_HEAD = b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\0\1\0\0\0\1"
REFUSED = [
    ("read", "name", "other.csv"),
    ("read", "main", "other.csv"),
    ("read", "tables.1.name", "a.zip (earlier)"),
    ("read", "members.0.name", "other.csv"),
    ("read", "tables.0.span.start", -1),
    ("read", "tables.0.span.size", STORED + 1),
    ("read", "tables.0.set_aside", {"start": STORED, "size": 1}),
    ("read", "tables.0.rows", [[1]]),
    ("read", "tables.0.rows.0.1", 10**400),
    ("read", "tables.0.other_headers", {"reset": "x"}),
    ("read", "tables.0.columns.1.mean", float("nan")),
    ("read", "tables.0.columns.1.mean", "nan"),
    ("read", "notes", [{"key": "no such key"}]),
    ("read", "notes", [{"key": "code_stopped_setup"}]),
    ("read", "unread", [{"key": "too_many_tables"}]),
    ("read", "unread", [{"key": "too_many_tables", "params": {"limit": "text"}}]),
    ("read", "notes", [{"key": "no_header_row", "params": {"instead": "reset"}}]),
    ("read", "notes", [{"key": "no_header_row", "params": {"file": "other.csv"}}]),
    ("run", "table.rows", [[]]),
    ("run", "behind.row_count", -1),
    ("run", "charts.0.png", encoded(b"<svg>")),
    ("run", "charts.0.png", encoded(PNG_HEAD + b"<svg>")),
    ("run", "charts.0.png", encoded(PNG_HEAD + bytes(chart.MOST_BYTES))),
    ("run", "value", float("inf")),
    ("run", "value", nested(195)),
    ("run", "workings.later", [conditions(97)]),
    ("run", "text", "\ud800"),
    ("run", "kept.0.tables.0.span.size", STORED + 1),
    ("run", "kept.0.tables.0.name", "a\0b"),
]


@pytest.mark.parametrize(("work", "path", "value"), REFUSED, ids=[each[1] for each in REFUSED])
async def test_a_hostile_part_costs_the_reply(replies, deliver, work, path, value):
    put(replies[work], path, value)
    reply = await deliver(work, replies[work])
    assert [each.key for each in reply.problems] in (
        ["reading_failed"],
        ["reading_stopped"],
        ["code_stopped_crash"],
    )


@pytest.mark.parametrize("name", ["../other/table", "/canary"])
async def test_a_reply_cannot_say_where_its_tables_are_stored(replies, deliver, name):
    place = {"stored_as": name, "span": {"start": 0, "size": 1}}
    put(replies["run"], "table.whole", {"rows": place, "source": place})
    put(replies["run"], "behind.whole", {"rows": place})
    put(replies["run"], "written.behind.source", name)
    put(replies["run"], "kept.0.path", name)
    put(replies["read"], "path", name)
    answer = (await deliver("run", replies["run"])).answer
    assert (answer.table.whole.rows.stored_as, answer.behind.whole) == ("sink0", None)
    assert (await deliver("read", replies["read"])).files


@pytest.mark.parametrize("part", ["text", "value", "used"])
async def test_a_reply_that_would_take_long_to_check_is_too_large(deliver, part):
    reply = await deliver("run", {part: [0] * 250_000 if part == "used" else "1.5 " * 30_000})
    assert [each.key for each in reply.problems] == ["code_stopped_output"]


async def test_a_span_past_its_sink_costs_the_download(replies, deliver):
    put(replies["run"], "written.table.span.start", STORED)
    answer = (await deliver("run", replies["run"])).answer
    assert answer.behind.whole and not answer.table.whole


@pytest.mark.parametrize(
    "forged",
    [
        b"\x80\x04N.",
        b"[" * 100_000,
        b"-canary",
        b'{"stopped": "canary"}',
        b'{"stopped": "setup", "detail": "canary"}',
        b'{"stopped": "crash", "detail": "canary"}',
        b'{"result": {"key": "canary", "charts": "canary"}}',
    ],
    ids=["pickle", "deep", "first byte", "reason", "setup", "detail", "invalid"],
)
async def test_a_forged_failure_carries_no_text(runner, deliver, caplog, forged):
    caplog.set_level(logging.DEBUG, "analysis")
    with pytest.raises(Problem, match="code_stopped_crash") as caught:
        await runner.execute(f"import os; os.write(3, {forged!r}); os._exit(0)", [])
    logging.getLogger("analysis").error("As the bot would log it", exc_info=caught.value.__cause__)
    await deliver("read", forged)
    assert "Reading" in caplog.text and "canary" not in caplog.text


@pytest.mark.parametrize("language", LANGUAGES)
def test_the_readers_notes_are_listed_with_all_that_their_wording_needs(language):
    page = tomllib.loads((files("cards") / "locales" / language / "reading.toml").read_text())
    assert {key.removesuffix("_one") for key in page} == reader_notes().keys()
    for key, text in page.items():
        fields = {name: form for _, name, form, _ in string.Formatter().parse(text) if name}
        assert fields.keys() <= reader_notes()[key.removesuffix("_one")]
        assert {name for name, form in fields.items() if form} <= NUMBERS


KINDS = [workings.TestKind, workings.How, workings.DatePart, workings.FindingKind]
FAMILIES = [get_args(each) for each in (*KINDS, chart.Kind, ColumnType)] + [tuple(reader_notes())]
NUMERALS = [0, 1, -1, 2000, 2**63, -(10**30), 10**400, 10**4000, 0.5, -0.0, 1e308, 5e-324, True]
TEXTS = [
    *["", " ", "\n", "\0", "\x1b[2J", "{0}{x!r}", "%", "$", "円", "\\", "(", "“", "”, “", "\u202e"],
    *["../x", "/x", "a.zip", "a.zip/", "sales.csv", "units", "region", "Nroth", "header row 3"],
    *["day first", "no header", "nan", "inf", "1e999", "²", "٣.٣٣٣٣", "9" * 5000, "x" * 300],
    *["0001-01-01", "9999-99-99", "→ 99 Jan 0", "1" * 30 + ".123456", "<b>", "{{DATE(x)}}"],
]
ODD = [None, [], {}, [[]], [None], float("nan"), "\udc00", nested(60), [conditions(28)]]
FIELDS = ["key", "instead", "file", "count", "parts", "values", "path", "stored_as", "whole"]


def places(data):
    for key in range(len(data)) if isinstance(data, list) else list(data):
        yield data, key
        if isinstance(data[key], list | dict):
            yield from places(data[key])


def mutate(data, chance):
    """Mostly within a part's type, or nearly every reply would be refused at once."""
    holder, key = chance.choice(everywhere := list(places(data)))
    old, roll = holder[key], chance.random()
    if roll < 0.08:
        del holder[key]
    elif roll < 0.16:
        other, its_key = chance.choice(everywhere)
        holder[key] = copy.deepcopy(other[its_key])
    elif roll < 0.3 or old is None:
        holder[key] = copy.deepcopy(chance.choice([*ODD, *TEXTS, *NUMERALS]))
    elif isinstance(old, str):
        kin = [each for family in FAMILIES if old in family for each in family]
        holder[key] = chance.choice(kin if old and kin else [*TEXTS, *kin])
    elif isinstance(old, list):
        more = [chance.choice(TEXTS + NUMERALS)]
        holder[key] = json.loads(json.dumps(chance.choice([[], old[1:], old * 3, old + more])))
    elif isinstance(old, dict):
        old[chance.choice(FIELDS + TEXTS)] = chance.choice(TEXTS + NUMERALS)
    else:
        holder[key] = chance.choice(NUMERALS)


@pytest.mark.parametrize("work", ["read", "run"])
async def test_no_altered_reply_crashes_anything_or_reaches_the_log(replies, deliver, caplog, work):
    shown = 0
    for seed in range(ROUNDS):
        chance, data = random.Random(seed), json.loads(json.dumps(replies[work]))
        for _ in range(chance.randint(1, 4)):
            mutate(data, chance)
        try:
            reply = await deliver(work, data, chance.choice(LANGUAGES))
        except Exception as error:
            error.add_note(f"seed {seed}")
            raise
        shown += bool(reply.answer or reply.files)
    assert ROUNDS / 5 < shown < ROUNDS
    details = {str(each.args[1]) for each in caplog.records}
    assert details <= {"crash", "the reply does not fit the job"}
