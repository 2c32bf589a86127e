"""JSON and JSON Lines: each list of records becomes a grid with a column for every key."""

import json
import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice, zip_longest
from typing import Any

import pyarrow as pa

from analysis.results import Note, Problem
from analysis.tables.formats import layouts
from analysis.tables.formats.stored import stored
from analysis.tables.grid import Grid, Sheet, check_width
from analysis.tables.notes import excerpt

_START = re.compile(
    rb'(?:\s*(?:```|//).*\n)*\s*(?:(?:\[\s*)*\{\s*(?:"[^"\n]*"\s*:|\})|\[\s*(?:\[|\]\s*\Z)'
    rb'|\[\s*["\d-][^\]]*\]\s*(?:\Z|\n\[))'
)
# Half an emoji, as text that was cut to a length can end in.
_HALF_A_PAIR = re.compile(r"\\u(?i:d[89ab]\w\w(?!\\ud[c-f])|(?<!\\ud[89ab]..\\u)d[c-f]\w\w)")
_SPACE = re.compile(r"\s*")
_BATCH = 20_000


def is_json(text: bytes) -> bool:
    return bool(_START.match(text))


def read(text: str, max_columns: int, *, may_be_one: bool) -> list[Sheet]:
    """Nothing, for JSON with no records. With `may_be_one`, a lone object is a record."""
    try:
        values = _values(_HALF_A_PAIR.sub(r"\\ufffd", text))
        first = list(islice(values, 2))
        if len(first) > 1:
            return [_sheet(chain(first, values), max_columns)]
        context: list[list[str]] = []
        found = dict(_lists(first[0], "", context))
        if not found and may_be_one:
            found, context = {"": first}, []
        sheets = [_sheet(items, max_columns, title) for title, items in found.items()]
    except json.JSONDecodeError as error:
        is_cut = error.pos >= len(error.doc.rstrip()) or error.msg.startswith("Unterminated")
        raise Problem("file_is_damaged" if is_cut else "json_invalid", line=error.lineno) from error
    for sheet in sheets if context else []:
        sheet.notes.append(Note.of("values_beside_table", text=excerpt(context)))
    return sheets


def _values(text: str) -> Iterator[Any]:
    decoder, end = json.JSONDecoder(strict=False), 0
    while (space := _SPACE.match(text, end)) and space.end() < len(text):
        value, end = decoder.raw_decode(text, space.end())
        yield value


def _lists(value: Any, path: str, context: list[list[str]]) -> Iterator[tuple[str, list[Any]]]:
    """The records inside an envelope, by their path. All else in it goes to `context`."""
    if isinstance(value, list) and (not path or (value and isinstance(value[0], dict | list))):
        yield path, value
    elif isinstance(value, dict):
        rows, rest = layouts.rows_in(value)
        yield from [(path, rows)] if rows else []
        for key, inner in rest.items():
            yield from _lists(inner, f"{path}.{key}" if path else key, context)
    else:
        context.append([f"{path}:", json.dumps(value, ensure_ascii=False)])


def _sheet(items: Iterable[Any], max_columns: int, title: str = "") -> Sheet:
    items, pieces, names = iter(items), [], dict[str, None]()
    are_rows = False
    while batch := list(islice(items, _BATCH)):
        are_rows = layouts.are(batch, list)
        columns = _by_position(batch) if are_rows else _by_key("", batch, max_columns)
        piece = {}
        for name, cells in columns:
            names[name] = None
            check_width(len(names), max_columns)
            piece[name if name not in piece else f"{name} (2)"] = stored(cells)
        pieces.append(pa.table(piece))
    if not names:
        raise Problem("file_is_empty")
    table = pa.concat_tables(pieces, promote_options="default")
    return Sheet(Grid.of(table.columns), title, names=None if are_rows else table.column_names)


def _by_position(rows: list[list[Any]]) -> Iterator[tuple[str, Any]]:
    return ((str(i), cells) for i, cells in enumerate(zip_longest(*rows)))


def _by_key(name: str, values: list[Any], max_columns: int) -> Iterator[tuple[str, Any]]:
    """A nested object's keys become columns such as `customer.city`."""
    kinds = set(map(type, values))
    if dict not in kinds:
        yield name or "value", values
        return
    if kinds - {dict, type(None)}:
        yield name or "value", [None if type(each) is dict else each for each in values]
    objects = values if kinds == {dict} else [x if type(x) is dict else {} for x in values]
    keys = dict.fromkeys(chain.from_iterable(objects))
    check_width(len(keys), max_columns)
    for key in keys:
        inner = [each.get(key) for each in objects]
        yield from _by_key(f"{name}.{key}" if name else key, inner, max_columns)
