"""A channel's or chat's terms and saved analyses; turns that do not count towards the cap."""

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    op.add_column(
        "turns", sa.Column("is_free", sa.Boolean, nullable=False, server_default=sa.false())
    )
    op.create_table(
        "shared",
        sa.Column("place", sa.Text, primary_key=True),
        sa.Column("kind", sa.Text, primary_key=True),
        sa.Column("name", sa.Text, primary_key=True),
        sa.Column("team", sa.Text, nullable=False, index=True),
        sa.Column("added", sa.Float, nullable=False),
        sa.Column("contents", sa.Text, nullable=False),
    )
