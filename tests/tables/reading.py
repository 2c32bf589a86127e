"""Reads a file in this process, and checks what must hold of every result."""

import csv
import io

import pyarrow as pa
import pytest

from analysis.results import Problem
from analysis.tables.job import pack
from analysis.tables.reading import Reader
from cards import readings
from cards.wording import catalogue

TYPES = {pa.int64(), pa.float64(), pa.bool_(), pa.date32(), pa.large_string()}
SALES = "city,units\nLeeds,3\nPerth,4\nCork,9\n"
SOLD = {"city": ["Leeds", "Perth", "Cork"], "units": [3, 4, 9]}


class Read:
    def __init__(self, content, *choices, name="file.csv", max_mb=50, max_columns=100):
        data, sink = content.encode() if isinstance(content, str) else content, io.BytesIO()
        reader = Reader(max_mb, max_columns, {name: list(choices)})
        try:
            self.file = pack(name, reader.read(name, io.BytesIO(data)), sink, rows=3)
        except Problem as problem:
            check_wording(problem.note)
            raise
        self._stored = sink.getvalue()
        notes = [note for table in self.file.tables for note in table.notes]
        notes += self.file.notes + self.file.unread
        for note in notes:
            check_wording(note)
        readings.assumptions(self.file, named=True)  # every button has a title
        self.notes = {note.key: note.params for note in notes}
        self.tables = {self._part(each): self._table(each.span) for each in self.file.tables}
        self.members = {self._part(each): self._bytes(each.span) for each in self.file.members}
        if main := self.file.main_table:
            self.columns = self.tables[self._part(main)]
            self.units = {column.name: column.unit for column in main.columns if column.unit}
            self.set_aside = main.set_aside and self._table(main.set_aside)

    def _part(self, each):
        return readings.part_name(self.file, each.name)

    def _bytes(self, span):
        return self._stored[span.start : span.start + span.size]

    def _table(self, span):
        table = pa.ipc.open_file(self._bytes(span)).read_all()
        assert all(
            kind in TYPES or str(kind).startswith("timestamp[us") for kind in table.schema.types
        )
        assert all(table.column_names) and len(set(table.column_names)) == table.num_columns
        return table.to_pydict()


def check_wording(note):
    """Every note that any test provokes must format, in both of its forms."""
    for key in {note.key} | ({f"{note.key}_one"} & catalogue().keys()):
        assert len(catalogue()[key].format(**note.params)) < 1500


def read(content, *choices, **options):
    found = Read(content, *choices, **options)
    return found.columns, found.notes


def refusal(content, *choices, **options):
    with pytest.raises(Problem) as caught:
        Read(content, *choices, **options)
    return caught.value.note


def written(rows, separator=",", newline="\n"):
    text = io.StringIO()
    csv.writer(text, delimiter=separator, lineterminator=newline).writerows(rows)
    return text.getvalue()


def column(cells, *choices, separator=",", name="value"):
    columns, notes = read(
        written([("key", name), *(("k", cell) for cell in cells)], separator), *choices
    )
    return columns[name], notes
