import ast
import json
import re
from pathlib import Path
from typing import get_args

import pytest

from analysis import model
from analysis.chart import Chart
from analysis.results import Answer, ColumnType, Note, Table
from analysis.sandbox.client import Reason
from bot.doctor import tenant
from cards.adaptive import MOST_BYTES, reply_card
from cards.numbers import format_column
from cards.reply import Reply
from cards.wording import catalogue
from tests.standins.teams import Card


def card_of(**answer):
    return Card(reply_card(Reply(answer=Answer(code="x", **answer))))


@pytest.mark.parametrize(
    ("name", "cells", "shown"),
    [
        ("revenue", [1234567, -5, None], ["1,234,567", "-5", ""]),
        ("revenue", [1234.0, 7.0], ["1,234", "7"]),
        ("revenue", [2.675, 1.005, 3], ["2.68", "1.01", "3.00"]),
        ("share", [0.5, 0.12345, 0.00012344, 0.1 + 0.2], ["0.50", "0.1235", "0.0001234", "0.30"]),
        ("flux", [3.246502e21, 1.5e-9], ["3.247e+21", "1.5e-9"]),
        ("period", [2025, 2026], ["2025", "2026"]),
        ("OrderID", [100234, 2**60 + 1], ["100234", "1152921504606846977"]),
        ("Order number", [100234], ["100234"]),
        ("社員番号", [100234], ["100234"]),
        ("units last year", [100234], ["100,234"]),
        ("paid", [100234], ["100,234"]),
        ("mixed", ["007", True], ["007", "True"]),
    ],
)
def test_figures(name, cells, shown):
    assert format_column(name, cells) == shown


def test_a_cut_table_says_so():
    table = Table(columns=["n"], rows=[[n] for n in range(100)], row_count=3412)
    assert "Showing 24 of 3,412 rows." in card_of(table=table).text
    chart = Chart(png=b"")
    assert "Showing 12 of 3,412 rows." in card_of(table=table, charts=[chart]).text


def test_a_wide_table_goes_on_below_with_its_labels():
    table = Table(columns=list("xabcde"), rows=[["label", 1, 2, 3, 4, 5]], row_count=1)
    assert card_of(table=table).rows == [
        ["x", "a", "b", "c"],
        ["label", "1", "2", "3"],
        ["x", "d", "e"],
        ["label", "4", "5"],
    ]


def test_figures_too_long_for_a_phone_go_on_below():
    row = ["Telecommunications", 12_345_678.9, -234_567.12, 1234.5]
    table = Table(columns=list("xabc"), rows=[row], row_count=1)
    assert card_of(table=table).rows[::2] == [["x", "a", "b"], ["x", "c"]]


def test_the_largest_reply_still_fits():
    long = "語" * 20_000
    answer = Answer(
        text=long,
        code=long,
        table=Table(columns=[long] * 50, rows=[[long] * 50] * 50, row_count=50),
    )
    notes = [Note.of("file_replaced").about("名" * 255)] * 200
    card = reply_card(
        Reply(
            question=long[:4000], answer=answer, notes=notes, problems=notes, offers=["ask_again"]
        )
    )
    assert len(json.dumps(card, ensure_ascii=False).encode("utf-16")) < MOST_BYTES
    assert "of 50 rows" in Card(card).text and "more notes" in Card(card).text


@pytest.mark.parametrize(
    ("answer", "sentence"),
    [
        ({"value": 1234.5}, "The result is 1,234.50"),
        ({"text": "Total:", "value": 7151}, "Total: 7,151"),
        ({"text": "West leads.", "value": "West"}, "West leads."),
        ({"value": 0}, "The result is 0"),
        ({"value": False}, "No."),
        ({"table": Table(columns=["a"], rows=[], row_count=0)}, "The result has no rows."),
    ],
)
def test_a_bare_result_gets_a_sentence(answer, sentence):
    assert card_of(**answer).text.startswith(f"{sentence}\n")


def test_every_key_in_the_source_has_its_wording():
    root = Path(__file__).parents[2]
    sources = [
        path for name in ("analysis", "bot", "cards") for path in (root / name).rglob("*.py")
    ]
    keys = {
        node.args[0].value
        for path in sources
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8")))
        if isinstance(node, ast.Call)
        and re.fullmatch(
            r"Problem|Note\.of|say|report\.(ok|warn|fail|skip)", ast.unparse(node.func)
        )
        and isinstance(node.args[0], ast.Constant)
    }
    keys |= {*model.BY_CODE.values(), *model.BY_STATUS.values()}
    keys |= {*tenant.ENTRA_FIXES.values(), *tenant.STOPS_PERSONAL_FILES.values()}
    keys |= {f"code_stopped_{reason}" for reason in get_args(Reason)}
    keys |= {f"type_{name}" for name in get_args(ColumnType)}
    assert len(keys) > 50 and keys - set(catalogue()) == set()
