"""A user corrects how a file is read: "read sales.csv with day first". Buttons say the same."""

import asyncio
import re
import shutil
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from analysis import choices
from analysis.results import Dataset, Problem, Profile, current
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
    old, table = _find(current(datasets), correction.name)
    if not correction.choice:
        datasets.remove(old)
        datasets.append(new := old.model_copy(update={"main": table.name}))
        return new
    if not await asyncio.to_thread(old.original.exists):
        raise Problem("original_gone", file=old.name)
    scope = old.name if choices.covers_file(correction.choice) else table.name
    chosen = old.choices | {scope: choices.added(correction.choice, old.choices.get(scope, []))}
    new = await load_and_keep(runner, old.name, old.original, target, chosen)
    if lost := [why for why in new.unread if why not in old.unread]:
        raise Problem.of(lost[0])
    if any(each.name == old.main for each in new.tables):
        new = new.model_copy(update={"main": old.main})
    datasets[datasets.index(old)] = new
    return new


def _find(datasets: Sequence[Dataset], name: str) -> tuple[Dataset, Profile]:
    """The newest match. A whole name goes before a sheet's."""
    tables = [(each, table) for each in reversed(datasets) for table in each.tables]
    mains = [(each, table) for each, table in tables if table.name == each.main]
    loose = name.strip("\"'“”‘’").casefold()
    matches = [
        *((each, table) for each, table in tables if table.name == name),
        *((each, table) for each, table in mains if loose in ("", each.name.casefold())),
        *(pair for pair in tables if f"/{pair[1].name.casefold()}".endswith(f"/{loose}")),
    ]
    if not matches:
        raise Problem("no_such_table", name=name[:80]) if tables else Problem("no_files")
    return matches[0]
