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
    terms: Sequence[str] = ()
    """The team's own definitions."""
    hint: str = ""
    """For the model alone: it is no ground for a figure."""
    unread: Sequence[str] = ()
    """The names of files that were sent, and could not be read."""


async def run(runner: Runner, code: str, question: Question) -> Run:
    may_keep, whole = re.search(r"\bkeep\s*\(", code), question.new_path()
    sinks = [question.new_path() for _ in range(MOST_KEPT if may_keep else 0)]
    outcome = await runner.execute(code, question.datasets, question.now, sinks, whole)
    if not outcome.written:
        whole.unlink(missing_ok=True)
    pairs = zip(outcome.kept, sinks, strict=False)
    return Run(code, outcome, [Dataset(**dict(f), path=p, is_kept=True) for f, p in pairs])
