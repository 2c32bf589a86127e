"""A Reply as text for a terminal, and as the JSON that `--json` prints."""

import re
import textwrap
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import wcwidth

from analysis.results import File, Profile, Table
from cards import content, proposals, readings, workings
from cards.reply import Item, Proposal, Reply
from cards.wording import clip, say, word

MOST_ROWS, MOST_COLUMNS = 50, 30
ANY_WIDTH = 10_000


def reply_text(reply: Reply, charts: Sequence[Path] = (), width: int = ANY_WIDTH) -> str:
    parts = list(_words(reply))
    if answer := reply.answer:
        parts += [table_text(answer.table, width=width)] if answer.table else []
        parts += [say("chart_saved", path=str(path)) for path in charts]
        parts += [workings.line(answer)] if answer.code else []
    parts += _files(reply)
    return printable("\n\n".join([*parts, *_afterwords(reply)]))


def proposal_text(proposal: Proposal) -> str:
    words = [*filter(None, proposals.sentences(proposal))]
    code = textwrap.indent(proposal.code, "    ")
    return printable("\n\n".join(["\n".join(words), code, say("decide_by_typing")]))


def reply_json(reply: Reply, charts: Sequence[Path]) -> dict[str, Any]:
    answer, words = reply.answer, list(_words(reply))
    table = answer.table if answer else None
    if table and len(table.rows) < table.row_count:
        words.append(say("rows_cut", shown=len(table.rows), total=table.row_count))
    words += [workings.line(answer)] if answer and answer.code else []
    return {
        "status": reply.status,
        "text": "\n".join([*words, *_files(reply), *_afterwords(reply)]),
        "value": answer.value if answer else None,
        "table": table.model_dump(include={"columns", "rows"}) if table else None,
        "charts": [str(path) for path in charts],
        "code": answer.code if answer else None,
        "model_calls": reply.model_calls,
    }


def file_json(file: File) -> dict[str, Any]:
    """What concerns the whole file is said with its main table."""
    general = list(map(word, file.unread + file.notes))
    tables = [_table_json(t, general if t.name == file.main else []) for t in file.tables]
    return {"tables": tables} | ({"files": [m.name for m in file.members]} if file.members else {})


def file_text(file: File) -> str:
    tables = [table_text(table, table.row_count) for table in content.overview(file)]
    parts = [f"{file.name}: {content.summary(file)}", *tables, *assumed(file, named=False)]
    return printable("\n\n".join(parts))


def assumed(file: File, *, named: bool) -> list[str]:
    """With no buttons here, each gives the words that its button would say."""
    return [
        f"{note.text} {say('to_change', words=note.button.words)}" if note.button else note.text
        for note in readings.assumptions(file, named=named)
    ]


def table_text(table: Table, most_rows: int = MOST_ROWS, width: int = ANY_WIDTH) -> str:
    """Columns that do not fit go on below, led by the first column again."""
    grid = content.grid(table, most_rows, MOST_COLUMNS)
    if not grid.headings:
        return grid.caption
    first, *others = map(_column, grid.headings, grid.columns, grid.numeric)
    parts = [first]
    for column in others:
        # The second line is the rule, which is as long as the column is wide.
        if parts[-1] is not first and len(parts[-1][1]) + 2 + len(column[1]) > width:
            parts.append(first)
        parts[-1] = [f"{left}  {right}" for left, right in zip(parts[-1], column, strict=True)]
    drawn = "\n\n".join("\n".join(map(str.rstrip, lines)) for lines in parts)
    return f"{drawn}\n{grid.caption}".rstrip()


def printable(text: str) -> str:
    """Without the control characters by which a cell could drive the terminal."""
    return re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", "\ufffd", text.replace("\r\n", "\n"))


def _column(heading: str, cells: list[str], numeric: bool) -> list[str]:
    """Its lines, all of one width on the screen."""
    texts = [printable(re.sub(r"\s", " ", clip(text, 60))) for text in [heading, *cells]]
    width = max(map(wcwidth.width, texts))
    head, *body = [(wcwidth.rjust if numeric else wcwidth.ljust)(text, width) for text in texts]
    return [head, "-" * width, *body]


def _table_json(profile: Profile, more_notes: list[str]) -> dict[str, Any]:
    return {
        "name": profile.name,
        "row_count": profile.row_count,
        "columns": [{"name": column.name, "type": column.type} for column in profile.columns],
        "rows": profile.rows,
        "notes": [*map(word, profile.notes), *more_notes],
    }


def _files(reply: Reply) -> list[str]:
    if not reply.describes_files:
        return [line for file in reply.files for line in assumed(file, named=True)]
    return list(map(file_text, reply.files))


def _words(reply: Reply) -> Iterator[str]:
    yield from map(word, [*reply.problems, *reply.said])
    yield from map(_item, reply.items)
    if reply.answer:
        yield content.sentence(reply.answer)
        yield from map(word, reply.answer.cautions)


def _item(item: Item) -> str:
    """With no buttons here, a plain one gives the words that it would say."""
    notes = [*filter(None, [item.text]), *item.problems, *item.cautions, *item.notes]
    typed = [each.words for each in item.acts if not each.act]
    return "\n".join(filter(None, [item.label, *typed, *map(word, notes)]))


def _afterwords(reply: Reply) -> list[str]:
    return [*map(word, reply.notes), *filter(None, [reply.parting])]
