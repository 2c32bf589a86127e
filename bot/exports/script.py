"""A conversation's answers as a script for `sheetmate run`."""

import shlex
from typing import get_args

from analysis.results import Answer, Input, Problem, Recipe
from bot.exports import syntax
from bot.exports.plan import Cell, Needed, Part, SeenFile, SeenKept
from cards import report
from cards.report import Entry
from cards.wording import clip, say


def of(entries: list[Entry]) -> str:
    coded = [(each, answer) for each in entries if (answer := each.reply.answer) and answer.code]
    planner = Planner()
    parts = [
        syntax.cell_lines(planner.cell(entry, answer, answer.recipe), _remarks(entry))
        if answer.recipe
        else [syntax.comment(say("script_too_old", number=entry.number))]
        for entry, answer in coded
    ]
    if not (cells := [part for part in parts if part[1:]]):
        raise Problem("report_no_code")
    left_out = [part[0] for part in parts if not part[1:]]
    header = _header(entries, planner.files()) + left_out
    return "\n\n\n".join("\n".join(lines) for lines in [header, *cells]) + "\n"


class Planner:
    """Numbers the files as they are met, and remembers which answer made each kept table."""

    def __init__(self) -> None:
        self._numbers: dict[tuple[str, str], int] = {}
        self._read: set[int] = set()
        self._made: dict[str, tuple[int, str]] = {}

    def cell(self, entry: Entry, answer: Answer, recipe: Recipe) -> Cell:
        read = {source.version for source in answer.sources}
        sees = [
            self._kept(each) if each.is_kept else self._file(each, is_read=each.version in read)
            for each in recipe.inputs
        ]
        self._made |= {each.version: (entry.number, each.name) for each in recipe.kept}
        return Cell(
            number=entry.number,
            question=entry.reply.question,
            today=recipe.now,
            sees=sees,
            main=recipe.main,
            without=_left_out(answer),
            runs=recipe.runs,
        )

    def files(self) -> list[Needed]:
        return [
            Needed(number=number, name=name, optional=number not in self._read)
            for (name, _), number in self._numbers.items()
        ]

    def _file(self, file: Input, *, is_read: bool) -> SeenFile:
        key = file.name, file.digest or file.version
        number = self._numbers.setdefault(key, len(self._numbers) + 1)
        self._read |= {number} if is_read else set()
        return SeenFile(file=number, choices=file.choices, earlier=file.is_earlier)

    def _kept(self, table: Input) -> SeenKept:
        answer, made = self._made.get(table.version, (0, table.name))
        name = "" if table.name == made else table.name
        return SeenKept(kept=made, answer=answer, name=name, earlier=table.is_earlier)


def _left_out(answer: Answer) -> list[Part]:
    if not any(each.key == "left_out" for each in answer.cautions):
        return []
    return [part for part in get_args(Part) if getattr(answer, part) in (None, "", [])]


def _header(entries: list[Entry], files: list[Needed]) -> list[str]:
    needed = [each for each in files if not each.optional] or files[:1]
    names = [each.name for each in needed]
    paths = [f"{x.number}/{x.name}" if names.count(x.name) > 1 else x.name for x in needed]
    paths = [f"./{each}" if each.startswith("-") else each for each in paths]
    lines = [report.title(entries), report.summary(entries), "", say("script_how"), ""]
    lines += [f"    sheetmate run report.py {shlex.join(paths)}", "", say("script_order")]
    if len({each.name for each in files}) < len(files):
        lines.append(say("script_versions"))
    if any(each.optional for each in files):
        lines.append(say("script_optional"))
    listed = [syntax.directive("file", each.model_dump(exclude_defaults=True)) for each in files]
    return [syntax.FIRST_LINE, *map(syntax.comment, lines), *listed]


def _remarks(entry: Entry) -> list[str]:
    said = say("script_said", sentence=clip(entry.sentence, 300))
    return [*filter(None, [entry.byline]), said]
