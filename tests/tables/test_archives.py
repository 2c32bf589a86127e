import gzip
import json
import tarfile
from io import BytesIO

import pytest

from tests.tables.files import ROWS, Page, json_lines, parquet, records, xlsx, zipped
from tests.tables.reading import SALES, SOLD, Read, read, refusal

SCRIPT = b"import csv, sys\n\nprint(sys.argv, csv)\n"


@pytest.mark.parametrize(
    "content",
    [SALES.encode("utf-16"), json_lines(records(ROWS)).encode(), xlsx(A=Page(ROWS)), parquet(SOLD)],
    ids=["csv", "jsonl", "xlsx", "parquet"],
)
def test_packing_changes_nothing(content):
    for packed in (gzip.compress(content), zipped({"inner.zip": zipped({"data": content})})):
        assert read(packed) == (SOLD, {})


def test_a_zip_gives_tables_and_keeps_the_rest():
    others = {
        "src/main.py": SCRIPT,
        "README.md": b"# Sales\n\nFirst, the data.\nThen, the code.\n",
        "requirements.txt": b"pandas\nnumpy\n",
        "package.json": json.dumps({"name": "x", "scripts": {"a": "b"}}).encode(),
        "logo.png": b"\x89PNG\r\n",
        "src/__init__.py": b"",
    }
    litter = {"__MACOSX/._sales.csv": b"\0\5", "src/": b""}
    found = Read(
        zipped({"2026/sales.csv": SALES, "book.xlsx": xlsx(A=Page(ROWS))} | others | litter)
    )
    assert found.tables == {"2026/sales.csv": SOLD, "book.xlsx/A": SOLD}
    assert (found.members, found.notes) == (others, {})


def test_a_table_that_cannot_be_read_is_named():
    members = {"good.csv": SALES, "bad.csv": "<html>Sign in"}
    [why] = Read(zipped(members)).file.unread
    assert (why.key, why.params["file"]) == ("file_is_web_page", "file.csv/bad.csv")
    assert refusal(zipped({"bad.csv": "<html>Sign in"})) == why


@pytest.mark.parametrize("encoding", ["cp932", "utf-8"])
def test_names_whose_encoding_the_zip_does_not_state(encoding):
    name = "今月の売上データ.csv".encode(encoding)
    content = zipped({"x" * len(name): SALES}).replace(b"x" * len(name), name)
    assert list(Read(content).tables) == ["今月の売上データ.csv"]


def locked():
    content = bytearray(zipped({"sales.csv": SALES}))
    content[content.index(b"PK\x01\x02") + 8] |= 1
    return bytes(content)


def tarred():
    with tarfile.open(fileobj=(sink := BytesIO()), mode="w:gz") as archive:
        archive.addfile(tarfile.TarInfo("sales.csv"))
    return sink.getvalue()


@pytest.mark.parametrize(
    ("content", "key"),
    [
        (gzip.compress(SALES.encode())[:-10], "file_is_damaged"),
        (zipped({"sales.csv": SALES})[:-30], "file_is_damaged"),
        (zipped({}), "file_is_empty"),
        (locked(), "file_is_encrypted"),
        (tarred(), "file_is_archive"),
        (gzip.compress(bytes(2**20 + 1)), "unpacked_too_large"),
        (zipped({"a": bytes(2**19), "b.zip": zipped({"c": bytes(2**19)})}), "unpacked_too_large"),
        (zipped({"xl/workbook.xml": bytes(2**20 + 1)}), "unpacked_too_large"),
        (zipped({f"{n}.txt": "" for n in range(2001)}), "too_many_members"),
        (zipped({f"{n}.csv": "a\n1\n" for n in range(201)}), "too_many_tables"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_refusals_name_the_cause(content, key):
    assert refusal(content, max_mb=1).key == key


def test_a_damaged_archive_inside_is_named_under_any_name():
    content = zipped({"jan.csv": SALES, "feb.gz": gzip.compress(SALES.encode())[:-9]})
    assert [why.key for why in Read(content).file.unread] == ["file_is_damaged"]


def test_an_empty_template_does_not_bar_a_zip_of_code():
    found = Read(zipped({"main.py": SCRIPT, "template.csv": "a,b\n"}))
    assert (list(found.members), found.file.unread) == (["main.py", "template.csv"], [])
