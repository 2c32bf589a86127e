"""Open the SQLite database in a data folder."""

from importlib.resources import files
from pathlib import Path
from typing import Any

import sqlalchemy as sa

from bot.storage.schema import metadata


def open_lasting(folder: Path) -> sa.Engine:
    """The database that `serve` keeps, brought up to date."""
    from alembic import command, config  # slow to import, and only `serve` needs it

    engine = _engine(folder)
    settings = config.Config()
    settings.set_main_option("script_location", str(files(__package__) / "migrations"))
    with engine.begin() as connection:
        # Python's sqlite3 starts no transaction for DDL, and half a migration cannot be resumed.
        connection.exec_driver_sql("BEGIN IMMEDIATE")
        settings.attributes["connection"] = connection
        command.upgrade(settings, "head")
    return engine


def open_temporary(folder: Path) -> sa.Engine:
    engine = _engine(folder)
    metadata.create_all(engine)
    return engine


def scrub(engine: sa.Engine) -> None:
    """Deleted text lingers in SQLite's write-ahead log until that is emptied."""
    with engine.connect() as connection:
        connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)")


def _engine(folder: Path) -> sa.Engine:
    url = sa.URL.create("sqlite", database=str(folder / "sheetmate.db"))
    engine = sa.create_engine(url, connect_args={"timeout": 30}, hide_parameters=True)

    @sa.event.listens_for(engine, "connect")
    def configure(connection: Any, _: object) -> None:
        for pragma in ("journal_mode=WAL", "secure_delete=ON", "foreign_keys=ON"):
            connection.execute(f"PRAGMA {pragma}")

    return engine
