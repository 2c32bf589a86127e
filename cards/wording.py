"""Put notes into words, from the message catalogues in `locales`."""

import tomllib
from functools import cache
from importlib.resources import files

from analysis.results import Note


def word(note: Note) -> str:
    """A note that is about a file starts with the file's name."""
    singular = note.params.get("count") == 1 and catalogue().get(f"{note.key}_one")
    text = (singular or catalogue()[note.key]).format_map(note.params)
    return f"{file}: {text}" if (file := note.params.get("file")) else text


def say(key: str, /, **params: str | int) -> str:
    return word(Note(key=key, params=params))


def clip(text: str, most: int) -> str:
    return text if len(text) <= most else f"{text[: most - 1]}…"


@cache
def catalogue() -> dict[str, str]:
    pages = (files(__package__) / "locales" / "en").iterdir()
    return {
        key: text
        for page in pages
        for key, text in tomllib.loads(page.read_text(encoding="utf-8")).items()
    }
