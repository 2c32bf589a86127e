"""The `sheetmate` command. Each subcommand imports only what it needs."""

import asyncio
import io
import logging
import os
import sys
from argparse import Namespace
from typing import TYPE_CHECKING

from bot.arguments import parser

if TYPE_CHECKING:
    from bot.settings import Settings

DONE, FAILED, REFUSED, INTERRUPTED = 0, 1, 2, 130
TRANSLATED = ("ask", "inspect", "run")


def main() -> int:
    options = parser().parse_args()
    if isinstance(sys.stdout, io.TextIOWrapper):  # a terminal may lack the letters that a file has
        sys.stdout.reconfigure(errors="backslashreplace")
    logging.basicConfig(handlers=[logging.NullHandler()])  # only `serve` keeps a log

    from cards.wording import ENGLISH, language_of, speaking

    locale = next(filter(None, map(os.environ.get, ("LC_ALL", "LC_MESSAGES", "LANG"))), "")
    with speaking(language_of(locale) if options.command in TRANSLATED else ENGLISH):
        return _exit_status(options)


def _exit_status(options: Namespace) -> int:
    from analysis.results import Note, Problem

    try:
        return DONE if asyncio.run(_dispatch(options)) else FAILED
    except Problem as problem:
        note = problem.note
    except BrokenPipeError:  # as with `| head`: nobody is left to tell
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return FAILED
    except OSError as error:  # a full disk, a folder that cannot be written
        note = Note.of("system_refused", why=str(error))
    except (KeyboardInterrupt, asyncio.CancelledError):
        return INTERRUPTED

    from cards.terminal import printable
    from cards.wording import word

    print(printable(word(note)), file=sys.stderr)
    return REFUSED


async def _dispatch(options: Namespace) -> bool:
    from bot import signals
    from bot.settings import load

    if task := asyncio.current_task():
        signals.on_stop(task.cancel)  # so that temporary folders are deleted
    settings = load()
    match options.command:
        case "package":
            from bot.package import package

            package(settings)
        case "feedback" | "audit":
            from bot.admin import export

            export(settings, options.command, options.json)
        case "erase":
            from bot.admin import erase

            erase(settings, options.person, options.yes)
        case "doctor":
            from bot.doctor.checkup import doctor

            return await doctor(settings, options.link)
        case _:
            return await _with_sandbox(settings, options)
    return True


async def _with_sandbox(settings: "Settings", options: Namespace) -> bool:
    """The sandbox takes longest to load, so it starts first, and the rest is imported meanwhile."""
    from bot import wiring

    cells = {"serve": wiring.CARD_CELLS, "inspect": 0}.get(options.command, wiring.TERMINAL_CELLS)
    runner = wiring.new_runner(settings, most_cells=cells)
    if options.command == "serve":
        from bot.app import serve

        await serve(settings, runner, options.port, options.playground)
        return True

    from bot.terminal.commands import ask, inspect
    from bot.terminal.console import Printer

    if options.command == "inspect":
        await inspect(runner, options.file, options.corrections, options.rows, options.json)
        return True
    printer = Printer(options.json, options.out)
    if options.command == "ask":
        return await ask(settings, runner, options.files, options.questions, printer)

    from bot.terminal.replay import Replay

    replay = Replay(runner, options.files, options.corrections, options.periods, printer)
    return await replay.run(options.script)
