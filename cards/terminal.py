"""A Reply as text for a terminal, and as the JSON that `--json` prints."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from tabulate import tabulate

from analysis.results import File, Table
from cards import content
from cards.reply import Reply
from cards.wording import clip, say, word

MOST_ROWS, MOST_COLUMNS = 50, 30


def reply_text(reply: Reply, charts: Sequence[Path] = ()) -> str:
    parts = list(_words(reply))
    if answer := reply.answer:
        parts += [table_text(answer.table)] if answer.table else []
        parts += [say("chart_saved", path=str(path)) for path in charts]
        parts += [content.provenance(answer.sources)] if answer.code else []
    parts += map(file_text, reply.files)
    return printable("\n\n".join([*parts, *_afterwords(reply)]))


def reply_json(reply: Reply, charts: Sequence[Path]) -> dict[str, Any]:
    answer, words = reply.answer, list(_words(reply))
    table = answer.table if answer else None
    if table and len(table.rows) < table.row_count:
        words.append(say("rows_cut", shown=len(table.rows), total=table.row_count))
    return {
        "status": reply.status,
        "text": "\n".join([*words, *map(file_text, reply.files), *_afterwords(reply)]),
        "value": answer.value if answer else None,
        "table": table.model_dump(include={"columns", "rows"}) if table else None,
        "charts": [str(path) for path in charts],
        "code": answer.code if answer else None,
        "model_calls": reply.model_calls,
    }


def file_json(file: File) -> dict[str, Any]:
    profile = file.profile
    return {
        "name": file.name,
        "row_count": profile.row_count,
        "columns": [{"name": column.name, "type": column.type} for column in profile.columns],
        "rows": profile.rows,
        "notes": [word(note) for note in profile.notes],
    }


def file_text(file: File) -> str:
    columns = content.column_table(file.profile)
    parts = [f"{file.name}: {content.shape(file.profile)}", table_text(columns, columns.row_count)]
    return printable("\n\n".join([*parts, *map(word, file.profile.notes)]))


def table_text(table: Table, most_rows: int = MOST_ROWS) -> str:
    grid = content.grid(table, most_rows, MOST_COLUMNS)
    rows = [[printable(clip(cell, 60)) for cell in row] for row in zip(*grid.columns, strict=True)]
    aligns = ["right" if numeric else "left" for numeric in grid.numeric] if rows else None
    drawn = tabulate(rows, [*map(printable, grid.headings)], disable_numparse=True, colalign=aligns)
    return f"{drawn}\n{grid.caption}".rstrip()


def printable(text: str) -> str:
    """Without the control characters by which a cell could drive the terminal."""
    return re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", "\ufffd", text.replace("\r\n", "\n"))


def _words(reply: Reply) -> Iterator[str]:
    yield from map(word, [*reply.problems, *reply.said])
    if reply.answer:
        yield content.sentence(reply.answer)


def _afterwords(reply: Reply) -> list[str]:
    return [*map(word, reply.notes), *filter(None, [reply.parting])]
