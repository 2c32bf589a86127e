"""`keep(name, frame)`: write a derived table as the reader would, for later questions."""

import os
from collections.abc import Mapping
from typing import Any

import pandas as pd
import pyarrow as pa

from analysis.execute.labels import has_labels
from analysis.execute.layout import frame_of, heading
from analysis.execute.watch.trail import copy_of, units_of
from analysis.tables.job import pack
from analysis.tables.layout.names import unique_names
from analysis.tables.table import Table

LONGEST_NAME = 80


class Keeper:
    def __init__(self, sinks: list[int], originals: Mapping[str, pd.DataFrame]) -> None:
        self._sinks, self._originals = sinks, originals
        self._frames: dict[str, Any] = {}
        self._tables: dict[str, pa.Table] = {}

    def keep(self, name: str, frame: Any) -> None:
        if not isinstance(name, str) or not isinstance(frame, pd.DataFrame | pd.Series):
            raise TypeError("keep() takes a name and then a DataFrame")
        if frame.empty:
            raise ValueError("the table to keep has no rows")
        name = " ".join(name.split())[:LONGEST_NAME] or "table"
        self._frames[name], self._tables[name] = copy_of(frame), self._as_arrow(frame)
        if len(self._tables) > len(self._sinks):
            raise ValueError(f"keep at most {len(self._sinks)} tables at a time")

    @property
    def frames(self) -> list[Any]:
        """As they were when they were kept. Later questions will be about the first."""
        return list(self._frames.values())

    def write(self) -> list[dict[str, Any]]:
        """Each as the JSON of a File, in the order of the sinks."""
        files = []
        for (name, rows), sink in zip(self._tables.items(), self._sinks, strict=False):
            with os.fdopen(sink, "wb") as stored:
                table = Table(name, rows, None, [], {}, is_hidden=False)
                files.append(pack(name, [table], stored, rows=3).model_dump())
        return files

    def _as_arrow(self, data: "pd.DataFrame | pd.Series[Any]") -> pa.Table:
        frame, units = frame_of(data).copy(), units_of(data)
        if has_labels(data, self._originals.values()):
            units = [""] * frame.index.nlevels + units
            frame = frame.reset_index(allow_duplicates=True)
        names, _ = unique_names(list(map(heading, frame.columns)))
        arrays = [_array(frame.iloc[:, place]) for place in range(len(names))]
        fields = [
            pa.field(name, array.type, metadata={"unit": unit})
            for name, array, unit in zip(names, arrays, units, strict=True)
        ]
        return pa.table(arrays, schema=pa.schema(fields))


def _array(values: "pd.Series[Any]") -> pa.Array:
    if isinstance(values.dtype, pd.CategoricalDtype):
        values = values.astype(object).infer_objects()
    if values.dtype.kind == "m":
        raise TypeError(f"make the durations in {values.name!r} numbers of days or hours first")
    kind = pd.api.types.infer_dtype(values)
    if kind in ("period", "interval", "empty", "mixed", "mixed-integer", "time"):
        values = values.astype("str")
    values = pd.to_datetime(values) if kind in ("date", "datetime") else values
    array = pa.array(values.astype(float) if kind == "decimal" else values, from_pandas=True)
    is_plain_time = pa.types.is_timestamp(array.type) and not array.type.tz
    if is_plain_time and (values.dropna() == values.dropna().dt.normalize()).all():
        return array.cast(pa.date32())
    return array
