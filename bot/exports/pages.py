"""What goes on each sheet of a workbook."""

import asyncio
import struct

from analysis.chart import Chart
from analysis.data import Cell
from analysis.export.order import Cells, Look, Page, Picture
from analysis.results import Problem, Table
from bot.exports import writing
from bot.exports.tables import Tables
from cards import content, report, workings
from cards.alt import alt_text
from cards.report import Entry
from cards.wording import clip, say


def of_table(name: str, cells: Cells) -> Page:
    return Page(name=name, lines=[], pictures=[], cells=cells, is_contents=False)


async def of_report(entries: list[Entry], tables: Tables) -> list[Page]:
    pages = [await _contents(entries, tables)]
    for entry in entries:
        room = writing.MOST_CELLS - sum(map(writing.size_of, pages))
        pages.append(await _answer(entry, tables, room))
    return pages


async def _contents(entries: list[Entry], tables: Tables) -> Page:
    rows: list[list[Cell]] = [
        [each.number, _brief(each.reply.question), _brief(each.sentence), each.byline]
        for each in entries
    ]
    headings = [say(f"report_{what}") for what in ("number", "question", "answer", "asked")]
    cells = await tables.as_shown(Table(columns=headings, rows=rows, row_count=len(rows)))
    lines: list[tuple[Look, str]] = [
        ("title", report.title(entries)),
        ("small", report.summary(entries)),
    ]
    return Page(
        name=say("report_contents"), lines=lines, pictures=[], cells=cells, is_contents=True
    )


async def _answer(entry: Entry, tables: Tables, room: int) -> Page:
    answer = entry.reply.answer
    lines: list[tuple[Look, str]] = [("title", entry.reply.question), ("small", entry.byline)]
    lines.append(("lead" if answer and content.is_headline(answer) else "plain", entry.sentence))
    lines += [("caution", each) for each in entry.cautions]
    lines += [("small", workings.line(answer))] if answer and answer.code else []
    lines += [("small", each) for each in entry.notes]
    table = answer.table if answer and answer.table and answer.table.columns else None
    cells = await _whole(table, tables, room) if table else None
    if table and not cells:
        cells = await tables.as_shown(table)
        cut = say("report_table_cut", shown=len(table.rows), total=table.row_count)
        lines.append(("caution", cut))
    pictures = [await _picture(each, tables) for each in (answer.charts if answer else [])]
    name = f"{entry.number} {entry.reply.question}"
    return Page(name=name, lines=lines, pictures=pictures, cells=cells, is_contents=False)


async def _whole(table: Table, tables: Tables, room: int) -> Cells | None:
    """One table that cannot be had should not cost the whole report."""
    try:
        return (
            await tables.whole(table) if table.row_count * len(table.columns) < room / 2 else None
        )
    except Problem:
        return None


async def _picture(chart: Chart, tables: Tables) -> Picture:
    path = tables.new_path().with_suffix(".png")
    await asyncio.to_thread(path.write_bytes, chart.png)
    width, height = struct.unpack(">II", chart.png[16:24])
    return Picture(path=str(path), width=width, height=height, description=alt_text(chart))


def _brief(text: str) -> str:
    return clip(" ".join(text.split()), 200)
