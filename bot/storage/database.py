"""Open the database: SQLite in the data folder, or PostgreSQL."""

import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from importlib import import_module
from importlib.resources import files
from pathlib import Path
from typing import Any

import sqlalchemy as sa
from pydantic import SecretStr

from analysis.results import Problem
from bot.storage.schema import conversations, metadata

SQLITE_FILE = "sheetmate.db"
MIGRATING = 0x5348_0001  # PostgreSQL's advisory locks are named by number
# Connections past a pool's size would be opened anew for each use, just when the load is highest.
POOL = {"pool_size": 15, "max_overflow": 0}
POSTGRES_TIMEOUTS = {"connect_timeout": 10, "tcp_user_timeout": 15_000}
# A replica that freezes must not keep its locks from the one that takes over.
IDLE_TRANSACTION_SECONDS = 15
SCRUB_SECONDS = 30


def connect(folder: Path, url: SecretStr | None = None) -> sa.Engine:
    if not url:
        return _sqlite(folder)
    address = sa.make_url(url.get_secret_value()).set(drivername="postgresql+psycopg")
    try:
        engine = sa.create_engine(
            address,
            connect_args=POSTGRES_TIMEOUTS,
            pool_pre_ping=True,
            hide_parameters=True,
            **POOL,
        )
    except sa.exc.ArgumentError:
        raise Problem("database_refused", why="its address has a bad host or port") from None

    @sa.event.listens_for(engine, "connect")
    def configure(connection: Any, _: object) -> None:
        limit = f"'{IDLE_TRANSACTION_SECONDS}s'"
        connection.execute(f"SET idle_in_transaction_session_timeout = {limit}")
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
    engine = _sqlite(folder, synchronous="OFF")
    metadata.create_all(engine)
    return engine


def scrub(engine: sa.Engine) -> None:
    """Deleted text lingers in SQLite's write-ahead log until that is emptied."""
    deadline = time.monotonic() + SCRUB_SECONDS
    while is_sqlite(engine) and time.monotonic() < deadline:
        with engine.connect() as connection:
            is_busy = connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)").scalar()
        if not is_busy:
            return
        time.sleep(0.05)  # SQLite waits for readers and writers, but not for another checkpoint


def upsert(
    engine: sa.Engine, table: sa.Table, row: Mapping[str, object], changes: Mapping[str, object]
) -> None:
    """Insert `row` with `changes`, or make only those to the row that has its key."""
    insert = import_module(f"sqlalchemy.dialects.{engine.dialect.name}").insert(table)
    update = {name: insert.excluded[name] for name in changes}
    either = insert.on_conflict_do_update(index_elements=table.primary_key, set_=update)
    with engine.begin() as db:
        db.execute(either, {**row, **changes})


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


def _sqlite(folder: Path, synchronous: str = "FULL") -> sa.Engine:
    url = sa.URL.create("sqlite", database=str(folder / SQLITE_FILE))
    engine = sa.create_engine(url, connect_args={"timeout": 30}, hide_parameters=True, **POOL)

    @sa.event.listens_for(engine, "connect")
    def configure(connection: Any, _: object) -> None:
        connection.execute(f"PRAGMA synchronous={synchronous}")
        for pragma in ("journal_mode=WAL", "secure_delete=ON", "foreign_keys=ON"):
            connection.execute(f"PRAGMA {pragma}")

    return engine
