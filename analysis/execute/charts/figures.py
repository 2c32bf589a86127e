"""Keep track of the figures that code draws, and finish each as late as possible."""

from dataclasses import dataclass
from typing import Any

import matplotlib.pyplot as plt
from matplotlib.figure import Figure

from analysis.chart import MOST_CHARTS
from analysis.execute.charts.finishing import finish
from analysis.execute.charts.panels import has_content


@dataclass
class Kept:
    figure: Figure
    chart: dict[str, Any] | None = None


_kept: list[Kept] = []


def collect() -> list[dict[str, Any]]:
    """Each figure drawn, as the JSON of a Chart."""
    keep_open()
    charts = [each.chart or finish(each.figure) for each in _kept]
    _kept.clear()
    return charts


def keep(figure: Figure) -> None:
    """The code may still add to it, so it must stay as the code knows it."""
    if _waiting(figure) or not any(map(has_content, figure.axes)):
        return
    if len(_kept) == MOST_CHARTS:
        raise ValueError(f"draw at most {MOST_CHARTS} figures; use subplots for more")
    _kept.append(Kept(figure))


def keep_open() -> None:
    for figure in map(plt.figure, plt.get_fignums()):
        keep(figure)
    plt.close("all")


def rescue(figure: Figure) -> None:
    """Finish a kept figure that is about to be cleared, and take our own words off it again."""
    if kept := _waiting(figure):
        kept.chart = finish(figure)
        figure.texts.clear()
        figure.legends.clear()


def _waiting(figure: Figure) -> Kept | None:
    return next((each for each in _kept if each.figure is figure and not each.chart), None)
