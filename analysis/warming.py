"""What jobs must fetch or start early, because a confined process no longer can."""

import importlib
import io
import pkgutil
import zoneinfo
from collections.abc import Collection
from contextlib import suppress
from functools import cache
from zoneinfo._zoneinfo import ZoneInfo as PurePythonZone  # type: ignore[import-not-found]

import pyarrow as pa
import pyarrow.csv


@cache  # each of a worker's jobs asks for it
def start_arrow() -> None:
    """Start Arrow's one reading thread and one computing thread, by giving them work.

    `read_csv(use_threads=False)` starts a thread of its own each time: use `open_csv` instead.
    """
    pa.enable_signal_handlers(False)  # they need a pipe and a further thread
    pyarrow.csv.read_csv(io.BytesIO(b"a\n1\n"), pyarrow.csv.ReadOptions(use_threads=True))


@cache  # zoneinfo keeps a zone only while something holds it
def load_time_zones() -> list[zoneinfo.ZoneInfo]:
    kinds = (zoneinfo.ZoneInfo, PurePythonZone)  # pandas uses both
    return [kind(name) for name in zoneinfo.available_timezones() for kind in kinds]


def import_whole(*packages: str, without: Collection[str] = ()) -> None:
    """Import each package with all below it, so that no lazy import needs to open a file."""
    for name in packages:
        with suppress(ImportError):  # parts for other systems, or for optional libraries
            folders = getattr(importlib.import_module(name), "__path__", [])
            for part in pkgutil.iter_modules(folders):
                if part.name not in ("tests", "__main__", *without):
                    import_whole(f"{name}.{part.name}", without=without)
