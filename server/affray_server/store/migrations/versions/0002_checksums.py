"""A checksum on every commit and snapshot, those that are there already included."""

from alembic.operations import Operations
from sqlalchemy import BigInteger, Column, bindparam, column, select, table, tuple_

from affray_server.store.records import checksum_of

revision = "0002"
down_revision = "0001"

BATCH = 2000


def upgrade(op: Operations) -> None:
    _add_checksums(op, "affray_commits", "at", "command", "body")
    _add_checksums(op, "affray_snapshots", "body")


def _add_checksums(op: Operations, name: str, *others: str) -> None:
    op.add_column(name, Column("checksum", BigInteger))
    rows = table(name, *map(column, ("table_id", "n", *others, "checksum")))
    *contents, _ = rows.c
    key, connection = tuple_(rows.c.table_id, rows.c.n), op.get_bind()
    update = rows.update().where(rows.c.table_id == bindparam("id"), rows.c.n == bindparam("number"))
    first = batch = select(*contents).order_by(rows.c.table_id, rows.c.n).limit(BATCH)
    while found := connection.execute(batch).all():
        sums = [{"id": row.table_id, "number": row.n, "sum": checksum_of(*row)} for row in found]
        connection.execute(update.values(checksum=bindparam("sum")), sums)
        batch = first.where(key > tuple_(*found[-1][:2]))
    # So a node that has not been upgraded can write nothing, instead of rows that would count as damaged.
    with op.batch_alter_table(name) as altered:
        altered.alter_column("checksum", nullable=False)
