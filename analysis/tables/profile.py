"""Summarise a table: its columns, their types and figures, common values and first rows."""

import math
from collections.abc import Iterator
from datetime import date

import pyarrow as pa
import pyarrow.compute as pc

from analysis.data import Cell
from analysis.results import Column, ColumnType, Profile, Span
from analysis.tables.cores import spread
from analysis.tables.table import Table

COMMON_VALUES = 12
LONGEST_VALUE = 80
SAMPLE = 20_000


def columns_of(table: Table) -> Iterator[Column]:
    pairs = zip(table.rows.schema, table.rows.columns, strict=True)
    return spread(lambda pair: _column(*pair), pairs, math.prod(table.rows.shape))


def profile_of(
    table: Table, columns: list[Column], rows: int | None, span: Span, set_aside: Span | None
) -> Profile:
    first = [map(_cell, values.to_pylist()) for values in table.rows.slice(0, rows).columns]
    return Profile(
        name=table.name,
        row_count=table.rows.num_rows,
        columns=columns,
        rows=[list(row) for row in zip(*first, strict=True)],
        notes=table.notes,
        other_headers=table.other_headers,
        span=span,
        set_aside=set_aside,
    )


def _column(field: pa.Field, values: pa.ChunkedArray) -> Column:
    name, kind = field.name, _type(values.type)
    if kind in ("text", "boolean"):
        distinct, common = _common(values)
        return Column(
            name=name, type=kind, missing=values.null_count, distinct=distinct, common=common
        )
    ends = pc.min_max(values).as_py()
    mean = pc.mean(values).as_py() if kind in ("integer", "number") else None
    return Column(
        name=name,
        type=kind,
        unit=field.metadata[b"unit"].decode(),
        missing=values.null_count,
        minimum=_cell(ends["min"]),
        maximum=_cell(ends["max"]),
        mean=mean if mean is not None and math.isfinite(mean) else None,
    )


def _common(values: pa.ChunkedArray) -> tuple[int | None, list[str]]:
    """The number of distinct values, and the commonest. Counting ids is slow and says nothing."""
    if len(values) > SAMPLE and len(values[:SAMPLE].unique()) > SAMPLE / 2:
        distinct, common = None, values[:SAMPLE].drop_null()[:3]
    else:
        counts = values.value_counts()
        counts = counts.filter(counts.field("values").is_valid())
        order = pc.array_sort_indices(counts.field("counts"), order="descending")
        distinct, common = len(counts), counts.field("values").take(order[:COMMON_VALUES])
    return distinct, [str(value)[:LONGEST_VALUE] for value in common.to_pylist()]


def _type(kind: pa.DataType) -> ColumnType:
    if pa.types.is_integer(kind):
        return "integer"
    if pa.types.is_floating(kind):
        return "number"
    if pa.types.is_date(kind):
        return "date"
    if pa.types.is_timestamp(kind):
        return "datetime"
    return "boolean" if pa.types.is_boolean(kind) else "text"


def _cell(value: Cell | date) -> Cell:
    if isinstance(value, float) and not math.isfinite(value):  # JSON has no word for it
        return str(value)
    return value.isoformat() if isinstance(value, date) else value
