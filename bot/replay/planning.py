"""Make a plan from a conversation's answers."""

import ast
from typing import get_args

from analysis.checks.figures import Known
from analysis.checks.grounds import CUSTOMARY
from analysis.results import EARLIER, Answer, Input, Recipe
from bot.replay import headlines
from bot.replay.binding import is_part
from bot.replay.plan import Cell, Needed, Part, Plan, SeenFile, SeenKept, key_of
from cards.report import Entry


def plan_of(entries: list[Entry]) -> Plan:
    """Its cells have the numbers of their entries."""
    planner, cells = Planner(), []
    for entry in entries:
        planner.hear(entry)
        if (answer := entry.reply.answer) and answer.recipe:
            cells.append(planner.cell(entry, answer, answer.recipe))
    return Plan(files=planner.files(), cells=cells)


class Planner:
    """Numbers the files as they are met, and remembers which answer made each kept table."""

    def __init__(self) -> None:
        self._numbers: dict[tuple[str, str], int] = {}
        self._read: set[int] = set()
        self._made: dict[str, tuple[int, str]] = {}
        self._said: list[str] = []

    def hear(self, entry: Entry) -> None:
        self._said += [entry.reply.question, *_terms(entry)]

    def cell(self, entry: Entry, answer: Answer, recipe: Recipe) -> Cell:
        read = [each.name for each in answer.sources] + [each.table for each in recipe.needs]
        sees = [
            self._kept(each) if each.is_kept else self._file(each, read) for each in recipe.inputs
        ]
        self._made |= {each.version: (entry.number, each.name) for each in recipe.kept}
        key = key_of(recipe.runs, recipe.inputs)
        return Cell(
            number=entry.number,
            question=entry.reply.question,
            terms=_terms(entry),
            today=recipe.now,
            sees=sees,
            main=recipe.main,
            needs=recipe.needs,
            without=_left_out(answer),
            copied=_copied(recipe.runs, Known("\n".join(self._said))),
            was=[headlines.headline(answer, str(recipe.now.date()), key)],
            runs=recipe.runs,
        )

    def files(self) -> list[Needed]:
        return [
            Needed(number=number, name=name, digest=digest, optional=number not in self._read)
            for (name, digest), number in self._numbers.items()
        ]

    def _file(self, file: Input, read: list[str]) -> SeenFile:
        key = file.name, file.digest or file.version
        number = self._numbers.setdefault(key, len(self._numbers) + 1)
        if any(is_part(name, file.name + EARLIER * file.is_earlier) for name in read):
            self._read.add(number)
        return SeenFile(file=number, choices=file.choices, earlier=file.is_earlier)

    def _kept(self, table: Input) -> SeenKept:
        answer, made = self._made.get(table.version, (0, table.name))
        name = "" if table.name == made else table.name
        return SeenKept(kept=made, answer=answer, name=name, earlier=table.is_earlier)


def _terms(entry: Entry) -> list[str]:
    return [str(note.params["text"]) for note in entry.reply.notes if note.key == "term_used"]


def _left_out(answer: Answer) -> list[Part]:
    if not any(each.key == "left_out" for each in answer.cautions):
        return []
    return [part for part in get_args(Part) if getattr(answer, part) in (None, "", [])]


def _copied(runs: list[str], said: Known) -> list[str]:
    """Exact numbers that nobody said, which the model will have taken from a result."""
    nodes = (node for code in runs for node in ast.walk(ast.parse(code)))
    numbers = {
        n.value for n in nodes if isinstance(n, ast.Constant) and type(n.value) in (int, float)
    }
    exact = [
        f"{number:,}"
        for number in numbers - CUSTOMARY
        if isinstance(number, int | float) and number >= 10 and number not in range(1990, 2100)
        if len(str(number).replace(".", "").strip("0")) >= 3
    ]
    return sorted(each for each in exact if said.unsupported(each))
