"""Make a plan from a conversation's answers."""

import ast
from collections.abc import Iterator
from typing import get_args

from analysis.checks.figures import Known
from analysis.checks.grounds import CUSTOMARY
from analysis.results import EARLIER, Answer, Input, Recipe
from analysis.scripts import words_in
from analysis.workings import Condition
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
            planner.see(answer)
    return Plan(files=planner.files(), cells=cells)


class Planner:
    """Numbers the files as they are met, and remembers which answer made each kept table."""

    def __init__(self) -> None:
        self._numbers: dict[tuple[str, str], int] = {}
        self._read: set[int] = set()
        self._made: dict[str, tuple[int, str]] = {}
        self._said: list[str] = []
        self._answers: list[Answer] = []

    def hear(self, entry: Entry) -> None:
        self._said += [entry.reply.question, *_terms(entry)]

    def see(self, answer: Answer) -> None:
        self._answers.append(answer)

    def cell(self, entry: Entry, answer: Answer, recipe: Recipe) -> Cell:
        read = [each.name for each in answer.sources] + [each.table for each in recipe.needs]
        sees = [
            self._kept(each) if each.is_kept else self._file(each, read) for each in recipe.inputs
        ]
        self._made |= {each.version: (entry.number, each.name) for each in recipe.kept}
        key = key_of(recipe.inputs)
        return Cell(
            number=entry.number,
            question=entry.reply.question,
            terms=_terms(entry),
            today=recipe.now,
            sees=sees,
            main=recipe.main,
            needs=recipe.needs,
            without=_left_out(answer),
            copied=self._copied(answer, recipe.runs),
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

    def _copied(self, answer: Answer, runs: list[str]) -> list[str]:
        """What nobody said, and the model will have taken from a result: a total, a winner."""
        said = "\n".join(self._said)
        told = "\n".join(f"{each.text} {each.value}" for each in self._answers)
        shown = Known(f"{told} {[each.table.rows[:50] for each in self._answers if each.table]}")
        picked = {x for s in answer.workings.selections for c in s.conditions for x in _picked(c)}
        names = [x for x in picked & words_in("\n".join(runs)) if isinstance(x, str) and x in told]
        numbers = [
            f"{each:,}"
            for each in _exact(runs) - picked
            if each % 1 or not shown.unsupported(f"{each:,}")
        ]
        unsaid = [each for each in names if each.casefold() not in said.casefold()]
        return sorted(unsaid + [each for each in numbers if Known(said).unsupported(each)])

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


def _picked(condition: Condition) -> Iterator[str | float]:
    """The values that it asks for by name."""
    values = condition.values if condition.test in ("is", "is_not") else []
    yield from (each for each in values if isinstance(each, str | int | float))
    yield from (each for part in condition.parts for each in _picked(part))


def _exact(runs: list[str]) -> set[float]:
    """Numbers with too many digits to be a round threshold, a rate or a year."""
    nodes = (node for code in runs for node in ast.walk(ast.parse(code)))
    values = (node.value for node in nodes if isinstance(node, ast.Constant))
    numbers = {each for each in values if isinstance(each, int | float) and 10 <= each < 1e30}
    return {
        each
        for each in numbers - CUSTOMARY - set(range(1990, 2100))
        if len(str(each).replace(".", "").strip("0")) >= (4 if each % 1 else 3)
    }
