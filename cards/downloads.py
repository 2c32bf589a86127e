"""What can be taken away from a reply. Each thing goes by a name, which ends its address."""

from typing import NamedTuple

from analysis.results import Answer
from cards.reply import Reply
from cards.wording import say

REPORT = ("report.html", "report.xlsx", "report.py")
SCRIPT = "analysis.py"


class Download(NamedTuple):
    name: str
    title: str


def names(answer: Answer) -> list[str]:
    tables = {"table": answer.table, "rows": answer.behind}
    filled = [name for name, table in tables.items() if table and table.row_count]
    charts = [f"chart-{number}.png" for number in range(1, len(answer.charts) + 1)]
    return [f"{name}.{kind}" for name in filled for kind in ("xlsx", "csv")] + charts


def offered(reply: Reply) -> list[Download]:
    every = reply.downloads or (names(reply.answer) if reply.answer else [])
    charts = sum(name.startswith("chart-") for name in every)
    return [Download(name, _title(name, charts)) for name in every]


def _title(name: str, charts: int) -> str:
    if name.startswith("chart-"):
        number = name.removeprefix("chart-").removesuffix(".png")
        return say("download_chart", count=charts, number=number)
    name = "report.py" if name == SCRIPT else name
    return say(f"download_{name.replace('.', '_')}")
