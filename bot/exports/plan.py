"""What a report's script says: the files that it needs, and a cell for each answer."""

import re
from datetime import datetime
from typing import Literal

from pydantic import ConfigDict, Field, field_validator

from analysis import choices as known
from analysis.data import Data

Part = Literal["text", "value", "table", "charts"]


class Directive(Data):
    model_config = ConfigDict(extra="forbid")  # people edit these


class Needed(Directive):
    """A file to pass. Versions of one file share a name."""

    number: int
    name: str
    optional: bool = False
    """It was at hand, but no answer read it."""


class SeenFile(Directive):
    file: int
    choices: dict[str, list[str]] = {}
    earlier: bool = False

    @field_validator("choices")
    @classmethod
    def _are_known(cls, choices: dict[str, list[str]]) -> dict[str, list[str]]:
        if not all(re.fullmatch(known.ANY, each) for made in choices.values() for each in made):
            raise ValueError("no such choice")
        return choices


class SeenKept(Directive):
    kept: str
    """The name that the code of `answer` gave it."""
    answer: int
    name: str = ""
    """The name that it went by, if that was another."""
    earlier: bool = False


class Cell(Directive):
    number: int
    question: str = ""
    today: datetime | None = None
    sees: list[SeenFile | SeenKept] = []
    main: str | None = None
    without: list[Part] = []
    """What the checks took out of the answer, as it was typed and not computed."""
    runs: list[str] = Field(min_length=1)


class Plan(Directive):
    files: list[Needed]
    cells: list[Cell]
