"""Turn whatever the code produced into a plain JSON value and table."""

import math
from collections.abc import Collection, Mapping
from datetime import date, datetime, time
from decimal import Decimal
from typing import Any

import numpy as np
import pandas as pd

from analysis.results import LONGEST_CELL

LONGEST_QUOTE = 80


def value_and_table(value: Any, table: Any, most_cells: int) -> tuple[Any, Any]:
    if is_drawing(value):
        value = None
    if isinstance(value, pd.DataFrame | pd.Series) or _size(value) > most_cells:
        value, table = None, value if table is None else table
    elif table is None and _is_collection(value):
        table = value
    return value, table


def is_drawing(value: Any) -> bool:
    """Plotting calls return their artists, alone or among other things."""
    if isinstance(value, np.ndarray):
        return value.dtype == object and is_drawing(list(value.flat[:1]))
    if type(value).__module__.startswith(("matplotlib.", "mpl_toolkits.", "seaborn.")):
        return True
    parts = list(value.values()) if isinstance(value, dict) else value
    return isinstance(parts, list | tuple) and any(map(is_drawing, parts[:8]))


def _is_collection(value: Any) -> bool:
    return isinstance(value, Collection) and pd.api.types.is_list_like(value)


def _size(value: Any) -> int:
    return len(value) if _is_collection(value) else 1


def frame_of(table: Any) -> pd.DataFrame:
    if isinstance(table, pd.DataFrame):
        return table
    if isinstance(table, pd.Series):
        return table.to_frame("value" if table.name is None else table.name)
    if isinstance(table, Mapping):
        if table and all(map(_is_collection, table.values())):
            return pd.DataFrame({key: pd.Series(_listed(part)) for key, part in table.items()})
        return pd.DataFrame({"name": list(table), "value": pd.Series(table.values(), dtype=object)})
    rows = list(table) if _is_collection(table) else [table]
    return pd.DataFrame(rows if rows and all(map(_is_collection, rows)) else {"value": rows})


def _listed(part: Any) -> Any:
    return part if isinstance(part, Mapping | pd.Series) else list(part)


def table_of(
    frame: pd.DataFrame, most_cells: int, units: list[str], *, is_labelled: bool
) -> dict[str, Any]:
    shown = frame.iloc[: max(1, most_cells // max(1, frame.shape[1]))]
    names = [heading(name) for name in frame.columns]
    columns = [_cells(shown.iloc[:, n]) for n in range(frame.shape[1])]
    if is_labelled:
        names[:0] = ["" if name is None else str(name) for name in frame.index.names]
        columns[:0] = [_cells(shown.index.get_level_values(n)) for n in range(shown.index.nlevels)]
    units = [""] * (len(names) - len(units)) + units if any(units) else []
    rows = list(zip(*columns, strict=True))
    return {"columns": names, "units": units, "rows": rows, "row_count": len(frame)}


def heading(name: Any) -> str:
    parts = name if isinstance(name, tuple) else (name,)
    return " ".join(str(cell(part)) for part in parts if part != "")


def words(value: Any) -> str:
    """For quoting in a finding."""
    plain = cell(value)
    return f"{plain:.15g}" if isinstance(plain, float) else str(plain)[:LONGEST_QUOTE]


def _cells(values: Any) -> list[Any]:
    return [cell(value) for value in values.tolist()]


def as_json(value: Any, longest: int = LONGEST_CELL) -> Any:
    if isinstance(value, pd.DataFrame):
        return as_json(value.to_dict("records"), longest)
    if isinstance(value, Mapping | pd.Series):
        return {heading(key): as_json(part, longest) for key, part in value.items()}
    if _is_collection(value):
        return [as_json(part, longest) for part in value]
    return cell(value, longest)


def cell(value: Any, longest: int = LONGEST_CELL) -> Any:
    if _is_collection(value):
        return str(as_json(value, longest))[:longest]
    if pd.isna(value):
        return None
    if isinstance(value, np.datetime64 | np.timedelta64):
        value = pd.Series([value]).iloc[0]
    if isinstance(value, np.generic | np.ndarray):
        value = value.item()
    if isinstance(value, Decimal):
        value = float(value)
    if isinstance(value, int) or (isinstance(value, float) and math.isfinite(value)):
        return value
    if isinstance(value, datetime) and value.time() == time.min and value.tzinfo is None:
        value = value.date()
    if isinstance(value, date):
        return value.isoformat()
    if callable(value) or " at 0x" in repr(value):
        raise TypeError(f"the result is a {type(value).__name__}, not a value or a table")
    text = str(value)
    return text if len(text) <= longest else f"{text[:longest]}…"
