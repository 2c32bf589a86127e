"""Reading alone, in the sandbox: its time and its memory, for each kind of file."""

import asyncio
import os
import time

import numpy as np
import pandas as pd

from analysis.results import Problem
from bench.speed.files import KINDS
from bench.speed.processes import children, family, megabytes
from bench.speed.report import goal, goals, markdown, verdict
from bot.settings import Settings
from bot.wiring import new_runner

MOST_ROUNDS = 3
BULKY = ["csv", "wide", "text-heavy", "shift-jis"]  # ten times these is too large to be read
METHOD = """The peak is the reading process's highest resident size, libraries included. Pandas is
told the encoding, the separator and the layout, and checks nothing."""


def memory(stage):
    """The memory that ten times the large file takes to load."""
    rows = stage.options.rows[-1] * 10
    size = stage.file(rows, "narrow").stat().st_size / 10**6
    ((_, peak, _),) = asyncio.run(read(stage, [("narrow", rows)], rounds=1))
    yield goals([goal(f"Peak for {rows:,} rows, MB", peak, "the file", size, 4)])


def formats(stage):
    """Reading each kind of file, large and ten times as large."""
    cases = dict.fromkeys(
        (kind, int(stage.options.rows[-1] * times * KINDS[kind].share))
        for kind in stage.options.inputs
        for times in ((1,) if kind in BULKY else (1, 10))
    )
    results = asyncio.run(read(stage, cases, min(stage.options.rounds, MOST_ROUNDS)))
    table, smaller = [], {}
    for (kind, rows), (seconds, peak, theirs) in zip(cases, results, strict=True):
        size = stage.file(rows, kind).stat().st_size / 10**6
        theirs = theirs if rows else ""
        growth = seconds / smaller[kind] if kind in smaller else ""
        smaller[kind] = seconds
        speed = [seconds, theirs, theirs and seconds / theirs]
        linear = growth and verdict(growth <= 11)
        table.append([kind, rows, size, *speed, peak, peak / size, growth, linear])
    headings = ["File", "Rows", "MB", "Seconds", "Pandas", "Ratio", "Peak, MB", "Peak / size"]
    yield markdown([*headings, "Growth for 10x", "≤ 10x, give or take a tenth"], table)
    yield METHOD


def by_pandas(kind, file, rows):
    started = time.perf_counter()
    assert not rows or len(eval(KINDS[kind].read, {"pd": pd, "file": file})) == rows
    return time.perf_counter() - started


async def read(stage, cases, rounds):
    """For each, the medians of its seconds, its peak and pandas' seconds."""
    runner, results = new_runner(Settings(_env_file=None)), []
    async with runner.sandbox:
        for kind, rows in cases:
            source, target = stage.file(rows, kind), stage.folder / "target"
            runs = [
                (*await measure(runner, source, target, rows), by_pandas(kind, source, rows))
                for _ in range(rounds)
            ]
            results.append(np.median(runs, axis=0))
    return results


async def measure(runner, source, target, rows):
    peak, started = 0, time.perf_counter()
    loading = asyncio.create_task(runner.load(source.name, source, target))
    while not (await asyncio.wait([loading], timeout=0.01))[0]:
        workers = [pid for server in children(os.getpid()) for pid in family(server)[1:]]
        peak = max([peak, *(megabytes(pid, "VmHWM") for pid in workers)])
    seconds = time.perf_counter() - started
    try:
        table = loading.result().main_table
        assert table.row_count == rows and sum(c.type == "text" for c in table.columns) <= 4
        target.unlink()
    except Problem as problem:
        assert (rows, problem.note.key) == (0, "unpacked_too_large")
    return seconds, peak
