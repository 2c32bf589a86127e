"""Open the database: SQLite in the data folder, or PostgreSQL."""

from collections.abc import Iterator
from contextlib import contextmanager
from importlib.resources import files
from pathlib import Path
from typing import Any

import sqlalchemy as sa
from pydantic import SecretStr

from analysis.results import Problem
from bot.storage.schema import conversations, metadata

SQLITE_FILE = "sheetmate.db"
MIGRATING = 0x5348_0001  # PostgreSQL's advisory locks are named by number


def connect(folder: Path, url: SecretStr | None = None) -> sa.Engine:
    if not url:
        return _sqlite(folder)
    address = sa.make_url(url.get_secret_value()).set(drivername="postgresql+psycopg")
    try:
        engine = sa.create_engine(
            address,
            connect_args={"connect_timeout": 10, "tcp_user_timeout": 15_000},
            pool_pre_ping=True,
            hide_parameters=True,
        )
    except sa.exc.ArgumentError:
        raise Problem("database_refused", why="its address has a bad host or port") from None

    @sa.event.listens_for(engine, "connect")
    def configure(connection: Any, _: object) -> None:
        """A replica that freezes must not keep its locks from the one that takes over."""
        connection.execute("SET idle_in_transaction_session_timeout = '15s'")
        connection.commit()

    return engine


def existing(folder: Path, url: SecretStr | None) -> sa.Engine | None:
    """For commands that must leave no new database behind."""
    return connect(folder, url) if url or (folder / SQLITE_FILE).exists() else None


def migrate(engine: sa.Engine) -> None:
    with explained(), engine.begin() as connection:
        _upgrade(connection)


def rehearse(engine: sa.Engine) -> None:
    """Raises Problem unless `serve` could start and write. Nothing is committed."""
    with explained(), engine.connect() as connection:
        _upgrade(connection)
        connection.execute(conversations.delete().where(sa.false()))
        if not is_sqlite(engine) and not sa.inspect(connection).has_schema("dbos"):
            connection.execute(sa.schema.CreateSchema("dbos"))


def open_temporary(folder: Path) -> sa.Engine:
    engine = _sqlite(folder)
    metadata.create_all(engine)
    return engine


def scrub(engine: sa.Engine) -> None:
    """Deleted text lingers in SQLite's write-ahead log until that is emptied."""
    if is_sqlite(engine):
        with engine.connect() as connection:
            connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)")


def is_sqlite(engine: sa.Engine) -> bool:
    return engine.dialect.name == "sqlite"


@contextmanager
def explained() -> Iterator[None]:
    """For start-up, when the database's own words are what an admin needs."""
    try:
        yield
    except sa.exc.DBAPIError as error:
        raise Problem("database_refused", why=str(error.orig).partition("\n")[0]) from None


def _upgrade(connection: sa.Connection) -> None:
    from alembic import command, config, util  # slow to import, and the terminal needs none

    if is_sqlite(connection.engine):
        # sqlite3 starts no transaction for DDL, and half a migration cannot be resumed.
        connection.exec_driver_sql("BEGIN IMMEDIATE")
    else:
        connection.execute(sa.select(sa.func.pg_advisory_xact_lock(MIGRATING)))
    settings = config.Config(attributes={"connection": connection})
    settings.set_main_option("script_location", str(files(__package__) / "migrations"))
    try:
        command.upgrade(settings, "head")
    except util.CommandError:
        raise Problem("database_newer") from None


def _sqlite(folder: Path) -> sa.Engine:
    url = sa.URL.create("sqlite", database=str(folder / SQLITE_FILE))
    engine = sa.create_engine(url, connect_args={"timeout": 30}, hide_parameters=True)

    @sa.event.listens_for(engine, "connect")
    def configure(connection: Any, _: object) -> None:
        for pragma in ("journal_mode=WAL", "secure_delete=ON", "foreign_keys=ON"):
            connection.execute(f"PRAGMA {pragma}")

    return engine
