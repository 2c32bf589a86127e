"""Tells which of a grid's first rows are titles, which hold the names, and where data starts."""

import re

from analysis.tables.cells import is_figure, kind_of
from analysis.tables.grid import Row, extent, filled
from analysis.tables.layout.names import joined
from analysis.tables.layout.shape import Shape

_MOST_ROWS, _MOST_LINES = 8, 20
_UNIT = re.compile(r"[(\[（](\D+|\d{4})[)\]）]|%|[$£€¥][\w' ]{0,5}")
_MEASURE = re.compile(r"[(（].*[^\W\d]")  # (1kg), but not the amount (120)
_TABLE_NUMBER = re.compile(r"(?i:table |表)\d|第[\d-]+\s*表|(\d+-\d+|[(（]\d+[)）])\s+\D")


def locate(rows: list[Row], shape: Shape) -> tuple[int, int]:
    """The header's first row, and the row after its last. They are equal if there is none."""
    start = _step_back(rows, _past_summary(rows, _past_titles(rows, shape), shape), shape)
    if shape.is_data(rows[start]):
        return start, start
    end = _end(rows, start, shape)
    if sum(map(any, rows[start:end])) > 2 and _is_whole([rows[end - 1]], shape, first=0):
        start = start if _has_units(rows[end - 1]) else end - 1  # the rest only describes it
    return _with_groups(rows, start, end, shape), end


def _past_titles(rows: list[Row], shape: Shape) -> int:
    """Titles are much narrower than the table, or narrower and parted from it by a blank row."""
    reach = shape.reach
    narrow = [
        extent(row) * 2 <= reach
        or extent(row) == 2 < min(reach, shape.usual - len(row) + 2)
        or (reach > 3 and (filled(row) == 1 or _is_numbered_title(row)))
        or (extent(row) == 2 and row[0].endswith(":") and is_figure(row[1]))
        for row in rows
    ]
    is_full = (extent(row) >= reach or shape.is_full_of_figures(row) for row in rows)
    full = next((i for i, found in enumerate(is_full) if found and not narrow[i]), None)
    if full is None:
        return next(i for i, row in enumerate(rows) if any(row))
    gap = max((i for i in range(full) if not any(rows[i])), default=0)
    return narrow.index(False, gap)


def _is_numbered_title(row: Row) -> bool:
    """In two cells: it runs over a page's fold, or has its unit at the far end."""
    cells = list(filter(None, row))
    return [bool(_TABLE_NUMBER.match(cell)) for cell in cells] == [True, False]


def _past_summary(rows: list[Row], start: int, shape: Shape) -> int:
    """Lines such as "Account,1234" can be as wide as the table. A clear header below shows them."""
    data, may_be_header = 0, not shape.is_data(rows[start]) and _is_whole([rows[start]], shape)
    for i in range(start + 1, min(start + _MOST_LINES, len(rows) - 1)):
        data += shape.is_data(rows[i - 1]) or list(map(kind_of, rows[i - 1])).count("number") > 1
        words, after_gap = shape.fit(rows[i]).words, not any(rows[i - 1])
        if not 0 < len(words) == len(set(words)) == len(shape.figures) or rows[i] == rows[start]:
            continue
        if not _is_whole([rows[i]], shape, first=0) or _has_units(rows[i]):
            continue
        if after_gap and i * 2 <= len(rows) + start and (shape.reach == 2 or not data):
            is_clear = shape.reach == 2 or len(words) > 1 or not any(rows[start + 1])
        else:
            is_clear = len(words) > 1 and 0 < data < 4 and not may_be_header
        if is_clear:
            return i
    return start


def _step_back(rows: list[Row], start: int, shape: Shape) -> int:
    """Right above data, a narrow row of words is a header with names left out."""
    above = next((i for i in reversed(range(start)) if any(rows[i])), None)
    if above is None or len(rows[above]) < 2 or filled(rows[above]) < min(2, shape.reach - 1):
        return start
    return above if shape.is_data(rows[start]) and not shape.is_data(rows[above]) else start


