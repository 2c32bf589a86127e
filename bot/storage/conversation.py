"""A conversation, as a turn holds and changes it."""

import uuid
from collections.abc import Iterable
from concurrent.futures import Future
from dataclasses import dataclass, field
from datetime import date
from pathlib import Path

from analysis.results import Dataset
from bot.storage.options import Options, Waiting


@dataclass(frozen=True)
class Turn:
    """A question, and the assistant's side of it."""

    sender: str
    day: date
    question: str
    recap: str
    zone: str = ""
    versions: str = ""
    """Of the tables that it used, with spaces between."""
    is_free: bool = False
    """It is a step of a replay, and does not count towards the cap."""


@dataclass(frozen=True)
class Stored:
    """What the database held of a conversation when it was loaded."""

    revision: int
    turns: int
    files: list[dict[str, str]]


@dataclass
class Conversation:
    key: str
    folder: Path
    epoch: int = 0
    turns: list[Turn] = field(default_factory=list)
    datasets: list[Dataset] = field(default_factory=list)
    seen: set[str] = field(default_factory=set)
    """Attachments that are never taken in again."""
    options: Options = field(default_factory=Options)
    waiting: list[Waiting] = field(default_factory=list)
    team: str = ""
    stored: Stored | None = None
    """None for a new one. The fields below are what has happened since it was loaded."""
    is_reset: bool = False
    is_forgotten: bool = False
    made: list[Path] = field(default_factory=list)
    publishing: dict[Path, Future[None]] = field(default_factory=dict)

    @property
    def used(self) -> int:
        return sum(not each.is_free for each in self.turns)

    def reset(self) -> None:
        self.epoch, self.is_reset = self.epoch + 1, True
        self.turns.clear()
        self.waiting.clear()
        self.datasets[:] = [each for each in self.datasets if not each.is_kept]

    def forget(self, attachments: Iterable[str]) -> None:
        self.reset()
        self.is_forgotten = True
        self.datasets.clear()
        self.options.unread.clear()
        self.seen.update(attachments)

    def new_table_path(self) -> Path:
        self.folder.mkdir(parents=True, exist_ok=True)
        self.made.append(self.folder / f"{uuid.uuid4().hex}.arrow")
        return self.made[-1]

    def new_files(self) -> set[Path]:
        """Every file that this turn may have written."""
        return {path.with_suffix(end) for path in self.made for end in (".arrow", ".original")}
