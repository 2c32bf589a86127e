"""A turn records its asker's time zone."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    op.add_column("turns", sa.Column("zone", sa.Text, nullable=False, server_default=""))
