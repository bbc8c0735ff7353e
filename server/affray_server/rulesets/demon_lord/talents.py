"""Talents that add to a roll: passive ones by themselves, and those that an attacker chooses."""

from collections.abc import Iterable, Set

from affray_server.engine import Game, Kind, Life, Reader, Step, keepers
from affray_server.kit.entries import changed
from affray_server.kit.rounds import round_of
from affray_server.rulesets.demon_lord.entries import Entry, Trigger
from affray_server.rulesets.demon_lord.sheet import SHEET

# By talent, the last round in which it was used.
LAST_USED = Kind("demon-lord.talents-used", dict[str, int], audience=keepers, life=Life.FIGHT)


def available(reader: Reader, who: str, trigger: Trigger) -> list[Entry]:
    if not (entries := reader.need(SHEET, who).ready_entries(trigger)):
        return []
    last = reader.get(LAST_USED, who) or {}
    return [each for each in entries if not (each.once_a_round and last.get(each.name) == round_of(reader))]


def on_roll(reader: Reader, who: str, kinds: Set[str], chosen: str) -> list[Entry]:
    """Those that bear on a roll of these kinds."""
    entries = available(reader, who, "passive")
    if chosen:
        entries += (each for each in available(reader, who, "attack") if each.name == chosen)
    return [each for each in entries if any(wanted <= kinds for wanted in each.rolls)]


def limited(entries: Iterable[Entry]) -> tuple[str, ...]:
    return tuple(each.name for each in entries if each.uses or each.once_a_round)


class SpendTalents(Step, frozen=True, tag="demon-lord.spend-talents"):
    who: str
    names: tuple[str, ...]

    def run(self, game: Game) -> None:
        if not self.names or (sheet := game.get(SHEET, self.who)) is None:
            return
        counted = (each.name for each in sheet.entries if each.name in self.names and each.uses)
        changes = [changed(game, self.who, used=sheet.used | {n: sheet.used.get(n, 0) + 1 for n in counted})]
        if game.fighting:
            last = (game.get(LAST_USED, self.who) or {}) | dict.fromkeys(self.names, round_of(game))
            changes.append(LAST_USED.put(self.who, last))
        game.record("demon-lord.talents-spent", *changes)
