"""`ask`, `inspect` and `run`, each in a temporary folder."""

import itertools
import json
import re
import sys
import uuid
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime
from pathlib import Path

from analysis.checks import doubts
from analysis.outcome import MOST_KEPT
from analysis.results import Dataset, Note, Problem, Table
from analysis.runner import Runner
from bot import wiring
from bot.conversation.clock import zone_name
from bot.conversation.corrections import correct, correction_in
from bot.conversation.message import Attachment, Message
from bot.settings import Settings
from bot.terminal import console
from bot.terminal.console import Printer
from cards import terminal as layout
from cards.reply import Reply
from cards.wording import word


async def ask(
    settings: Settings, files: list[Path], questions: list[str] | None, printer: Printer
) -> bool:
    attachments = [Attachment(ref=name, name=name, content=path) for name, path in _named(files)]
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
    named, runner = _named([path]), replace(wiring.new_runner(settings), first_rows=rows)
    with wiring.scratch() as folder:
        async with runner.sandbox:
            (file,) = await _load(runner, named, said, folder)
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


async def run(
    settings: Settings, script: Path, files: list[Path], said: list[str], printer: Printer
) -> bool:
    code, named = _code(script), _named(files)
    runner = wiring.new_runner(settings, most_cells=wiring.TERMINAL_CELLS)
    with wiring.scratch() as folder:
        async with runner.sandbox:
            datasets = await _load(runner, named, said, folder)
            if unread := [why for each in datasets for why in each.unread]:
                raise Problem.of(unread[0])
            reply = await _replay(runner, code, datasets, folder)
    reply.files = list(datasets) if reply.answer else []
    return printer.show(reply)


async def _replay(runner: Runner, code: str, datasets: list[Dataset], folder: Path) -> Reply:
    sinks = [folder / f"kept-{number}" for number in range(MOST_KEPT)]
    try:
        outcome = await runner.execute(code, datasets, sinks=sinks)
    except Problem as problem:
        return Reply(problems=[problem.note])
    if outcome.error:
        return Reply(problems=[Note.of("script_failed", error=outcome.error)])
    output, findings = outcome.printed.rstrip(), doubts.findings(outcome, code)
    if spoiling := [each for each in findings if doubts.spoils(each, outcome)]:
        return Reply(problems=[doubts.note_on(spoiling[0])])
    cautions = list(map(doubts.note_on, findings))
    if outcome.is_final:
        said = [Note.of("script_printed", output=output)] if output else []
        return Reply(said=said, answer=outcome.answer(code, datasets, cautions))
    if not output:
        return Reply(problems=[Note.of("script_no_result")])
    return Reply(
        answer=outcome.model_copy(update={"text": output}).answer(code, datasets, cautions)
    )


async def _load(
    runner: Runner, named: list[tuple[str, Path]], said: list[str], folder: Path
) -> list[Dataset]:
    targets = (folder / f"{number}.arrow" for number in itertools.count())
    datasets = []
    for name, path in named:
        datasets.append(await runner.load(name, path, next(targets)))
        datasets[-1].original.symlink_to(path.absolute())
    for words in said:
        if not (correction := correction_in(words)):
            raise Problem("not_a_correction", words=words)
        await correct(datasets, correction, runner, next(targets))
    return datasets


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


def _named(paths: Sequence[Path]) -> list[tuple[str, Path]]:
    """Each file goes by its name, or by its path where two share a name."""
    for path in paths:
        _require_file(path)
    uses = Counter(path.name for path in paths)
    names = [path.name if uses[path.name] == 1 else str(path) for path in paths]
    return list(zip((name.encode(errors="replace").decode() for name in names), paths, strict=True))


def _require_file(path: Path) -> None:
    if not path.is_file():
        why = "it is not an ordinary file" if path.exists() else "there is no such file"
        raise Problem("cannot_open", file=str(path), why=why)


def _code(script: Path) -> str:
    _require_file(script)
    try:
        code = script.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise Problem("cannot_open", file=str(script), why="save it as UTF-8 text") from None
    # Code copied from a card is indented with no-break spaces.
    return re.sub(r"(?m)^[ \u00a0]+", lambda spaces: " " * len(spaces[0]), code)
