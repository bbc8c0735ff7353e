"""What a table tells its viewers is wrong: a failed rule, the database, damage, or the server's address."""

import logging

from affray_server.engine.audiences import GM
from affray_server.engine.facts import Change
from affray_server.engine.kinds import DAMAGE, SHARING, TROUBLE
from affray_server.engine.reader import Reader
from affray_server.history.event_log import EventLog
from affray_server.live.broadcast import Broadcaster
from affray_server.store import StoreUnavailable

DATABASE_AWAY = "The server cannot write to its database. Nothing is lost, and play will go on by itself."
NEW_ADDRESS = (
    "The server's address has changed. Send the new links from Invite. "
    "Each player then asks for their seat, and you let them in."
)

log = logging.getLogger(__name__)


class Notices:
    def __init__(self, event_log: EventLog, broadcaster: Broadcaster) -> None:
        self._event_log, self._broadcaster = event_log, broadcaster
        self._new_address = False

    @property
    def in_outage(self) -> bool:
        return Reader(self._event_log.ruleset, self._broadcaster.shown).get(TROUBLE) == DATABASE_AWAY

    def show_rule_failure(self, failure: Exception) -> None:
        self._show(TROUBLE.put("", str(failure), to=GM))

    def show_outage(self, error: StoreUnavailable) -> None:
        if not self.in_outage:
            log.warning("Table %s: %s", self._event_log.table, error)
            self._show(TROUBLE.set(DATABASE_AWAY))

    def clear_trouble(self) -> None:
        """Ends the notice of a failed rule or an outage. That goes out with the next patch."""
        if self.in_outage:
            log.warning("Table %s: the database is back.", self._event_log.table)
        self._broadcaster.set_transient(TROUBLE.drop())

    def show_damage(self) -> None:
        if not (damage := self._event_log.damage):
            return
        if self._event_log.writable:
            rest = "Its present state is sound."
        else:
            rest = "It shows the game as it was before the damage."
        self._show(DAMAGE.set(f"{damage} {rest}"), DAMAGE.put("gm", f"{damage.for_gm} {rest}", to=GM))

    def show_sharing(self, trouble: str, moved: bool) -> None:
        """Tells the GM of trouble with the server's proxy, or of a new address."""
        self._new_address |= moved
        text = f"Friends elsewhere cannot connect. {trouble}" if trouble else NEW_ADDRESS * self._new_address
        if self._broadcaster.set_transient(SHARING.set(text) if text else SHARING.drop()):
            self._broadcaster.refresh()

    def take_address_notice(self, trouble: str) -> str:
        """It moves from the table's view to the new links."""
        notice, self._new_address = NEW_ADDRESS * self._new_address, False
        self.show_sharing(trouble, False)
        return notice

    def _show(self, *changes: Change) -> None:
        self._broadcaster.set_transient(*changes)
        self._broadcaster.refresh()
