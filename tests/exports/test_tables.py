"""A table downloads whole, with its types, and its text stays text."""

import csv
import io
import json
from datetime import datetime

import openpyxl
import pytest
from openpyxl.utils.escape import unescape

from analysis.export import workbook
from analysis.export.delimited import inert, write_csv
from analysis.results import Problem
from bot.storage.schema import replies
from tests.samples import BY_REGION_CODE, FILES

landlock_only = pytest.mark.mode("landlock")

MANY = "\n".join(
    ["id,day,city,amount"]
    + [f"{n},{n % 12 + 1:02}/02/2026,{['東京', 'Osaka'][n % 2]},{n}.5" for n in range(12_000)]
).encode()
TYPED = """\
code,day,at,price,share,paid,change,=name
007,2026-01-05,2026-01-05 09:30,"$1,200.50",12.5%,true,-3,=1+1
012,2026-01-06,2026-01-06 10:00,$8.00,50%,false,4,東京
""".encode()
TEXTS = ["=1+1", "+A1", "-A1", "@SUM(A1)", "\tx", "\rx", " =1", "＝1", "{=1}", "http://a.example"]
TEXTS += ["<r><t>x</t></r>", "_x0041_", 'a,"b"\nc']


def rows_in(export):
    content = export.path.read_bytes()
    assert content.startswith(b"\xef\xbb\xbf")
    return list(csv.reader(io.StringIO(content.decode("utf-8-sig"), newline="")))


def sheets_in(export):
    return openpyxl.load_workbook(export.path).worksheets


async def refusal(download):
    with pytest.raises(Problem) as raised:
        await download
    return raised.value.note.key


async def test_cells_keep_their_types(talk):
    await talk.ask("df.assign(long=df.change + 2**60)", "Show: all/of it?", files={"t.csv": TYPED})
    export = await talk.get("table.xlsx")
    assert export.filename == "Show all of it - Table.xlsx"
    (sheet,) = sheets_in(export)
    moments = map(datetime.fromisoformat, ["2026-01-05", "2026-01-05 09:30"])
    first = ["007", *moments, 1200.5, 0.125, True, -3, "=1+1", str(2**60 - 3)]
    assert [cell.value for cell in sheet[2]] == first
    assert [sheet[at].number_format for at in ("D2", "E2")] == ['"$"#,##0.00', "0.0#%"]
    assert sheet["H1"].data_type == sheet["H2"].data_type == "s"
    assert sheet.freeze_panes == "A2" and sheet["A1"].font.b
    heading, row, _ = rows_in(await talk.get("table.csv"))
    assert (heading[3], heading[7]) == ("price ($)", "'=name")
    assert ",".join(row[:8]) == "007,2026-01-05,2026-01-05 09:30:00,1200.5,0.125,TRUE,-3,'=1+1"


@landlock_only
async def test_text_never_becomes_a_formula_or_a_link(talk):
    encoded = "\n".join(["t", *(f"x{each.encode().hex()}" for each in TEXTS)]).encode()
    await talk.ask("df.t.map(lambda t: bytes.fromhex(t[1:]).decode())", files={"t.csv": encoded})
    written = [row[0] for row in rows_in(await talk.get("table.csv"))[1:]]
    assert written == [f"'{each}" for each in TEXTS[:8]] + TEXTS[8:]
    (sheet,) = sheets_in(await talk.get("table.xlsx"))
    assert {(cell.data_type, cell.hyperlink) for cell in sheet["A"]} == {("s", None)}
    assert [unescape(cell.value) for cell in sheet["A"][1:]] == TEXTS


