"""Say where a run's whole tables are stored. Code gives only spans, and never a file's name."""

from collections.abc import Sequence
from pathlib import Path

from analysis.loaded import lies_within
from analysis.outcome import Outcome, Written
from analysis.results import Dataset, Place, Whole


def with_wholes(outcome: Outcome, sink: Path | None, datasets: Sequence[Dataset]) -> Outcome:
    places = {
        table.name: Place(stored_as=each.path.name, span=table.span)
        for each in datasets
        for table in each.tables
    }
    wholes: dict[str, Whole | None] = {
        name: _whole(written, sink, places) for name, written in outcome.written.items()
    }
    tables = {
        name: table.model_copy(update={"whole": wholes.get(name)})
        for name, table in [("table", outcome.table), ("behind", outcome.behind)]
        if table
    }
    return outcome.model_copy(update=tables)


def _whole(written: Written, sink: Path | None, places: dict[str, Place]) -> Whole | None:
    if not sink or (written.source and written.source not in places):
        return None
    if not sink.exists() or not lies_within(written.span, sink.stat().st_size):
        return None
    rows = Place(stored_as=sink.name, span=written.span)
    return Whole(rows=rows, source=places.get(written.source))
