"""What a script or a saved analysis holds: the files that it needs, and a cell for each answer."""

import hashlib
import re
from collections.abc import Sequence
from datetime import datetime
from typing import Literal

from pydantic import ConfigDict, Field, field_validator

from analysis import choices as known
from analysis.data import Data
from analysis.results import Dataset, Input, Need

Part = Literal["text", "value", "table", "charts"]


class Directive(Data):
    model_config = ConfigDict(extra="forbid")  # people edit these


class Needed(Directive):
    """A file to pass. Versions of one file share a name."""

    number: int
    name: str
    digest: str = ""
    """Of the file that the answers were first worked out on."""
    optional: bool = False
    """It was at hand, but no answer read it."""
    same_as: int | None = None
    """The number of a later copy of it. One new file stands for both."""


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

    @property
    def table(self) -> str:
        return self.name or self.kept


class Headline(Directive):
    """An answer in one line: a sentence or figure, its highest group, or its size."""

    text: str = ""
    highest: str = ""
    rows: int | None = None
    value: float | None = None
    day: str
    source: str
    key: str
    """The same for the same files."""


class Cell(Directive):
    number: int
    question: str = ""
    terms: list[str] = []
    today: datetime | None = None
    sees: list[SeenFile | SeenKept] = []
    main: str | None = None
    needs: list[Need] = []
    without: list[Part] = []
    """What the checks took out of the answer, as it was typed and not computed."""
    copied: list[str] = []
    """Figures and names in the code that came from an earlier result."""
    left_behind: list[str] = []
    """Periods that were not changed along with others of their month or list."""
    must_be_gone: list[str] = []
    """Periods whose change may have missed a filter, so it is safe only on a file without them."""
    was: list[Headline] = []
    """The last runs', oldest first."""
    runs: list[str] = Field(min_length=1)


class Plan(Directive):
    files: list[Needed]
    cells: list[Cell]


def key_of(files: Sequence[Dataset | Input]) -> str:
    digests = sorted(each.digest for each in files if each.digest)
    return hashlib.sha256(repr(digests).encode()).hexdigest()[:12]
