"""A user corrects how a file is read: "read sales.csv with day first". Buttons say the same."""

import asyncio
import re
import shutil
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from analysis import choices
from analysis.results import Answer, Dataset, Note, Problem, Profile, current, tables_in
from analysis.runner import Runner

_REQUEST = re.compile(
    rf"/?read (?:(?:it|this|the file) |(?P<name>.+) )?"
    rf"(?:with (?P<choice>{choices.ANY})|as the main table)[.!]?",
    re.IGNORECASE | re.DOTALL | re.ASCII,
)


class Correction(NamedTuple):
    name: str
    """Of a file, a table or a sheet. Empty for the table that questions are about."""
    choice: str
    """Empty to make it that table."""


def correction_in(text: str) -> Correction | None:
    asked = _REQUEST.fullmatch(text.strip())
    return Correction(asked["name"] or "", (asked["choice"] or "").lower()) if asked else None


def doubtful_readings(answer: Answer, datasets: Sequence[Dataset]) -> list[Note]:
    """Open questions about how a file was read, where this answer depends on them."""
    used = {source.name for source in answer.sources}
    tables = [table for table in tables_in(datasets) if table.name in used]
    return [doubt for table in tables for doubt in _doubts(table, answer)]


def _doubts(table: Profile, answer: Answer) -> Iterator[Note]:
    steps = (step for each in answer.workings.selections for step in each.steps)
    adds_up = any(step.how in ("sum", "mean") for step in steps)
    for note in table.notes:
        if note.key == "possible_totals_kept" and adds_up:
            yield note.about(table.name)
        elif note.key.startswith("assumed_") and (choice := note.params.get("instead")):
            for name in _named_by_both(table, note, answer.code or ""):
                yield Note.of("rests_on_reading", column=name, choice=choice, name=table.name)


def _named_by_both(table: Profile, note: Note, code: str) -> list[str]:
    doubted = (x.name for x in table.columns if f"“{x.name}”" in str(note.params["columns"]))
    return [name for name in doubted if re.search(rf"[.'\"]{re.escape(name)}(?!\w)", code)]


async def load_and_keep(
    runner: Runner,
    name: str,
    source: Path,
    target: Path,
    chosen: dict[str, list[str]] | None = None,
) -> Dataset:
    """The file as it came is kept too, or it could not be read in another way."""
    dataset = await runner.load(name, source, target, chosen)
    await asyncio.to_thread(shutil.copyfile, source, dataset.original)
    return dataset


async def correct(
    datasets: list[Dataset], correction: Correction, runner: Runner, target: Path
) -> Dataset:
    """Replaces one of `datasets`, and returns what took its place. A failure changes nothing."""
    old, table = _find(current(datasets), correction)
    if not correction.choice:
        datasets.remove(old)
        datasets.append(new := old.model_copy(update={"main": table.name, "is_main_chosen": True}))
        return new
    if old.is_kept:
        raise Problem("nothing_to_change", choice=correction.choice, file=old.name)
    if not await asyncio.to_thread(old.original.exists):
        raise Problem("original_gone", file=old.name)
    chosen = _chosen(old, table, correction)
    new = await load_and_keep(runner, old.name, old.original, target, chosen)
    if lost := [why for why in new.unread if why not in old.unread]:
        raise Problem.of(lost[0])
    if new.tables == old.tables and new.notes == old.notes:
        raise Problem("nothing_to_change", choice=correction.choice, file=old.name)
    if any(each.name == old.main for each in new.tables):
        new = new.model_copy(update={"main": old.main, "is_main_chosen": old.is_main_chosen})
    datasets[datasets.index(old)] = new
    datasets.sort(key=lambda each: not each.is_kept)  # they hold the old reading, so are not `df`
    return new


def _chosen(file: Dataset, table: Profile, correction: Correction) -> dict[str, list[str]]:
    """Said of a file, a choice such as day first also replaces what was said of its tables."""
    choice, chosen = correction.choice, dict(file.choices)
    is_general = choices.covers_file(choice) and _loose(correction.name) in ("", _loose(file.name))
    for name in file.choices if is_general else []:
        chosen[name] = choices.with_choice(chosen[name], choice)[:-1]
    scope = file.name if is_general else table.name
    return chosen | {scope: choices.with_choice(chosen.get(scope, []), choice)}


def _loose(name: str) -> str:
    return name.strip("\"'“”‘’").casefold()


def _find(datasets: Sequence[Dataset], correction: Correction) -> tuple[Dataset, Profile]:
    """The newest match: by whole name, then a sheet's. With no name, one that offers the choice."""
    tables = [(each, table) for each in reversed(datasets) for table in each.tables]
    tables.sort(key=lambda pair: pair[0].is_kept and bool(correction.choice))
    mains = [(each, table) for each, table in tables if table.name == each.main]
    name, loose = correction.name, _loose(correction.name)
    offered = [
        (each, table)
        for each, table in [*mains, *tables]
        if not name and any(note.params.get("instead") == correction.choice for note in table.notes)
    ]
    matches = [
        *offered,
        *((each, table) for each, table in tables if table.name == name),
        *((each, table) for each, table in mains if loose in ("", _loose(each.name))),
        *(pair for pair in tables if f"/{pair[1].name.casefold()}".endswith(f"/{loose}")),
    ]
    if not matches:
        raise Problem("no_such_table", name=name[:80]) if tables else Problem("no_files")
    return matches[0]
