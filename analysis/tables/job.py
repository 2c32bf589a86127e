"""The sandbox's entry to this package: read one descriptor, and write Arrow to another."""

import os
from typing import Any

import pyarrow as pa

from analysis import warming
from analysis.results import Problem
from analysis.tables.profile import profile_of
from analysis.tables.reading import read_table

PRACTICE = b'name,amount,day,at\nA,"1,200.5",31/01/2024,2024-01-31T10:00:00+01:00\nB,7,,\n'


def preload(sealed: bool) -> None:
    if sealed:
        warming.import_whole("encodings", "_strptime", "pyarrow.acero", "webencodings")
    profile_of(*read_table(PRACTICE, max_columns=4), rows=2).model_dump()


def prepare() -> None:
    warming.start_arrow()


def run(request: dict[str, Any], files: list[int]) -> dict[str, Any]:
    source, target = files
    try:
        with os.fdopen(source, "rb") as file:
            table, notes = read_table(file.read(), request["max_columns"])
    except Problem as problem:
        return problem.note.model_dump()
    with os.fdopen(target, "wb") as sink, pa.ipc.new_file(sink, table.schema) as writer:
        writer.write_table(table)
    return profile_of(table, notes, request["rows"]).model_dump()
