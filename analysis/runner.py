"""The trusted side of the two jobs: set their limits, and check what they send back."""

import asyncio
import hashlib
import logging
import os
from collections import defaultdict
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from pydantic import TypeAdapter

from analysis.libraries import needs_science
from analysis.outcome import Mention, Outcome
from analysis.results import Dataset, File, Note, Problem, main_table, tables_in
from analysis.sandbox.client import MB, Limits, Sandbox, Stopped
from analysis.wholes import with_wholes

log = logging.getLogger(__name__)

LOAD, EXECUTE = "analysis.tables.job", "analysis.execute.job"
SCIENCE = "analysis.execute.science"
PACKING = 30


def check_size(size: int, limit_mb: int) -> None:
    if size > limit_mb * MB:
        raise Problem("file_too_large", limit=limit_mb)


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
        digest = await asyncio.to_thread(digest_of, source)
        return Dataset(**dict(loaded), path=target, choices=choices or {}, digest=digest)

    async def execute(
        self,
        code: str,
        datasets: Sequence[Dataset],
        now: datetime | None = None,
        sinks: Sequence[Path] = (),
        whole: Path | None = None,
    ) -> Outcome:
        """Run code on the files. Raises Problem at a limit.

        What it keeps goes to `sinks`, and all the rows of its result to `whole`.
        """
        job = SCIENCE if needs_science(code) else EXECUTE
        now = now or datetime.now().astimezone()
        outcome = await self._on_tables(job, {"code": code}, datasets, now, sinks, whole)
        return with_wholes(outcome, whole, datasets).model_copy(update={"now": now})

    async def mentions(self, question: str, datasets: Sequence[Dataset]) -> list[Mention]:
        """The cells of the main table that a question names."""
        if not main_table(datasets):
            return []
        return (await self._on_tables(EXECUTE, {"question": question}, datasets, None, ())).mentions

    async def _on_tables(
        self,
        job: str,
        task: dict[str, str],
        datasets: Sequence[Dataset],
        now: datetime | None,
        sinks: Sequence[Path],
        whole: Path | None = None,
    ) -> Outcome:
        main = main_table(datasets)
        request = task | {
            "parts": _parts(datasets),
            "main": main.name if main else "",
            "earlier": [name for each in datasets if each.is_earlier for name in _names(each)],
            "most_cells": self.most_cells,
            "now": (now or datetime.now().astimezone()).isoformat(),
            "orders": {each.name: each.order for each in tables_in(datasets) if each.order},
            "sources": len(datasets),
            "sinks": len(sinks),
            "seconds": self.seconds,
        }
        with ExitStack() as stack:
            files = [stack.enter_context(each.path.open("rb")).fileno() for each in datasets]
            mapped = sum(os.fstat(file).st_size for file in files)
            files += [stack.enter_context(each.open("xb")).fileno() for each in sinks]
            with suppress(OSError):  # a full disk costs the download, and not the answer
                files += [stack.enter_context(whole.open("xb")).fileno()] if whole else []
            memory = self.memory_mb * MB + mapped
            limits = Limits(self.seconds, memory, file_size=memory if sinks or whole else 0)
            try:
                return await self.sandbox.run(job, request, files, limits, EXECUTED)
            except Stopped as stopped:
                key = f"code_stopped_{stopped.reason}"
                raise Problem(key, seconds=self.seconds, memory=self.memory_mb) from stopped

    def _room(self, size: int) -> Limits:
        """Only the job finds out whether a file is packed, so allow for the usual packing."""
        most = self.max_file_mb * MB
        unpacked = min(most, PACKING * size)
        roomy = 64 * MB + 12 * unpacked
        return Limits(60 + unpacked / MB, self.memory_mb * MB + roomy, roomy, file_size=12 * most)


def digest_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:32]


def _names(file: File) -> list[str]:
    return [each.name for each in file.tables] + [each.name for each in file.members]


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
