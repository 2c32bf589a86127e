"""A file may hold several tables, so its one profile becomes a list of them."""

import json
from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"

WHOLE_FILE = {"start": 0, "size": 2**53}
# Refusals of what can now be read, which have lost their wording.
GONE = {"file_is_workbook", "file_is_office_document", "file_is_parquet", "file_is_json"}

files = sa.table("files", sa.column("name"), sa.column("stored_as"), sa.column("contents"))
replies = sa.table("replies", sa.column("message"), sa.column("reply"))


def upgrade() -> None:
    op.alter_column("files", "profile", new_column_name="contents")
    db = op.get_bind()
    for name, stored_as, profile in db.execute(files.select()).all():
        contents = json.dumps(_file(name, json.loads(profile)))
        db.execute(files.update().where(files.c.stored_as == stored_as).values(contents=contents))
    for message, stored in db.execute(replies.select()).all():
        reply = json.loads(stored)
        reply["files"] = [_file(each["name"], each["profile"]) for each in reply["files"]]
        for note in reply["problems"]:
            note["key"] = "original_gone" if note["key"] in GONE else note["key"]
        this = replies.c.message == message
        db.execute(replies.update().where(this).values(reply=json.dumps(reply)))


def _file(name: str, profile: dict[str, Any]) -> dict[str, Any]:
    return {"name": name, "main": name, "tables": [profile | {"name": name, "span": WHOLE_FILE}]}
