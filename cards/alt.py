"""What a chart shows, for those who cannot see it."""

from collections.abc import Iterator

from analysis.chart import Chart, Point
from cards.numbers import format_column
from cards.wording import catalogue, say


def alt_text(chart: Chart) -> str:
    if chart.kind is None:
        return chart.title or say("chart")
    sentences = [*_opening(chart), *_contents(chart), *_extremes(chart)]
    return say("join_sentences").join(map(_ended, sentences))


def _ended(sentence: str) -> str:
    return sentence if sentence[-1] in say("sentence_ends") else sentence + say("full_stop")


def _opening(chart: Chart) -> Iterator[str]:
    kind = say(f"alt_{chart.kind}")
    whole = say("alt_panels", count=chart.panels) if chart.panels > 1 else kind
    yield say("alt_titled", kind=whole, title=chart.title) if chart.title else whole
    if chart.panels > 1:
        yield say("alt_first_panel", kind=kind)


def _contents(chart: Chart) -> Iterator[str]:
    axes = say("alt_axes", measure=chart.measure, by=chart.by)
    if chart.measure and chart.by and axes.casefold() not in chart.title.casefold():
        yield axes
    names, more = say("join_list").join(chart.series), chart.series_count - len(chart.series)
    if more > 0:
        yield say("alt_more_series", names=names, count=more)
    elif len(chart.series) > 1:
        yield say("alt_series", names=names)


def _extremes(chart: Chart) -> Iterator[str]:
    for key, point in [("alt_highest", chart.highest), ("alt_lowest", chart.lowest)]:
        if point:
            own = f"{key}_{chart.kind}"
            yield say(own if own in catalogue() else key, point=_point(chart, point))


def _point(chart: Chart, point: Point) -> str:
    value = format_column("", [point.value, 0])[0]  # beside a nought, 2,000 is no year
    if chart.kind == "pie":
        value = say("alt_share", value=value)
    where = say("join_list").join(filter(None, [point.series, point.label]))
    key = "alt_dot" if chart.kind == "scatter" and not point.series else "alt_point"
    return say(key, value=value, where=where) if where else value
