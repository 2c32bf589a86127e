"""Personas: one data file each, giving the model a voice and the bot its own few lines."""

import logging
import re
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from pydantic import Field, ValidationError

from analysis.data import Data
from analysis.results import Problem

log = logging.getLogger(__name__)

BUILT_IN = Path(__file__).parent
PLAIN = "analyst"


class Lines(Data, extra="forbid", str_max_length=1000):
    about: str = ""
    """Describes it in the list."""
    working: str = ""
    """Shown while an answer is being worked out."""
    closing: str = ""
    """Follows the last answer that the turn cap allows."""
    refusal: str = ""
    """Meets every question after that."""


class Persona(Lines):
    voice: str = Field(min_length=1, max_length=4000)
    """Goes into the system prompt."""
    translations: dict[str, Lines] = {}

    def lines(self, language: str) -> Lines:
        """Those that it lacks are the plain persona's."""
        plain = _read(BUILT_IN / f"{PLAIN}.toml")._own_lines(language) | {"about": ""}
        return Lines(**plain | self._own_lines(language))

    def _own_lines(self, language: str) -> dict[str, str]:
        own = self.model_dump(include=set(Lines.model_fields), exclude_defaults=True)
        return own | self.translations.get(language, Lines()).model_dump(exclude_defaults=True)


@dataclass(frozen=True)
class Cast:
    """The built-in personas and the operator's, which are read afresh so as to need no restart."""

    folder: Path
    default: str
    is_locked: bool

    def check(self) -> None:
        """At start-up, a file that will not load is an error."""
        for file in self._files():
            _read(file)
        if self.default not in (known := self.everyone()):
            why = f"choose from {', '.join(known)}"
            raise Problem("bad_setting", name="SHEETMATE_PERSONA", why=why)

    def everyone(self) -> dict[str, Persona]:
        found = {}
        for file in self._files():
            try:
                found[file.stem.casefold()] = _read(file)
            except Problem as problem:
                log.warning("The persona %s is left out: %s", file.name, problem.note.params["why"])
        return dict(sorted(found.items()))

    def choose(self, wanted: str) -> tuple[str, Persona]:
        """A persona whose file has gone gives way to the default."""
        known = self.everyone()
        name = next(
            n for n in ("" if self.is_locked else wanted, self.default, PLAIN) if n in known
        )
        return name, known[name]

    def _files(self) -> Iterator[Path]:
        for folder in (BUILT_IN, self.folder):
            yield from (each for each in folder.glob("*.toml") if not each.name.startswith("."))


@lru_cache(maxsize=256)
def _parsed(text: str) -> Persona:
    return Persona.model_validate(tomllib.loads(text))


def _read(file: Path) -> Persona:
    try:
        if not re.fullmatch(r"[\w-]{1,40}", file.stem):
            raise ValueError("name it with one word, which people will type")
        return _parsed(file.read_text(encoding="utf-8-sig"))
    except ValidationError as invalid:
        first = invalid.errors()[0]
        why = f"{'.'.join(map(str, first['loc']))}: {first['msg']}"
    except (OSError, ValueError) as error:
        why = str(error)
    raise Problem("bad_persona", path=str(file), why=why)
