"""The sandbox's entry to this package: read one descriptor, and write its parts to another."""

import gc
import io
import os
from collections.abc import Iterable
from typing import Any, BinaryIO

import pyarrow as pa

from analysis import warming
from analysis.results import File, Member, Note, Problem, Profile, Span
from analysis.tables import cores
from analysis.tables.profile import columns_of, profile_of
from analysis.tables.reading import Kept, Part, Reader, Unread
from analysis.tables.table import Table

PRACTICE = b'name,amount,day,at\nA,"1,200.5",31/01/2024,2024-01-31T10:00:00+01:00\nB,7,,\n'
# pandas maps a table of one batch without copying it. A larger one is not held twice to make it so.
ONE_BATCH_BYTES, BATCH_CELLS, FEWEST_ROWS = 128 << 20, 500_000, 2000
ALIGNMENT = 64  # Arrow maps its columns in place


def preload(sealed: bool) -> None:
    if sealed:
        warming.import_whole("encodings", "_strptime", "pyarrow.acero", "webencodings", "xlrd")
        warming.load_time_zones()
    parts = Reader(max_file_mb=1, max_columns=4).read("practice", io.BytesIO(PRACTICE))
    pack("practice", parts, io.BytesIO(), rows=2).model_dump()


def prepare(sealed: bool) -> None:
    warming.start_arrow()
    cores.start()


def run(request: dict[str, Any], files: list[int]) -> dict[str, Any]:
    gc.disable()  # it would search millions of JSON records for cycles, again and again
    name = request["name"]
    reader = Reader(request["max_file_mb"], request["max_columns"], request["choices"])
    with os.fdopen(files[0], "rb") as source, os.fdopen(files[1], "wb") as sink:
        try:
            return pack(name, reader.read(name, source), sink, request["rows"]).model_dump()
        except Problem as problem:
            return problem.note.model_dump()


def pack(name: str, parts: Iterable[Part], sink: BinaryIO, rows: int | None) -> File:
    """Writes each part as it comes, so that only one is held at a time."""
    tables, members, notes, unread, weights = [], [], [], [], {}
    for part in parts:
        match part:
            case Table():
                tables.append(_stored(part, sink, rows))
                weights[part.name] = (
                    not part.is_hidden,
                    part.rows.num_rows * len(part.rows.schema),
                )
            case Kept():
                members.append(Member(name=part.name, span=_write(part.content, sink)))
            case Unread():
                unread.append(part.why)
            case Note():
                notes.append(part)
        del part
    if not tables:
        if len(members) <= len(unread):
            raise Problem.of(
                next(iter(unread), Note.of("no_data_rows" if notes else "file_is_empty"))
            )
        notes, unread = notes + unread, []  # no figure can be short of them
    main = max(weights, key=weights.__getitem__, default="")
    return File(name=name, tables=tables, main=main, members=members, notes=notes, unread=unread)


def _stored(table: Table, sink: BinaryIO, rows: int | None) -> Profile:
    columns = columns_of(table)  # while it is written
    set_aside = _write(table.set_aside, sink) if table.set_aside else None
    span = _write(table.rows, sink)
    return profile_of(table, list(columns), rows, span, set_aside)


def _write(content: bytes | pa.Table, sink: BinaryIO) -> Span:
    sink.write(bytes(-sink.tell() % ALIGNMENT))
    start = sink.tell()
    if isinstance(content, bytes):
        sink.write(content)
    else:
        _write_table(content, sink)
    return Span(start=start, size=sink.tell() - start)


def _write_table(table: pa.Table, sink: BinaryIO) -> None:
    schema = pa.schema(map(_as_pandas_holds_it, table.schema))
    fits = table.num_rows * len(schema) <= cores.VAST and table.nbytes < ONE_BATCH_BYTES
    step = max((cores.VAST if fits else BATCH_CELLS) // len(schema) + 1, FEWEST_ROWS)
    with pa.ipc.new_file(sink, schema) as writer:
        for start in range(0, table.num_rows, step):
            writer.write_table(table.slice(start, step).combine_chunks().cast(schema))


def _as_pandas_holds_it(field: pa.Field) -> pa.Field:
    if pa.types.is_integer(field.type):
        return field.with_type(pa.int64())
    return field.with_type(pa.large_string()) if field.type == pa.string() else field
