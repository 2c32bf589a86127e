"""The sandbox's entry to this package: run code the way a notebook runs a cell."""

import ast
import contextlib
import io
import traceback
import warnings
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd

from analysis import warming
from analysis.execute import charts
from analysis.execute.frames import Shelves
from analysis.execute.layout import is_drawing, lay_out

SCRIPT, LAST = "<code>", "<last expression>"
LONGEST_OUTPUT = 6000
LONGEST_ERROR = 600

# For a worker that can open no file: what pandas, NumPy and ordinary scripts import late.
LATE_IMPORTS = """
    _strptime bisect calendar collections csv dateutil decimal difflib encodings fractions heapq
    itertools json matplotlib.cm matplotlib.dates matplotlib.patheffects mpl_toolkits.axes_grid1
    numpy.char numpy.fft numpy.lib numpy.linalg numpy.ma numpy.polynomial numpy.random numpy.rec
    numpy.strings pandas.api pandas.core pandas.io.formats pandas.plotting pandas.tseries pprint
    pyarrow.acero random statistics string tabulate textwrap unicodedata zoneinfo
""".split()  # noqa: SIM905


def preload(sealed: bool) -> None:
    warnings.simplefilter("ignore")
    if sealed:
        warming.import_whole(*LATE_IMPORTS)
        warming.load_time_zones()
    # What the model reads must not lose columns to "...", or digits to an exponent.
    pd.set_option("display.max_columns", 40, "display.width", 200, "display.min_rows", 40)
    pd.set_option("display.float_format", "{:.12g}".format)
    charts.install()
    practice = "pd.Series(['a', 'b']).value_counts().plot.bar(title='t')"
    run({"code": practice, "parts": {}, "main": "", "most_cells": 1}, [])


def prepare() -> None:
    np.random.seed()  # or every worker would draw the fork server's numbers
    warming.start_arrow()
    charts.open_fonts()


def run(request: dict[str, Any], files: list[int]) -> dict[str, Any]:
    shelves = Shelves(request["parts"], files, request["main"])
    pd.read_csv = shelves.read_csv  # type: ignore[assignment]
    printed = io.StringIO()
    try:
        with contextlib.redirect_stdout(printed):
            text, value, table = _evaluate(request["code"], shelves, printed)
        outcome = {"text": text, **lay_out(value, table, request["most_cells"])}
        outcome["charts"] = charts.collect()
    except MemoryError:
        raise
    except BaseException as error:
        outcome = {"error": _describe(error, request["code"])}
    return outcome | {"printed": _clip(printed.getvalue()), "used": shelves.used()}


def _evaluate(code: str, shelves: Shelves, printed: io.StringIO) -> tuple[str, object, object]:
    """The sentence, value and table given to `answer`, or else the code's last expression."""
    answers: list[tuple[str, object, object]] = []

    def answer(text: object, value: object = None, table: object = None) -> None:
        if answers:
            raise RuntimeError("call answer() only once, with the whole reply")
        answers.append((text, value, table) if isinstance(text, str) else ("", text, table))

    tree = ast.parse(code, SCRIPT)
    names = {"__name__": "__main__", "pd": pd, "np": np, "plt": plt}
    names |= {"answer": answer, **shelves.by_name}
    if shelves.main and _reads_df(tree):
        names["df"] = shelves.tables[shelves.main]
    last = tree.body[-1] if tree.body else None
    if isinstance(last, ast.Expr):
        target = ast.Name(LAST, ast.Store())
        tree.body[-1] = ast.copy_location(ast.Assign([target], last.value), last)
    exec(compile(ast.fix_missing_locations(tree), SCRIPT, "exec"), names)
    value = names.get(LAST)
    if (value is None or is_drawing(value)) and not printed.getvalue():
        value = names.get("result")  # where small models are used to leaving it
    return answers[0] if answers else ("", value, None)


def _reads_df(tree: ast.Module) -> bool:
    """False for code that starts by setting its own `df`: the newest file is then no source."""
    for statement in tree.body:
        uses = [n for n in ast.walk(statement) if isinstance(n, ast.Name) and n.id == "df"]
        if uses:
            sets = isinstance(statement, ast.Assign) and uses == statement.targets
            return not sets
    return False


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
