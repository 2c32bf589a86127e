"""Any file as its parts: typed tables, what is no table, and notes on what was assumed.

It opens no file and starts no thread, provided that Arrow's I/O thread is already running.
"""

import io
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import reduce
from typing import BinaryIO, NamedTuple

from analysis.choices import VISIBLE_ONLY, WITH_HIDDEN, with_choice
from analysis.results import Note, Problem
from analysis.tables.formats import archive, delimited, kinds, parquet, records, workbook
from analysis.tables.formats.text import Text
from analysis.tables.grid import Sheet
from analysis.tables.layout import sections
from analysis.tables.notes import listing, quote
from analysis.tables.table import Table, table_of

MOST_TABLES, MOST_DEPTH = 200, 3
# These end the whole reading, where other problems cost only their own sheet or member.
_FATAL = {"unpacked_too_large", "too_many_tables", "too_many_members", "no_such_row"}
_UNOPENED = {"file_is_damaged", "file_is_encrypted", "file_is_archive"}


class Kept(NamedTuple):
    name: str
    content: bytes


class Unread(NamedTuple):
    why: Note


Part = Table | Kept | Unread | Note


@dataclass
class Reader:
    """Reads one attachment, and holds all that is packed in it to the limits."""

    max_file_mb: int
    max_columns: int
    choices: Mapping[str, list[str]] = field(default_factory=dict)

    def read(self, name: str, file: BinaryIO) -> Iterator[Part]:
        """Raises `Problem` if the file cannot be read without guessing."""
        self._room = archive.Room(self.max_file_mb)
        self._for_all = self.choices.get(name, [])
        self._names: set[str] = set()
        return self._parts(name, file, depth=0, in_zip=False)

    def _parts(self, name: str, file: BinaryIO, depth: int, in_zip: bool) -> Iterator[Part]:
        kind = kinds.kind_of(file)
        if kind in ("gzip", "zip") and depth == MOST_DEPTH:
            raise Problem("file_is_archive")
        if kind == "gzip":
            yield from self._parts(name, archive.gunzip(file, self._room), depth + 1, in_zip)
        elif kind == "zip":
            for member, content in archive.members(file, self._room):
                yield from self._member(f"{name}/{member}", content, depth + 1)
        elif kind == "workbook":
            yield from self._workbook(name, file)
        elif kind == "parquet":
            yield from self._tables(name, parquet.read(file, self.max_columns, self._room))
        elif sheets := self._text(name, file, in_zip):
            for sheet in sheets:
                yield from self._tables(name, sheet)
        elif not in_zip:
            yield from (Kept(name, kinds.whole(file)), Note.of("text_is_no_table"))

    def _member(self, name: str, content: bytes, depth: int) -> Iterator[Part]:
        """What is not named as a table may be none, so it also stays in `files` as it is."""
        is_read = False
        try:
            for part in self._parts(name, io.BytesIO(content), depth, in_zip=True):
                is_read |= not isinstance(part, Unread)
                yield part
        except Problem as problem:
            unread = _unread(problem, name)
            is_lost = problem.note.key in _UNOPENED
            yield from [unread] if is_lost or kinds.is_named_as_table(name) else []
        if not (is_read and kinds.is_named_as_table(name)):
            yield Kept(name, content)

    def _text(self, name: str, file: BinaryIO, in_zip: bool) -> list[Sheet]:
        """Nothing, for prose or source code. The name only settles what is in doubt."""
        content = Text(file)
        if records.is_json(content.start):
            return records.read(b"".join(content).decode(), self.max_columns, may_be_one=not in_zip)
        is_named = kinds.is_named_as_table(name)
        if is_named or delimited.looks_like_table(content.start, alone=not in_zip):
            return [delimited.read(content, self.max_columns)]
        return []

    def _workbook(self, name: str, file: BinaryIO) -> Iterator[Part]:
        book = workbook.Book(kinds.whole(file), self._room)
        visible_only = VISIBLE_ONLY in self._for_all
        for title in book.titles:
            if not (visible_only and title in book.hidden):
                try:
                    yield from self._tables(name, book.sheet(title, self.max_columns))
                except Problem as problem:
                    yield _unread(problem, f"{name}/{title}")
        if book.hidden:
            key = "hidden_sheets_left_out" if visible_only else "hidden_sheets_read"
            yield Note.of(
                key,
                count=len(book.hidden),
                sheets=listing([quote(title) for title in book.hidden]),
                instead=WITH_HIDDEN if visible_only else VISIBLE_ONLY,
            ).about(name)

    def _tables(self, file: str, sheet: Sheet) -> Iterator[Part]:
        whole = f"{file}/{sheet.title}" if sheet.title else file
        for number, section in enumerate(sections.split(sheet), 1):
            name = self._new_name(whole if number == 1 else f"{whole}/table {number}")
            choices = reduce(with_choice, self.choices.get(name, []), self._for_all)
            try:
                yield table_of(name, section, choices)
            except Problem as problem:
                # A workbook's cover or a sheet not yet filled in is no reason to hold back.
                if sheet.title and problem.note.key == "no_data_rows":
                    yield Note.of("sheet_has_no_rows", **problem.note.params).about(name)
                else:
                    yield _unread(problem, name)

    def _new_name(self, name: str) -> str:
        if len(self._names) == MOST_TABLES:
            raise Problem("too_many_tables", limit=MOST_TABLES)
        name = f"{name} ({len(self._names) + 1})" if name in self._names else name
        self._names.add(name)
        return name


def _unread(problem: Problem, name: str) -> Unread:
    if problem.note.key in _FATAL:
        raise problem
    return Unread(problem.note.about(name))
