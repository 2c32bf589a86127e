"""How far a question has come, as plain data from which the analyst loop can go on."""

from analysis.data import Data


class Steps(Data):
    """Approved code runs again when the loop goes on: it has no effects, and no rows are held."""

    replies: list[str] = []
    """The model's, in order."""
    declined: str = ""
    """An earlier reply, which the asker wanted changed."""
    change: str = ""
    were_cells_hidden: bool = False
    """From the model, when it wrote these."""

    def changed(self, words: str) -> "Steps":
        return self.model_copy(
            update={"replies": [], "declined": self.replies[-1], "change": words}
        )


class Unapproved(Exception):
    """The loop has stopped before running `code`, which is in the last of the replies."""

    def __init__(self, code: str, steps: Steps) -> None:
        self.code, self.steps = code, steps
