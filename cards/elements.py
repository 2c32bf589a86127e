"""Adaptive Card elements. All text goes into TextRuns, which read no Markdown."""

import math
import re
from typing import Any

from wcwidth import width

from analysis.chart import Chart
from cards.alt import alt_text
from cards.content import Grid, data_uri
from cards.wording import clip

Json = dict[str, Any]

COLUMNS_ACROSS, LETTERS_ACROSS = 4, 42  # as many as a phone can show
LONGEST_CELL, LONGEST_WORD = 80, 16


def text(content: str, *, align: str = "Left", spacing: str = "Default", **style: Any) -> Json:
    # Even a TextRun expands {{DATE(…)}}, unless something invisible parts the braces.
    literal = re.sub(r"\{(?=\{(DATE|TIME)\()", "{\u2060", content)
    block: Json = {
        "type": "RichTextBlock",
        "inlines": [{"type": "TextRun", "text": literal or " ", **style}],
    }
    if align != "Left":
        block["horizontalAlignment"] = align
    if spacing != "Default":
        block["spacing"] = spacing
    return block


def small(content: str, spacing: str = "Small") -> Json:
    return text(content, spacing=spacing, size="Small", isSubtle=True)


def code(source: str) -> Json:
    # Renderers collapse ordinary spaces at the start of a line.
    indented = re.sub(r"(?m)^ +", lambda spaces: "\u00a0" * len(spaces[0]), source.expandtabs(4))
    return text(indented, fontType="Monospace", size="Small")


def image(chart: Chart) -> Json:
    return {
        "type": "Image",
        "url": data_uri(chart),
        "altText": alt_text(chart),
        "msteams": {"allowExpand": True},
    }


def tables(grid: Grid) -> list[Json]:
    """A wide grid goes on in further tables, each led by its first column again."""
    count = len(grid.headings)
    if not count or not grid.columns[0]:
        return []
    needed = [_unbroken(x, *cells) for x, cells in zip(grid.headings, grid.columns, strict=True)]
    parts = _parts(count, COLUMNS_ACROSS)
    if any(sum(needed[n] for n in part) > LETTERS_ACROSS for part in parts):
        parts = _parts(count, COLUMNS_ACROSS - 1)  # or two figures would run into one
    caption = [small(grid.caption)] if grid.caption else []
    return [*(_table(grid, part) for part in parts), *caption]


def submit(title: str, **data: str | int | None) -> Json:
    return {"type": "Action.Submit", "title": title, "data": data, "associatedInputs": "none"}


def link(title: str, url: str) -> Json:
    return {"type": "Action.OpenUrl", "title": title, "url": url}


def actions(*buttons: Json, spacing: str = "Default") -> Json:
    return {"type": "ActionSet", "actions": list(buttons), "spacing": spacing}


def beside(*parts: tuple[str, Json], spacing: str = "Medium") -> Json:
    """Each with its width."""
    column = {"type": "Column", "spacing": "Small", "verticalContentAlignment": "Center"}
    columns = [column | {"width": share, "items": [part]} for share, part in parts]
    return {"type": "ColumnSet", "spacing": spacing, "columns": columns}


def _parts(count: int, across: int) -> list[list[int]]:
    others = max(count - 1, 1)
    step = math.ceil(others / math.ceil(others / (across - 1)))  # parts of even width
    return [[0, *range(n, min(n + step, count))] for n in range(1, others + 1, step)]


def _table(grid: Grid, shown: list[int]) -> Json:
    columns = [[grid.headings[n], *grid.columns[n]] for n in shown]
    aligns = ["Right" if grid.numeric[n] and n else "Left" for n in shown]
    head, *body = zip(*columns, strict=True)
    return {
        "type": "Table",
        "columns": [{"width": _share(*column)} for column in columns],
        "gridStyle": "emphasis",
        "rows": [
            _row(head, aligns, weight="Bolder") | {"style": "emphasis"},
            *(_row(row, aligns) for row in body),
        ],
    }


def _share(heading: str, *cells: str) -> int:
    """A word that does not fit runs into the next column, so words come before whole cells."""
    unbroken = _unbroken(heading, *cells)
    wrapping = min(max(map(width, cells)), 2 * LONGEST_WORD) - unbroken
    return unbroken + max(wrapping, 0) // 3 + 4


def _unbroken(*texts: str) -> int:
    return min(max(map(width, " ".join(texts).split()), default=0), LONGEST_WORD)


def _row(cells: tuple[str, ...], aligns: list[str], **style: str) -> Json:
    texts = [
        text(clip(cell, LONGEST_CELL), align=align, size="Small", **style)
        for cell, align in zip(cells, aligns, strict=True)
    ]
    return {"type": "TableRow", "cells": [{"type": "TableCell", "items": [t]} for t in texts]}
