"""Put notes into words, from the message catalogues in `locales`."""

import re
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from importlib.resources import files

from analysis.results import Note

ENGLISH = "en"
LANGUAGES = (ENGLISH, "ja", "ko")

_language = ContextVar("language", default=ENGLISH)


def language_of(locale: str) -> str:
    """From ja-JP, ko_KR.UTF-8 or the first choice of an Accept-Language header."""
    language = re.split(r"[^a-z]", locale.strip().lower())[0]
    return language if language in LANGUAGES else ENGLISH


@contextmanager
def speaking(language: str) -> Iterator[None]:
    """For laying a reply out. What the model is told is worded outside it, in English."""
    earlier = _language.set(language)
    try:
        yield
    finally:
        _language.reset(earlier)


def spoken() -> str:
    return _language.get()


def word(note: Note) -> str:
    """A note that is about a file starts with the file's name."""
    texts = catalogue(spoken())
    if note.key not in texts:  # what only operators read is not translated
        texts = catalogue(ENGLISH)
    singular = note.params.get("count") == 1 and texts.get(f"{note.key}_one")
    text = (singular or texts[note.key]).format_map(note.params)
    return f"{file}: {text}" if (file := note.params.get("file")) else text


def say(key: str, /, **params: str | int) -> str:
    return word(Note(key=key, params=params))


def clip(text: str, most: int) -> str:
    return text if len(text) <= most else f"{text[: most - 1]}…"


@cache
def catalogue(language: str = ENGLISH) -> dict[str, str]:
    pages = (files(__package__) / "locales" / language).iterdir()
    return {
        key: text
        for page in pages
        for key, text in tomllib.loads(page.read_text(encoding="utf-8")).items()
    }
