"""A CSV file in which no text can become a formula."""

import re
from collections.abc import Iterable
from pathlib import Path

from analysis.export.order import (
    APART,
    Cells,
    Column,
    Joined,
    Value,
    batches_of,
    texts_of,
    values_of,
)

# Spreadsheets skip spaces before a formula, and East Asian ones take the full-width signs too.
# Where they expect semicolons they ignore our quotes, so a cell may also start inside the text.
FORMULA = re.compile(r'^(?=[\t\r])|(?:^|(?<=[;\r\n]))(?=[\s"]{0,200}[=+\-@＝＋－＠])')
# Quicker, and matches all that the other does in a text that follows APART.
SIGN = re.compile(rf'[{APART};\r\n][\s"=+\-@＝＋－＠]')
DIGITS = re.compile(rf"[{APART}0-9.-]*")


def inert(text: str) -> str:
    """For a CSV file."""
    return FORMULA.sub("'", text) if SIGN.search(APART + text) else text


def write_csv(cells: Cells, target: Path) -> None:
    """Not by the csv module, which looks at every character and so takes three times as long."""
    # Without the byte order mark, Excel reads the file in the system's own encoding.
    with target.open("w", encoding="utf-8-sig", errors="replace", newline="") as file:
        file.write(_lines([[_field(each["text"]) for each in cells["headings"]]]))
        for columns in batches_of(cells):
            file.write(_lines(zip(*map(_fields, columns), strict=True)))


def _lines(rows: Iterable[Iterable[str]]) -> str:
    """A lone empty cell is quoted, since readers skip an empty line."""
    return "\r\n".join([*(line or '""' for line in map(",".join, rows)), ""])


def _fields(column: Column) -> Iterable[str]:
    """A call for each cell would take most of the time, so most columns do without."""
    if isinstance(column, dict) and _is_fit(column):
        return texts_of(column)
    return map(_field, values_of(column))


def _is_fit(column: Joined) -> bool:
    """To be written as it stands."""
    text = column["text"]
    if column["kind"] in ("integer", "number"):
        return bool(DIGITS.fullmatch(text)) and f"-0{APART}" not in text + APART
    return not (_needs_quotes(text) or SIGN.search(text))


def _field(value: Value) -> str:
    if isinstance(value, bool):
        return "TRUE" if value else "FALSE"
    if isinstance(value, float):
        if value.is_integer() and abs(value) < 1e16:
            return str(int(value))
        return "'-inf" if value == float("-inf") else str(value)
    if value is None or isinstance(value, int):
        return "" if value is None else str(value)
    text = inert(value if isinstance(value, str) else str(value[0]))
    return '"' + text.replace('"', '""') + '"' if _needs_quotes(text) else text


def _needs_quotes(text: str) -> bool:
    return "," in text or '"' in text or "\n" in text or "\r" in text
