"""What the writer is asked for. It is plain JSON, so that the writer starts quickly."""

import json
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Literal, TypedDict

Value = bool | int | float | str | list[str] | None
"""A list of one holds a date or a time, as ISO text."""
Look = Literal["title", "lead", "plain", "caution", "small"]
Kind = Literal["integer", "number", "date", "text"]

APART = "`"  # rare in cells, and JSON does not escape it
READERS: dict[Kind, Callable[[str], Value]] = {
    "integer": int,
    "number": float,
    "date": lambda text: [text],
    "text": str,
}


class Joined(TypedDict):
    """Cells of one kind as one text, which JSON passes many times as quickly as a list."""

    kind: Kind
    text: str
    """Each cell follows APART. A missing one is empty."""


Column = Joined | list[Value]


class Heading(TypedDict):
    text: str
    unit: str
    is_label: bool
    """Its numbers name things, so they get no separators."""


class Cells(TypedDict):
    headings: list[Heading]
    path: str
    """Each of its lines is a batch of rows, as a JSON list of columns."""
    row_count: int


class Picture(TypedDict):
    path: str
    width: int
    height: int
    description: str


class Page(TypedDict):
    name: str
    lines: list[tuple[Look, str]]
    pictures: list[Picture]
    cells: Cells | None
    is_contents: bool
    """Each row of its table leads to one of the later pages."""


class Order(TypedDict):
    target: str
    pages: list[Page]
    words: dict[str, str]


def rows_of(cells: Cells) -> Iterator[tuple[Value, ...]]:
    for columns in batches_of(cells):
        yield from zip(*map(values_of, columns), strict=True)


def values_of(column: Column) -> list[Value]:
    if isinstance(column, list):
        return column
    read = READERS[column["kind"]]
    return [read(text) if text else None for text in texts_of(column)]


def texts_of(column: Joined) -> list[str]:
    return column["text"].split(APART)[1:]


def batches_of(cells: Cells) -> Iterator[list[Column]]:
    """Fails at the end if any rows are missing."""
    count = 0
    with Path(cells["path"]).open("rb") as lines:
        for columns in map(json.loads, lines):
            if len(columns) != len(cells["headings"]):
                raise ValueError("columns are missing")
            first = columns[0]
            count += len(first) if isinstance(first, list) else first["text"].count(APART)
            yield columns
    if count != cells["row_count"]:
        raise ValueError("rows are missing")
