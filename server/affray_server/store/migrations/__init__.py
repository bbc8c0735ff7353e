"""Brings a database up to this version's schema, with Alembic.

Each revision in versions/ is handed its `op`. Alembic's own is a global, which two stores that open at
the same moment in one process would share.
"""

from pathlib import Path

from alembic.operations import Operations
from alembic.runtime.migration import MigrationContext, MigrationStep
from alembic.script import ScriptDirectory
from sqlalchemy import Connection

from affray_protocol.errors import AffrayError

VERSION_TABLE = "affray_version"


def migrate(connection: Connection, description: str) -> None:
    """Runs the revisions that are missing. The caller holds a transaction, and keeps other nodes out."""
    scripts = ScriptDirectory(Path(__file__).parent)
    oldest_first = list(scripts.walk_revisions())[::-1]
    revisions = [None, *(script.revision for script in oldest_first)]

    def missing(heads: tuple[str, ...], _: MigrationContext) -> list[MigrationStep]:
        current = heads[0] if heads else None
        if current not in revisions:
            raise AffrayError(
                f"{description} was written by a newer Affray (schema {current}; this one knows up to "
                f"{revisions[-1]}). Nothing was changed. Upgrade Affray to open it."
            )
        todo = oldest_first[revisions.index(current) :]
        return [MigrationStep.upgrade_from_script(scripts.revision_map, script) for script in todo]

    context = MigrationContext.configure(connection, opts={"fn": missing, "version_table": VERSION_TABLE})
    context.run_migrations(op=Operations(context))
