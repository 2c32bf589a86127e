"""Find what a download's name stands for, write it, and name the file."""

import asyncio
import re
import tempfile
from pathlib import Path

from analysis.results import Answer, Problem
from analysis.runner import Runner
from bot.exports import pages, writing
from bot.exports.entries import entries_of
from bot.exports.tables import Tables
from bot.replay import script
from bot.storage.conversations import Store
from cards import downloads, report
from cards.report import Entry
from cards.wording import say

LONGEST_STEM = 50  # characters of up to four bytes, in a name of at most 255


async def write(
    store: Store, runner: Runner, conversation: str, message: str, name: str, folder: Path
) -> tuple[Path, str]:
    history = await asyncio.to_thread(store.history, conversation)
    reply = await asyncio.to_thread(store.reply_to, message) if message in history else None
    offered = downloads.names(reply.answer) if reply and reply.answer else []
    if reply and reply.script and name == downloads.SCRIPT:
        await asyncio.to_thread((folder / name).write_bytes, reply.script.encode(errors="replace"))
        return folder / name, name
    if not reply or name not in (*offered, *downloads.REPORT):
        raise Problem("download_gone")
    work = Path(await asyncio.to_thread(tempfile.mkdtemp, dir=folder))
    tables, target = Tables(runner, store.files, store.tables_of(conversation), work), work / name
    if reply.answer and name in offered:
        await _of_answer(reply.answer, tables, target)
        return target, _filename(reply.question, target)
    messages = history[: history.index(message) + 1]
    entries = await asyncio.to_thread(entries_of, store, conversation, messages)
    await _of_conversation(entries, tables, target)
    first = next(iter(report.file_names(entries)), "")
    return target, _filename(Path(first).stem, target)


async def _of_answer(answer: Answer, tables: Tables, target: Path) -> None:
    kind, _, number = target.stem.partition("-")
    if kind == "chart":
        await asyncio.to_thread(target.write_bytes, answer.charts[int(number) - 1].png)
    elif table := answer.table if kind == "table" else answer.behind:
        cells = await tables.whole(table, is_behind=kind == "rows")
        await writing.write(target, [pages.of_table(say(f"export_{kind}"), cells)])


async def _of_conversation(entries: list[Entry], tables: Tables, target: Path) -> None:
    if not entries:
        raise Problem("report_empty")
    if target.suffix == ".xlsx":
        await writing.write(target, await pages.of_report(entries, tables))
        return
    text = await asyncio.to_thread(
        report.html if target.suffix == ".html" else script.of_report, entries
    )
    await asyncio.to_thread(target.write_bytes, text.encode(errors="replace"))


def _filename(subject: str, target: Path) -> str:
    """No dots in the stem: Windows refuses "con.x.csv" as it does "con"."""
    printable = "".join(each if each.isprintable() else " " for each in subject)
    words = " ".join(re.sub(r'[<>:"/\\|?*.%;？。]', " ", printable).split())
    kind, _, number = target.stem.partition("-")
    parts = [words[:LONGEST_STEM].strip(" -"), f"{say(f'export_{kind}')} {number}".strip()]
    return " - ".join(filter(None, parts)) + target.suffix
