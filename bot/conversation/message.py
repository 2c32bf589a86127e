"""What every front end turns its input into."""

from dataclasses import dataclass, field
from datetime import date
from pathlib import Path
from typing import Literal

from pydantic import TypeAdapter

from analysis.data import Data
from analysis.results import Note
from cards.reply import ActKind

LONGEST_NAME = 255

Decision = Literal["run", "cancel", "change"]


def file_name(sent: str) -> str:
    """A client's name for a file, which may be missing, of any length, or no Unicode."""
    return sent[:LONGEST_NAME].encode(errors="replace").decode() or "file"


class Attachment(Data):
    """A file that came with a message: where its bytes are, or why they could not be had."""

    ref: str
    """The same whenever this attachment of this post is met again."""
    name: str
    content: Path | Note


ATTACHMENTS = TypeAdapter(list[Attachment], config={"defer_build": True})


@dataclass(frozen=True)
class Message:
    id: str
    conversation: str
    sender: str
    day: date
    text: str
    attachments: tuple[Attachment, ...] = ()
    epoch: int | None = None
    """For a button: the epoch in which its card was made."""
    zone: str = "UTC"
    language: str = "en"
    member: str = ""
    """The sender's id. Names are not unique."""
    decision: Decision | None = None
    """On code that waits for approval. For a change, `text` says what."""
    about: str = ""
    """For a button: the message whose reply it acts on, or that added a term or an analysis."""
    act: ActKind = ""
    ticks: dict[str, bool] = field(default_factory=dict)
    boxes: dict[str, str] = field(default_factory=dict)
    """With `ticks`, a form as it was filled in."""
    is_from_link: bool = False
    place: str = ""
    """The channel or chat that holds terms and analyses, if it is more than the conversation."""
    team: str = ""

    @property
    def is_question(self) -> bool:
        """Whatever its words. Who has an upload link need not be a member, so gives no commands."""
        return self.is_from_link or self.act == "adapt"

    @property
    def may_have_files(self) -> bool:
        """A button with an epoch brings none, unless it is the upload page's."""
        return self.epoch is None or self.is_from_link
