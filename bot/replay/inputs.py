"""Give each cell of a plan the tables that its answer had, under the names that they had."""

from collections.abc import Callable, Mapping, Sequence
from datetime import datetime
from pathlib import Path

from analysis.results import Dataset, Problem, as_earlier
from analysis.runner import Runner
from analysis.running import Question
from bot.conversation.corrections import Correction, correct
from bot.replay.plan import Cell, Plan, SeenFile, SeenKept


class Inputs:
    """`files` are by their numbers in the plan."""

    def __init__(
        self, runner: Runner, new_path: Callable[[], Path], files: Mapping[int, Dataset]
    ) -> None:
        self._runner, self._new_path, self._files = runner, new_path, files
        self._readings: dict[str, Dataset] = {}
        self._kept: dict[tuple[int, str], Dataset] = {}

    async def read_as_in(self, plan: Plan) -> None:
        """Each file once for each way in which a cell read it."""
        for seen in (each for cell in plan.cells for each in cell.sees):
            if not isinstance(seen, SeenFile) or _key(seen) in self._readings:
                continue
            if (file := self._files.get(seen.file)) and seen.choices:
                source, target = file.original, self._new_path()
                file = await self._runner.load(file.name, source, target, seen.choices, file.digest)
                file.original.symlink_to(source)
            self._readings |= {_key(seen): file} if file else {}

    async def correct(self, correction: Correction) -> None:
        """In every reading that it changes. Raises Problem if there is none."""
        refusals = []
        for key, old in self._readings.items():
            try:
                self._readings[key] = await correct(
                    [old], correction, self._runner, self._new_path()
                )
            except Problem as problem:
                if problem.note.key not in ("no_such_table", "no_files", "nothing_to_change"):
                    raise
                refusals.append(problem)
        if refusals and len(refusals) == len(self._readings):
            raise refusals[-1]

    def keep(self, cell: Cell, tables: Sequence[Dataset]) -> None:
        self._kept |= {(cell.number, each.name): each for each in tables}

    def of(self, cell: Cell) -> list[Dataset]:
        """Without what is lacking. Then `df` is lacking too, rather than some other table."""
        datasets = []
        for seen in cell.sees:
            found = self._file(seen) if isinstance(seen, SeenFile) else self._table(seen)
            datasets += [as_earlier(found) if seen.earlier else found] if found else []
        datasets = list({each.name: each for each in datasets}.values())  # twins are one file
        if cell.main is None:
            return datasets
        return [each.model_copy(update={"main": cell.main}) for each in datasets]

    def question(self, datasets: list[Dataset], now: datetime) -> Question:
        return Question([], datasets, now, self._new_path)

    def lacking(self, cell: Cell) -> list[SeenKept]:
        return [x for x in cell.sees if isinstance(x, SeenKept) and not self._table(x)]

    def _file(self, seen: SeenFile) -> Dataset | None:
        return self._readings.get(_key(seen)) or self._files.get(seen.file)

    def _table(self, seen: SeenKept) -> Dataset | None:
        if not (made := self._kept.get((seen.answer, seen.kept))):
            return None
        name = seen.table
        table = made.tables[0].model_copy(update={"name": name})
        return made.model_copy(update={"name": name, "main": name, "tables": [table]})


def _key(seen: SeenFile) -> str:
    return seen.model_dump_json(exclude={"earlier"})
