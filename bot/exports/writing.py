"""Run the process that writes CSV and xlsx. It is given only plain cells, and no settings."""

import asyncio
import json
import logging
import os
import sys
from asyncio.subprocess import DEVNULL, PIPE
from contextlib import suppress
from pathlib import Path

from analysis.export.order import Order, Page
from analysis.results import Problem
from cards.wording import say

log = logging.getLogger(__name__)

MOST_CELLS = 20_000_000  # of a workbook, which takes some minutes to write
SECONDS = 600


async def write(target: Path, pages: list[Page]) -> None:
    if target.suffix == ".xlsx" and sum(map(size_of, pages)) > MOST_CELLS:
        raise Problem("export_too_large", limit=MOST_CELLS)
    words = {"goes_on": say("export_goes_on"), "long_texts": say("export_long_texts")}
    order = json.dumps(Order(target=str(target), pages=pages, words=words)).encode()
    process = await asyncio.create_subprocess_exec(
        *(sys.executable, "-P", "-m", "analysis.export.writer"),
        stdin=PIPE,
        stdout=DEVNULL,
        stderr=DEVNULL,  # a traceback may quote a cell
        env={"PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path)), "PYTHONUTF8": "1"},
    )
    try:
        with suppress(TimeoutError):
            await asyncio.wait_for(process.communicate(order), SECONDS)
    finally:
        if process.returncode is None:
            process.kill()
            await process.wait()
    if process.returncode:
        log.warning("Writing %s ended with status %d", target.name, process.returncode)
        raise Problem("export_failed")


def size_of(page: Page) -> int:
    return cells["row_count"] * len(cells["headings"]) if (cells := page["cells"]) else 0
