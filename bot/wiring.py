"""Build the parts that `serve` and the terminal commands share, from the settings."""

import os
import tempfile
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from analysis.results import Problem
from analysis.runner import EXECUTE, LOAD, Runner
from analysis.sandbox.client import MB, Sandbox
from analysis.sandbox.forks import library_holding
from bot.settings import ENV_FILE, Settings
from bot.storage.files import DataFolder, Files
from persona import Cast

if TYPE_CHECKING:
    from bot.conversation.core import Core
    from bot.storage.conversations import Store


# The most cells of a result that are kept: a card shows few, and a terminal can pipe them on.
CARD_CELLS, TERMINAL_CELLS = 5_000, 200_000


def new_runner(settings: Settings, *, most_cells: int = 0) -> Runner:
    """Its sandbox starts loading at once. With no room for results it can only read files."""
    for private in filter(None, (ENV_FILE, settings.certificate, settings.persona_dir)):
        if private.exists():
            keep_from_sandbox(private)
    memory = settings.sandbox_memory_mb and settings.sandbox_memory_mb * MB
    return Runner(
        Sandbox([LOAD, EXECUTE] if most_cells else [LOAD], settings.runs_at_once, memory=memory),
        seconds=settings.run_seconds,
        memory_mb=settings.run_memory_mb,
        max_file_mb=settings.max_file_mb,
        max_columns=settings.max_columns,
        most_cells=most_cells,
    )


@asynccontextmanager
async def open_core(settings: Settings, runner: Runner, store: "Store") -> AsyncIterator["Core"]:
    # Imported here, so that they load while the sandbox does, and only for those who need them.
    from bot.conversation.accounts import Budget
    from bot.conversation.core import Core
    from bot.models import open_model

    cast = new_cast(settings)
    # The sandbox first: a machine that fails its self-test is spared the model's download.
    async with runner.sandbox, open_model(settings) as model:
        limits = settings.max_turns, settings.max_files
        budget = Budget(settings.daily_tokens_per_user, settings.daily_tokens)
        yield Core(store, runner, model, cast, *limits, settings.require_approval, budget)


def new_cast(settings: Settings) -> Cast:
    cast = Cast(settings.persona_dir, settings.persona.casefold(), settings.lock_persona)
    cast.check()
    return cast


def data_folder(settings: Settings) -> Path:
    for part in ("", "cache", "downloads", "tables", "sheetmate.db"):  # each may be a link
        keep_from_sandbox(settings.data_dir / part)
    settings.data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
    os.umask(0o077)  # the folder may be one that others can enter
    return settings.data_dir.resolve()


def files_of(settings: Settings) -> Files:
    if not settings.files_url:
        return DataFolder(settings.data_dir.resolve())
    from bot.storage.bucket import Bucket

    return Bucket(settings.data_dir.resolve(), settings.files_url)


@contextmanager
def scratch() -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix="sheetmate-") as folder:
        keep_from_sandbox(Path(folder))
        yield Path(folder)


def keep_from_sandbox(path: Path) -> None:
    if folder := library_holding(path):
        raise Problem("readable_by_sandbox", path=str(path.resolve()), folder=str(folder))
