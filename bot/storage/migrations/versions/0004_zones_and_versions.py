"""A turn records its asker's time zone, and the versions of the tables that it used."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    for name in ("zone", "versions"):
        op.add_column("turns", sa.Column(name, sa.Text, nullable=False, server_default=""))
