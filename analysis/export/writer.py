"""The process that writes one file. A million rows would hold up the bot's own for a minute."""

import csv
import gc
import json
import os
import re
import sys
from collections.abc import Iterable
from pathlib import Path

from analysis.export.order import (
    APART,
    Cells,
    Column,
    Joined,
    Order,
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
    # Without the byte order mark, Excel reads the file in the system's own encoding.
    with target.open("w", encoding="utf-8-sig", errors="replace", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(_field(each["text"]) for each in cells["headings"])
        for columns in batches_of(cells):
            writer.writerows(zip(*map(_fields, columns), strict=True))


def _fields(column: Column) -> Iterable[object]:
    """A call for each cell would take most of the time, so most columns do without."""
    if isinstance(column, dict) and _is_fit(column):
        return texts_of(column)
    return map(_field, values_of(column))


def _is_fit(column: Joined) -> bool:
    """To be written as it stands."""
    text = column["text"]
    if column["kind"] in ("integer", "number"):
        return bool(DIGITS.fullmatch(text)) and f"-0{APART}" not in text + APART
    return not SIGN.search(text)


def _field(value: Value) -> object:
    if isinstance(value, bool):
        return "TRUE" if value else "FALSE"
    if isinstance(value, float):
        if value.is_integer() and abs(value) < 1e16:
            return int(value)
        return "'-inf" if value == float("-inf") else value
    if value is None or isinstance(value, int):
        return value
    return inert(value if isinstance(value, str) else str(value[0]))


def main() -> None:
    os.nice(10)  # questions come first
    gc.set_threshold(200_000)  # each date is a list, and none is in a cycle
    order: Order = json.load(sys.stdin)
    target, cells = Path(order["target"]), order["pages"][0]["cells"]
    if cells and target.suffix == ".csv":
        write_csv(cells, target)
    else:
        from analysis.export.workbook import write_workbook

        write_workbook(order)


if __name__ == "__main__":
    main()
