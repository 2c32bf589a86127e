"""`sheetmate run`: a script on files, in a temporary folder, with no model."""

import re
import sys
import uuid
from collections import Counter
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from analysis.results import Dataset, Problem
from analysis.runner import Runner, digest_of
from bot import wiring
from bot.conversation.corrections import Correction, correction_in
from bot.replay import binding, dating, headlines, pairing, syntax
from bot.replay.inputs import Inputs
from bot.replay.matching import match
from bot.replay.plan import Cell, Needed, Plan, SeenFile
from bot.replay.playing import Player
from bot.settings import Settings
from bot.terminal.console import Printer
from bot.terminal.files import by_name, load, require_file
from cards.terminal import printable
from cards.wording import say


@dataclass(frozen=True)
class Replay:
    settings: Settings
    files: list[Path]
    said: list[str]
    periods: list[str]
    """Each as OLD=NEW."""
    printer: Printer

    async def run(self, script: Path) -> bool:
        text, named = _text(script), by_name(self.files)
        plan = syntax.read(text) if syntax.is_report(text) else None
        runner = wiring.new_runner(self.settings, most_cells=wiring.TERMINAL_CELLS)
        with wiring.scratch() as folder:
            async with runner.sandbox:
                if plan:
                    return await self._show(await self._of_plan(plan, runner, folder), titled=True)
                datasets = await load(runner, named, self.said, folder)
                return await self._show(self._of_card(text, datasets, runner, folder), titled=False)

    def _of_card(self, text: str, datasets: list[Dataset], runner: Runner, folder: Path) -> Player:
        if unread := [why for each in datasets for why in each.unread]:
            raise Problem.of(unread[0])
        if self.periods:
            raise Problem("periods_need_script")
        # Code copied from a card is indented with no-break spaces.
        code = re.sub(r"(?m)^[ \u00a0]+", lambda spaces: " " * len(spaces[0]), text)
        files = dict(enumerate(datasets))
        # With no question, whatever the code names counts as asked for.
        cell = Cell(number=1, question=code, sees=[SeenFile(file=n) for n in files], runs=[code])
        inputs = Inputs(runner, lambda: _new_path(folder), files)
        return Player(runner, Plan(files=[], cells=[cell]), inputs, _now(), is_new=False)

    async def _of_plan(self, plan: Plan, runner: Runner, folder: Path) -> Player:
        digests = {path: digest_of(path) for path in self.files}
        paths = match(plan.files, self.files, digests)
        given = [each for each in plan.files if each.number in paths]
        changes = dating.changes_in(dict(each.partition("=")[::2] for each in self.periods), plan)
        is_new = any(each.digest not in ("", digests[paths[each.number]]) for each in given)
        loaded = await load(runner, _named(given, paths, is_new), [], folder)
        files = dict(zip((each.number for each in given), loaded, strict=True))
        files = pairing.completed(plan, files) if is_new or _has_twins(plan) else files
        _tell(plan, files, paths)
        is_new |= _has_twins(plan)
        plan = binding.bound(dating.changed(plan, changes), files)
        inputs = Inputs(runner, lambda: _new_path(folder), files)
        await inputs.read_as_in(plan)
        for words in self.said:
            await inputs.correct(_reading(words))
        return Player(runner, plan, inputs, _now(), is_new or bool(changes), changes)

    async def _show(self, player: Player, *, titled: bool) -> bool:
        shown, results = set[Path](), []
        async for played in player.play():
            cell, reply = played.cell, played.reply
            if titled and not self.printer.as_json:
                print(printable(f"{cell.number}. {cell.question}"), end="\n\n")
            if played.headline:
                new = [x for x in player.inputs.of(cell) if not x.is_kept and x.path not in shown]
                shown.update(each.path for each in new)
                reply.files = list(new)
                reply.notes += [why for each in new for why in each.unread]
                reply.notes += headlines.before(played.headline, cell.was) if player.is_new else []
            results.append(self.printer.show(reply))
        return all(results)


def _named(files: list[Needed], paths: dict[int, Path], is_new: bool) -> list[tuple[str, Path]]:
    """New files go by their own names, so that no answer seems to be from the old ones."""
    uses = Counter(path.name for path in paths.values())
    return [
        (by_name([path])[0][0] if is_new and uses[path.name] == 1 else each.name, path)
        for each, path in ((each, paths[each.number]) for each in files)
    ]


def _has_twins(plan: Plan) -> bool:
    return any(each.same_as for each in plan.files)


def _tell(plan: Plan, files: dict[int, Dataset], paths: dict[int, Path]) -> None:
    """Which file stands for which, where that is not plain; and that a saved one is not new."""
    uses, lines = Counter(path.name for path in paths.values()), []
    is_saved = not any(cell.today for cell in plan.cells)
    for each in (each for each in plan.files if each.number in paths):
        path = files[each.number].original.readlink()
        if path.name != each.name or uses[path.name] > 1:
            name = each.name if path.name != each.name else f"{each.name} ({each.number})"
            shown = next(given for given in paths.values() if given.absolute() == path)
            lines.append(say("script_stands_for", path=str(shown), name=name))
        if is_saved and files[each.number].digest == each.digest:
            lines.append(say("replay_same_file", file=path.name))
    print(printable("".join(f"{line}\n" for line in lines)), end="", file=sys.stderr)


def _reading(words: str) -> Correction:
    if not (correction := correction_in(words)):
        raise Problem("not_a_correction", words=words)
    if not correction.choice:
        raise Problem("script_sets_main")
    return correction


def _new_path(folder: Path) -> Path:
    return folder / f"{uuid.uuid4().hex}.arrow"


def _now() -> datetime:
    return datetime.now().astimezone()


def _text(script: Path) -> str:
    require_file(script)
    try:
        return script.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise Problem("cannot_open", file=str(script), why="save it as UTF-8 text") from None
