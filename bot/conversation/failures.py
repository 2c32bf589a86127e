"""Which failures may pass, and so are worth another try."""

from analysis.results import Problem
from bot.storage.patience import is_disk_full

# After these the message's files are in, and only its question need be put again.
OF_THE_QUESTION = {
    "code_stopped_crash",
    "files_changed",
    "model_busy",
    "model_down",
    "model_slow",
    "model_unfinished",
}
# After these they may not be.
OF_THE_MESSAGE = {
    "disk_full",
    "download_failed",
    "files_down",
    "graph_down",
    "reading_cut_off",
    "sign_in_failed",
    "too_fast",
    "unexpected",
}


def cause_of(error: Exception) -> str:
    """The key for an apology."""
    if isinstance(error, Problem):
        return error.note.key
    return "disk_full" if is_disk_full(error) else "unexpected"
