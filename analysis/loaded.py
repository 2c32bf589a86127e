"""Check what the reader says of a file. A file that took the reader over could forge all of it."""

import math
import re
import tomllib
from functools import cache
from importlib.resources import files

from analysis import choices
from analysis.results import File, Note, Profile, Span

MOST_ROWS, LONGEST_UNIT, LONGEST_PARAMETER = 2**63, 300, 5000
NUMBERS = {"count", "first", "last", "limit", "line", "row"}
HEADERS = f"{choices.NO_HEADER}|{choices.HEADER_ROWS.pattern}"


def is_reading_of(loaded: File | Note, name: str, stored: int) -> bool:
    """True if it names only this file and the `stored` bytes written for it, and can be shown."""
    if isinstance(loaded, Note):
        return _can_be_worded(loaded, name)
    tables, parts = loaded.tables, loaded.tables + loaded.members
    spans = [each.span for each in parts] + [each.set_aside for each in tables if each.set_aside]
    notes = loaded.notes + loaded.unread + [note for each in tables for note in each.notes]
    return (
        loaded.name == name
        and loaded.main in ([each.name for each in tables] or [""])
        and all(_is_part_of(name, each.name) for each in parts)
        and all(lies_within(span, stored) for span in spans)
        and all(_can_be_worded(note, name) for note in notes)
        and all(is_sound(each) and not each.order for each in tables)
        and all(re.fullmatch(HEADERS, choice) for each in tables for choice in each.other_headers)
    )


def is_sound(table: Profile) -> bool:
    return (
        len(table.rows) <= table.row_count <= MOST_ROWS
        and all(len(row) == len(table.columns) for row in table.rows)
        and all(abs(cell) <= 2**64 for row in table.rows for cell in row if type(cell) is int)
        and all(len(column.unit) <= LONGEST_UNIT for column in table.columns)
        and all(math.isfinite(column.mean or 0) for column in table.columns)
    )


def lies_within(span: Span, size: int) -> bool:
    return 0 <= span.start <= span.start + span.size <= size


@cache
def reader_notes() -> dict[str, set[str]]:
    """Each key's parameters."""
    listed = tomllib.loads((files(__package__) / "loaded.toml").read_text(encoding="utf-8"))
    return {key: set(needed.split()) for needed, keys in listed.items() for key in keys}


def _is_part_of(file: str, name: str) -> bool:
    """The reader numbers a name that it has already given."""
    return name.startswith(file) and bool(re.match(r"\Z|/| \([0-9]+\)\Z", name[len(file) :]))


def _can_be_worded(note: Note, file: str) -> bool:
    needed = reader_notes().get(note.key)
    if needed is None or not needed <= note.params.keys():
        return False
    return all(_fits(name, value, file) for name, value in note.params.items())


def _fits(parameter: str, value: str | int, file: str) -> bool:
    if parameter in NUMBERS or isinstance(value, int):
        return parameter in NUMBERS and isinstance(value, int)
    if parameter == "file":
        return _is_part_of(file, value)
    if parameter == "instead":  # it becomes a button, and a header's row has none
        return bool(re.fullmatch(choices.ANY, value)) and not choices.HEADER_ROWS.fullmatch(value)
    return len(value) <= LONGEST_PARAMETER
