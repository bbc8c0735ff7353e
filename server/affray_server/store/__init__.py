"""Where tables are kept: each one's log of commits, its snapshots and its links, in Postgres or SQLite.

The store knows nothing of the game. Bodies are opaque bytes.
"""

from affray_server.store.opening import open_store
from affray_server.store.records import Commit, Link, Snapshot, StoreUnavailable, TableRecord
from affray_server.store.store import Store

__all__ = ["Commit", "Link", "Snapshot", "Store", "StoreUnavailable", "TableRecord", "open_store"]
