"""`sheetmate run`: a script on files, in a temporary folder, with no model."""

import re
from pathlib import Path

from analysis.checks import doubts
from analysis.outcome import MOST_KEPT
from analysis.results import Dataset, Note, Problem
from analysis.runner import Runner
from bot import wiring
from bot.settings import Settings
from bot.terminal.console import Printer
from bot.terminal.files import by_name, load, require_file
from cards.reply import Reply


async def run(
    settings: Settings, script: Path, files: list[Path], said: list[str], printer: Printer
) -> bool:
    code, named = _code(script), by_name(files)
    runner = wiring.new_runner(settings, most_cells=wiring.TERMINAL_CELLS)
    with wiring.scratch() as folder:
        async with runner.sandbox:
            datasets = await load(runner, named, said, folder)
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


def _code(script: Path) -> str:
    require_file(script)
    try:
        code = script.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise Problem("cannot_open", file=str(script), why="save it as UTF-8 text") from None
    # Code copied from a card is indented with no-break spaces.
    return re.sub(r"(?m)^[ \u00a0]+", lambda spaces: " " * len(spaces[0]), code)
