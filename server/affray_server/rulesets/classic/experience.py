"""XP: when a fight is over, each side's characters share what all the foes that they defeated were worth."""

from collections import Counter
from collections.abc import Iterable

from msgspec.structs import replace

from affray_server.engine import COMBATANT, GM, NOBODY, Game, Kind, Life, Reader, Step
from affray_server.engine.kinds import FIGHT
from affray_server.kit.telling import announce
from affray_server.rulesets.classic.plan import ENGAGED
from affray_server.rulesets.classic.sheet import SHEET

# Dead, and yet to be paid for. In an older stored fight, the dead without it have paid their killers.
SLAIN = Kind("classic.slain", bool, audience=GM, life=Life.FIGHT)
# By side: the worth of its defeated whom the GM has removed.
REMOVED = Kind("classic.xp-removed", int, audience=NOBODY, life=Life.FIGHT)


def earn(game: Game, who: str, xp: int, why: str = "") -> None:
    if xp and (sheet := game.get(SHEET, who)) and sheet.morale is None:
        richer = SHEET.put(who, replace(sheet, xp=sheet.xp + xp))
        text = f"{game.name(who)} earns {xp} XP{why}."
        announce(game, "classic.xp-earned", text, who, richer, tone="blow", xp=xp)


def note_removal(game: Game, who: str) -> None:
    if game.fighting and (worth := _worth(game, who)):
        side = game.need(COMBATANT, who).side
        game.record("classic.xp-noted", REMOVED.put(side, (game.get(REMOVED, side) or 0) + worth))


def plan_sharing(game: Game, dying: Iterable[str]) -> None:
    """As the fight ends. The dying are beaten too, and so is whoever still stands against its winner."""
    winner = game.need(FIGHT).winner
    game.then(ShareXp((*dying, *(each.id for each in game.fighters() if winner not in ("", each.side)))))


def _worth(reader: Reader, who: str, *, beaten: bool = False) -> int:
    """Its XP value, if it was defeated in this fight and for all to see."""
    sheet = reader.need(SHEET, who)
    out = reader.get(SLAIN, who) if sheet.status == "dead" else sheet.status != "fighting"
    return sheet.xp_value if (out or beaten) and reader.get(ENGAGED, who) and not reader.hidden(who) else 0


class ShareXp(Step, frozen=True, tag="classic.share-xp"):
    beaten: tuple[str, ...]

    def run(self, game: Game) -> None:
        lost, parties = Counter(game.all(REMOVED)), dict[str, list[str]]()
        for each in game.combatants():
            lost[each.side] += _worth(game, each.id, beaten=each.id in self.beaten)
            sheet = game.need(SHEET, each.id)
            if game.get(ENGAGED, each.id) and sheet.morale is None and sheet.status != "dead":
                parties.setdefault(each.side, []).append(each.id)
        for side, party in parties.items():
            # A hidden character gets a share too, but the others' must not betray it.
            sharers = sum(not game.hidden(who) for who in party) or 1
            for who in party:
                earn(game, who, (lost.total() - lost[side]) // sharers)
