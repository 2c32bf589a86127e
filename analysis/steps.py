"""The steps of a question so far, as plain data from which the analyst loop can go on."""

from analysis.data import Data
from analysis.outcome import Outcome


class Step(Data):
    reply: str
    """The model's."""
    outcome: Outcome | None = None
    """Of its code, once that has run."""
    change: str = ""
    """What the asker said instead of letting it run."""
