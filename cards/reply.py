"""What the bot says in return for one message, before any front end has laid it out."""

from typing import Literal

from analysis.data import Data
from analysis.results import Answer, File, Note

Offer = Literal[
    "follow_up", "ask_again", "ask_anyway", "reset", "example", "help", "upload", "upload_page"
]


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
    """Files to describe. Beside a question, only what was assumed of them is shown."""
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
    personas: dict[str, str] = {}
    """To choose from, each with its description."""
    downloads: list[str] = []
    downloads_of: str = ""
    """The message that they come from. An answer's own downloads are in neither field."""
    epoch: int = 0
    """Buttons carry it, so that those from before a reset can be told apart."""
    model_calls: int = 0

    @property
    def is_by_model(self) -> bool:
        return bool(self.answer or self.proposal or self.model_calls)

    @property
    def status(self) -> Literal["answered", "talk", "failed"]:
        if self.answer:
            return "answered" if self.answer.code else "talk"
        if self.proposal:
            return "talk"
        return "failed" if self.question or self.problems else "talk"
