"""Which fighters have been out of sight, and since when: what opening a fight must not give away.

One that left the table without ever appearing stays concealed, since the GM may bring it in again.
"""

from typing import NamedTuple

from affray_protocol.text import fold
from affray_server.engine.audiences import ONLOOKER
from affray_server.engine.events import Entry
from affray_server.engine.kinds import COMBATANT, Combatant
from affray_server.engine.reader import Reader
from affray_server.engine.rolling import HIDDEN_GM_STREAM


class Sighting(NamedTuple):
    n: int
    combatant: Combatant
    seen: bool


class Concealed(NamedTuple):
    fighters: frozenset[str]
    streams: dict[str, int]  # the first commit whose dice are secret


class Concealment:
    def __init__(self) -> None:
        self._sightings: list[Sighting] = []

    def note(self, n: int, entry: Entry) -> None:
        self._sightings += (
            Sighting(n, fact.value, ONLOOKER.sees(fact.audience))
            for event in entry.events
            for kind, _, fact in event.changes
            if kind == COMBATANT.name and fact
        )

    def concealed(self, table: Reader, until: int) -> Concealed:
        """`table` is the whole truth after commit `until`."""
        known = [each for each in self._sightings if each.n <= until]
        fighters = {who for who, seen in {each.combatant.id: each.seen for each in known}.items() if not seen}
        streams: dict[str, int] = {}
        in_sight = set()
        for n, combatant, seen in known:
            if seen:
                in_sight.add(combatant.stream)
                streams.pop(combatant.stream, None)
            else:  # what it rolled in order to vanish was seen
                streams.setdefault(combatant.stream, n + 1 if combatant.stream in in_sight else 0)
        # Ghoul B, though it has appeared, would tell of a Ghoul A that has not.
        hidden_breeds = {fold(each.breed) for each in table.combatants() if each.hidden and not each.number}
        for _, each, _ in known:
            if not each.number and each.name != each.breed and fold(each.breed) in hidden_breeds:
                fighters.add(each.id)
                streams[each.stream] = 0
        return Concealed(frozenset(fighters), streams | {HIDDEN_GM_STREAM: 0})
