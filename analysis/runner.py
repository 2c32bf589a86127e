"""The trusted side of the two jobs: set their limits, and check what they send back."""

import asyncio
import hashlib
import logging
import os
from collections import defaultdict
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter

from analysis.libraries import needs_science
from analysis.loaded import is_reading_of, lies_within
from analysis.meter import meter
from analysis.outcome import Mention, Outcome
from analysis.results import Dataset, File, Note, Problem, main_table, tables_in
from analysis.sandbox.attempts import created, delete, once_more_if_killed
from analysis.sandbox.client import MB, Limits, Reason, Sandbox, Stopped
from analysis.wholes import with_wholes

log = logging.getLogger(__name__)

LOAD, EXECUTE = "analysis.tables.job", "analysis.execute.job"
SCIENCE = "analysis.execute.science"
PACKING = 30
OTHER_VALUES = 200_000  # in a reply, beside its result: workings, and the profiles of kept tables
LONGEST_TEXT = 100_000
UNFIT = "the reply does not fit the job"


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
        digest: str = "",
    ) -> Dataset:
        """Parse `source` into `target`, which is not left behind if that fails."""
        request = {
            "name": name,
            "choices": choices or {},
            "rows": self.first_rows,
            "max_file_mb": self.max_file_mb,
            "max_columns": self.max_columns,
        }
        size = (await asyncio.to_thread(source.stat)).st_size
        check_size(size, self.max_file_mb)
        loop = asyncio.get_running_loop()
        hashing = loop.run_in_executor(None, lambda: digest or digest_of(source))
        try:
            loaded = await self._read_in_least_room(request, source, target, size)
        except Stopped as stopped:
            log.warning("Reading %d bytes stopped: %s", size, stopped)
            passing = {"disk": "disk_full", "killed": "reading_cut_off"}.get(stopped.reason)
            loaded = Note.of(passing or ("reading_failed" if stopped.detail else "reading_stopped"))
        if isinstance(loaded, Note):
            raise Problem.of(loaded.about(name))
        return Dataset(**dict(loaded), path=target, choices=choices or {}, digest=await hashing)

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

    async def _read_in_least_room(
        self, request: dict[str, Any], source: Path, target: Path, size: int
    ) -> File | Note:
        """Memory that a run may take is held back from the others, and few files need much."""
        ample = self._room(size)
        modest = replace(ample, memory=256 * MB + 40 * size)
        if modest.memory < min(ample.memory, self.sandbox.memory):
            try:
                loaded = await once_more_if_killed(self._read, request, source, target, modest)
            except Stopped as stopped:
                if stopped.reason not in ("memory", "crash"):  # short of it, some libraries abort
                    raise
            else:
                failures = [loaded] if isinstance(loaded, Note) else loaded.unread
                if all(each.key != "file_is_damaged" for each in failures):  # and some say this
                    return loaded
                delete(target)
        return await once_more_if_killed(self._read, request, source, target, ample)

    async def _read(
        self, request: dict[str, Any], source: Path, target: Path, limits: Limits
    ) -> File | Note:
        with source.open("rb") as reading, created(target) as writing:
            files = [reading.fileno(), writing]
            loaded = await self.sandbox.run(LOAD, request, files, limits, LOADED, "read")
            if not is_reading_of(loaded, request["name"], os.fstat(writing).st_size):
                raise _refused("crash", UNFIT)
        if isinstance(loaded, Note):
            delete(target)
        return loaded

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
        try:
            return await once_more_if_killed(self._run, job, request, datasets, sinks, whole)
        except Stopped as stopped:
            if stopped.reason == "disk":
                raise Problem("disk_full") from None
            reason = "crash" if stopped.reason == "killed" else stopped.reason
            memory = min(self.memory_mb, self.sandbox.memory // MB)
            key = f"code_stopped_{reason}"
            raise Problem(key, seconds=self.seconds, memory=memory) from stopped

    async def _run(
        self,
        job: str,
        request: object,
        datasets: Sequence[Dataset],
        sinks: Sequence[Path],
        whole: Path | None,
    ) -> Outcome:
        with ExitStack() as stack:
            files = [stack.enter_context(each.path.open("rb")).fileno() for each in datasets]
            mapped = sum(os.fstat(file).st_size for file in files)
            files += (keeping := [stack.enter_context(created(each)) for each in sinks])
            with suppress(OSError, Stopped):  # a full disk costs the download, and not the answer
                files += [stack.enter_context(created(whole))] if whole else []
            memory = self.memory_mb * MB + mapped
            limits = Limits(
                self.seconds,
                memory,
                file_size=memory if sinks or whole else 0,
                reply_values=OTHER_VALUES + 4 * self.most_cells,
            )
            outcome = await self.sandbox.run(job, request, files, limits, EXECUTED)
            spans = [each.tables[0].span for each in outcome.kept]
            sizes = [os.fstat(file).st_size for file in keeping]
            if len(spans) > len(sizes) or not all(map(lies_within, spans, sizes)):
                raise _refused("crash", UNFIT)
            if any(len(x) > LONGEST_TEXT for x in (outcome.text, outcome.value) if type(x) is str):
                raise _refused("output")
            return outcome

    def _room(self, size: int) -> Limits:
        """Only the job finds out whether a file is packed, so allow for the usual packing."""
        most = self.max_file_mb * MB
        unpacked = min(most, PACKING * size)
        roomy = 64 * MB + 12 * unpacked
        reply = roomy if self.first_rows is None else min(roomy, 128 * MB)  # the bot holds it
        return Limits(60 + unpacked / MB, self.memory_mb * MB + roomy, reply, file_size=12 * most)


def _refused(reason: Reason, detail: str = "") -> Stopped:
    meter().stops[reason] += 1
    return Stopped(reason, detail)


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
