"""The screen and the keyboard. Replies go to stdout; progress and prompts go to stderr."""

import asyncio
import itertools
import json
import os
import shutil
import stat
import sys
import time
from collections.abc import AsyncIterator, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from analysis.chart import Chart
from analysis.results import Note, Progress, unwatched
from bot.terminal.files import as_utf8
from cards import terminal as layout
from cards.reply import Reply
from cards.wording import clip, say, word

LEAVING = ("exit", "quit")
CLEAR_LINE = "\r\x1b[K"


@dataclass(frozen=True)
class Printer:
    as_json: bool
    folder: Path

    def show(self, reply: Reply) -> bool:
        """False if the reply is a failure."""
        paths = []
        try:
            for chart in reply.answer.charts if reply.answer else []:
                paths.append(self._save_chart(chart))
        except OSError as error:
            reply.problems.append(Note.of("chart_unsaved", why=str(error)))
        if self.as_json:
            print(json.dumps(layout.reply_json(reply, paths)), flush=True)
        else:
            print(layout.reply_text(reply, paths, width()), end="\n\n", flush=True)
        return reply.status != "failed" and not reply.has_problems

    def save_download(self, source: Path, name: str) -> Path:
        """Its own number gives way to the first that is free in the folder."""
        target = self._new_path(Path(name).stem.partition("-")[0], Path(name).suffix)
        return shutil.copyfile(source, target)

    def _save_chart(self, chart: Chart) -> Path:
        (path := self._new_path("chart", ".png")).write_bytes(chart.png)
        return path

    def _new_path(self, stem: str, suffix: str) -> Path:
        self.folder.mkdir(parents=True, exist_ok=True)
        paths = (self.folder.resolve() / f"{stem}-{n}{suffix}" for n in itertools.count(1))
        return next(path for path in paths if not path.exists())


def width() -> int:
    """A pipe or a file takes a table of any width."""
    return shutil.get_terminal_size((layout.ANY_WIDTH, 0)).columns


@contextmanager
def progress() -> Iterator[Progress]:
    """One line that shows the step and counts the seconds, and is wiped at the end."""
    if not sys.stderr.isatty():
        yield unwatched
        return
    steps: list[Note] = []
    ticking = asyncio.create_task(_tick(steps))
    try:
        yield steps.append
    finally:
        ticking.cancel()
        print(CLEAR_LINE, end="", file=sys.stderr, flush=True)


class Keyboard:
    """Or a pipe in its place. Nothing is read until a line is wanted."""

    def __init__(self) -> None:
        self.has_person = sys.stdin.isatty()
        self._lines = _typed() if self.has_person else _piped()
        self.unread: list[str] = []

    async def line(self) -> str | None:
        return self.unread.pop() if self.unread else await anext(self._lines, None)

    async def questions(self, given: Sequence[str]) -> AsyncIterator[str]:
        """Those that are given; or if there are none, those that are typed."""
        if given:
            for question in given:
                yield as_utf8(question)
            return
        if self.has_person:
            print(say("how_to_leave"), file=sys.stderr)
        while (line := await self.line()) is not None:
            if line.strip():
                yield line


async def _typed() -> AsyncIterator[str]:
    from prompt_toolkit import PromptSession, output  # slow to import

    session: PromptSession[str] = PromptSession(output=output.create_output(sys.stderr))
    while True:
        try:
            # Left to handle SIGINT, it would not give our own handler back.
            line = await session.prompt_async("> ", handle_sigint=False)
        except KeyboardInterrupt:
            continue
        except EOFError:
            return
        if line in LEAVING:
            return
        yield line


async def _piped() -> AsyncIterator[str]:
    """A blocking read of a pipe would hold up Ctrl+C, and the event loop cannot watch a file."""
    lines = asyncio.StreamReader(limit=sys.maxsize)
    if stat.S_IFMT(os.fstat(sys.stdin.fileno()).st_mode) in (stat.S_IFIFO, stat.S_IFSOCK):
        protocol = asyncio.StreamReaderProtocol(lines)
        await asyncio.get_running_loop().connect_read_pipe(lambda: protocol, sys.stdin)
    else:
        lines.feed_data(sys.stdin.buffer.read())
        lines.feed_eof()
    async for line in lines:
        yield line.decode("utf-8-sig", errors="replace")


async def _tick(steps: Sequence[Note]) -> None:
    started = time.monotonic()
    while True:
        await asyncio.sleep(0.1)
        if steps:
            step = layout.printable(clip(" ".join(word(steps[-1]).split()), 60))
            line = f"{CLEAR_LINE}{step} {time.monotonic() - started:.0f} s"
            print(line, end="", file=sys.stderr, flush=True)
