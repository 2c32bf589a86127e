"""Where a text is cut for several cores makes no difference to what is read."""

import io
import random

import pytest

from analysis.results import Problem
from analysis.tables.formats import delimited, stretches, text
from analysis.tables.formats.dialect import Dialect

CELLS = ["a", "12", "", "é", '"b,c"', '"two\nlines"', '"say ""x"""', '""', '"\n,\n"']
STRAYS = ['27" screen', '"open', '"a"b', ' "c"', '"', "x,y"]


def drawn(seed):
    draw = random.Random(seed)
    cells = draw.choices(CELLS, k=120)
    for _ in range(draw.choice([0, 0, 1, 2])):
        cells[draw.randrange(len(cells))] = draw.choice(STRAYS)
    lines = [",".join(cells[start : start + 3]) for start in range(0, len(cells), 3)]
    return ("one,two,three\n" + "1,2,3\n" * 5 + "\n".join(lines) + draw.choice(["", "\n"])).encode()


def outcome(content):
    source = text.Text(io.BytesIO(content))
    try:
        sheet = delimited.read(source, 10)
    except Problem as problem:
        return problem.note
    return sheet.grid.rows(0, len(sheet.grid)), sheet.notes, sheet.open_row


@pytest.mark.parametrize("size", [20, 90])
def test_any_cut_reads_as_the_whole_does(monkeypatch, size):
    monkeypatch.setattr(delimited, "dialect_of", lambda _: Dialect(","))
    monkeypatch.setattr(delimited, "unpadded", lambda blocks, _, dialect: (blocks, dialect))
    with monkeypatch.context() as uncut:
        uncut.setattr(stretches, "_is_well_quoted", lambda *_: False)
        whole = [outcome(drawn(seed)) for seed in range(100)]
    monkeypatch.setattr(text, "_BLOCK", 40)
    monkeypatch.setattr(stretches, "SIZE", size)
    assert [outcome(drawn(seed)) for seed in range(100)] == whole


def test_cells_that_span_lines_are_no_bar_to_cutting(monkeypatch):
    monkeypatch.setattr(stretches, "SIZE", 20)
    cut = stretches.Stretches([b'1,"a\n', b'b"\n'] * 20, Dialect(","))
    assert len(list(cut)) > 5 and cut.are_well_quoted and cut.lines == 40
