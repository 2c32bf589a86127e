"""Tell commands from questions, in any of the catalogues' languages.

A command is the whole message: "forget the returns" is a question.
"""

import re
import unicodedata
from functools import cache

from bot.conversation.corrections import correction_in
from cards.wording import LANGUAGES, catalogue

_WRAPPING = "\"'`*“”‘’「」.!。 \t\r\n"
_POLITE = re.compile(
    r"^please,? |,? please$|(を?お願いします|して(ください)?| ?(해 ?줘|해 ?주세요))$"
)
_ORDER = re.compile(r"(/?)([^\s:：、]+)[\s:：、]+(.+)", re.DOTALL)
# What follows "save" in a sentence, and never in a name.
_NO_NAME = re.compile(
    r"^(the|an?|this|that|these|those|it|them|me|us|my|our|all|to|for|in|on)( |$)"
    r"|(?i:(^|\b(as|to|in) (an? )?)(png|pdf|csv|xlsx|excel|image|picture|file|table)$)"
)
LONGEST_NAME, MOST_WORDS = 60, 5
LONGEST_RUN = 400  # a name, and "on" with a file's


def command_in(text: str) -> str | None:
    """In its plain English form. A correction is a command too, and goes by its own words."""
    if correction_in(text):
        return text
    plain = unicodedata.normalize("NFKC", text).casefold().strip(_WRAPPING).removeprefix("/")
    words = _POLITE.sub("", " ".join(plain.rstrip("?").split()))
    if command := _commands().get(_squeezed(words)):
        return None if command in ("reset", "forget") and "?" in plain else command
    verb, rest, has_slash = _order_in(text)
    if verb == "remember":
        return (
            f"remember {rest.removeprefix('that ')}" if has_slash or _is_statement(rest) else None
        )
    name = _name(re.sub("^((this|it) )?as ", "", rest) if verb == "save" else rest)
    is_plain = _is_statement(rest) and {
        "persona": re.fullmatch(r"[\w-]+", name, re.ASCII),
        "save": len(name.split()) <= MOST_WORDS and not _NO_NAME.search(name),
    }.get(verb)
    fits = len(name) <= (LONGEST_RUN if verb == "run" else LONGEST_NAME)
    return f"{verb} {name}" if verb and name and fits and (has_slash or is_plain) else None


def naming(text: str) -> tuple[str, str]:
    """`run` or `persona`, and a name: a command if there is such a thing, and else a question."""
    verb, rest, _ = _order_in(text)
    return (verb, _name(rest)) if verb in ("run", "persona") else ("", "")


def _order_in(text: str) -> tuple[str, str, bool]:
    """The command that the first word would be, the rest as typed, and whether a slash leads."""
    if not (found := _ORDER.fullmatch(re.sub(r"(?i)^please,? ", "", text.strip()))):
        return "", "", False
    verb = _commands().get(unicodedata.normalize("NFKC", found[2]).casefold(), "")
    takes_more = verb in ("persona", "remember", "run", "save")
    return verb if takes_more else "", " ".join(found[3].split()), bool(found[1])


def _name(words: str) -> str:
    return words.strip(_WRAPPING)


def _is_statement(words: str) -> bool:
    return not re.search(r"[?？](\s|$)", words)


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
