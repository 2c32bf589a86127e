"""`ask` and `inspect`, each in a temporary folder."""

import json
import sys
from dataclasses import replace
from pathlib import Path

from analysis.results import Problem, Table
from analysis.runner import Runner
from bot import wiring
from bot.conversation.message import Attachment
from bot.settings import Settings
from bot.terminal import console
from bot.terminal.console import Keyboard, Printer
from bot.terminal.files import by_name, corrections_in, load
from cards import terminal as layout
from cards.reply import Reply
from cards.wording import word


async def ask(
    settings: Settings, runner: Runner, files: list[Path], questions: list[str], printer: Printer
) -> bool:
    attachments = [Attachment(ref=name, name=name, content=path) for name, path in by_name(files)]
    # Imported here, as `inspect` and `run` need no database and no model.
    from bot.storage.conversations import Store
    from bot.storage.database import open_temporary
    from bot.storage.files import Files
    from bot.terminal.session import Session

    with wiring.scratch() as folder:
        store = Store(open_temporary(folder), Files(folder))
        async with wiring.open_core(settings, runner, store) as core:
            session = Session(core, Keyboard(), printer)
            if attachments:
                _introduce(await session.send("", attachments), printer, questions)
            asked = session.keyboard.questions(questions)
            return all([await session.show(text) async for text in asked])


async def inspect(
    runner: Runner, path: Path, said: list[str], rows: int | None, as_json: bool
) -> None:
    named, corrections = by_name([path]), corrections_in(said)
    with wiring.scratch() as folder:
        async with runner.sandbox:
            (file,) = await load(replace(runner, first_rows=rows), named, folder, corrections)
    if as_json:
        print(json.dumps(layout.file_json(file)))
        return
    print(layout.reply_text(Reply(problems=file.unread, files=[file])))
    for profile in file.tables:
        names = [column.name for column in profile.columns]
        table = Table(columns=names, rows=profile.rows, row_count=profile.row_count)
        print(layout.printable(f"\n{profile.name}" if len(file.tables) > 1 else ""))
        print(layout.table_text(table, len(table.rows), console.width()))


def _introduce(reply: Reply, printer: Printer, questions: list[str]) -> None:
    """Describe the files to someone at the keyboard. Otherwise just say what was assumed."""
    if reply.problems:
        raise Problem.of(reply.problems[0])
    if not (questions or printer.as_json):
        printer.show(reply)
        return
    assumed = [line for file in reply.files for line in layout.assumed(file, named=True)]
    if notes := [*map(word, reply.notes), *assumed]:
        print(layout.printable("\n\n".join(notes)), file=sys.stderr)
