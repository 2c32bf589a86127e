"""The process that writes one file. A million rows would hold up the bot's own for a minute."""

import csv
import json
import os
import re
import sys
from pathlib import Path

from analysis.export.order import Cells, Order, Value, rows_of

# Spreadsheets skip spaces before a formula, and East Asian ones take the full-width signs too.
# Where they expect semicolons they ignore our quotes, so a cell may also start inside the text.
FORMULA = re.compile(r'^(?=[\t\r])|(?:^|(?<=[;\r\n]))(?=[\s"]{0,200}[=+\-@＝＋－＠])')


def inert(text: str) -> str:
    """For a CSV file."""
    return FORMULA.sub("'", text)


def write_csv(cells: Cells, target: Path) -> None:
    # Without the byte order mark, Excel reads the file in the system's own encoding.
    with target.open("w", encoding="utf-8-sig", errors="replace", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(_field(each["text"]) for each in cells["headings"])
        writer.writerows(map(_field, row) for row in rows_of(cells))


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
    order: Order = json.load(sys.stdin)
    target, cells = Path(order["target"]), order["pages"][0]["cells"]
    if cells and target.suffix == ".csv":
        write_csv(cells, target)
    else:
        from analysis.export.workbook import write_workbook

        write_workbook(order)


if __name__ == "__main__":
    main()
