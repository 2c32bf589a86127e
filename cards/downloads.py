"""What can be taken away from a reply. Each thing goes by a name, which ends its address."""

from typing import NamedTuple

from analysis.results import Answer
from cards.wording import say

REPORT = ("report.html", "report.xlsx", "report.py")


class Download(NamedTuple):
    name: str
    title: str


def names(answer: Answer) -> list[str]:
    tables = {"table": answer.table, "rows": answer.behind}
    filled = [name for name, table in tables.items() if table and table.row_count]
    charts = [f"chart-{number}.png" for number in range(1, len(answer.charts) + 1)]
    return [f"{name}.{kind}" for name in filled for kind in ("xlsx", "csv")] + charts


def of_answer(answer: Answer) -> list[Download]:
    return [Download(name, _title(name, len(answer.charts))) for name in names(answer)]


def of_report() -> list[Download]:
    return [Download(name, _title(name, 0)) for name in REPORT]


def _title(name: str, charts: int) -> str:
    if name.startswith("chart-"):
        return say("download_chart", count=charts, number=name[6:-4])
    return say(f"download_{name.replace('.', '_')}")
