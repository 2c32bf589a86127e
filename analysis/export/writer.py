"""The process that writes one file. A million rows would hold up the bot's own for a minute."""

import gc
import json
import os
import sys
from pathlib import Path

from analysis.export.delimited import write_csv
from analysis.export.order import Order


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
