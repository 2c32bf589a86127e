"""Replicas, the audit trail, and what limits, retention and takeover need to know."""

import time

import sqlalchemy as sa
from alembic import op

revision = "0007"
down_revision = "0006"


def upgrade() -> None:
    for table, name, kind, empty in [
        ("conversations", "revision", sa.Integer, "0"),
        ("conversations", "team", sa.Text, ""),
        ("conversations", "touched", sa.Float, None),
        ("inbox", "person", sa.Text, ""),
        ("inbox", "team", sa.Text, ""),
        ("inbox", "echo", sa.Text, None),
        ("inbox", "intake_by", sa.Text, None),
        ("inbox", "refusal", sa.Text, None),
        ("inbox", "tries", sa.Integer, "0"),
        ("inbox", "failed", sa.Text, None),
        ("links", "person", sa.Text, ""),
    ]:
        op.add_column(table, sa.Column(name, kind, nullable=empty is None, server_default=empty))
    op.create_index("ix_inbox_person", "inbox", ["person", "received"])
    op.create_index("ix_inbox_echo", "inbox", ["echo"], unique=True)
    op.create_index("ix_inbox_intake_by", "inbox", ["intake_by"])
    op.execute(sa.text("UPDATE conversations SET touched = :now").bindparams(now=time.time()))
    op.execute("UPDATE inbox SET intake_by = '' WHERE payload IS NOT NULL")
    op.create_table(
        "replicas",
        sa.Column("id", sa.Text, primary_key=True),
        sa.Column("beats", sa.BigInteger, nullable=False),
        sa.Column("setup", sa.Text, nullable=False),
    )
    op.create_table(
        "events",
        sa.Column("position", sa.Integer, primary_key=True),
        sa.Column("at", sa.Float, nullable=False, index=True),
        sa.Column("person", sa.Text, nullable=False, index=True),
        sa.Column("member", sa.Text, nullable=False),
        sa.Column("action", sa.Text, nullable=False),
        sa.Column("conversation", sa.Text, nullable=False, index=True),
        sa.Column("turn", sa.Text, nullable=False),
        sa.Column("tokens", sa.Integer, nullable=False),
    )
