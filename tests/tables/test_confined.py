"""Each format read in the sandbox, and its parts as generated code sees them."""

import gzip
import json
from dataclasses import replace
from datetime import UTC, datetime

import pyarrow as pa
import pytest

from analysis.prompts.tables import describe
from analysis.results import Problem
from cards.wording import word
from tests.tables.files import ROWS, Page, ods, parquet, records, xls, xlsx, zipped
from tests.tables.reading import SALES, SOLD

pytestmark = pytest.mark.mode("seccomp")
in_both_modes = pytest.mark.mode("landlock", "seccomp")  # for what loads a module or a file late

PAGE = Page([*ROWS, ["Hidden", 100]], hidden_rows=[4])
MOMENTS = pa.array([datetime(2026, 1, 1, tzinfo=UTC)] * 3, pa.timestamp("us", "Asia/Tokyo"))


@in_both_modes
@pytest.mark.parametrize(
    "content",
    [
        *(book(Data=PAGE) for book in (xlsx, xls, ods)),
        *(parquet(SOLD | {"at": MOMENTS}, compression=how) for how in ("snappy", "zstd")),
        json.dumps(records(ROWS)).encode(),
        gzip.compress(SALES.encode()),
        zipped({"sales.csv": SALES.replace(",", ";")}),
    ],
    ids=["xlsx", "xls", "ods", "snappy", "zstd", "json", "gzip", "zip"],
)
async def test_every_format_is_read_confined(runner, tmp_path, content):
    (source := tmp_path / "source").write_bytes(content)
    file = await runner.load("file", source, tmp_path / "target", {"file": ["visible rows only"]})
    assert (await runner.execute("df.units.sum()", [file])).value == 16


@pytest.fixture
async def bundle(load):
    book = xlsx(
        North=Page([["In thousands of yen"], [], *ROWS, ["Total", 16]]), South=Page(ROWS[:2])
    )
    return await load("all.zip", zipped({"book.xlsx": book, "src/main.py": "print(1)\n"}))


@pytest.mark.parametrize(
    ("code", "value", "used"),
    [
        ("len(df)", 3, "book.xlsx/North"),
        ("len(tables['all.zip/book.xlsx/South'])", 1, "book.xlsx/South"),
        ("len(tables['South'])", 1, "book.xlsx/South"),
        ("set_aside['North'].units.sum()", 16, "book.xlsx/North"),
        ("files['all.zip/src/main.py'].decode().strip()", "print(1)", "src/main.py"),
    ],
)
async def test_code_reaches_every_part(runner, bundle, code, value, used):
    answer = (await runner.execute(code, [bundle])).answer(code, [bundle])
    assert (answer.value, [each.name for each in answer.sources]) == (value, [f"all.zip/{used}"])


async def test_a_name_that_fits_two_tables_gives_neither(runner, bundle):
    assert "North" in (await runner.execute("tables['all.zip']", [bundle])).error


async def test_the_model_is_told_of_every_part_and_assumption(bundle):
    told = describe([bundle], word)
    for expected in (
        'df = tables["all.zip/book.xlsx/North"]',
        'tables["all.zip/book.xlsx/South"]',
        'set_aside["all.zip/book.xlsx/North"]',
        'files["all.zip/src/main.py"]: 9 bytes',
        "as a title, not as data: “In thousands of yen”",
    ):
        assert expected in told


async def test_the_model_finds_another_sheet_by_its_title(load):
    book = await load("b.xlsx", xlsx(A=Page([*ROWS, *ROWS[1:]]), B=Page([["Stock"], [], *ROWS])))
    assert '/B"]: 3 rows, 2 columns\nTitled ["Stock"]' in describe([book], word)


async def test_long_ids_with_gaps_keep_their_digits(runner, load):
    ids = await load("ids", parquet({"id": [2**60 + 1, None]}))
    assert (await runner.execute("str(df.id[0])", [ids])).value == str(2**60 + 1)


@pytest.mark.parametrize("pack", [gzip.compress, lambda data: zipped({"a.csv": data})])
async def test_what_unpacks_past_the_limit_is_refused_in_little_memory(runner, tmp_path, pack):
    (source := tmp_path / "source").write_bytes(pack(b"1,2\n" * 2**25))
    with pytest.raises(Problem, match="unpacked_too_large"):
        await replace(runner, memory_mb=1).load("file", source, tmp_path / "target")


async def test_a_sheet_with_a_cell_in_its_far_corner_is_refused(load):
    with pytest.raises(Problem, match="sheet_too_large"):
        await load("far.xlsx", xlsx(Data=Page([*ROWS, *[[]] * 1_000_000, [None] * 16_000 + [1]])))


@pytest.mark.parametrize(
    ("fault", "key"),
    [(b"1," * 3000, "too_many_columns"), (b"x" * 9_000_000, "row_too_large")],
    ids=["wide", "long"],
)
async def test_a_refusal_in_mid_file_does_not_wait_for_the_rest(load, fault, key):
    rows = b"1000,2000\n"
    with pytest.raises(Problem, match=key):
        await load("a.csv", rows * 500_000 + fault + b"\n" + rows * 3_000_000)


@in_both_modes
async def test_a_file_that_is_read_on_several_cores_keeps_every_row_in_place(runner, tmp_path):
    """Short rows lie in each stretch, and from the middle on, cells span lines."""

    def line(n):
        note = '"one\ntwo"' if n >= 60_000 and n % 1000 else "x" * 70
        return f"{n},{'y' * 50}\n" if n % 9973 == 5 else f"{n},{'y' * 50},{note}\n"

    (source := tmp_path / "source").write_text("n,pad,note\n" + "".join(map(line, range(130_000))))
    file = await runner.load("big.csv", source, tmp_path / "target")
    code = "[df.n.tolist() == list(range(130_000)), df.index[df.note.isna()].tolist()]"
    assert (await runner.execute(code, [file])).value == [True, list(range(5, 130_000, 9973))]
