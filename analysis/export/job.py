"""The sandbox's entry to this package: Arrow in, and a line of JSON for each batch of rows out."""

import json
import mmap
import os
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from analysis import warming
from analysis.export.order import APART, Column, Joined, Kind

BATCH_CELLS, BATCH_BYTES = 500_000, 4 << 20
EMPTY = pa.LargeStringArray.from_buffers(1, pa.py_buffer(bytes(16)), pa.py_buffer(b""))[0]


def preload(sealed: bool) -> None:
    """Nothing here calls `pa.array` or `pa.scalar`, which would load pandas."""


def prepare(sealed: bool) -> None:
    warming.start_arrow()


def run(request: dict[str, Any], files: list[int]) -> dict[str, Any]:
    """The files are the sink, the stored rows, and any table that they refer to."""
    stored, *source = map(_table, files[1:], request["spans"])
    headings, columns = [], []
    for place in range(stored.num_columns - len(source)):
        field, values = stored.field(place), stored.column(place)
        about = {key.decode(): value.decode() for key, value in (field.metadata or {}).items()}
        if "source" in about:
            values = source[0][about["source"]].take(stored.column(stored.num_columns - 1))
        headings.append((field.name, about.get("unit", "")))
        columns.append((_plainest(values), "json" in about))
    row_bytes = sum(values.nbytes for values, _ in columns) // max(stored.num_rows, 1) + 1
    step = min(BATCH_CELLS // len(columns), BATCH_BYTES // row_bytes) + 1
    with os.fdopen(files[0], "wb") as sink:
        for start in range(0, stored.num_rows, step):
            batch = [_cells(values.slice(start, step), is_json) for values, is_json in columns]
            sink.write(json.dumps(batch).encode() + b"\n")
    return {"headings": headings, "row_count": stored.num_rows}


def _table(file: int, span: dict[str, int]) -> pa.Table:
    mapped = pa.py_buffer(mmap.mmap(file, 0, access=mmap.ACCESS_READ))
    options = pa.ipc.IpcReadOptions(use_threads=False)
    table = pa.ipc.open_file(mapped.slice(span["start"], span["size"]), options=options).read_all()
    table.validate(full=True)
    return table


def _plainest(values: pa.ChunkedArray) -> pa.ChunkedArray:
    """Times lose the fractions of a second, or the hours, that none of them has."""
    if pa.types.is_timestamp(values.type):
        for unit, kind in [("day", pa.date32()), ("second", pa.timestamp("s"))]:
            if pc.floor_temporal(values, unit=unit).equals(values):
                return values.cast(kind)
    return values


def _cells(values: pa.ChunkedArray, is_json: bool) -> Column:
    if is_json:
        return [each and json.loads(each) for each in values.to_pylist()]
    if kind := _kind_of(values.type):
        text = _joined(values.combine_chunks().cast(pa.large_string()))
        if text.count(APART) == len(values):  # or a cell holds one
            return Joined(kind=kind, text=text)
    return list(values.to_pylist())


def _kind_of(stored: pa.DataType) -> Kind | None:
    if pa.types.is_integer(stored):
        return "integer"
    if pa.types.is_floating(stored):
        return "number"
    if pa.types.is_temporal(stored):
        return "date"
    return "text" if stored in (pa.string(), pa.large_string()) else None


def _joined(texts: pa.LargeStringArray) -> str:
    marked = pc.binary_replace_slice(pc.coalesce(texts, EMPTY), 0, 0, APART)
    return str(marked.buffers()[-1], "utf-8")
