"""`sheetmate feedback`, `audit` and `erase`. They work beside a running server."""

import csv
import json
import sys

import sqlalchemy as sa

from analysis.export.delimited import inert
from analysis.results import Problem
from bot import wiring
from bot.settings import Settings
from bot.storage import audit, cards, database
from bot.storage.conversations import Store
from bot.storage.erasing import Erasure
from cards.wording import say

LISTS = {"feedback": (cards.EXPORTED, cards.all_feedback), "audit": (audit.EXPORTED, audit.trail)}


def export(settings: Settings, what: str, as_json: bool) -> None:
    headings, read = LISTS[what]
    with database.explained():
        rows = list(read(_database(settings)))
    if as_json:
        sys.stdout.writelines(f"{json.dumps(row)}\n" for row in rows)
        return
    with open(sys.stdout.fileno(), "w", encoding="utf-8-sig", newline="", closefd=False) as out:
        csv.writer(out).writerows([headings, *(map(inert, row.values()) for row in rows)])


def erase(settings: Settings, person: str, is_confirmed: bool) -> None:
    with database.explained():
        store = Store(_database(settings), wiring.files_of(settings))
        # In the wrong folder it would delete no file, and leave nothing that leads to them.
        if not (store.files.are_copies or (store.files.folder / "tables").exists()):
            raise Problem("erase_without_files", path=str(store.files.folder))
        erasure = Erasure(store, person.casefold())
        counts = erasure.counts()
        if is_confirmed:
            print(say("erase_done", **counts, alias=erasure.carry_out()))
        else:
            print(say("erase_would", **counts))


def _database(settings: Settings) -> sa.Engine:
    if not (engine := database.existing(settings.data_dir, settings.database_url)):
        raise Problem("no_database", path=str(settings.data_dir.resolve()))
    return engine
