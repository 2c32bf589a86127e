"""`sheetmate run`: a script on files, in a temporary folder, with no model."""

import re
import sys
from pathlib import Path

from analysis.checks import doubts
from analysis.outcome import MOST_KEPT
from analysis.results import Dataset, Note, Problem
from analysis.runner import Runner
from bot import wiring
from bot.conversation.corrections import Correction, correction_in
from bot.exports import syntax
from bot.exports.matching import match
from bot.exports.plan import Cell, Plan
from bot.settings import Settings
from bot.terminal.console import Printer
from bot.terminal.files import by_name, load, require_file
from cards.reply import Reply
from cards.terminal import printable
from cards.wording import say


async def run(
    settings: Settings, script: Path, files: list[Path], said: list[str], printer: Printer
) -> bool:
    text, named = _text(script), by_name(files)
    if syntax.is_report(text):
        return await _report(settings, syntax.read(text), files, said, printer)
    # Code copied from a card is indented with no-break spaces.
    code = re.sub(r"(?m)^[ \u00a0]+", lambda spaces: " " * len(spaces[0]), text)
    runner = wiring.new_runner(settings, most_cells=wiring.TERMINAL_CELLS)
    with wiring.scratch() as folder:
        async with runner.sandbox:
            datasets = await load(runner, named, said, folder)
            if unread := [why for each in datasets for why in each.unread]:
                raise Problem.of(unread[0])
            reply = await _replay(runner, code, datasets, folder)
    reply.files = list(datasets) if reply.answer else []
    return printer.show(reply)


async def _report(
    settings: Settings, plan: Plan, files: list[Path], said: list[str], printer: Printer
) -> bool:
    paths, corrections = match(plan.files, files), list(map(_reading, said))
    runner = wiring.new_runner(settings, most_cells=wiring.TERMINAL_CELLS)
    # Imported here, so that they load while the sandbox does.
    from bot.exports.inputs import Inputs
    from bot.exports.playing import play

    for each in plan.files:
        if (path := paths.get(each.number)) and each.name not in (path.name, str(path)):
            print(
                printable(say("script_stands_for", path=str(path), name=each.name)), file=sys.stderr
            )
    with wiring.scratch() as folder:
        async with runner.sandbox:
            inputs = Inputs(runner, folder)
            await inputs.load(plan, paths)
            for correction in corrections:
                await inputs.correct(correction)
            return all([_show(*each, printer) async for each in play(runner, plan, inputs)])


def _reading(words: str) -> Correction:
    if not (correction := correction_in(words)):
        raise Problem("not_a_correction", words=words)
    if not correction.choice:
        raise Problem("script_sets_main")
    return correction


def _show(cell: Cell, reply: Reply, printer: Printer) -> bool:
    if not printer.as_json:
        print(printable(f"{cell.number}. {cell.question}"), end="\n\n")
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


def _text(script: Path) -> str:
    require_file(script)
    try:
        return script.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise Problem("cannot_open", file=str(script), why="save it as UTF-8 text") from None
