"""A question's files and date, and one run of code on them."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from analysis.checks.runs import Run
from analysis.outcome import MOST_KEPT
from analysis.prompts import ChatMessage
from analysis.results import Dataset
from analysis.runner import Runner


@dataclass(frozen=True)
class Question:
    exchange: Sequence[ChatMessage]
    """The conversation's turns, ending in this question."""
    datasets: Sequence[Dataset]
    now: datetime
    """The asker's date and time zone."""
    new_path: Callable[[], Path]
    """Where a table may be stored. The caller deletes those that no result names."""


async def run(runner: Runner, code: str, question: Question) -> Run:
    whole = question.new_path()
    done = await on(runner, code, question.datasets, question.now, question.new_path, whole)
    if not done.outcome.written:
        whole.unlink(missing_ok=True)
    return done


async def on(
    runner: Runner,
    code: str,
    datasets: Sequence[Dataset],
    now: datetime | None,
    new_path: Callable[[], Path],
    whole: Path | None = None,
) -> Run:
    may_keep = re.search(r"\bkeep\s*\(", code)
    sinks = [new_path() for _ in range(MOST_KEPT if may_keep else 0)]
    outcome = await runner.execute(code, datasets, now, sinks, whole)
    pairs = zip(outcome.kept, sinks, strict=False)
    return Run(code, outcome, [Dataset(**dict(f), path=p, is_kept=True) for f, p in pairs])
