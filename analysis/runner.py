"""The trusted side of the two jobs: set their limits, and check what they send back."""

import asyncio
import logging
import os
import struct
from collections import defaultdict
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from pydantic import AfterValidator, Field, JsonValue, TypeAdapter

from analysis.chart import MOST_CHARTS, MOST_PIXELS, Chart
from analysis.data import Data
from analysis.results import Answer, Dataset, File, Note, Problem, Source, Table, main_table
from analysis.sandbox.client import MB, Limits, Sandbox, Stopped

log = logging.getLogger(__name__)

LOAD, EXECUTE = "analysis.tables.job", "analysis.execute.job"
PACKING = 30
PNG_START = b"\x89PNG\r\n\x1a\n\x00\x00\x00\rIHDR"


def check_size(size: int, limit_mb: int) -> None:
    if size > limit_mb * MB:
        raise Problem("file_too_large", limit=limit_mb)


def _fit_to_show(chart: Chart) -> Chart:
    header = chart.png[:24].ljust(24)
    if not header.startswith(PNG_START) or max(struct.unpack(">II", header[16:])) > MOST_PIXELS:
        raise ValueError("not a PNG that a card can hold")
    return chart


def _rectangular(table: Table) -> Table:
    if any(len(row) != len(table.columns) for row in table.rows):
        raise ValueError("rows and columns differ")
    return table


class Outcome(Data):
    """What one run of code did. The code can forge all of it, so every part is bounded."""

    text: str = ""
    value: JsonValue = None
    table: Annotated[Table, AfterValidator(_rectangular)] | None = None
    charts: list[Annotated[Chart, AfterValidator(_fit_to_show)]] = Field([], max_length=MOST_CHARTS)
    printed: str = Field("", max_length=10_000)
    error: str = Field("", max_length=20_000)
    used: list[str] = []

    @property
    def is_final(self) -> bool:
        """Output printed beside a chart still needs putting into words."""
        has_result = bool(self.text) or self.value is not None or self.table is not None
        return has_result or (bool(self.charts) and not self.printed.strip())

    def answer(self, code: str, datasets: Sequence[Dataset]) -> Answer:
        sources = []
        for each in datasets:
            rows: dict[str, int | None] = dict.fromkeys(member.name for member in each.members)
            rows |= {table.name: table.row_count for table in each.tables}
            used = (name for name in rows if name in self.used)
            sources += [Source(name=n, version=each.path.stem, row_count=rows[n]) for n in used]
        return Answer(
            text=self.text,
            value=self.value,
            table=self.table,
            charts=self.charts,
            code=code,
            sources=sources,
        )


LOADED: TypeAdapter[File | Note] = TypeAdapter(File | Note)
EXECUTED = TypeAdapter(Outcome)


@dataclass(frozen=True)
class Runner:
    sandbox: Sandbox
    seconds: int
    memory_mb: int
    max_file_mb: int
    max_columns: int
    most_cells: int
    """A longer result is cut to its first rows."""
    first_rows: int | None = 3
    """How many a table's profile holds; or all."""

    async def load(
        self,
        name: str,
        source: Path,
        target: Path,
        choices: dict[str, list[str]] | None = None,
    ) -> Dataset:
        """Parse `source` into `target`."""
        request = {
            "name": name,
            "choices": choices or {},
            "rows": self.first_rows,
            "max_file_mb": self.max_file_mb,
            "max_columns": self.max_columns,
        }
        with source.open("rb") as reading:
            size = os.fstat(reading.fileno()).st_size
            check_size(size, self.max_file_mb)
            with target.open("xb") as writing:
                files = [reading.fileno(), writing.fileno()]
                try:
                    loaded = await self.sandbox.run(LOAD, request, files, self._room(size), LOADED)
                except Stopped as stopped:
                    log.warning("Reading %d bytes stopped: %s", size, stopped)
                    loaded = Note.of("reading_failed" if stopped.detail else "reading_stopped")
        if isinstance(loaded, Note):
            await asyncio.to_thread(target.unlink)
            raise Problem.of(loaded.about(name))
        return Dataset(**dict(loaded), path=target, choices=choices or {})

    async def execute(self, code: str, datasets: Sequence[Dataset]) -> Outcome:
        """Run code on the files. Raises Problem at a limit."""
        main = main_table(datasets)
        request = {
            "code": code,
            "parts": _parts(datasets),
            "main": main.name if main else "",
            "most_cells": self.most_cells,
        }
        with ExitStack() as stack:
            files = [stack.enter_context(each.path.open("rb")).fileno() for each in datasets]
            mapped = sum(os.fstat(file).st_size for file in files)
            limits = Limits(self.seconds, self.memory_mb * MB + mapped)
            try:
                return await self.sandbox.run(EXECUTE, request, files, limits, EXECUTED)
            except Stopped as stopped:
                key = f"code_stopped_{stopped.reason}"
                raise Problem(key, seconds=self.seconds, memory=self.memory_mb) from stopped

    def _room(self, size: int) -> Limits:
        """Only the job finds out whether a file is packed, so allow for the usual packing."""
        most = self.max_file_mb * MB
        unpacked = min(most, PACKING * size)
        roomy = 64 * MB + 12 * unpacked
        return Limits(60 + unpacked / MB, self.memory_mb * MB + roomy, roomy, file_size=12 * most)


def _parts(datasets: Sequence[Dataset]) -> dict[str, dict[str, tuple[int, int, int]]]:
    """For each name that the code sees: where its parts lie, as a file's number, start and size."""
    parts: dict[str, dict[str, tuple[int, int, int]]] = defaultdict(dict)
    for number, dataset in enumerate(datasets):
        spans = [("files", member.name, member.span) for member in dataset.members]
        spans += [("tables", table.name, table.span) for table in dataset.tables]
        spans += [("set_aside", t.name, t.set_aside) for t in dataset.tables if t.set_aside]
        for kind, name, span in spans:
            parts[kind][name] = (number, span.start, span.size)
    return parts
