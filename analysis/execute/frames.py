"""The `tables` that generated code sees: Arrow files, mapped and opened on first use."""

import mmap
from collections.abc import Iterator, Mapping
from typing import Any

import pandas as pd
import pyarrow as pa

_read_csv = pd.read_csv
ALREADY_DONE = {"delimiter", "encoding", "low_memory", "parse_dates", "sep"}


class Tables(Mapping[str, pd.DataFrame]):
    def __init__(self, files: dict[str, int]) -> None:
        self._files = files
        self._mapped: dict[str, pd.DataFrame] = {}
        self.opened: dict[str, pd.DataFrame] = {}

    def __getitem__(self, name: str) -> pd.DataFrame:
        if name not in self._files:
            raise KeyError(f"no table {name!r}; there are {list(self._files)}")
        if name not in self.opened:
            # Mapped columns are read-only. While the original lives, pandas copies on write.
            self._mapped[name] = _open(self._files[name])
            self.opened[name] = self._mapped[name].copy(deep=False)
        return self.opened[name]

    def __contains__(self, name: object) -> bool:
        return name in self._files

    def __iter__(self) -> Iterator[str]:
        return iter(self._files)

    def __len__(self) -> int:
        return len(self._files)

    def read_csv(self, source: Any, **options: Any) -> Any:
        """Stands in for `pd.read_csv`, with which models open the file out of habit."""
        if not isinstance(source, str):
            return _read_csv(source, **options)
        if source not in self or not options.keys() <= ALREADY_DONE:
            raise OSError(f"do not read files: use df, or tables[name] for one of {list(self)}")
        self.get(source)  # opens it, and counts it as read
        return self._mapped[source].copy(deep=False)

    def newest(self) -> pd.DataFrame:
        return self[list(self._files)[-1]]


def _open(file: int) -> pd.DataFrame:
    mapped = pa.py_buffer(mmap.mmap(file, 0, access=mmap.ACCESS_READ))
    table = pa.ipc.open_file(mapped).read_all()
    frame: pd.DataFrame = table.to_pandas(
        date_as_object=False, split_blocks=True, use_threads=False
    )
    # Booleans with gaps arrive as Python objects, on which `~` and filtering go wrong.
    for field, values in zip(table.schema, table.columns, strict=True):
        if pa.types.is_boolean(field.type) and values.null_count:
            frame[field.name] = frame[field.name].astype("boolean")
    return frame
