"""The `tables`, `set_aside` and `files` that generated code sees, each opened on first use."""

import mmap
import os
from collections.abc import Callable, Iterator, Mapping
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from analysis.execute.watch.trail import from_file

_read_csv = pd.read_csv
ALREADY_DONE = {"delimiter", "encoding", "low_memory", "parse_dates", "sep"}


class Shelf(Mapping[str, Any]):
    """A replaced file's parts open by name alone: `concat(tables.values())` would count twice."""

    def __init__(
        self,
        places: dict[str, memoryview],
        opener: Callable[[memoryview], Any],
        is_traced: bool,
        earlier: list[str],
        orders: dict[str, list[str]],
    ) -> None:
        self._orders = orders
        self._listed = [name for name in places if name not in earlier]
        self._places, self._opener, self._is_traced = places, opener, is_traced
        self.originals: dict[str, Any] = {}
        self._given: dict[str, Any] = {}

    def __getitem__(self, asked: str) -> Any:
        name = self.full_name(asked)
        if name not in self._given:
            # Mapped columns are read-only. While the original lives, pandas copies on write.
            part = self._opener(self._places[name])
            if order := self._orders.get(name):
                part = part[list(dict.fromkeys([*(n for n in order if n in part), *part]))]
            self.originals[name] = part
            self._given[name] = part if isinstance(part, bytes) else self.untouched(name)
        return self._given[name]

    def untouched(self, name: str) -> pd.DataFrame:
        frame: pd.DataFrame = self.originals[name].copy(deep=False)
        if self._is_traced:
            from_file(frame, name, _units(self._places[name]))
        return frame

    def __contains__(self, name: object) -> bool:
        return len(self._called(name)) == 1

    def __iter__(self) -> Iterator[str]:
        return iter(self._listed)

    def __len__(self) -> int:
        return len(self._listed)

    def __repr__(self) -> str:
        return repr(list(self))

    def full_name(self, asked: str) -> str:
        if asked not in self:
            raise KeyError(f"no {asked!r} here; there are {list(self)}")
        return self._called(asked)[0]

    def _called(self, asked: object) -> list[str]:
        """The name of a sheet or of its file will do, where only one part has it."""
        if isinstance(asked, str) and asked in self._places:
            return [asked]
        sheets = [name for name in self if name.endswith(f"/{asked}")]
        return sheets + [name for name in self._places if name.startswith(f"{asked}/")]


class Shelves:
    def __init__(self, request: dict[str, Any], files: list[int]) -> None:
        views = list(map(_mapped, files))

        def shelf(kind: str, opener: Callable[[memoryview], Any]) -> Shelf:
            spans = request["parts"].get(kind, {}).items()
            return Shelf(
                {n: views[i][start : start + size] for n, (i, start, size) in spans},
                opener,
                kind == "tables",
                request["earlier"],
                request["orders"],
            )

        self.main, self.tables = request["main"], shelf("tables", _frame)
        self.by_name = {"tables": self.tables, "set_aside": shelf("set_aside", _frame)}
        self.by_name["files"] = shelf("files", bytes)

    def used(self) -> list[str]:
        return [name for shelf in self.by_name.values() for name in shelf.originals]

    def read_csv(self, source: Any, **options: Any) -> Any:
        """Stands in for `pd.read_csv`, with which models open the file out of habit."""
        if not isinstance(source, str):
            return _read_csv(source, **options)
        if source not in self.tables or not options.keys() <= ALREADY_DONE:
            raise OSError(f"do not read files: use df, or tables[name] for one of {self.tables}")
        self.tables.get(source)  # opens it, and counts it as read
        return self.tables.untouched(self.tables.full_name(source))


def _mapped(file: int) -> memoryview:
    with os.fdopen(file, "rb"):  # the map holds a descriptor of its own, and they are limited
        is_empty = not os.fstat(file).st_size
        return memoryview(b"" if is_empty else mmap.mmap(file, 0, access=mmap.ACCESS_READ))


def _frame(stored: memoryview) -> pd.DataFrame:
    table = pa.ipc.open_file(pa.py_buffer(stored)).read_all()
    frame: pd.DataFrame = table.to_pandas(
        date_as_object=False, split_blocks=True, use_threads=False
    )
    # With gaps, booleans arrive as objects, on which `~` goes wrong, and long ids get rounded.
    for name, values in zip(table.column_names, table.columns, strict=True):
        if values.null_count and pa.types.is_boolean(values.type):
            frame[name] = frame[name].astype("boolean")
        elif values.null_count and values.type == pa.int64() and _is_long(values):
            frame[name] = pd.Int64Dtype().__from_arrow__(values)  # type: ignore[attr-defined]
    return frame


def _units(stored: memoryview) -> dict[str, str]:
    schema = pa.ipc.open_file(pa.py_buffer(stored)).schema
    return {field.name: (field.metadata or {}).get(b"unit", b"").decode() for field in schema}


def _is_long(values: pa.ChunkedArray) -> bool:
    return any(abs(end or 0) > 2**53 for end in pc.min_max(values).as_py().values())
