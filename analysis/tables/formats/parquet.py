"""Parquet, whose many types are brought down to the few that a table has here."""

import json
import re
from collections.abc import Iterator
from typing import BinaryIO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet
from pyarrow import types

from analysis.results import Problem
from analysis.tables.cells import cast_or_none, text_of
from analysis.tables.formats.archive import Room
from analysis.tables.formats.kinds import whole
from analysis.tables.formats.stored import stored
from analysis.tables.grid import Grid, Sheet, check_width

_BATCH_ROWS = 4096


def read(file: BinaryIO, max_columns: int, room: Room) -> Sheet:
    try:
        source = pyarrow.parquet.ParquetFile(pa.BufferReader(whole(file)), pre_buffer=False)
        check_width(source.metadata.num_columns, max_columns)
        batches = [_decoded(pa.RecordBatch.from_pylist([], source.schema_arrow))]
        # What it states of its size is the size once encoded, which can be next to nothing.
        for batch in source.iter_batches(batch_size=_BATCH_ROWS, use_threads=False):
            batches.append(_decoded(batch))
            room.take(batches[-1].nbytes)
        table = pa.Table.from_batches(batches)
    except MemoryError:
        raise
    except (pa.ArrowException, OSError) as error:
        raise Problem("file_is_damaged") from error
    columns = list(_flat(table))
    names = [name.replace("__index_level_0__", "index") for name, _ in columns]
    return Sheet(Grid.of([_plain(column) for _, column in columns]), names=names)


def _decoded(batch: pa.RecordBatch) -> pa.RecordBatch:
    columns = []
    for field, column in zip(batch.schema, batch.columns, strict=True):
        column = column.dictionary_decode() if types.is_dictionary(column.type) else column
        columns.append(_period_starts(field, column))
    return pa.record_batch(columns, batch.schema.names)


def _period_starts(field: pa.Field, column: pa.Array) -> pa.Array:
    """pandas stores a month, quarter or year as a count from 1970."""
    told = json.dumps(getattr(field.type, "freq", ""))  # where pandas has registered the type
    told += (field.metadata or {}).get(b"ARROW:extension:metadata", b"").decode(errors="ignore")
    column = column.storage if isinstance(column, pa.ExtensionArray) else column
    if column.type != pa.int64() or not (period := re.search(r'"([DMQY])(-DEC)?"', told)):
        return column
    counts = column.fill_null(0).to_numpy() * (3 if period[1] == "Q" else 1)
    days = counts.astype(f"M8[{period[1].replace('Q', 'M')}]").astype("M8[D]")
    return pa.array(days, mask=np.asarray(column.is_null()))


def _flat(table: pa.Table) -> Iterator[tuple[str, pa.ChunkedArray]]:
    while any(map(types.is_struct, table.schema.types)):
        table = table.flatten()
    return zip(table.column_names, table.columns, strict=True)


def _plain(column: pa.ChunkedArray) -> pa.ChunkedArray:
    kind = column.type
    if types.is_boolean(kind):
        return column
    if types.is_date(kind) or types.is_timestamp(kind):
        return _as_dates(column)
    if types.is_integer(kind) or (types.is_decimal(kind) and kind.scale <= 0):
        values = cast_or_none(column, pa.int64())
        return _as_text(column) if values is None else values
    if types.is_floating(kind) or types.is_decimal(kind):
        # By way of its digits, a narrow 0.1 does not become 0.10000000149.
        values = column if kind == pa.float64() else column.cast(pa.string()).cast(pa.float64())
        return pc.if_else(pc.is_nan(values), None, values)
    return _as_text(column)


def _as_dates(column: pa.ChunkedArray) -> pa.ChunkedArray:
    target = pa.date32() if types.is_date(column.type) else pa.timestamp("us", column.type.tz)
    values = column.cast(target, safe=False)
    try:
        pc.min_max(values).as_py()
    except OverflowError:  # past the year 9999
        return _as_text(column.cast(pa.int32() if column.type == pa.date32() else pa.int64()))
    return values


def _as_text(column: pa.ChunkedArray) -> pa.ChunkedArray:
    is_simple = not (types.is_nested(column.type) or types.is_duration(column.type))
    if is_simple and (text := cast_or_none(column, pa.string())) is not None:
        return pc.utf8_trim_whitespace(text.fill_null(""))
    return text_of(pa.chunked_array([stored(column.to_pylist())]))
