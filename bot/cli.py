"""The `sheetmate` command. Each subcommand imports only what it needs."""

import argparse
import asyncio
import io
import logging
import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from bot.settings import Settings

DONE, FAILED, REFUSED, INTERRUPTED = 0, 1, 2, 130
FOR_USERS = ("ask", "inspect", "run")


def parser() -> argparse.ArgumentParser:
    top = argparse.ArgumentParser(prog="sheetmate", description="Ask questions about tables.")
    commands = top.add_subparsers(dest="command", required=True)

    serve = commands.add_parser("serve", help="run the browser chat, or with credentials the bot")
    serve.add_argument("--port", type=_port, default=3978, help="default: %(default)s")
    serve.add_argument(
        "--playground", action="store_true", help="take unsigned activities, on loopback only"
    )

    ask = commands.add_parser("ask", help="hold one conversation in the terminal")
    ask.add_argument("files", nargs="*", type=Path, metavar="FILE")
    ask.add_argument(
        "-q",
        dest="questions",
        action="append",
        metavar="TEXT",
        help="a question; may be repeated. Without any, it is interactive",
    )

    inspect = commands.add_parser("inspect", help="show how a file is read, with no model")
    inspect.add_argument("file", type=Path, metavar="FILE")
    inspect.add_argument("--rows", type=_rows, default=5, metavar="N|all", help="default: 5")

    run = commands.add_parser("run", help="run a script or a card's code on files, with no model")
    run.add_argument("script", type=Path, metavar="SCRIPT")
    run.add_argument("files", nargs="+", type=Path, metavar="FILE")

    run.add_argument(
        "--period",
        action="append",
        default=[],
        metavar="OLD=NEW",
        help="change a period that a downloaded script spells out; may be repeated",
    )

    commands.add_parser("package", help="write the Teams app as sheetmate.zip")
    doctor = commands.add_parser("doctor", help="check the set-up, and say how to fix it")
    doctor.add_argument("link", nargs="?", metavar="LINK", help="a Teams post with a file")

    feedback = commands.add_parser("feedback", help="print what members said of answers, as CSV")

    audit = commands.add_parser("audit", help="print who did what and when, as CSV")
    erase = commands.add_parser("erase", help="delete what is stored of one person")
    erase.add_argument("person", metavar="ID", help="their Entra object id")
    erase.add_argument("--yes", action="store_true", help="do it; otherwise it is only described")

    for command in (ask, inspect, run, feedback, audit):
        command.add_argument("--json", action="store_true", help="print JSON")
    for command in (inspect, run):
        command.add_argument(
            "--say",
            action="append",
            default=[],
            metavar="TEXT",
            help='a correction, such as "read with day first"; may be repeated',
        )
    for command in (ask, run):
        command.add_argument(
            "--out",
            type=Path,
            default=Path("sheetmate-charts"),
            metavar="DIR",
            help="where charts and downloads are saved; default: %(default)s",
        )
    return top


def main() -> int:
    options = parser().parse_args()

    from cards.wording import ENGLISH, language_of, speaking

    locale = next(filter(None, map(os.environ.get, ("LC_ALL", "LC_MESSAGES", "LANG"))), "")
    with speaking(language_of(locale) if options.command in FOR_USERS else ENGLISH):
        return _status(options)


def _status(options: argparse.Namespace) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):  # a terminal may lack the letters that a file has
        sys.stdout.reconfigure(errors="backslashreplace")
    logging.basicConfig(handlers=[logging.NullHandler()])  # only `serve` keeps a log

    from analysis.results import Note, Problem
    from cards.terminal import printable
    from cards.wording import word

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
    print(printable(word(note)), file=sys.stderr)
    return REFUSED


async def _dispatch(options: argparse.Namespace) -> bool:
    from bot import settings, signals

    if this := asyncio.current_task():
        signals.on_stop(this.cancel)  # so that temporary folders are deleted
    chosen = settings.load()
    match options.command:
        case "package":
            from bot.package import package

            package(chosen)
        case "feedback" | "audit":
            from bot.admin import export

            export(chosen, options.command, options.json)
        case "erase":
            from bot.admin import erase

            erase(chosen, options.person, options.yes)
        case "doctor":
            from bot.doctor.checkup import doctor

            return await doctor(chosen, options.link)
        case "serve":
            from bot import wiring

            runner = wiring.new_runner(chosen, most_cells=wiring.CARD_CELLS)
            from bot.app import serve  # while the sandbox loads

            await serve(chosen, runner, options.port, options.playground)
        case _:
            return await _in_terminal(chosen, options)
    return True


async def _in_terminal(settings: "Settings", options: argparse.Namespace) -> bool:
    from bot.terminal import commands, console

    if options.command == "inspect":
        return await commands.inspect(
            settings, options.file, options.say, options.rows, options.json
        )
    printer = console.Printer(options.json, options.out)
    if options.command == "ask":
        return await commands.ask(settings, options.files, options.questions, printer)
    from bot.terminal.replay import Replay

    return await Replay(settings, options.files, options.say, options.period, printer).run(
        options.script
    )


def _port(text: str) -> int:
    if not text.isdecimal() or int(text) > 65535:
        raise argparse.ArgumentTypeError("give a number from 0 to 65535")
    return int(text)


def _rows(text: str) -> int | None:
    if text != "all" and not text.isdecimal():
        raise argparse.ArgumentTypeError("give a number of rows, or all")
    return None if text == "all" else int(text)
