"""The database's tables. Every change here needs a migration in `migrations/versions`."""

import sqlalchemy as sa

metadata = sa.MetaData()


class Words(sa.TypeDecorator[str]):
    """Text from users or the model. PostgreSQL refuses a NUL in it."""

    impl = sa.Text
    cache_ok = True

    def process_bind_param(self, value: str | None, dialect: sa.Dialect) -> str | None:
        return value and value.replace("\0", "\ufffd")


conversations = sa.Table(
    "conversations",
    metadata,
    sa.Column("key", sa.Text, primary_key=True),
    sa.Column("epoch", sa.Integer, nullable=False),
    sa.Column("seen", sa.JSON, nullable=False),
    sa.Column("options", sa.Text, nullable=False, server_default="{}"),
    sa.Column("waiting", sa.Text, nullable=False, server_default="[]"),
    # Each save raises it, and fails if another has: a replica may wake after being taken for dead.
    sa.Column("revision", sa.Integer, nullable=False, server_default="0"),
    sa.Column("team", sa.Text, nullable=False, server_default=""),
    sa.Column("touched", sa.Float),  # empty once it has been emptied
)

turns = sa.Table(
    "turns",
    metadata,
    sa.Column("conversation", sa.Text, sa.ForeignKey(conversations.c.key), primary_key=True),
    sa.Column("number", sa.Integer, primary_key=True),
    sa.Column("sender", Words, nullable=False),
    sa.Column("day", sa.Date, nullable=False),
    sa.Column("question", Words, nullable=False),
    sa.Column("recap", Words, nullable=False),
    sa.Column("zone", sa.Text, nullable=False, server_default=""),
    sa.Column("versions", sa.Text, nullable=False, server_default=""),
    sa.Column("is_free", sa.Boolean, nullable=False, server_default=sa.false()),
)

files = sa.Table(
    "files",
    metadata,
    sa.Column("conversation", sa.Text, sa.ForeignKey(conversations.c.key), primary_key=True),
    sa.Column("number", sa.Integer, primary_key=True),
    sa.Column("name", Words, nullable=False),
    sa.Column("stored_as", sa.Text, nullable=False),
    sa.Column("contents", sa.Text, nullable=False),
)

replies = sa.Table(
    "replies",
    metadata,
    sa.Column("message", sa.Text, primary_key=True),
    sa.Column(
        "conversation", sa.Text, sa.ForeignKey(conversations.c.key), nullable=False, index=True
    ),
    sa.Column("reply", sa.Text, nullable=False),
    sa.Column("number", sa.Integer, nullable=False, server_default="0"),
)

# `payload` and `attachments` are emptied on delivery; the row stays a day, to catch resends.
inbox = sa.Table(
    "inbox",
    metadata,
    sa.Column("position", sa.Integer, primary_key=True),
    sa.Column("key", sa.Text, nullable=False, unique=True),
    sa.Column("conversation", sa.Text, nullable=False),
    sa.Column("received", sa.Float, nullable=False),
    sa.Column("payload", sa.Text),
    sa.Column("attachments", sa.Text),
    sa.Column("placeholder", sa.Text),
    sa.Column("person", sa.Text, nullable=False, server_default=""),
    sa.Column("team", sa.Text, nullable=False, server_default=""),
    sa.Column("echo", sa.Text, index=True, unique=True),
    sa.Column("intake_by", sa.Text, index=True),
    sa.Column("refusal", sa.Text),
    sa.Column("tries", sa.Integer, nullable=False, server_default="0"),
    sa.Column("failed", sa.Text),  # the payload, where Try again must fetch its files
    sa.Index("ix_inbox_person", "person", "received"),
)

replicas = sa.Table(
    "replicas",
    metadata,
    sa.Column("id", sa.Text, primary_key=True),
    sa.Column("beats", sa.BigInteger, nullable=False),
    sa.Column("setup", sa.Text, nullable=False),
)

events = sa.Table(
    "events",
    metadata,
    sa.Column("position", sa.Integer, primary_key=True),
    sa.Column("at", sa.Float, nullable=False, index=True),
    sa.Column("person", sa.Text, nullable=False, index=True),
    sa.Column("member", sa.Text, nullable=False),
    sa.Column("action", sa.Text, nullable=False),
    sa.Column("conversation", sa.Text, nullable=False, index=True),
    sa.Column("turn", sa.Text, nullable=False),
    sa.Column("tokens", sa.Integer, nullable=False),
)

# Terms and saved analyses. `name` is a digest; the name itself is in `contents`.
shared = sa.Table(
    "shared",
    metadata,
    sa.Column("place", sa.Text, primary_key=True),
    sa.Column("kind", sa.Text, primary_key=True),
    sa.Column("name", sa.Text, primary_key=True),
    sa.Column("team", sa.Text, nullable=False, index=True),
    sa.Column("added", sa.Float, nullable=False),
    sa.Column("contents", sa.Text, nullable=False),
)

# `token` is a digest, so that the database alone opens no link.
links = sa.Table(
    "links",
    metadata,
    sa.Column("token", sa.Text, primary_key=True),
    sa.Column("conversation", sa.Text, nullable=False, index=True),
    sa.Column("purpose", sa.Text, nullable=False),
    sa.Column("about", sa.Text, nullable=False),
    sa.Column("language", sa.Text, nullable=False),
    sa.Column("expires", sa.Float, nullable=False, index=True),
    sa.Column("person", sa.Text, nullable=False, server_default=""),
)

# Which message's reply each card in Teams shows.
cards = sa.Table(
    "cards",
    metadata,
    sa.Column("conversation", sa.Text, primary_key=True),
    sa.Column("card", sa.Text, primary_key=True),
    sa.Column("message", sa.Text, nullable=False),
)

feedback = sa.Table(
    "feedback",
    metadata,
    sa.Column("conversation", sa.Text, primary_key=True),
    sa.Column("card", Words, primary_key=True),
    sa.Column("member", sa.Text, primary_key=True),
    sa.Column("given", sa.Float, nullable=False),
    sa.Column("reaction", sa.Text, nullable=False),
    sa.Column("comment", Words, nullable=False),
    sa.Column("question", Words, nullable=False),
    sa.Column("answer", Words, nullable=False),
    sa.Column("code", Words, nullable=False),
)
QUOTED = ("question", "answer", "code")
"""What feedback repeats of the conversation, and `forget` empties."""
