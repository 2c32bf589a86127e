"""What one run of code did. The code can forge all of it, so every part is checked."""

import re
import struct
import zlib
from collections.abc import Sequence
from datetime import datetime
from typing import Annotated, Literal

from pydantic import AfterValidator, Field, JsonValue

from analysis.chart import MOST_CHARTS, MOST_PIXELS, Chart
from analysis.data import Data
from analysis.loaded import LONGEST_UNIT, MOST_ROWS, is_sound
from analysis.percentages import with_percentages
from analysis.results import Answer, Dataset, File, Note, Source, Span, Table
from analysis.workings import Finding, Words, Workings

MOST_KEPT = 4
PNG_START = b"\x89PNG\r\n\x1a\n\x00\x00\x00\rIHDR"


def _fit_to_show(chart: Chart) -> Chart:
    if not chart.png.startswith(PNG_START) or not _has_sound_chunks(chart.png):
        raise ValueError("not a PNG")
    if not all(0 < side <= MOST_PIXELS for side in struct.unpack(">II", chart.png[16:24])):
        raise ValueError("not a size that a card can hold")
    return chart


def _has_sound_chunks(png: bytes) -> bool:
    """Each is a length, a kind, content and a checksum. The pixels are not decoded here."""
    start, kinds = 8, []
    while start < len(png):
        end = start + 8 + int.from_bytes(png[start : start + 4])
        if zlib.crc32(png[start + 4 : end]).to_bytes(4) != png[end : end + 4]:
            return False
        kinds.append(png[start + 4 : start + 8])
        start = end + 4
    return b"IDAT" in kinds and kinds[-1] == b"IEND"


def _rectangular(table: Table) -> Table:
    if any(len(row) != len(table.columns) for row in table.rows):
        raise ValueError("rows and columns differ")
    if not len(table.rows) <= table.row_count <= MOST_ROWS:
        raise ValueError("not its number of rows")
    if any(len(unit) > LONGEST_UNIT for unit in table.units):
        raise ValueError("not a unit")
    return table


def _lone_table(file: File) -> File:
    """Its notes would be worded as ours, so it may bring none."""
    (table,) = file.tables
    if not is_sound(table) or not re.fullmatch(r"[^\0]{1,80}", table.name):
        raise ValueError("not a table that keep() wrote")
    bare: dict[str, object] = {"notes": [], "other_headers": {}, "set_aside": None, "order": []}
    return File(name=table.name, main=table.name, tables=[table.model_copy(update=bare)])


class Mention(Data):
    """A cell that a question names."""

    column: Words
    value: Words


class Written(Data):
    """Where a whole table lies in its sink, and the table that its positions refer to."""

    span: Span
    source: str = ""


class Outcome(Data):
    text: str = ""
    value: JsonValue = None
    unit: str = Field("", max_length=20)
    is_blank: bool = False
    """The value was NaN, which JSON cannot tell from there being none."""
    table: Annotated[Table, AfterValidator(_rectangular)] | None = None
    charts: list[Annotated[Chart, AfterValidator(_fit_to_show)]] = Field([], max_length=MOST_CHARTS)
    printed: str = Field("", max_length=10_000)
    error: str = Field("", max_length=20_000)
    used: list[str] = []
    workings: Workings = Workings()
    behind: Annotated[Table, AfterValidator(_rectangular)] | None = None
    findings: list[Finding] = Field([], max_length=200)
    mentions: list[Mention] = Field([], max_length=10)
    kept: list[Annotated[File, AfterValidator(_lone_table)]] = Field([], max_length=MOST_KEPT)
    written: dict[Literal["table", "behind"], Written] = {}
    now: datetime | None = None
    """The runner sets this and each table's `whole`, whatever the code has claimed."""

    @property
    def has_result(self) -> bool:
        return bool(self.text) or self.value is not None or self.table is not None

    @property
    def is_final(self) -> bool:
        """Output printed beside a chart still needs putting into words."""
        is_silent = not self.printed.strip()
        return self.has_result or self.is_blank or (is_silent and bool(self.charts or self.kept))

    def answer(
        self, code: str | None, datasets: Sequence[Dataset], cautions: Sequence[Note] = ()
    ) -> Answer:
        sources = []
        for each in datasets:
            rows: dict[str, int | None] = dict.fromkeys(member.name for member in each.members)
            rows |= {table.name: table.row_count for table in each.tables}
            used = (name for name in rows if name in self.used)
            sources += [Source(name=n, version=each.path.stem, row_count=rows[n]) for n in used]
        return Answer(
            text=self.text,
            value=self.value,
            unit=self.unit,
            table=self.table and with_percentages(self.table, self.text),
            charts=self.charts,
            code=code,
            sources=sources,
            workings=self.workings,
            behind=self.behind,
            cautions=list(cautions),
        )
