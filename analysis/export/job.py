"""The sandbox's entry to this package: Arrow in, and a line of JSON for each batch of rows out."""

import gc
import json
import mmap
import os
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from analysis import warming

BATCH_CELLS = 50_000


def preload(sealed: bool) -> None:
    """Nothing here calls `pa.array`, which would load pandas."""


def prepare(sealed: bool) -> None:
    warming.start_arrow()


def run(request: dict[str, Any], files: list[int]) -> dict[str, Any]:
    """The files are the sink, the stored rows, and any table that they refer to."""
    gc.disable()  # it would search millions of dates for cycles
    stored, *source = map(_table, files[1:], request["spans"])
    headings, columns = [], []
    for place in range(stored.num_columns - len(source)):
        field, values = stored.field(place), stored.column(place)
        about = {key.decode(): value.decode() for key, value in (field.metadata or {}).items()}
        if "source" in about:
            values = source[0][about["source"]].take(stored.column(stored.num_columns - 1))
        headings.append((field.name, about.get("unit", "")))
        columns.append((_plainest(values), "json" in about))
    step = BATCH_CELLS // len(columns) + 1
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


def _cells(values: pa.ChunkedArray, is_json: bool) -> list[Any]:
    if pa.types.is_temporal(values.type):
        return [each and [each] for each in values.cast(pa.string()).to_pylist()]
    cells: list[Any] = values.to_pylist()
    return [each and json.loads(each) for each in cells] if is_json else cells
