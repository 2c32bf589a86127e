"""Get all the cells of an answer's table, in the form that the writer takes."""

import asyncio
import json
import logging
import os
import uuid
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

from pydantic import TypeAdapter

from analysis.data import Data
from analysis.export.order import Cells, Heading
from analysis.results import COLUMNS_BEHIND, LONGEST_CELL, Problem, Table, Whole
from analysis.runner import Runner
from analysis.sandbox.client import MB, Limits, Stopped
from bot.storage.files import Files
from cards.content import heading
from cards.numbers import is_label

log = logging.getLogger(__name__)

EXPORT = "analysis.export.job"
SECONDS = 120


class Unpacked(Data):
    headings: list[tuple[str, str]]
    """Each column's name and unit."""
    row_count: int


UNPACKED = TypeAdapter(Unpacked)


@dataclass(frozen=True)
class Tables:
    runner: Runner
    files: Files
    stored: Path
    """The conversation's folder."""
    work: Path

    async def whole(self, table: Table, *, is_behind: bool = False) -> Cells:
        """Raises Problem rather than give a part."""
        key = "download_gone" if table.whole else "export_not_stored"
        try:
            if table.whole:
                return await self._unpack(table.whole, table.row_count)
        except FileNotFoundError:
            pass
        except Stopped as stopped:
            log.warning("Unpacking %d rows stopped: %s", table.row_count, stopped)
            key = "export_failed"
        if _is_cut(table) or (is_behind and len(table.columns) >= COLUMNS_BEHIND):
            raise Problem(key)
        return await self.as_shown(table)

    async def as_shown(self, table: Table) -> Cells:
        """What the reply itself holds, in which dates are only text."""
        path, units = self.new_path(), table.column_units
        line = json.dumps(list(zip(*table.rows, strict=True))) if table.rows else ""
        await asyncio.to_thread(path.write_text, line)
        headings = list(map(_heading, table.columns, units))
        return Cells(headings=headings, path=str(path), row_count=len(table.rows))

    def new_path(self) -> Path:
        return self.work / uuid.uuid4().hex

    async def _unpack(self, whole: Whole, row_count: int) -> Cells:
        path, places = self.new_path(), list(filter(None, [whole.rows, whole.source]))
        request = {"spans": [each.span.model_dump() for each in places]}
        stored = [self.stored / each.stored_as for each in places]
        await asyncio.to_thread(self.files.fetch, stored)
        with ExitStack() as stack:
            opened = [stack.enter_context(each.open("rb")) for each in stored]
            files = [each.fileno() for each in (stack.enter_context(path.open("xb")), *opened)]
            room = self.runner.memory_mb * MB + 3 * sum(os.fstat(file).st_size for file in files)
            limits = Limits(SECONDS, room, file_size=2 * room)
            found = await self.runner.sandbox.run(EXPORT, request, files, limits, UNPACKED)
        if found.row_count != row_count:
            raise Stopped("crash", "another number of rows")
        headings = [_heading(*each) for each in found.headings]
        return Cells(headings=headings, path=str(path), row_count=row_count)


def _is_cut(table: Table) -> bool:
    texts = (cell for row in table.rows for cell in row if isinstance(cell, str))
    return len(table.rows) < table.row_count or any(len(text) >= LONGEST_CELL for text in texts)


def _heading(name: str, unit: str) -> Heading:
    return Heading(text=heading(name, unit), unit=unit, is_label=is_label(name))
