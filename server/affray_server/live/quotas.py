"""How much each seat may add to its table's log in a day."""

import math
import time

from affray_protocol.errors import Refused
from affray_protocol.text import counted
from affray_server.engine.audiences import Viewer

DAY = 86_400
COMMIT_OVERHEAD = 500  # bytes besides its body: its row, its indexes, its share of snapshots
GM_STORAGE_FACTOR = 10  # a GM pastes bestiaries, and answers for every monster
FEWEST_TO_PRUNE = 1000


class StorageQuotas:
    """A token bucket for each seat. They belong to the server, so they outlast sockets and idle tables."""

    def __init__(self, bytes_per_day: int) -> None:
        self._bytes_per_day = bytes_per_day
        self._full_at: dict[tuple[str, str], float] = {}  # by table and seat
        self._prune_at = FEWEST_TO_PRUNE

    def check(self, table: str, by: Viewer) -> None:
        wait = self._full_at.get((table, by.seat), -math.inf) - time.monotonic() - DAY
        if wait > 0:
            raise Refused(
                "Your seat has added as much to this table as it may in a day, so nothing was done. "
                f"Try again in {counted(math.ceil(wait), 'second')}."
            )

    def charge(self, table: str, by: Viewer, size: int) -> None:
        now, allowed = time.monotonic(), self._bytes_per_day * (GM_STORAGE_FACTOR if by.role == "gm" else 1)
        full_at = max(self._full_at.get((table, by.seat), now), now)
        self._full_at[table, by.seat] = full_at + DAY * (size + COMMIT_OVERHEAD) / allowed
        if len(self._full_at) >= self._prune_at:
            self._full_at = {key: at for key, at in self._full_at.items() if at > now}
            self._prune_at = max(2 * len(self._full_at), FEWEST_TO_PRUNE)
