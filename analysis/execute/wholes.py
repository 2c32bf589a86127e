"""Store all the rows of a result as Arrow, with their types, for downloading later.

A column that is still the file's is left empty and marked `source`. The last column then holds the
rows' positions in that table.
"""

import json
import os
import sys
import time
from contextlib import suppress
from datetime import date
from typing import Any, NamedTuple

import pandas as pd
import pyarrow as pa

from analysis.execute.layout import cell, heading

FEW_CELLS = 20_000  # these are copied, so that they do not keep a replaced file on the disk
STEP = 10_000  # cells between looks at the clock
BATCH_ROWS = 65_536

Column = tuple[pa.Array, dict[str, str]]


class Rows(NamedTuple):
    frame: pd.DataFrame
    units: list[str]
    is_labelled: bool
    """The index is part of the table."""
    positions: Any = None
    """Of the rows that are meant, unless all are."""
    source: str = ""
    original: pd.DataFrame | None = None
    """The table of that name, as it was read."""


def write(wholes: dict[str, Rows], sink: int, deadline: float) -> dict[str, Any]:
    """The JSON of a Written for each. One that fails is left out, and the answer stands."""
    written = {}
    with suppress(OSError), os.fdopen(sink, "wb") as file:
        for name, rows in wholes.items():
            with suppress(Exception):
                start, (table, source) = file.tell(), _table(rows, deadline)
                with pa.ipc.new_file(file, table.schema) as writer:
                    for batch in table.to_batches(BATCH_ROWS):
                        _check(deadline)
                        writer.write_batch(batch)
                file.flush()
                span = {"start": start, "size": file.tell() - start}
                written[name] = {"span": span, "source": source}
    return written


def _table(rows: Rows, deadline: float) -> tuple[pa.Table, str]:
    frame, original = rows.frame, _original(rows)
    levels = frame.index.names if rows.is_labelled else []
    named = [
        ("" if name is None else str(name), "", pd.Series(frame.index.get_level_values(n)))
        for n, name in enumerate(levels)
    ]
    units = rows.units or [""] * frame.shape[1]
    named += [(heading(x), unit, y) for (x, y), unit in zip(frame.items(), units, strict=True)]
    arrays, fields = [], []
    for name, unit, values in named:
        _check(deadline)
        if original is not None and _is_same(values, original.get(name)):
            array, about = pa.nulls(len(rows.positions)), {"source": name}
        else:
            chosen = values if rows.positions is None else values.take(rows.positions)
            array, about = _column(chosen, deadline)
        arrays.append(array)
        fields.append(pa.field(name, array.type, metadata={"unit": unit} | about))
    table = pa.table(arrays, schema=pa.schema(fields))
    if not any(b"source" in field.metadata for field in fields):
        return table, ""
    return table.append_column("", pa.array(rows.positions).cast(pa.uint32())), rows.source


def _original(rows: Rows) -> pd.DataFrame | None:
    if rows.original is None or len(rows.original) != len(rows.frame):
        return None
    return rows.original if len(rows.positions) * rows.frame.shape[1] > FEW_CELLS else None


def _is_same(values: "pd.Series[Any]", original: "pd.Series[Any] | None") -> bool:
    if original is None or values.dtype != original.dtype or hasattr(values.dtype, "tz"):
        return False
    if isinstance(values.dtype, pd.StringDtype):  # Arrow sees at once that they share memory
        return bool(pa.chunked_array(pa.array(values)).equals(pa.chunked_array(pa.array(original))))
    return values.dtype.kind in "biufM" and values.equals(original)


def _column(values: "pd.Series[Any]", deadline: float) -> Column:
    """Only numbers, truth values, text and plain times; or else each cell as JSON."""
    if isinstance(values.dtype, pd.CategoricalDtype | pd.PeriodDtype | pd.IntervalDtype):
        codes, distinct = values.factorize()
        array, about = _column(pd.Series(list(distinct), dtype=object), deadline)
        return array.take(pa.array(codes, mask=codes < 0)), about
    kinds = set(map(type, values.dropna())) if values.dtype == object else set()
    if (
        len(kinds) == 1 and pd.api.types.infer_dtype(values) != "integer"
    ):  # beside a gap, ids would be rounded
        values = values.infer_objects()
    if values.dtype.kind == "m":
        return pa.array(values.dt.total_seconds() / 86_400, from_pandas=True), {"unit": "days"}
    if isinstance(values.dtype, pd.DatetimeTZDtype):  # a spreadsheet's times have no zone
        return pa.array(values.dt.tz_localize(None)), {"unit": str(values.dtype.tz)}
    is_text = isinstance(values.dtype, pd.StringDtype)
    if values.dtype.kind in "biufM" or is_text or kinds in ({date}, {int}, {bool}):
        with suppress(pa.ArrowException, OverflowError, TypeError):
            return pa.array(values, from_pandas=True), {}
    parts = []
    for start in range(0, len(values), STEP):
        _check(deadline)
        parts.append(list(map(_as_json, values.iloc[start : start + STEP].tolist())))
    return pa.chunked_array(parts, pa.large_string()), {"json": ""}


def _as_json(value: Any) -> str:
    """A list of one marks a date."""
    plain = cell(value, sys.maxsize)
    return json.dumps([plain] if plain and isinstance(value, date) else plain)


def _check(deadline: float) -> None:
    if time.monotonic() > deadline:
        raise TimeoutError
