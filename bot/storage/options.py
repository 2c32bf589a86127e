"""What a conversation holds beside its turns and files."""

from datetime import date

from analysis.data import Data
from analysis.steps import Step


class Options(Data, frozen=False):
    """They outlive `reset` and `forget`."""

    persona: str = ""
    """Empty for the operator's choice."""
    approve: bool = False
    knows_of_upload: bool = False
    """It has been told that the bot may not open its attachments."""


class Waiting(Data):
    """A question whose next run needs its asker's approval."""

    id: str
    """That of the message whose reply showed the code."""
    member: str
    sender: str
    day: date
    zone: str
    question: str
    steps: list[Step]
    turns: int
    """How many the conversation had when it was asked."""
    files: list[tuple[str, str]]
    """The version and main table of each that it had then."""