async def test_what_pandas_makes_comes_out_as_plain_cells(talk):
    code = """\
odd = df.head(2).set_index(df.date.head(2).dt.to_period("M"))[["units"]]
odd["band"] = pd.cut(odd.units, [0, 2, 9])
odd["wait"] = pd.to_timedelta(odd.units * 12, unit="h")
odd["local"] = df.date.head(2).dt.tz_localize("Asia/Tokyo").array
odd["mixed"] = [df.date[0], df.units[0]]
odd["ratio"] = -odd.units / (odd.units - 1)
odd["id"] = pd.Series([int(df.units[0]) ** (len(df) * len(df)), df.revenue[0]], odd.index, object)
odd["old"] = [df.date[0].date().replace(year=1850), None]
odd"""
    await talk.ask(code, files=FILES)
    (sheet,) = sheets_in(await talk.get("table.xlsx"))
    days = [datetime.fromisoformat(f"2026-01-{day}") for day in ("05", "19")]
    assert [cell.value for cell in sheet["H"]] == ["id", str(3**36), 1200.5]
    sheet.delete_cols(8)
    assert list(sheet.values) == [
        ("date", "units", "band", "wait (days)", "local (Asia/Tokyo)", "mixed", "ratio", "old"),
        ("2026-01", 3, "(2, 9]", 1.5, days[0], days[0], -1.5, "1850-01-05"),
        ("2026-01", 1, "(0, 2]", 0.5, days[1], 3, "-inf", None),
    ]


async def test_the_rows_behind_outlast_a_correction_but_not_a_reset(talk):
    code = "df['twice'] = df.amount * 2\ndf[df.city == '東京'].twice.sum()"
    answer, asked = await talk.ask(code, files={"many.csv": MANY}), talk.last
    assert len(answer.behind.rows) == 200 and answer.behind.whole.source
    before = rows_in(await talk.get("rows.csv"))
    assert len(before) == 6001 and before[0] == answer.behind.columns
    assert before[-1] == ["11998", "東京", "2026-11-02", "11998.5", "23997"]
    assert not (await talk.say("read many.csv with day first")).problems
    assert rows_in(await talk.get("rows.csv", asked)) == before
    await talk.say("reset")
    assert await refusal(talk.get("rows.csv", asked)) == "download_gone"
    assert sorted(path.suffix for path in talk.stored.iterdir()) == [".arrow", ".original"]


@landlock_only
async def test_a_cut_table_is_given_whole_or_not_at_all(talk):
    answer = await talk.ask("df.sort_values('id', ascending=False)", files={"many.csv": MANY})
    rows = rows_in(await talk.get("table.csv"))
    assert len(answer.table.rows) == 250 and [x[0] for x in rows[:0:-1]] == [
        *map(str, range(12_000))
    ]
    stored = talk.stored / answer.table.whole.rows.stored_as
    stored.write_bytes(stored.read_bytes()[:-100])
    assert await refusal(talk.get("table.csv")) == "export_failed"
    stored.unlink()
    assert await refusal(talk.get("table.csv")) == "download_gone"
    page = sheets_in(await talk.get("report.xlsx"))[1]
    assert any("250 of 12,000 rows" in str(cell.value) for cell in page["A"])


@landlock_only
async def test_a_failure_to_store_spoils_no_answer(talk):
    await talk.say("", {"many.csv": MANY})
    answer = await talk.ask("import pyarrow\npyarrow.ipc.new_file = None\ndf")
    assert answer.table.row_count == 12_000 and len(list(talk.stored.iterdir())) == 2
    assert await refusal(talk.get("table.xlsx")) == "export_not_stored"


@landlock_only
async def test_a_reply_with_nothing_stored_beside_it_still_downloads(talk):
    answer = await talk.ask(BY_REGION_CODE, files=FILES)
    store = talk.core.store
    old = store.reply_to(talk.last).model_dump_json(
        exclude={"answer": {"recipe": True, "table": {"whole"}}}
    )
    with store.engine.begin() as db:
        db.execute(replies.update().values(reply=old))
    assert rows_in(await talk.get("table.csv"))[:2] == [["region", "revenue"], ["West", "3199.5"]]
    assert (await talk.get("chart-1.png")).path.read_bytes() == answer.charts[0].png
    assert await refusal(talk.get("report.py")) == "report_no_code"
    for name in ("chart-2.png", "rows.csv", "../table.csv"):
        assert await refusal(talk.get(name)) == "download_gone"
    assert await refusal(talk.get("table.csv", conversation="another")) == "download_gone"


