"""What a table says when it cannot go on: its database is away, or its rules have failed."""

import logging

from affray_server.commands.moves import RuleFailure
from affray_server.engine.audiences import GM
from affray_server.engine.kinds import DAMAGE, TROUBLE
from affray_server.engine.reader import Reader
from affray_server.history.event_log import Damaged
from affray_server.net.stage import Stage
from affray_server.store import StoreUnavailable

DATABASE_AWAY = "The server cannot write to its database. Nothing is lost, and play will go on by itself."
log = logging.getLogger(__name__)


class Trouble:
    def __init__(self, table: str, stage: Stage) -> None:
        self._table, self._stage = table, stage

    def rules_failed(self, failure: RuleFailure) -> None:
        self._stage.lay_over(TROUBLE.put("", str(failure), to=GM))
        self._stage.refresh()

    def log_damaged(self, damage: Damaged, *, playable: bool) -> None:
        rest = "Its present state is sound." if playable else "It shows the game as it was before the damage."
        self._stage.lay_over(
            DAMAGE.set(f"{damage} {rest}"), DAMAGE.put("gm", f"{damage.for_gm} {rest}", to=GM)
        )
        self._stage.refresh()

    def database_away(self, error: StoreUnavailable) -> None:
        if not self._in_outage():
            log.warning("Table %s: %s", self._table, error)
            self._stage.lay_over(TROUBLE.set(DATABASE_AWAY))
            self._stage.refresh()

    def database_back(self) -> None:
        if self._in_outage():
            self.clear()
            self._stage.refresh()

    def clear(self) -> None:
        """The stage's next `show` shows it."""
        if self._in_outage():
            log.warning("Table %s: the database is back.", self._table)
        self._stage.lay_over(TROUBLE.drop())

    def _in_outage(self) -> bool:
        return Reader(self._stage.ruleset, self._stage.shown).get(TROUBLE) == DATABASE_AWAY
