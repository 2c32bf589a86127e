"""The `sheetmate` command. Each subcommand imports only what it needs."""

import argparse
import asyncio
import io
import sys
from pathlib import Path

DONE, FAILED, REFUSED, INTERRUPTED = 0, 1, 2, 130


def parser() -> argparse.ArgumentParser:
    top = argparse.ArgumentParser(prog="sheetmate", description="Ask questions about CSV files.")
    commands = top.add_subparsers(dest="command", required=True)

    serve = commands.add_parser("serve", help="run the Teams bot")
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
        help="a question; may be repeated. Without any, questions are read line by line",
    )

    inspect = commands.add_parser("inspect", help="show how a file is read, with no model")
    inspect.add_argument("file", type=Path, metavar="FILE")
    inspect.add_argument("--rows", type=_rows, default=5, metavar="N|all", help="default: 5")

    run = commands.add_parser("run", help="run a card's code on files, with no model")
    run.add_argument("script", type=Path, metavar="SCRIPT")
    run.add_argument("files", nargs="+", type=Path, metavar="FILE")

    for command in (ask, inspect, run):
        command.add_argument("--json", action="store_true", help="print JSON")
    for command in (ask, run):
        command.add_argument(
            "--out",
            type=Path,
            default=Path("sheetmate-charts"),
            metavar="DIR",
            help="where charts are saved; default: %(default)s",
        )
    return top


def main() -> int:
    options = parser().parse_args()
    if isinstance(sys.stdout, io.TextIOWrapper):  # a terminal may lack the letters that a file has
        sys.stdout.reconfigure(errors="backslashreplace")

    from analysis.results import Note, Problem
    from cards.terminal import printable
    from cards.wording import word

    try:
        return DONE if asyncio.run(_dispatch(options)) else FAILED
    except Problem as problem:
        note = problem.note
    except OSError as error:  # a port in use, a full disk, a folder that cannot be written
        note = Note.of("system_refused", why=str(error))
    except KeyboardInterrupt:
        return INTERRUPTED
    print(printable(word(note)), file=sys.stderr)
    return REFUSED


async def _dispatch(options: argparse.Namespace) -> bool:
    from bot import settings, terminal, wiring

    chosen = settings.load()
    if options.command == "inspect":
        return await terminal.inspect(chosen, options.file, options.rows, options.json)
    if options.command == "serve":
        runner = wiring.new_runner(chosen, most_cells=wiring.CARD_CELLS)
        from bot import app  # while the sandbox loads

        await app.serve(chosen, runner, options.port, options.playground)
        return True
    printer = terminal.Printer(options.json, options.out)
    if options.command == "ask":
        return await terminal.ask(chosen, options.files, options.questions, printer)
    return await terminal.run(chosen, options.script, options.files, printer)


def _port(text: str) -> int:
    if not text.isdecimal() or int(text) > 65535:
        raise argparse.ArgumentTypeError("give a number from 0 to 65535")
    return int(text)


def _rows(text: str) -> int | None:
    if text != "all" and not text.isdecimal():
        raise argparse.ArgumentTypeError("give a number of rows, or all")
    return None if text == "all" else int(text)
