"""`sheetmate feedback`: what members said with Teams' feedback buttons, as CSV or JSON lines."""

import csv
import json
import sys

from analysis.export.writer import inert
from analysis.results import Problem
from bot.settings import Settings
from bot.storage import database
from bot.storage.cards import EXPORTED, all_feedback


def export(settings: Settings, as_json: bool) -> None:
    if not (engine := database.existing(settings.data_dir, settings.database_url)):
        raise Problem("no_database", path=str(settings.data_dir.resolve()))
    with database.explained():
        rows = list(all_feedback(engine))
    if as_json:
        sys.stdout.writelines(f"{json.dumps(row)}\n" for row in rows)
        return
    with open(sys.stdout.fileno(), "w", encoding="utf-8-sig", newline="", closefd=False) as out:
        csv.writer(out).writerows([EXPORTED, *(map(inert, row.values()) for row in rows)])
