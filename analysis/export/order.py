"""What the writer is asked for. It is plain JSON, so that the writer starts quickly."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Literal, TypedDict

Value = bool | int | float | str | list[str] | None
"""A list of one holds a date or a time, as ISO text."""
Look = Literal["title", "lead", "plain", "caution", "small"]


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
    return (row for columns in batches_of(cells) for row in zip(*columns, strict=True))


def batches_of(cells: Cells) -> Iterator[list[list[Value]]]:
    """Each is a list of columns. Fails at the end if any rows are missing."""
    count = 0
    with Path(cells["path"]).open("rb") as lines:
        for columns in map(json.loads, lines):
            if len(columns) != len(cells["headings"]):
                raise ValueError("columns are missing")
            count += len(columns[0])
            yield columns
    if count != cells["row_count"]:
        raise ValueError("rows are missing")
