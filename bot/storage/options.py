"""What a conversation holds beside its turns and files."""

from datetime import date

from analysis.data import Data
from analysis.results import File, Note
from analysis.steps import Steps


class Options(Data, frozen=False):
    """All but `unread` outlive `reset` and `forget`."""

    persona: str = ""
    """Empty for the operator's choice."""
    approve: bool = False
    told_blind: list[str] = []
    """While the bot may not see attachments here: a digest of each member who has been told."""
    was_shut_out: bool = False
    """It has explained that it may not open files."""
    unread: list[str] = []
    """Files that were sent and could not be read. An empty name is one that may have been sent."""


class Waiting(Data):
    """A question in hand. It is stored while its next run waits for the asker's approval."""

    id: str
    """That of the message whose reply showed the code."""
    member: str
    sender: str
    day: date
    zone: str
    question: str
    steps: Steps = Steps()
    turns: int
    """How many the conversation had when it was asked."""
    files: list[tuple[str, str]]
    """The version and main table of each that it had then."""
    hint: str = ""
    adapts: str = ""
    """The saved step whose code it is to adapt."""
    shown: list[File] = []
    notes: list[Note] = []
    """With `shown`, what its card said of the files that came with it."""
    saved: str = ""
    """The id of a saved analysis, if that is what is to run. The rest are for that."""
    code: str = ""
    """A digest of the code that was shown."""
    periods: dict[str, str] = {}
    paired: dict[int, str] = {}
    """The version that stands for each of its files."""
