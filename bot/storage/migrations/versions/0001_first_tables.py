"""Conversations with their turns, files and replies, and the inbox."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "conversations",
        sa.Column("key", sa.Text, primary_key=True),
        sa.Column("epoch", sa.Integer, nullable=False),
        sa.Column("seen", sa.JSON, nullable=False),
    )
    op.create_table(
        "turns",
        sa.Column("conversation", sa.Text, sa.ForeignKey("conversations.key"), primary_key=True),
        sa.Column("number", sa.Integer, primary_key=True),
        sa.Column("sender", sa.Text, nullable=False),
        sa.Column("day", sa.Date, nullable=False),
        sa.Column("question", sa.Text, nullable=False),
        sa.Column("recap", sa.Text, nullable=False),
    )
    op.create_table(
        "files",
        sa.Column("conversation", sa.Text, sa.ForeignKey("conversations.key"), primary_key=True),
        sa.Column("number", sa.Integer, primary_key=True),
        sa.Column("name", sa.Text, nullable=False),
        sa.Column("stored_as", sa.Text, nullable=False),
        sa.Column("profile", sa.Text, nullable=False),
    )
    op.create_table(
        "replies",
        sa.Column("message", sa.Text, primary_key=True),
        sa.Column(
            "conversation", sa.Text, sa.ForeignKey("conversations.key"), nullable=False, index=True
        ),
        sa.Column("reply", sa.Text, nullable=False),
    )
    op.create_table(
        "inbox",
        sa.Column("position", sa.Integer, primary_key=True),
        sa.Column("key", sa.Text, nullable=False, unique=True),
        sa.Column("conversation", sa.Text, nullable=False),
        sa.Column("received", sa.Float, nullable=False),
        sa.Column("payload", sa.Text),
        sa.Column("attachments", sa.Text),
        sa.Column("placeholder", sa.Text),
    )