@landlock_only
async def test_a_text_too_long_for_a_cell_is_not_lost(talk):
    await talk.ask("df", files={"notes.csv": b"note,n\n" + b"North" * 9000 + b",1\nSouth,2\n"})
    assert rows_in(await talk.get("table.csv"))[1] == ["North" * 9000, "1"]
    table, rest = sheets_in(await talk.get("table.xlsx"))
    assert table["A2"].value.endswith("in the last sheet.]")
    ((name, cell, *pieces),) = rest.values
    assert (name, cell, "".join(pieces)) == ("Table", "A2", "North" * 9000)


def test_rows_and_columns_past_excels_limits_go_on_in_further_sheets(tmp_path, monkeypatch):
    monkeypatch.setattr(workbook, "MOST_ROWS", 3)
    monkeypatch.setattr(workbook, "MOST_COLUMNS", 2)
    (tmp_path / "cells").write_text("[[1, 2, 3], [4, 5, 6], [7, 8, 9]]")
    headings = [{"text": text, "unit": "", "is_label": False} for text in "abc"]
    cells = {"headings": headings, "path": str(tmp_path / "cells"), "row_count": 3}
    page = {"name": "T", "lines": [], "pictures": [], "cells": cells, "is_contents": False}
    workbook.write_workbook({"target": str(tmp_path / "t.xlsx"), "pages": [page], "words": {}})
    assert {x.title: list(x.values) for x in openpyxl.load_workbook(tmp_path / "t.xlsx")} == {
        "T": [("a", "b"), (1, 4), (2, 5)],
        "T (2)": [("a", "b"), (3, 6)],
        "T (3)": [("c",), (7,), (8,)],
        "T (4)": [("c",), (9,)],
    }


async def test_numbers_are_written_plainly_and_no_character_parts_a_cell(talk):
    code = """\
x = df.units.head(3).to_numpy()
pd.DataFrame({"zero": -0.0 * x, "large": x * 1e12, "gap": np.where(x > 2, x, np.nan),
              "text": df.region.head(3) + "`" + df.region.head(3)})"""
    answer = await talk.ask(code, files=FILES)
    first, second = rows_in(await talk.get("table.csv"))[1:3]
    region = answer.table.rows[0][3].split("`")[0]
    assert first == ["0", "3000000000000", "3", f"{region}`{region}"] and second[2] == ""


@pytest.mark.parametrize("kind", ["integer", "number", "date", "text"])
def test_the_writer_trusts_no_column_to_be_of_its_kind(tmp_path, kind):
    (tmp_path / "cells").write_text(json.dumps([{"kind": kind, "text": "`1`-A1"}]))
    headings = [{"text": "a", "unit": "", "is_label": False}]
    cells = {"headings": headings, "path": str(tmp_path / "cells"), "row_count": 2}
    if kind in ("integer", "number"):
        with pytest.raises(ValueError, match="A1"):
            write_csv(cells, tmp_path / "t.csv")
    else:
        write_csv(cells, tmp_path / "t.csv")
        assert (tmp_path / "t.csv").read_text("utf-8-sig").split() == ["a", "1", "'-A1"]


def test_a_csv_is_safe_where_excel_splits_at_semicolons():
    texts = ["a;=1+1", 'a;"=1', "a\n@b", "a; b-c", "1-2"]
    assert list(map(inert, texts)) == ["a;'=1+1", "a;'\"=1", "a\n'@b", "a; b-c", "1-2"]


@pytest.mark.parametrize("width", [1, 2])
def test_cells_are_quoted_as_the_csv_module_would(tmp_path, width):
    texts = ["plain", "", "a,b", 'say "x"', '"', "two\nlines", "a\rb", " é "]
    batches = [[{"kind": "text", "text": f"`{text}"}] * width for text in texts]
    (tmp_path / "cells").write_text("\n".join(map(json.dumps, batches)))
    headings = [{"text": "a,b", "unit": "", "is_label": False}] * width
    cells = {"headings": headings, "path": str(tmp_path / "cells"), "row_count": len(texts)}
    write_csv(cells, tmp_path / "t.csv")
    csv.writer(expected := io.StringIO()).writerows([text] * width for text in ["a,b", *texts])
    assert (tmp_path / "t.csv").read_bytes().decode("utf-8-sig") == expected.getvalue()
