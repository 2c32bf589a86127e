"""How far a question has come, as plain data from which the analyst loop can go on."""

from analysis.data import Data
from analysis.results import Note


class Steps(Data):
    """Approved code runs again when the loop goes on: it has no effects, and no rows are held."""

    replies: list[str] = []
    """The model's, in order."""
    stopped: dict[str, Note] = {}
    """Code that has hit a limit, which is not run again."""
    declined: str = ""
    """An earlier reply, which the asker wanted changed."""
    change: str = ""
    were_cells_hidden: bool = False
    """From the model, when it wrote these."""

    def changed(self, words: str) -> "Steps":
        hidden = self.were_cells_hidden
        return Steps(declined=self.replies[-1], change=words, were_cells_hidden=hidden)


class Unapproved(Exception):
    """The loop has stopped before running `code`, which is in the last of the replies."""

    def __init__(self, code: str, steps: Steps) -> None:
        self.code, self.steps = code, steps
