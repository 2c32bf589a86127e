"""Whatever the code draws becomes a picture in the house style."""

from analysis.execute.charts import figures, habits
from analysis.execute.charts.figures import collect, open_fonts

__all__ = ["collect", "install", "open_fonts"]


def install() -> None:
    figures.install()
    habits.install()
