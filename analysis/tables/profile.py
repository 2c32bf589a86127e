"""Summarise a table: its columns, their types and figures, common values and first rows."""

from datetime import date

import pyarrow as pa
import pyarrow.compute as pc

from analysis.results import Cell, Column, ColumnType, Note, Profile

COMMON_VALUES = 12
LONGEST_VALUE = 80
SAMPLE = 20_000


def profile_of(table: pa.Table, notes: list[Note], rows: int | None) -> Profile:
    first = [map(_cell, values.to_pylist()) for values in table.slice(0, rows).columns]
    return Profile(
        row_count=table.num_rows,
        columns=list(map(_column, table.column_names, table.columns)),
        rows=[list(row) for row in zip(*first, strict=True)],
        notes=notes,
    )


def _column(name: str, values: pa.ChunkedArray) -> Column:
    kind = _type(values.type)
    if kind in ("text", "boolean"):
        distinct, common = _common(values.drop_null())
        return Column(
            name=name, type=kind, missing=values.null_count, distinct=distinct, common=common
        )
    ends = pc.min_max(values).as_py()
    return Column(
        name=name,
        type=kind,
        missing=values.null_count,
        minimum=_cell(ends["min"]),
        maximum=_cell(ends["max"]),
        mean=pc.mean(values).as_py() if kind in ("integer", "number") else None,
    )


def _common(values: pa.ChunkedArray) -> tuple[int | None, list[str]]:
    """The number of distinct values, and the commonest. Counting ids is slow and says nothing."""
    if len(values) > SAMPLE and len(values[:SAMPLE].unique()) > SAMPLE / 2:
        distinct, common = None, values[:3]
    else:
        counts = values.value_counts()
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
    return value.isoformat() if isinstance(value, date) else value
