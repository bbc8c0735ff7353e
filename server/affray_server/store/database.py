"""The little in which Postgres and SQLite differ. Everything else is written once, in store.py."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence

from sqlalchemy import Connection, Table
from sqlalchemy.dialects import postgresql, sqlite

from affray_server.store.pool import Pool
from affray_server.store.records import Commit

OnNews = Callable[[str | None], None]
CommitKey = tuple[str, int, str]  # table, n, command

# Put together by hand and not by Core: this is the hot path, and its text never changes.
INSERT_COMMITS = (
    "INSERT INTO affray_commits (table_id, n, at, command, body, checksum) {rows} "
    "ON CONFLICT DO NOTHING RETURNING table_id, n, command"
)


class Database(ABC):
    shared: bool  # whether other nodes may write
    pool: Pool

    @abstractmethod
    def insert(self, table: Table) -> postgresql.Insert | sqlite.Insert:
        """An INSERT that can be told what to do on a conflict."""

    @abstractmethod
    def insert_commits(self, connection: Connection, commits: Sequence[Commit]) -> Iterable[CommitKey]:
        """Stores in one statement those whose keys are free, and says which they were."""

    @abstractmethod
    async def append(self, commits: Sequence[Commit]) -> Iterable[CommitKey]:
        """`insert_commits`, a batch at a time. After any error but `TurnedDown`, they may have landed."""

    @abstractmethod
    def is_table_gone(self, error: BaseException | None) -> bool:
        """Whether the driver's `error` says that a row's table does not exist."""

    @abstractmethod
    def lock_schema(self, connection: Connection) -> None:
        """Keeps other nodes from migrating until this transaction ends."""

    @abstractmethod
    def advise(self, error: BaseException | None) -> str:
        """What to do about a driver's error that came while opening."""

    @abstractmethod
    def announce(self, tables: Iterable[str]) -> None:
        """Lets other nodes know, soon, that these tables may have changed."""

    @abstractmethod
    async def watch(self, on_news: OnNews) -> None:
        """Passes on what other nodes announce."""

    @abstractmethod
    async def close(self) -> None: ...
