"""Build the parts that `serve` and the terminal commands share, from the settings."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import persona
from analysis.results import Problem
from analysis.runner import EXECUTE, LOAD, Runner
from analysis.sandbox.client import Sandbox
from analysis.sandbox.forks import library_folders
from bot.settings import ENV_FILE, Settings

if TYPE_CHECKING:
    from bot.conversation.core import Core
    from bot.storage.conversations import Store


# The most cells of a result that are kept: a card shows few, and a terminal can pipe them on.
CARD_CELLS, TERMINAL_CELLS = 5_000, 200_000


def new_runner(settings: Settings, *, most_cells: int = 0) -> Runner:
    """Its sandbox starts loading at once. With no room for results it can only read files."""
    if ENV_FILE.exists():
        keep_from_sandbox(ENV_FILE)
    return Runner(
        Sandbox([LOAD, EXECUTE] if most_cells else [LOAD], settings.runs_at_once),
        seconds=settings.run_seconds,
        memory_mb=settings.run_memory_mb,
        max_file_mb=settings.max_file_mb,
        max_columns=settings.max_columns,
        most_cells=most_cells,
    )


@asynccontextmanager
async def open_core(settings: Settings, runner: Runner, store: "Store") -> AsyncIterator["Core"]:
    # Imported here, so that they load while the sandbox does, and only for those who need them.
    from analysis.model import Model
    from bot.conversation.core import Core

    if not settings.model or not (settings.api_key or settings.base_url):
        raise Problem("missing_model")
    key = settings.api_key.get_secret_value() if settings.api_key else "none"
    model = Model(settings.model, key, settings.base_url, settings.model_seconds)
    voice = persona.load(settings.persona)
    try:
        async with runner.sandbox:
            yield Core(store, runner, model, voice, settings.max_turns, settings.max_files)
    finally:
        await model.close()


def keep_from_sandbox(path: Path) -> None:
    for folder in library_folders():
        if path.resolve().is_relative_to(folder):
            raise Problem("readable_by_sandbox", path=str(path.resolve()), folder=str(folder))
