"""Give each cell of a script the tables that its answer had, under the names that they had."""

import uuid
from collections.abc import Sequence
from pathlib import Path

from analysis.results import Dataset, Problem, as_earlier
from analysis.runner import Runner
from bot.conversation.corrections import Correction, correct
from bot.exports.plan import Cell, Plan, SeenFile, SeenKept


class Inputs:
    def __init__(self, runner: Runner, folder: Path) -> None:
        self._runner, self._folder = runner, folder
        self._files: dict[str, Dataset] = {}
        self._kept: dict[tuple[int, str], Dataset] = {}

    def new_path(self) -> Path:
        return self._folder / f"{uuid.uuid4().hex}.arrow"

    async def load(self, plan: Plan, paths: dict[int, Path]) -> None:
        """Each file once for each way in which it was read, under its name in the script."""
        names = {each.number: each.name for each in plan.files}
        for seen in (each for cell in plan.cells for each in cell.sees):
            if isinstance(seen, SeenFile) and seen.file in paths and _key(seen) not in self._files:
                path, name = paths[seen.file], names[seen.file]
                dataset = await self._runner.load(name, path, self.new_path(), seen.choices)
                dataset.original.symlink_to(path.absolute())
                self._files[_key(seen)] = dataset

    async def correct(self, correction: Correction) -> None:
        """In every reading that it changes. Raises Problem if there is none."""
        refusals = []
        for key, old in self._files.items():
            try:
                self._files[key] = await correct([old], correction, self._runner, self.new_path())
            except Problem as problem:
                if problem.note.key not in ("no_such_table", "no_files", "nothing_to_change"):
                    raise
                refusals.append(problem)
        if refusals and len(refusals) == len(self._files):
            raise refusals[-1]

    def keep(self, cell: Cell, tables: Sequence[Dataset]) -> None:
        self._kept |= {(cell.number, each.name): each for each in tables}

    def of(self, cell: Cell) -> list[Dataset]:
        """Without what is lacking. Then `df` is lacking too, rather than some other table."""
        datasets = []
        for seen in cell.sees:
            found = self._files.get(_key(seen)) if isinstance(seen, SeenFile) else self._table(seen)
            datasets += [as_earlier(found) if seen.earlier else found] if found else []
        if cell.main is None:
            return datasets
        return [each.model_copy(update={"main": _main(each, cell.main)}) for each in datasets]

    def lacking(self, cell: Cell) -> list[SeenKept]:
        return [x for x in cell.sees if isinstance(x, SeenKept) and not self._table(x)]

    def _table(self, seen: SeenKept) -> Dataset | None:
        if not (made := self._kept.get((seen.answer, seen.kept))):
            return None
        name = seen.name or seen.kept
        table = made.tables[0].model_copy(update={"name": name})
        return made.model_copy(update={"name": name, "main": name, "tables": [table]})


def _key(seen: SeenFile) -> str:
    return seen.model_dump_json(exclude={"earlier"})


def _main(dataset: Dataset, wanted: str) -> str:
    """A file's only table will do, as next month's sheet may have another name."""
    names = [each.name for each in dataset.tables]
    if wanted in names:
        return wanted
    return names[0] if len(names) == 1 and f"{wanted}/".startswith(f"{dataset.name}/") else ""
