"""Tells the text below a table from its last rows."""

import re
from collections.abc import Collection

from analysis.choices import FOOTNOTES_KEPT, FOOTNOTES_OUT
from analysis.results import Note
from analysis.tables.cells import kind_of, text_of
from analysis.tables.grid import Grid, Row, extent
from analysis.tables.layout.shape import Shape
from analysis.tables.notes import excerpt
from analysis.tables.sums.labels import mentions_total

_MOST_ROWS, _ROWS_COMPARED = 100, 50
_MARK = re.compile(
    r"[*†‡©※]|# |\+?[-_=`]{3}|[(\[]?\d[)\].]\s+\D|\S{1,3}\s[:=]\s\D"
    r"|[(（](注\d*|備考|資料|出典|出所)[)）]|注\d*[\s:：)）.．]"
)
_OPENING = re.compile(
    r"(sources?|notes?|quelle|fuente|fonte|bron|注|出典|出所|資料(出所)?|备注|资料来源|출처)"
    r"\s*[:：]"
    r"|\(?\d+ (rows?|records?)\b|(rows|records|count|anzahl):?$",
    re.IGNORECASE,
)


def is_marked(text: str) -> bool:
    return bool(_MARK.match(text) or _OPENING.match(text))


def drop(grid: Grid, shape: Shape, choices: Collection[str]) -> list[Note]:
    start = len(grid)
    for index in range(len(grid) - 1, max(0, len(grid) - _MOST_ROWS), -1):
        [row] = grid.rows(index, index + 1)
        if shape.reach < 2 or _fits_the_columns(row, shape):
            break
        if _opens_footnotes(grid, index, row, shape):
            start = index
    if start == len(grid):
        return []
    text = excerpt(grid.rows(start, len(grid)))
    if FOOTNOTES_KEPT in choices:
        return [Note.of("lines_below_kept", text=text, instead=FOOTNOTES_OUT)]
    grid.drop(grid.numbers >= grid.numbers[start])
    return [Note.of("lines_below_table", text=text, instead=FOOTNOTES_KEPT)] if text else []


def _fits_the_columns(row: Row, shape: Shape) -> bool:
    """Such a row is data, however it starts. A sentence with commas in it does not fit."""
    cells = list(filter(None, row))
    if len(cells) < 2 or _OPENING.match(cells[0]):
        return False
    if mentions_total(cells[0]):
        return True
    alike, years, words = shape.fit(row)
    is_sentence = words == cells[1:] and cells[1].endswith((".", "。")) and shape.reach > 3
    if len(cells) == 2 and (cells[0].endswith(":") or is_sentence):
        return False
    is_narrow = len(cells) == 2 < shape.reach or is_marked(cells[0])
    return bool(alike or years or not is_narrow or (not words and len(row) == shape.usual))


def _opens_footnotes(grid: Grid, index: int, row: Row, shape: Shape) -> bool:
    """A name with nothing beside it is data, so it takes a gap, a mark or an unlikely text."""
    column, text = next((i, cell) for i, cell in enumerate(row) if cell)
    if re.fullmatch(r"\w", text) and row[extent(row) - 1].count(" ") > 1:  # a note's number
        column, text = extent(row) - 1, row[extent(row) - 1]
    first = text_of(grid.columns[column][: min(index, _ROWS_COMPARED)]).to_pylist()
    above = list(filter(None, first))
    if is_marked(text) and not any(map(is_marked, above[: len(above) // 2 + 1])):
        return True
    after_gap = grid.numbers[index] - grid.numbers[index - 1] > 1
    is_long = text.count(" ") > (1 if len(row) < shape.usual else 5)
    unlike = bool(above) and (
        all(kind_of(cell) != "word" for cell in above)
        or (is_long and len(text) > 1.5 * max(map(len, above)))
    )
    return kind_of(text) == "word" and bool(after_gap or unlike)
