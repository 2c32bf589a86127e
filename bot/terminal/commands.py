"""`ask` and `inspect`, each in a temporary folder."""

import json
import sys
import uuid
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime
from pathlib import Path

from analysis.results import Problem, Table
from bot import wiring
from bot.conversation.clock import zone_name
from bot.conversation.message import Attachment, Message
from bot.settings import Settings
from bot.terminal import console
from bot.terminal.console import Printer
from bot.terminal.files import by_name, load
from cards import terminal as layout
from cards.reply import Reply
from cards.wording import word


async def ask(
    settings: Settings, files: list[Path], questions: list[str] | None, printer: Printer
) -> bool:
    attachments = [Attachment(ref=name, name=name, content=path) for name, path in by_name(files)]
    runner = wiring.new_runner(settings, most_cells=wiring.TERMINAL_CELLS)
    # Imported here, so that they load while the sandbox does.
    from bot.storage.conversations import Store
    from bot.storage.database import open_temporary

    with wiring.scratch() as folder:
        store = Store(open_temporary(folder), folder)
        async with wiring.open_core(settings, runner, store) as core:

            async def send(text: str, files: Sequence[Attachment] = ()) -> Reply:
                with console.progress() as progress:
                    return await core.handle(_message(text, files), progress)

            if attachments:
                _introduce(await send("", attachments), printer, questions)
            asked = console.questions(questions)
            return all([printer.show(await send(text)) async for text in asked])


async def inspect(
    settings: Settings, path: Path, said: list[str], rows: int | None, as_json: bool
) -> bool:
    named, runner = by_name([path]), replace(wiring.new_runner(settings), first_rows=rows)
    with wiring.scratch() as folder:
        async with runner.sandbox:
            (file,) = await load(runner, named, said, folder)
    if as_json:
        print(json.dumps(layout.file_json(file)))
        return True
    print(layout.reply_text(Reply(problems=file.unread, files=[file])))
    for profile in file.tables:
        names = [column.name for column in profile.columns]
        table = Table(columns=names, rows=profile.rows, row_count=profile.row_count)
        print(layout.printable(f"\n{profile.name}" if file.tables[1:] else ""))
        print(layout.table_text(table, len(table.rows), console.width()))
    return True


def _introduce(reply: Reply, printer: Printer, questions: list[str] | None) -> None:
    """Describe the files to someone at the keyboard. Otherwise just say what was assumed."""
    if reply.problems:
        raise Problem.of(reply.problems[0])
    if not (questions or printer.as_json):
        printer.show(reply)
        return
    assumed = [line for file in reply.files for line in layout.assumed(file, named=True)]
    if notes := [*map(word, reply.notes), *assumed]:
        print(layout.printable("\n\n".join(notes)), file=sys.stderr)


def _message(text: str, attachments: Sequence[Attachment]) -> Message:
    now, key = datetime.now().astimezone(), uuid.uuid4().hex
    zone = zone_name("", now)
    return Message(key, "terminal", "", now.date(), text.strip(), tuple(attachments), zone=zone)
