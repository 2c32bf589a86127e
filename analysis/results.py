"""What analysis hands back. Plain data that round-trips through JSON, with no pandas."""

from collections.abc import Callable, Iterable, Sequence
from datetime import datetime
from pathlib import Path
from typing import Literal, Self

from pydantic import JsonValue

from analysis.chart import Chart
from analysis.data import Cell, Data
from analysis.workings import Workings

ColumnType = Literal["integer", "number", "date", "datetime", "boolean", "text"]
EARLIER = " (earlier)"
# What a reply itself holds of a table.
LONGEST_CELL, ROWS_BEHIND, COLUMNS_BEHIND = 2000, 200, 25


class Note(Data):
    """Something to tell the user, as a key into the message catalogues of `cards`.

    The parameter `file` names what it is about, and `instead` the choice that would undo it.
    """

    key: str
    params: dict[str, str | int] = {}

    @classmethod
    def of(cls, key: str, /, **params: str | int) -> Self:
        return cls(key=key, params=params)

    def about(self, file: str) -> "Note":
        """A note that already names a part of the file keeps that name."""
        return Note(key=self.key, params={"file": file} | self.params)


Progress = Callable[[Note], None]
"""Is told of each step of a turn as it starts."""


def unwatched(step: Note) -> None:
    pass


class Problem(Exception):
    """A failure that is fit to show: its note names the cause and the next step."""

    def __init__(self, key: str, /, **params: str | int) -> None:
        super().__init__(key)
        self.note = Note(key=key, params=params)

    @classmethod
    def of(cls, note: Note) -> Self:
        return cls(note.key, **note.params)


class Span(Data):
    """Some bytes of a dataset's stored file."""

    start: int
    size: int


class Place(Data):
    """An Arrow table in a conversation's folder."""

    stored_as: str
    span: Span


class Whole(Data):
    """All of a result's rows. With a `source`, some columns are only positions in that table."""

    rows: Place
    source: Place | None = None


class Table(Data):
    """The first rows of a result that has `row_count` in all."""

    columns: list[str]
    rows: list[list[Cell]]
    row_count: int
    units: list[str] = []
    """Of each column, if any has one."""
    whole: Whole | None = None

    @property
    def column_units(self) -> list[str]:
        """One for each column, where `units` may have fewer."""
        return (self.units + [""] * len(self.columns))[: len(self.columns)]


class Column(Data):
    name: str
    type: ColumnType
    unit: str = ""
    missing: int = 0
    distinct: int | None = None
    minimum: Cell = None
    maximum: Cell = None
    mean: float | None = None
    common: list[str] = []


class Profile(Data):
    """What is known of a table without opening it."""

    name: str
    """The file's name, followed after a slash by the sheet or member if it has such parts."""
    row_count: int
    columns: list[Column]
    rows: list[list[Cell]]
    notes: list[Note] = []
    other_headers: dict[str, str] = {}
    """Other choices of header, each with the start of its row."""
    span: Span
    set_aside: Span | None = None
    """The total rows that were taken out."""
    order: list[str] = []
    """For a replay: the columns that code is to find first. Never stored."""

    @property
    def title(self) -> str:
        """The first line above it, if there is one."""
        above = (note.params["text"] for note in self.notes if note.key == "lines_above_table")
        return str(next(above, "")).partition(" | ")[0]


class Member(Data):
    """A text, or something in a zip, that is kept as it is."""

    name: str
    span: Span


class File(Data):
    name: str
    tables: list[Profile] = []
    main: str = ""
    """The table that questions are about, unless they name another."""
    members: list[Member] = []
    notes: list[Note] = []
    unread: list[Note] = []
    """Why some of its tables are missing."""

    @property
    def main_table(self) -> Profile | None:
        return next((table for table in self.tables if table.name == self.main), None)


class Dataset(File):
    """A parsed file. `path` holds its parts and never changes, so it also names the version."""

    path: Path
    choices: dict[str, list[str]] = {}
    """How users have corrected its reading, by the name of the file or of a table."""
    digest: str = ""
    """Of the file as it came, so it is the same for every reading of it."""
    is_main_chosen: bool = False
    is_kept: bool = False
    """It was made by `keep`, and goes with the messages at a reset."""
    is_earlier: bool = False
    """It stands for a file that another of its name has replaced. Never stored."""

    @property
    def original(self) -> Path:
        """Where a conversation keeps the file as it came."""
        return self.path.with_suffix(".original")


def current(datasets: Sequence[Dataset]) -> list[Dataset]:
    """The newest file of each name, oldest first."""
    newest = {dataset.name: dataset for dataset in datasets}
    return [dataset for dataset in datasets if newest[dataset.name] is dataset]


def at_hand(datasets: Sequence[Dataset]) -> list[Dataset]:
    """What code can read: the current files, after the version that each of them replaced."""
    newest = current(datasets)
    replaced = current([each for each in datasets if not any(each is new for new in newest)])
    replaced = [each for each in replaced if not each.is_kept]
    taken = {each.name for each in newest}
    return [each for each in map(as_earlier, replaced) if each.name not in taken] + newest


def as_earlier(file: Dataset) -> Dataset:
    def renamed(name: str) -> str:
        return f"{file.name}{EARLIER}{name.removeprefix(file.name)}"

    changes = {
        "name": renamed(file.name),
        "main": "",
        "tables": [each.model_copy(update={"name": renamed(each.name)}) for each in file.tables],
        "members": [each.model_copy(update={"name": renamed(each.name)}) for each in file.members],
        "is_earlier": True,
    }
    return file.model_copy(update=changes)


def tables_in(files: Iterable[File]) -> list[Profile]:
    return [table for file in files for table in file.tables]


def main_table(files: Sequence[File]) -> Profile | None:
    """That of the newest file with any."""
    return next(filter(None, (file.main_table for file in reversed(files))), None)


class Source(Data):
    """A table or a member that an answer read."""

    name: str
    version: str
    row_count: int | None


class Input(Data):
    """A file or a kept table that code had at hand."""

    name: str
    """Without the mark of an earlier version."""
    version: str
    digest: str = ""
    choices: dict[str, list[str]] = {}
    is_kept: bool = False
    is_earlier: bool = False

    @classmethod
    def of(cls, dataset: Dataset) -> Self:
        name = dataset.name.removesuffix(EARLIER) if dataset.is_earlier else dataset.name
        same = dataset.model_dump(include={"digest", "choices", "is_kept", "is_earlier"})
        return cls(name=name, version=dataset.path.stem, **same)


class Need(Data):
    """A table that code read, as it then was."""

    table: str
    order: list[str]
    """All of its columns."""
    types: dict[str, ColumnType] = {}
    """Of the columns that the code names."""
    listed: list[str] = []
    """Columns of which the code spells out every value."""
    days: tuple[str, str] | None = None


class Recipe(Data):
    """What it takes to reach an answer's figures again."""

    runs: list[str]
    """The code of each, which had a process to itself."""
    now: datetime
    inputs: list[Input]
    main: str
    needs: list[Need] = []
    kept: list[Input] = []
    """Under the names that the code gave them."""


class Answer(Data):
    """Talk if it has no code; otherwise what the code found."""

    text: str = ""
    value: JsonValue = None
    unit: str = ""
    table: Table | None = None
    charts: list[Chart] = []
    code: str | None = None
    sources: list[Source] = []
    workings: Workings = Workings()
    behind: Table | None = None
    """The rows that were filtered and summed up."""
    cautions: list[Note] = []
    recipe: Recipe | None = None
