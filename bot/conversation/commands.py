"""Tell commands from questions. "forget the returns" is a question."""

from typing import Literal, get_args

from bot.conversation.corrections import correction_in

Command = Literal["help", "reset", "forget", "files", "example"]


def command_in(text: str) -> str | None:
    """A correction is a command too, and goes by its own words."""
    if correction_in(text):
        return text
    word = text.strip().removeprefix("/").rstrip(".!?").casefold()
    return next((command for command in get_args(Command) if command == word), None)
