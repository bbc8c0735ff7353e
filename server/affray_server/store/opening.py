"""Opens the store: picks the database, migrates it, and says in one line what is wrong if it cannot."""

from pathlib import Path

from sqlalchemy import Connection

from affray_server.folder import data_folder
from affray_server.store.database import Database
from affray_server.store.migrations import migrate
from affray_server.store.pool import transaction
from affray_server.store.postgres import Postgres
from affray_server.store.records import StoreUnavailable
from affray_server.store.sqlite import SQLite
from affray_server.store.store import Store

MIGRATION_SLACK = 60  # a migration may rewrite a large table, or wait for another node that does


async def open_store(database: str | None, folder: Path, *, patience: float = 10) -> Store:
    """Postgres at the URL `database`, or else SQLite in `folder`.

    A database that is silent for `patience` seconds counts as unavailable.
    """
    chosen = Postgres(database, patience) if database else SQLite(data_folder(folder), patience)
    try:
        await _prepare(chosen)
    except BaseException:
        await chosen.close()
        raise
    return Store(chosen)


async def _prepare(database: Database) -> None:
    def upgrade(connection: Connection) -> None:
        with transaction(connection):
            database.lock_schema(connection)
            migrate(connection, database.pool.description)

    try:
        await database.pool.run(lambda _: None)  # only connects, so that a wrong address is soon told
        await database.pool.run(upgrade, slack=MIGRATION_SLACK)
    except StoreUnavailable as error:
        raise StoreUnavailable(f"{error} {database.advise(error.__cause__)}") from error
