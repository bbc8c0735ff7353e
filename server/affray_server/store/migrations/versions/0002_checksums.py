"""A checksum on every commit and snapshot, those that are there already included."""

from alembic.operations import Operations
from sqlalchemy import BigInteger, Column, bindparam, column, select, table

from affray_server.store.records import checksum_of

revision = "0002"
down_revision = "0001"

BATCH = 200  # rows in memory at once; a snapshot can be large


def upgrade(op: Operations) -> None:
    _add_checksums(op, "affray_commits", "at", "command", "body")
    _add_checksums(op, "affray_snapshots", "body")


def _add_checksums(op: Operations, name: str, *others: str) -> None:
    # With a default, neither database copies the table to add the column.
    op.add_column(name, Column("checksum", BigInteger, nullable=False, server_default="0"))
    connection = op.get_bind()
    rows = table(name, *map(column, ("table_id", "n", *others, "checksum")))
    *contents, _ = rows.c
    update = rows.update().where(rows.c.table_id == bindparam("id"), rows.c.n == bindparam("number"))
    for id in connection.scalars(select(table("affray_tables", column("id")))).all():
        first = batch = select(*contents).where(rows.c.table_id == id).order_by(rows.c.n).limit(BATCH)
        while found := connection.execute(batch).all():
            sums = [{"id": id, "number": row.n, "sum": checksum_of(*row)} for row in found]
            connection.execute(update.values(checksum=bindparam("sum")), sums)
            batch = first.where(rows.c.n > found[-1].n)
    if connection.dialect.name == "postgresql":
        # An older node that is still running can then write nothing, instead of rows that count as damaged.
        op.alter_column(name, "checksum", server_default=None)
