"""Whatever the code draws becomes a picture in the house style."""

from analysis.execute.charts import habits, palette, records, style, text
from analysis.execute.charts.figures import collect
from analysis.execute.charts.style import open_fonts

__all__ = ["collect", "install", "open_fonts"]


def install() -> None:
    for part in (style, text, palette, records, habits):
        part.install()
