"""What the `sheetmate` command takes. The tables in docs/usage.md are generated from it."""

from argparse import ArgumentParser, ArgumentTypeError
from importlib.metadata import version
from pathlib import Path


def parser() -> ArgumentParser:
    top = ArgumentParser(prog="sheetmate", description="Ask questions about tables.")
    top.add_argument("--version", action="version", version=f"%(prog)s {version('sheetmate')}")
    commands = top.add_subparsers(dest="command", metavar="COMMAND", required=True)

    def command(name: str, does: str) -> ArgumentParser:
        return commands.add_parser(name, help=does, description=does)

    serve = command("serve", "run the browser chat or, with Teams credentials, the bot")
    serve.add_argument(
        "--port", type=_port, default=3978, metavar="N", help="0 for any; default: %(default)s"
    )
    serve.add_argument(
        "--playground", action="store_true", help="take unsigned activities, on loopback only"
    )

    ask = command("ask", "hold one conversation in the terminal")
    ask.add_argument("files", nargs="*", type=Path, metavar="FILE", help="a file to read")
    _repeatable(ask, "-q", "questions", "TEXT", "a question, in place of the keyboard or a pipe")

    inspect = command("inspect", "show how a file is read, with no model")
    inspect.add_argument("file", type=Path, metavar="FILE", help="a file to read")
    inspect.add_argument(
        "--rows",
        type=_rows,
        default=5,
        metavar="N|all",
        help="how many rows of each table to show; default: %(default)s",
    )

    run = command("run", "run a script on files, with no model")
    run.add_argument(
        "script", type=Path, metavar="SCRIPT", help="a downloaded script, or a card's code"
    )
    run.add_argument("files", nargs="+", type=Path, metavar="FILE", help="a file to read")
    _repeatable(run, "--period", "periods", "OLD=NEW", "change a period in a downloaded script")

    command("package", "write the Teams app as sheetmate.zip")
    doctor = command("doctor", "check the set-up, and say how to fix it")
    doctor.add_argument("link", nargs="?", metavar="LINK", help="a Teams post with a file to try")

    feedback = command("feedback", "print what members said of answers, as CSV")
    audit = command("audit", "print who did what and when, as CSV")
    erase = command("erase", "delete one person's data, and the conversations they wrote in")
    erase.add_argument("person", metavar="ID", help="the person's Entra object id")
    erase.add_argument("--yes", action="store_true", help="do it; otherwise it is only described")

    for each in (inspect, run):
        _repeatable(
            each, "--say", "corrections", "TEXT", 'a correction, such as "read with day first"'
        )
    for each in (ask, run):
        each.add_argument(
            "--out",
            type=Path,
            default=Path("sheetmate-charts"),
            metavar="DIR",
            help="where charts and downloads are saved; default: %(default)s",
        )
    for each in (ask, inspect, run, feedback, audit):
        each.add_argument("--json", action="store_true", help="print JSON")
    return top


def _repeatable(command: ArgumentParser, flag: str, dest: str, metavar: str, means: str) -> None:
    means += "; may be repeated"
    command.add_argument(flag, dest=dest, action="append", default=[], metavar=metavar, help=means)


def _port(text: str) -> int:
    if not text.isdecimal() or int(text) > 65535:
        raise ArgumentTypeError("give a number from 0 to 65535")
    return int(text)


def _rows(text: str) -> int | None:
    if text != "all" and not text.isdecimal():
        raise ArgumentTypeError("give a number of rows, or all")
    return None if text == "all" else int(text)
