"""The sandbox's entry to this package: run code, and report what it gave and how."""

import contextlib
import io
import os
import time
import traceback
import warnings
from collections.abc import Iterator
from datetime import datetime
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd

from analysis import warming
from analysis.execute import charts, wholes
from analysis.execute.cell import SCRIPT, Cell
from analysis.execute.frames import Shelves
from analysis.execute.mentions import mentioned
from analysis.sandbox import DISK_FULL

LONGEST_OUTPUT = 6000
LONGEST_ERROR = 600
TIME_FOR_WHOLES = 0.75  # of the limit: any later, storing them could cost the answer
NAMES: dict[str, Any] = {"pd": pd, "np": np, "plt": plt}

# For a worker that can open no file: what pandas, NumPy and ordinary scripts import late.
LATE_IMPORTS = """
    _strptime bisect calendar collections contourpy csv dateutil decimal difflib encodings fractions
    heapq
    itertools json matplotlib.cm matplotlib.dates matplotlib.patheffects mpl_toolkits.axes_grid1
    numpy.char numpy.fft numpy.lib numpy.linalg numpy.ma numpy.polynomial numpy.random numpy.rec
    numpy.strings pandas.api pandas.core pandas.io.formats pandas.plotting pandas.tseries pprint
    pyarrow.acero random statistics string tabulate textwrap unicodedata zoneinfo
""".split()  # noqa: SIM905
PRACTICE_TABLE = """
import pyarrow
rows = pyarrow.table({'s': ['a', 'b'], 'n': [1.5, 2.0]}).to_pandas(use_threads=False)
rows[rows.s != 'c'].groupby('s')['n'].sum().sort_values()
"""
PRACTICE_CHART = "s = pd.Series(['a', 'b']); s[s == 'c']; s.value_counts().plot.bar(title='t')"
HEAP_MB = 48


def preload(sealed: bool) -> None:
    warnings.simplefilter("ignore")
    if sealed:
        warming.import_whole(*LATE_IMPORTS)
        warming.load_time_zones()
    # What the model reads must not lose columns to "...", or digits to an exponent.
    pd.set_option("display.max_columns", 40, "display.width", 200, "display.min_rows", 40)
    pd.set_option("display.float_format", "{:.12g}".format)
    np.set_printoptions(legacy="1.25")  # a list of numbers, not of np.float64(...)
    charts.install()
    _practise(PRACTICE_TABLE)
    _practise(PRACTICE_CHART)


def prepare(sealed: bool) -> None:
    np.random.seed()  # or every worker would draw the fork server's numbers
    warming.start_arrow()
    if sealed:
        charts.open_fonts()


def rehearse() -> Iterator[None]:
    """A new process pays for each page of memory that it first writes to."""
    for code in (PRACTICE_TABLE, PRACTICE_CHART):
        _practise(code)
        yield
    [b"." * (8 << 20) for _ in range(HEAP_MB // 8)]  # the allocator keeps what is freed


def _practise(code: str) -> None:
    request = {"code": code, "parts": {}, "main": "", "most_cells": 20, "sinks": 0, "sources": 0}
    run(request | {"now": "2000-01-01T00:00Z", "earlier": [], "orders": {}, "seconds": 1}, [])


def run(request: dict[str, Any], files: list[int]) -> dict[str, Any]:
    """After the `sources` come the `sinks` for kept tables, and perhaps one for the whole result.

    A `question` runs no code.
    """
    deadline = time.monotonic() + TIME_FOR_WHOLES * request["seconds"]
    sources, now = request["sources"], datetime.fromisoformat(request["now"])
    sinks, spare = files[sources:][: request["sinks"]], files[sources + request["sinks"] :]
    shelves = Shelves(request, files[:sources])
    if "question" in request:
        return {"mentions": mentioned(request["question"], shelves.tables[shelves.main])}
    pd.read_csv = shelves.read_csv  # type: ignore[assignment]
    _set_clock(now)
    cell = Cell(NAMES | {"today": pd.Timestamp(now.date())}, shelves, sinks)
    printed = io.StringIO()
    try:
        with contextlib.redirect_stdout(printed):
            cell.run(request["code"])
        outcome = cell.result(request["most_cells"], has_printed=bool(printed.getvalue()))
        outcome["charts"] = charts.collect()
    except MemoryError:
        raise
    except BaseException as error:
        if isinstance(error, OSError) and error.errno in DISK_FULL:
            raise
        outcome = {"error": _describe(error, request["code"])}
    outcome |= cell.workings() | {"printed": _clip(printed.getvalue()), "used": shelves.used()}
    if spare and "error" not in outcome:
        outcome["written"] = wholes.write(cell.wholes, spare[0], deadline)
    return outcome


def _set_clock(now: datetime) -> None:
    """So that `date.today()` is the asker's. POSIX counts hours westwards, and needs no file."""
    offset = f"{now:%z}"
    os.environ["TZ"] = f"ASKER{'-' if offset[0] == '+' else '+'}{offset[1:3]}:{offset[3:5]}"
    time.tzset()


def _describe(error: BaseException, code: str) -> str:
    """The error, and the line of the code that met it."""
    text = "".join(traceback.format_exception_only(error)).strip()[:LONGEST_ERROR]
    frames = traceback.walk_tb(error.__traceback__)
    lines = [line for frame, line in frames if frame.f_code.co_filename == SCRIPT]
    if not lines:
        return text
    return f"{text}\nat line {lines[-1]}: {code.splitlines()[lines[-1] - 1].strip()}"


def _clip(output: str) -> str:
    if len(output) <= LONGEST_OUTPUT:
        return output
    half = LONGEST_OUTPUT // 2
    return f"{output[:half]}\n[... output cut ...]\n{output[-half:]}"
