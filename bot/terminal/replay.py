"""`sheetmate run`: a script on files, in a temporary folder, with no model."""

import re
import sys
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from pathlib import Path

from analysis.results import Dataset, Problem
from analysis.runner import Runner, digest_of
from bot import wiring
from bot.replay import binding, dating, headlines, pairing, syntax
from bot.replay.inputs import Inputs
from bot.replay.matching import match
from bot.replay.plan import Cell, Needed, Plan, SeenFile
from bot.replay.playing import Player
from bot.terminal.console import Printer
from bot.terminal.files import (
    as_utf8,
    by_name,
    corrections_in,
    has_namesake,
    load,
    new_path,
    require_file,
)
from cards.terminal import printable
from cards.wording import say


@dataclass(frozen=True)
class Replay:
    """All that needs no sandbox is done first, while that loads."""

    runner: Runner
    paths: list[Path]
    said: list[str]
    periods: list[str]
    """Each as OLD=NEW."""
    printer: Printer

    async def run(self, script: Path) -> bool:
        text = _text(script)
        with wiring.scratch() as folder:
            if syntax.is_report(text):
                return await self._run_plan(syntax.read(text), folder)
            return await self._run_code(text, folder)

    async def _run_code(self, text: str, folder: Path) -> bool:
        named, corrections = by_name(self.paths), corrections_in(self.said)
        if self.periods:
            raise Problem("periods_need_script")
        # Code copied from a card is indented with no-break spaces.
        code = re.sub(r"(?m)^[ \u00a0]+", lambda spaces: " " * len(spaces[0]), text)
        async with self.runner.sandbox:
            files = dict(enumerate(await load(self.runner, named, folder, corrections)))
            if unread := [why for each in files.values() for why in each.unread]:
                raise Problem.of(unread[0])
            sees = [SeenFile(file=number) for number in files]
            # With no question, whatever the code names counts as asked for.
            plan = Plan(files=[], cells=[Cell(number=1, question=code, sees=sees, runs=[code])])
            inputs = Inputs(self.runner, partial(new_path, folder), files)
            player = Player(self.runner, plan, inputs, _now(), is_new=False)
            return await self._show(player, titled=False)

    async def _run_plan(self, plan: Plan, folder: Path) -> bool:
        corrections = corrections_in(self.said)
        if not all(each.choice for each in corrections):
            raise Problem("script_sets_main")
        changes = dating.changes_in(dict(each.partition("=")[::2] for each in self.periods), plan)
        digests = {path: digest_of(path) for _, path in by_name(self.paths)}
        matched = match(plan.files, self.paths, digests)
        given = [(each, matched[each.number]) for each in plan.files if each.number in matched]
        has_new_files = any(each.digest not in ("", digests[path]) for each, path in given)
        is_new = has_new_files or any(each.same_as for each in plan.files)
        async with self.runner.sandbox:
            files = await self._load(given, digests, has_new_files, folder)
            files = pairing.completed(plan, files) if is_new else files
            self._tell_pairs(plan, [each for each, _ in given], files)
            plan = binding.bound(dating.changed(plan, changes), files)
            inputs = Inputs(self.runner, partial(new_path, folder), files)
            await inputs.read_as_in(plan)
            for correction in corrections:
                await inputs.correct(correction)
            player = Player(self.runner, plan, inputs, _now(), is_new or bool(changes), changes)
            return await self._show(player, titled=True)

    async def _load(
        self,
        given: list[tuple[Needed, Path]],
        digests: dict[Path, str],
        are_new: bool,
        folder: Path,
    ) -> dict[int, Dataset]:
        """New files go by their own names, so that no answer seems to be from the old ones."""
        files = {}
        for needed, path in given:
            keeps_name = are_new and not has_namesake(path, self.paths)
            name = as_utf8(path.name) if keeps_name else needed.name
            file = await self.runner.load(name, path, new_path(folder), digest=digests[path])
            file.original.symlink_to(path.absolute())
            files[needed.number] = file
        return files

    def _tell_pairs(self, plan: Plan, given: list[Needed], files: dict[int, Dataset]) -> None:
        """Which file stands for which, where that is not plain; and that a saved one is not new."""
        is_saved = not any(cell.today for cell in plan.cells)
        as_typed = {path.absolute(): path for path in self.paths}
        for needed in given:
            file = files[needed.number]
            path = as_typed[file.original.readlink()]
            if path.name != needed.name:
                _tell("script_stands_for", path=str(path), name=needed.name)
            elif has_namesake(path, self.paths):
                _tell("script_stands_for", path=str(path), name=f"{needed.name} ({needed.number})")
            if is_saved and file.digest == needed.digest:
                _tell("replay_same_file", file=path.name)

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
                if player.is_new:
                    reply.notes += headlines.before(played.headline, cell.was)
            results.append(self.printer.show(reply))
        return all(results)


def _tell(key: str, **params: str) -> None:
    print(printable(say(key, **params)), file=sys.stderr)


def _now() -> datetime:
    return datetime.now().astimezone()


def _text(script: Path) -> str:
    require_file(script)
    try:
        return script.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise Problem("cannot_open", file=str(script), why="save it as UTF-8 text") from None
