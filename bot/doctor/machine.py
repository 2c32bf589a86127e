"""What needs no network: the settings' names, the sandbox, the database and the file store."""

import difflib
import os
import shutil
from contextlib import suppress

import dotenv
import sqlalchemy as sa

from analysis.results import Problem
from analysis.sandbox.client import MB
from bot import wiring
from bot.doctor.report import Report
from bot.settings import ENV_FILE, Settings, variable
from bot.storage import database as storage
from bot.storage.conversations import Store
from bot.storage.files import Files


def spelling(report: Report) -> None:
    """A misspelt setting is otherwise ignored without a word."""
    known = {variable(field).upper(): variable(field) for field in Settings.model_fields}
    for name in {**os.environ, **dotenv.dotenv_values(ENV_FILE, encoding="utf-8-sig")}:
        if name.upper().startswith(("SHEETMATE", "MICROSOFT_APP", "MICROSOFTAPP")):
            (nearest,) = difflib.get_close_matches(name.upper(), known, n=1, cutoff=0)
            if nearest != name.upper():
                report.warn("unknown_setting", name=name, nearest=known[nearest])


async def sandbox(report: Report, settings: Settings) -> None:
    async with wiring.new_runner(settings, most_cells=wiring.CARD_CELLS).sandbox as started:
        report.ok(f"sandbox_{started.mode}")


def database(report: Report, settings: Settings) -> None:
    if not (engine := storage.existing(settings.data_dir, settings.database_url)):
        report.ok("database_new", path=str(settings.data_dir.resolve()))
        return
    storage.rehearse(engine)
    report.ok("database_works", kind="SQLite" if storage.is_sqlite(engine) else "PostgreSQL")


def file_store(report: Report, settings: Settings) -> None:
    folder = settings.data_dir.resolve()
    wiring.keep_from_sandbox(folder)
    # Nothing is left behind: `serve` may run as another user.
    nearest = next(path for path in [folder, *folder.parents] if path.exists())
    try:
        Files(nearest).check()
    except OSError as error:
        raise Problem("store_refused", path=str(folder), why=str(error.strerror)) from None
    if settings.files_url:
        wiring.files_of(settings).check()
    # Until it has started with a bucket, `serve` has not moved the folder's files there.
    is_moving = settings.files_url and (folder / "tables").exists()
    if not is_moving and (lost := _lost_tables(settings)):
        raise Problem("store_lost", path=settings.files_url or str(folder), count=lost)
    free = shutil.disk_usage(nearest).free // MB
    if free < 3 * settings.max_file_mb:  # a download, its table, and room to spare
        report.warn("store_small", path=str(folder), free=free, limit=settings.max_file_mb)
    else:
        report.ok("store_works", path=str(folder), free=free)


def _lost_tables(settings: Settings) -> int:
    with suppress(sa.exc.DBAPIError, Problem):  # the database's own check reports those
        if engine := storage.existing(settings.data_dir, settings.database_url):
            return Store(engine, wiring.files_of(settings)).lost_tables()
    return 0
