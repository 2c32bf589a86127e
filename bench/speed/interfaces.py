"""The wide table: every feature through every interface, beside plain pandas."""

import shutil
import sys
import time
from collections import defaultdict
from contextlib import ExitStack, contextmanager, nullcontext
from functools import partial
from itertools import pairwise
from statistics import median

import matplotlib
from playwright.sync_api import sync_playwright

from bench.speed import pairs
from bench.speed.files import KINDS
from bench.speed.report import markdown, verdict
from bench.speed.stage import Member, Stage
from bench.speed.work import TABLE, says
from tests.standins.program import COMMAND, NO_CREDENTIALS
from tests.standins.teams import Thread

INPUTS = ["csv", "wide", "text-heavy", "shift-jis", "xlsx"]
TINY, TURNS = 50, 20
METHOD = f"""Medians in ms, without the model's delay, with results checked equal. The fixed cost is
Sheetmate's time for the same work on {TINY} rows, and the goal is pandas' time plus that. Growth is
the rise in time from the size before, over the rise in rows: it is to be 1 at most."""


@contextmanager
def browser(stage):
    with stage.bot(**NO_CREDENTIALS) as site, sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.on("dialog", lambda dialog: dialog.accept())
        page.goto(site.address)
        yield page


INTERFACES = {
    "teams": (Stage.bot, pairs.through_teams),
    "browser": (browser, pairs.in_the_browser),
    "terminal": (nullcontext, pairs.in_the_terminal),
}


def features(stage):
    """Every feature through every interface, on each kind of input."""
    matplotlib.use("agg")
    with ExitStack() as stack:
        opened = {x: stack.enter_context(INTERFACES[x][0](stage)) for x in stage.options.through}

        def each_pair(case, rounds):
            for _ in range(rounds):
                for interface, means in opened.items():
                    for name, *pair in INTERFACES[interface][1](case, means):
                        yield f"{interface.title()}: {name}", *pair

        measure(stage, each_pair(pairs.Case(stage, "csv", TINY), 1))  # to warm both sides
        for kind in filter(INPUTS.__contains__, stage.options.inputs):
            yield f"### {kind}"
            yield compare(stage, kind, each_pair)
    yield METHOD


def history(stage):
    """A follow-up after twenty turns."""
    with stage.bot() as bot:

        def each_pair(case, rounds):
            member, stage.model.delay = Member(Thread(stage, bot)), 0
            for turn in range(TURNS):
                pairs.in_thread(member, TABLE, None if turn else case.file)
            stage.model.delay = stage.options.delay
            case.plain(TABLE, file=case.file)
            pair = partial(pairs.in_thread, member, TABLE), partial(case.plain, TABLE)
            return [(f"Teams: a table after {TURNS} turns", *pair)] * rounds

        yield compare(stage, "csv", each_pair)
    yield METHOD


def start_up(stage):
    """Starting up, beside importing pandas."""

    def listening():
        started = time.monotonic()
        with stage.bot():
            return time.monotonic() - started

    works = {
        "`--help`": lambda: pairs.run(stage, COMMAND, "--help")[0],
        "`serve`, until it listens": listening,
        "pandas": lambda: pairs.run(stage, sys.executable, "-c", "import pandas")[0],
    }
    runs = [[work() * 1000 for work in works.values()] for _ in range(stage.options.rounds + 1)]
    *ours, theirs = map(median, zip(*runs[1:], strict=True))
    rows = [[name, ms, theirs, ms / theirs] for name, ms in zip(works, ours, strict=False)]
    yield markdown(["Work", "Sheetmate, ms", "`import pandas`, ms", "Ratio"], rows)
    yield "These are fixed costs, and have no goal."


def compare(stage, kind, each_pair):
    scaled = [int(rows * KINDS[kind].share) for rows in stage.options.rows]
    sizes, rounds = sorted({TINY, *(max(rows, 2 * TINY) for rows in scaled)}), stage.options.rounds
    times = {n: measure(stage, each_pair(pairs.Case(stage, kind, n), rounds)) for n in sizes}
    table = []
    for fewer, rows in pairwise(sizes):
        for name, (ours, theirs) in times[rows].items():
            allowed = theirs + times[TINY][name][0]
            growth = ours / times[fewer][name][0] / (rows / fewer)
            is_met = verdict(ours <= allowed and growth <= 1)
            table.append([name, rows, ours, theirs, allowed, ours / allowed, growth, is_met])
    headings = ["Work", "Rows", "Sheetmate", "Pandas", "Goal", "Ratio to goal", "Growth", "Result"]
    return markdown(headings, table)


def measure(stage, each_pair):
    times = defaultdict(list)
    for name, ours, theirs in each_pair:
        time.sleep(0.2)  # people pause between questions, and the next worker is forked meanwhile
        stage.model.play()
        seconds, text = ours()
        seconds -= stage.model.seconds
        time.sleep(0.2)
        their_seconds, result = theirs()
        assert says(text, result), f"{name}: {text}"
        times[name].append((seconds * 1000, their_seconds * 1000))
    return {name: [*map(median, zip(*runs, strict=True))] for name, runs in times.items()}
