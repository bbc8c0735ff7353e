"""Tables, their commits, snapshots and links, and the server's settings."""

from alembic.operations import Operations
from sqlalchemy import BigInteger, Column, ForeignKey, LargeBinary, Text, UniqueConstraint

revision = "0001"
down_revision = None


def upgrade(op: Operations) -> None:
    def create_child(name: str, *parts: Column[int] | Column[str] | Column[bytes] | UniqueConstraint) -> None:
        owner = ForeignKey("affray_tables.id", ondelete="CASCADE")
        op.create_table(name, Column("table_id", Text, owner, primary_key=True), *parts)

    op.create_table(
        "affray_tables",
        Column("id", Text, primary_key=True),
        Column("ruleset", Text, nullable=False),
        Column("title", Text, nullable=False),
        Column("opened", BigInteger, nullable=False),
    )
    create_child(
        "affray_commits",
        Column("n", BigInteger, primary_key=True),
        Column("at", BigInteger, nullable=False),
        Column("command", Text, nullable=False),
        Column("body", LargeBinary, nullable=False),
        UniqueConstraint("table_id", "command", name="affray_commits_command"),
    )
    create_child(
        "affray_snapshots",
        Column("n", BigInteger, primary_key=True),
        Column("body", LargeBinary, nullable=False),
    )
    create_child(
        "affray_links",
        Column("digest", Text, primary_key=True),
        Column("role", Text, nullable=False),
        Column("seat", Text, nullable=False),
        Column("secret", Text, nullable=False),
    )
    op.create_table(
        "affray_settings",
        Column("name", Text, primary_key=True),
        Column("value", Text, nullable=False),
    )
