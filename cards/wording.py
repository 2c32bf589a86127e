"""Put notes into words, from the message catalogues in `locales`."""

import re
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from importlib.resources import files

from analysis.choices import HEADER_ROWS
from analysis.results import Note

ENGLISH = "en"
LANGUAGES = (ENGLISH, "ja", "ko")

# Parameters that `analysis` writes as an English list: “Day” (“03/04/26” → 3 Apr 2026), “Due”.
_LISTS = ("columns", "labels", "sheets", "others")
# Their `choice` is the English phrase that asks for a reading, which a button may have said.
_NAME_CHOICES = ("was_read_again", "nothing_to_change", "read_as_before")
_MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")
_LIST_PART = re.compile(
    r"“(?P<text>.*?)”(?=$|, | \(|\)| → )"
    rf"|(?<=→ )(?P<day>\d+) (?P<month>{'|'.join(_MONTHS)}) (?P<year>\d+)"
    r"|, ",
    re.DOTALL,
)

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
    # What only operators read is not translated.
    language = spoken() if note.key in catalogue(spoken()) else ENGLISH
    texts = catalogue(language)
    params = note.params if language == ENGLISH else _localised(note)
    singular = note.params.get("count") == 1 and texts.get(f"{note.key}_one")
    text = (singular or texts[note.key]).format_map(params)
    return f"{file}: {text}" if (file := note.params.get("file")) else text


def say(key: str, /, **params: str | int) -> str:
    return word(Note(key=key, params=params))


def choice_title(choice: str) -> str:
    """A way of reading a file, as its button names it."""
    if header := HEADER_ROWS.fullmatch(choice):
        return say("choose_header_row", row="–".join(filter(None, header.groups())))
    return say(f"choose_{choice.replace(' ', '_')}")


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


def _localised(note: Note) -> dict[str, str | int]:
    """Notes are stored, and told to the model, in one form, so lists are respelt only here."""
    # Elsewhere `column` is a bare name, which the text puts in quotes itself.
    lists = (*_LISTS, "column") if note.key == "totals_left_out_rows_differ" else _LISTS
    params = {
        name: _LIST_PART.sub(_respelt, value) if name in lists and isinstance(value, str) else value
        for name, value in note.params.items()
    }
    if note.key in _NAME_CHOICES:
        choices = str(params["choice"]).split(", ")
        params["choice"] = say("join_list").join(map(choice_title, choices))
    return params


def _respelt(part: re.Match[str]) -> str:
    if part["text"] is not None:
        return say("quoted", text=part["text"])
    if part["month"]:
        month = _MONTHS.index(part["month"]) + 1
        return say("written_date", year=part["year"], month=month, day=part["day"])
    return say("join_list")
