"""The server's log: a JSON object to a line, with ids, sizes and timings, and no content."""

import json
import logging
import traceback
from datetime import UTC, datetime
from pathlib import Path

from analysis.meter import meter

OURS = ("bot", "analysis", "persona")


class Lines(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        line = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname,
            "logger": record.name,
            "message": _message(record),
            "turn": meter().turn,
            "error": _causes(record.exc_info[1]) if record.exc_info else None,
        }
        return json.dumps({k: v for k, v in line.items() if v} | getattr(record, "facts", {}))


def configure() -> None:
    (handler := logging.StreamHandler()).setFormatter(Lines())
    logging.basicConfig(handlers=[handler], force=True)
    logging.captureWarnings(True)
    logging.getLogger("dbos").addHandler(logging.NullHandler())  # or it prints in its own way
    logging.getLogger("stamina").setLevel(logging.ERROR)
    for package in OURS:  # libraries stay at WARNING: below that they log signed addresses
        logging.getLogger(package).setLevel(logging.INFO)


def _message(record: logging.LogRecord) -> str:
    """A library may quote anything, so its words end where a value could start."""
    if record.name.partition(".")[0] in OURS:
        return record.getMessage()
    return str(record.msg).partition("\n")[0].partition(":")[0][:200]


def _causes(error: BaseException | None) -> list[dict[str, object]]:
    """An error's text may quote a question or a cell. Its class and place cannot."""
    found: list[dict[str, object]] = []
    while error and len(found) < 5:
        frames = traceback.extract_tb(error.__traceback__)
        places = [f"{'/'.join(Path(x.filename).parts[-2:])}:{x.lineno} {x.name}" for x in frames]
        found.append({"type": type(error).__name__, "at": places})
        if isinstance(error, BaseExceptionGroup):
            error = error.exceptions[0]
        else:
            error = error.__cause__ or error.__context__
    return found
