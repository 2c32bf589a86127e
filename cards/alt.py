"""What a chart shows, for those who cannot see it."""

from analysis.chart import Chart
from cards.wording import say


def alt_text(chart: Chart) -> str:
    return chart.title or say("chart")
