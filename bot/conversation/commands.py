"""Tell commands from questions, in any of the catalogues' languages.

A command is the whole message: "forget the returns" is a question.
"""

import re
import unicodedata
from functools import cache

from bot.conversation.corrections import correction_in
from cards.wording import LANGUAGES, catalogue

_WRAPPING = "\"'`*“”‘’「」.!?。 \t\r\n"
_POLITE = re.compile(
    r"^please,? |,? please$|(を?お願いします|して(ください)?| ?(해 ?줘|해 ?주세요))$"
)


def command_in(text: str) -> str | None:
    """In its plain English form. A correction is a command too, and goes by its own words."""
    if correction_in(text):
        return text
    plain = unicodedata.normalize("NFKC", text).casefold().strip(_WRAPPING).removeprefix("/")
    words = _POLITE.sub("", " ".join(plain.split()))
    if command := _commands().get(_squeezed(words)):
        return command
    first, _, name = words.partition(" ")
    if _commands().get(first) == "persona" and re.fullmatch(r"[\w-]{1,40}", name):
        return f"persona {name}"
    return None


@cache
def _commands() -> dict[str, str]:
    return {
        _squeezed(words): key.removeprefix("command_").replace("_", " ")
        for language in LANGUAGES
        for key, text in catalogue(language).items()
        if key.startswith("command_")
        for words in text.split("|")
    }


def _squeezed(words: str) -> str:
    """In Japanese and Korean, people may or may not put a space."""
    return words if words.isascii() else words.replace(" ", "")
