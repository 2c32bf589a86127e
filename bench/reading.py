"""Time the reading of large files, and watch its memory: `python -m bench.reading [NAME...]`."""

import asyncio
import gzip
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import numpy as np
import pandas as pd
from tabulate import tabulate

from analysis.results import Problem
from bot.settings import Settings
from bot.wiring import new_runner

MILLION, ROUNDS = 10**6, 3


def orders(rows):
    random = np.random.default_rng(rows)
    columns = {
        "order": np.arange(rows) + 100_000,
        "date": np.datetime64("2025-01-01") + random.integers(0, 730, rows),
        "region": random.choice(["North", "South", "East", "Zürich"], rows),
        "product": random.choice([f"P{n}" for n in range(500)], rows),
        "units": random.integers(1, 20, rows),
        "revenue": random.uniform(5, 40_000, rows).round(2),
    }
    return pd.DataFrame(columns)


def plain(frame, path):
    frame.to_csv(path, index=False)


def report(frame, path):
    """As a German program saves it, with a title, gaps and a total."""
    marks = str.maketrans(",.", ".,")
    money = [
        f"{amount:,.2f} €".translate(marks) for amount in [*frame.revenue, frame.revenue.sum()]
    ]
    options = {"index": False, "sep": ";", "date_format": "%d.%m.%Y", "lineterminator": "\r\n"}
    body = (
        frame.assign(revenue=money[:-1]).to_csv(**options).replace(" €\r\n1000", " €\r\n\r\n1000")
    )
    total = f"Summe;;;;{frame.units.sum()};{money[-1]}\r\n"
    path.write_bytes(f"Umsatz\r\n\r\n{body}{total}".encode("cp1252"))


def digits(frame, path):
    """The worst case for memory: each cell is two bytes in the file, and eight as a number."""
    pd.DataFrame({f"q{n}": (frame.order * n) % 7 for n in range(1, 13)}).to_csv(path, index=False)


def bomb(_, path):
    path.write_bytes(gzip.compress(b"1,2\n" * 2**24) * 160)


CASES = {
    "CSV": (plain, [MILLION, 10 * MILLION]),
    "Report": (report, [MILLION, 10 * MILLION]),
    "Digits": (digits, [MILLION, 10 * MILLION]),
    "gzip": (lambda f, path: f.to_csv(path, index=False, compression="gzip"), [MILLION]),
    "Parquet": (lambda f, path: f.to_parquet(path), [MILLION, 5 * MILLION]),
    "JSONL": (
        lambda f, path: f.to_json(path, orient="records", lines=True, date_format="iso"),
        [MILLION // 10, MILLION],
    ),
    "xlsx": (
        lambda f, path: f.to_excel(path, index=False, engine="openpyxl"),
        [MILLION // 10, MILLION],
    ),
    "Bomb": (bomb, [0]),
}


def largest_worker():
    """The highest resident size, in MB, among the processes that the sandbox has forked."""

    def children(pid):
        return [
            n for f in Path(f"/proc/{pid}/task").glob("*/children") for n in f.read_text().split()
        ]

    sizes = [0]
    with suppress(OSError, IndexError):  # it has just ended
        for worker in (pid for server in children("self") for pid in children(server)):
            status = Path(f"/proc/{worker}/status").read_text()
            sizes.append(int(status.split("VmHWM:")[1].split()[0]) / 1000)
    return max(sizes)


async def measure(runner, source, rows):
    target, peak, started = source.with_name("target"), 0, time.perf_counter()
    loading = asyncio.create_task(runner.load("file", source, target))
    while not (await asyncio.wait([loading], timeout=0.01))[0]:
        peak = max(peak, largest_worker())
    seconds = time.perf_counter() - started
    try:
        table = loading.result().main_table
        assert table.row_count == rows and sum(c.type == "text" for c in table.columns) <= 2
        target.unlink()
    except Problem as problem:
        assert (rows, problem.note.key) == (0, "unpacked_too_large")
    return seconds, peak


async def main(names):
    runner, results = new_runner(Settings(max_file_mb=500)), []
    with tempfile.TemporaryDirectory() as folder:
        async with runner.sandbox:
            for name in names:
                write, sizes = CASES[name]
                for rows in sizes:
                    write(orders(rows), source := Path(folder, "source"))
                    runs = [await measure(runner, source, rows) for _ in range(ROUNDS)]
                    seconds, peak = np.median(runs, axis=0)
                    size = source.stat().st_size / MILLION  # noqa: ASYNC240
                    results.append(
                        [name, f"{rows:,}", round(size), seconds, round(peak), peak / size]
                    )
    headings = ["File", "Rows", "MB", "Seconds", "Peak MB", "Peak / size"]
    print(tabulate(results, headings, "github", floatfmt=".1f"))


if __name__ == "__main__":
    asyncio.run(main(sys.argv[1:] or CASES))