def _end(rows: list[Row], start: int, shape: Shape) -> int:
    """Blank rows and lone labels belong to the header only if more of it follows."""
    end = start + 1
    for i in range(end, min(start + _MOST_LINES, len(rows) - 1)):
        above = list(filter(any, rows[start:end]))
        if len(above) < _MOST_ROWS and _continues(above, rows[i], shape):
            end = i + 1
        elif shape.fit(rows[i]).alike or (extent(rows[i]) > 1 and _is_whole(above, shape)):
            break
    return end


def _continues(above: list[Row], row: Row, shape: Shape) -> bool:
    """Words over figures could be a first row that is "pending", so it takes a further sign."""
    if re.fullmatch(r"[-=+: ]*[-=][-=+: ]*", "".join(row)) and filled(row) + len(row[0]) > 1:
        return True  # an underline, as database tools print
    alike, years, words = shape.fit(row)
    is_unlabelled = shape.is_labelled and not any(row[:1])
    if not shape.figures:
        repeats = len(set(row)) < len(row) or not all(above[0][: shape.reach])
        is_second = len(above) == 1 and repeats and filled(row) >= shape.reach
        return is_second and _heads_groups(above[0]) and _is_whole([*above, row], shape)
    if _is_merged_with(above[-1], row, shape):
        return True
    beside = [row[i] for i in shape.used if i < len(row) and i not in shape.figures]
    if words[:1] == row[:1] != [] and not (alike or any(beside)) and shape.reach > 1:
        return True  # data would have its date or number there
    if is_unlabelled and not (alike or words or years):  # a survey's answers under its questions
        return "Response" in beside or (any(beside) and not _is_whole(above, shape))
    if extent(row) < 2 or len(words) + years <= alike * (1 if is_unlabelled else 4):
        return False
    if not _is_whole(above, shape):
        return is_unlabelled or filled(row) > 1 + (not words)
    if not words:
        return is_unlabelled and years > 1
    return is_unlabelled or _has_units(row) or _are_names(words, shape)


def _is_merged_with(upper: Row, row: Row, shape: Shape) -> bool:
    """A cell that is merged downwards gives its name to both rows."""
    same = [i for i, (a, b) in enumerate(zip(upper, row, strict=False)) if a == b != ""]
    named = [i for i in same if kind_of(row[i]) == "word"]
    over_figures = (cell for i, cell in enumerate(row) if i in shape.figures)
    is_corner = named[:1] == [0] and any(map(_MEASURE.match, over_figures))
    return is_corner or len(set(named) & set(shape.figures)) * 2 > len(shape.figures)


def _are_names(words: list[str], shape: Shape) -> bool:
    """Different words over all of the figures, and not such as "about 12" or "<5"."""
    measured = sum(bool(re.search(r"\d\d|^[<>≤≥]", word)) for word in words)
    enough = len(words) == len(shape.figures) > (1 if 0 in shape.figures else 2)
    return enough and len(set(words)) > 1 and measured * 2 <= len(words)


def _with_groups(rows: list[Row], start: int, end: int, shape: Shape) -> int:
    """Names that repeat are told apart by the sparse rows above them."""
    for i in reversed(range(max(0, start - _MOST_ROWS), start)):
        if _is_whole(list(filter(any, rows[start:end])), shape):
            break
        over_figures = [cell for column, cell in enumerate(rows[i]) if column and cell]
        if any(rows[i]) and not over_figures:
            break
        if _is_numbered_title(rows[i]) and not _stands_over_one_name(rows[i], rows[start]):
            break
        if len(over_figures) > 1:
            start = i
    return start


def _stands_over_one_name(row: Row, below: Row) -> bool:
    """As "0-17 years" and "Adults" do, where each group's columns start with "Male"."""
    names = [name for cell, name in zip(row, below, strict=False) if cell and name]
    return len(names) > len(set(names))


def _is_whole(header: list[Row], shape: Shape, first: int = 1) -> bool:
    """Does each column have a name of its own? The labels' column can do without."""
    labels = joined(header, max(shape.used, default=0) + 1)
    names = [labels[i] for i in shape.used if i >= first]
    return all(names) and len(set(names)) == len(names)


def _heads_groups(row: Row) -> bool:
    """Two names or more, each of them over several columns."""
    spans = [i for i in range(1, len(row)) if row[i - 1] and row[i] in ("", row[i - 1])]
    return len({row[i - 1] for i in spans}) > 1


def _has_units(row: Row) -> bool:
    return any(map(_UNIT.fullmatch, row))
