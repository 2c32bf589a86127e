"""What the bot says in return for one message, before any front end has laid it out."""

from typing import Literal

from pydantic import Field

from analysis.data import Data
from analysis.results import Answer, File, Note

Offer = Literal[
    "follow_up", "ask_again", "ask_anyway", "reset", "example", "help", "upload", "upload_page"
]
ActKind = Literal["", "delete", "update", "replace", "script", "adapt", "keep", "again"]


class Act(Data):
    """A button that says `words`, and may do something to the thing whose id is `about`."""

    title: Note
    words: str
    act: ActKind = ""
    about: str = ""


class Item(Data):
    """One of a list."""

    label: str = ""
    text: Note | None = None
    problems: list[Note] = []
    cautions: list[Note] = []
    notes: list[Note] = []
    acts: list[Act] = []


class Form(Data):
    ticks: dict[str, str] = {}
    """Each one's label, by its name. All start ticked."""
    boxes: dict[str, str] = {}
    """For each period, the one to put in its place."""
    small_print: Note | None = None
    act: Act


class Proposal(Data):
    """Code that waits for its asker's approval."""

    id: str
    code: str
    sentence: str = ""
    """The model's account of it."""
    tables: list[str] = []
    columns: list[str] = []
    draws: bool = False
    keeps: bool = False
    saved: str = ""
    """The name of the saved analysis that the code is."""


class Reply(Data, frozen=False):
    """It is filled in as a turn goes along."""

    question: str = ""
    asker: str = ""
    command: str = ""
    """What was said, if it was no question."""
    attached: list[str] = []
    language: str = "en"
    """The sender's, for the fixed texts."""
    problems: list[Note] = []
    """Why something could not be done."""
    said: list[Note] = []
    """The bot's own words, such as what a command did."""
    answer: Answer | None = None
    proposal: Proposal | None = None
    files: list[File] = []
    """Files that are new, or were asked about."""
    notes: list[Note] = []
    """Small print under an answer."""
    last_question: str = ""
    """One to offer again, now that a file is read in another way."""
    meant: list[str] = []
    """Real values to offer in place of one that the file lacks."""
    parting: str = ""
    """The persona's line at the turn cap."""
    offers: list[Offer] = []
    ideas: list[Note] = []
    """Questions to suggest."""
    items: list[Item] = []
    form: Form | None = None
    followed_by: list[str] = []
    """The ids under which further replies are stored: the steps of a replay."""
    more: dict[str, "Reply"] = Field({}, exclude=True)
    """Those replies, until they are stored."""
    script: str = ""
    """A saved analysis, to download."""
    downloads: list[str] = []
    downloads_of: str = ""
    """The message that they come from."""
    epoch: int | None = 0
    """Buttons carry it, so that those from before a reset can be told apart."""
    again: str | None = None
    """Offer to repeat the message. If it is not empty, it names one whose files go along."""
    model_calls: int = 0

    @property
    def describes_files(self) -> bool:
        """If not, only what was assumed of them is shown."""
        return not (self.question or self.answer or self.command.startswith("run "))

    @property
    def has_problems(self) -> bool:
        return bool(self.problems) or any(each.problems for each in self.items)

    @property
    def is_by_model(self) -> bool:
        return bool(self.answer or self.proposal or self.model_calls)

    @property
    def status(self) -> Literal["answered", "talk", "failed"]:
        if self.answer:
            return "answered" if self.answer.code else "talk"
        if self.proposal:
            return "talk"
        return "failed" if self.question or self.has_problems else "talk"
