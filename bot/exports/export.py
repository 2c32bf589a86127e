"""What `make` promises. Every `sheetmate run` imports this, so the work loads on first use."""

import asyncio
import importlib
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from analysis.runner import Runner
    from bot.storage.conversations import Store

CONTENT_TYPES = {
    ".csv": "text/csv; charset=utf-8",
    ".html": "text/html; charset=utf-8",
    ".png": "image/png",
    ".py": "text/x-python; charset=utf-8",
    ".xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
}


@dataclass(frozen=True)
class Export:
    path: Path
    filename: str
    """One to save it under, on any system."""
    content_type: str


async def make(
    store: "Store", runner: "Runner", conversation: str, message: str, name: str, folder: Path
) -> Export:
    """Write one of `cards.downloads`' names into `folder`, which the caller deletes.

    Raises Problem if it is no longer stored, or cannot be given whole.
    """
    await asyncio.to_thread(importlib.import_module, "bot.exports.making")
    from bot.exports.making import write

    path, filename = await write(store, runner, conversation, message, name, folder)
    return Export(path, filename, CONTENT_TYPES[path.suffix])
