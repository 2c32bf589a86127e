"""JSON and Parquet."""

import json
from datetime import UTC, date, datetime, time
from decimal import Decimal

import pandas as pd
import pyarrow as pa
import pytest

from tests.tables.files import ROWS, json_lines, parquet, records
from tests.tables.reading import SOLD, Read, read, refusal

RECORDS = records(ROWS)


@pytest.mark.parametrize(
    "text",
    [
        json.dumps(RECORDS, indent=2),
        json_lines(RECORDS),
        json_lines(ROWS),
        "\n".join(json.dumps(each, indent=1) for each in RECORDS),
        json.dumps(ROWS),
        json.dumps(SOLD),
        *(pd.DataFrame(SOLD).to_json(orient=orient) for orient in ("columns", "split")),
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_layouts_of_json_read_alike(text, encoding):
    assert read(text.encode(encoding)) == (SOLD, {})


def test_records_in_an_envelope():
    found = Read(json.dumps({"unit": "tonnes", "data": {"sold": RECORDS}, "left": RECORDS[:1]}))
    assert list(found.tables) == ["data.sold", "left"] and found.columns == SOLD
    assert found.notes == {"values_beside_table": {"text": 'unit: "tonnes"'}}


def test_no_json_value_is_lost():
    text = json_lines(
        [
            {
                "id": 2**63 + 1,
                "to": {"zip": "00501"},
                "n": 1.234,
                "tags": ["é"],
                "on": "2026-01-31",
            },
            {"id": 2**63 + 2, "to": "unknown", "n": "5", "late": True, "on": None},
            {"id": 2**63 + 3, "n": float("nan")},
        ]
    )
    assert read(text) == (
        {
            "id": [str(2**63 + n) for n in (1, 2, 3)],
            "to": [None, "unknown", None],
            "to.zip": ["00501", None, None],
            "n": [1.234, 5, None],
            "tags": ['["é"]', None, None],
            "on": [date(2026, 1, 31), None, None],
            "late": [None, True, None],
        },
        {},
    )


def test_a_key_that_only_the_last_record_has():
    columns, _ = read(json_lines([{"a": 1}] * 20_001 + [{"a": 2, "b": 1.5}]))
    assert (columns["a"][-2:], columns["b"][-2:]) == ([1, 2], [None, 1.5])


@pytest.mark.parametrize(
    ("text", "key"),
    [
        (json.dumps(RECORDS)[:-9], "file_is_damaged"),
        (json.dumps(RECORDS)[:-1], "file_is_damaged"),
        (json_lines(RECORDS)[:-12], "file_is_damaged"),
        (json_lines(RECORDS).replace(": 4", ": four"), "json_invalid"),
        ("// exported\n" + json.dumps(RECORDS), "json_invalid"),
        ("[]", "file_is_empty"),
        (json.dumps([{str(n): n} for n in range(101)]), "too_many_columns"),
    ],
)
def test_json_refusals(text, key):
    assert refusal(text).key == key


def test_names_in_square_brackets_are_not_json():
    assert read("[city],[n]\nLeeds,3\n")[0] == {"[city]": ["Leeds"], "[n]": [3]}


def test_parquet_types_come_down_to_ours():
    moment = datetime(2026, 1, 31, 9, tzinfo=UTC)
    columns = {
        "small": (pa.array([7, None], pa.int8()), 7),
        "huge": (pa.array([2**64 - 1, None], pa.uint64()), str(2**64 - 1)),
        "narrow": (pa.array([0.1, float("nan")], pa.float32()), 0.1),
        "price": (pa.array([Decimal("1.234"), None]), 1.234),
        "region": (pa.array(["NA", None]).dictionary_encode(), "NA"),
        "day": (pa.array(["31/01/2026", None]), date(2026, 1, 31)),
        "at": (pa.array([moment, None], pa.timestamp("ns", "Asia/Tokyo")), moment),
        "clock": (pa.array([time(9, 30), None]), "09:30:00.000000"),
        "tags": (pa.array([[1, 2], None]), "[1, 2]"),
        "raw": (pa.array([b"\xff", None]), "ff"),
    }
    content = parquet(
        {name: array for name, (array, _) in columns.items()} | {"to": [{"n": 1}, None]}
    )
    expected = {name: [first, None] for name, (_, first) in columns.items()}
    assert read(content) == (expected | {"to.n": [1, None]}, {})


def test_parquet_refusals():
    assert refusal(parquet(SOLD)[:-20]).key == "file_is_damaged"
    assert refusal(parquet({"a": pa.array([], pa.int64())})).key == "no_data_rows"
    assert refusal(parquet(SOLD), max_columns=1).key == "too_many_columns"
    assert refusal(parquet({"a": pa.repeat(1, 200_000)}), max_mb=1).key == "unpacked_too_large"


@pytest.mark.parametrize("orient", ["columns", "split"])
def test_a_frame_keeps_its_index(orient):
    text = pd.DataFrame(SOLD, index=["a", "b", "c"]).to_json(orient=orient)
    assert read(text)[0] == {"index": ["a", "b", "c"]} | SOLD


@pytest.mark.parametrize(
    ("value", "columns"),
    [
        (
            {"columns": ["a", "b"], "rows": [["x", "y"], ["z", "w"]]},
            {"a": ["x", "z"], "b": ["y", "w"]},
        ),
        (
            {"u1": {"n": "a", "v": 1}, "u2": {"n": "b"}},
            {"key": ["u1", "u2"], "n": ["a", "b"], "v": [1, None]},
        ),
        ({"title": "x", "a": ["p", "q"], "b": [1, 2]}, {"a": ["p", "q"], "b": [1, 2]}),
        ([{"t": "cut \ud83d"}, {"t": "😀"}], {"t": ["cut \ufffd", "😀"]}),
    ],
)
def test_other_json(value, columns):
    assert read(json.dumps(value))[0] == columns


def test_periods_from_pandas():
    periods = {freq: pd.period_range("2026-04", periods=1, freq=freq) for freq in "MQ"}
    assert read(pd.DataFrame(periods).to_parquet())[0] == {
        freq: [date(2026, 4, 1)] for freq in "MQ"
    }
