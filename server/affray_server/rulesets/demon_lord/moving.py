"""Moving willingly, and the free attacks that it offers on the way."""

from collections.abc import Iterator, Sequence
from random import Random

from msgspec.structs import replace

from affray_protocol.prompts import Action, Answer
from affray_protocol.requests import Suggestion
from affray_protocol.text import counted, listed
from affray_server.engine import Game, Offer, Reader, Sight, Step
from affray_server.kit import positions
from affray_server.kit.appearances import in_sight
from affray_server.kit.forms import by_name, starting_on_first
from affray_server.kit.positions import POSITION
from affray_server.kit.telling import announce
from affray_server.rulesets.demon_lord.afflictions import loosen_grabs, source_of
from affray_server.rulesets.demon_lord.assaults import PASS, Interrupt
from affray_server.rulesets.demon_lord.fighter import Fighter
from affray_server.rulesets.demon_lord.happenings import Happening
from affray_server.rulesets.demon_lord.marks import SHIFTED, no_trigger
from affray_server.rulesets.demon_lord.outcomes import Announce
from affray_server.rulesets.demon_lord.reach import BEARING, reach_of
from affray_server.rulesets.demon_lord.sheet import OPTIONS, SHEET, UNARMED
from affray_server.rulesets.demon_lord.strikes import melee_weapons, strike, weapon_named


def may_strike_freely(reader: Reader, foe: str, mover: str) -> bool:
    if not (reader.active(foe) and reader.active(mover) and in_sight(reader, mover)):
        return False
    barred = foe in (reader.get(SHIFTED, mover) or ()) or source_of(reader, foe, "charmed") == mover
    return reader.need(BEARING, foe).armed and not barred and not no_trigger(reader, foe)


def first_in_reach(start: int, end: int, foe: int, reach: int) -> int | None:
    """Where a way from `start` to `end` is first in a foe's reach, provided that it leaves that reach."""
    nearest = max(foe - reach, min(start, foe + reach))
    on_the_way = min(start, end) <= nearest <= max(start, end)
    return nearest if on_the_way and abs(end - foe) > reach else None


class Stride(Happening, frozen=True, tag="demon-lord.stride"):
    who: str
    verb: str  # "moves", "rushes"
    start: int
    end: int
    other: str = ""  # whom it closes on, or withdraws from
    away: bool = False
    safe: bool = False
    leaves: tuple[str, ...] = ()  # as the mover named them, where the table keeps no positions
    passed: tuple[str, ...] = ()  # those who have had their chance

    def _gauntlet(self, reader: Reader) -> list[tuple[int, str]]:
        """Who may yet attack, and where, in the order of the way."""
        if self.safe:
            return []
        here, side = reader.need(POSITION, self.who), Fighter(reader, self.who).side
        stops = []
        for each in reader.fighters():
            if each.side == side or each.hidden or each.id in self.passed:
                continue
            stop = first_in_reach(here, self.end, reader.need(POSITION, each.id), reach_of(reader, each.id))
            stop = here if each.id in self.leaves else stop
            if stop is not None and may_strike_freely(reader, each.id, self.who):
                stops.append((stop, each.id))
        return sorted(stops, key=lambda entry: abs(entry[0] - here))

    def _news(self, reader: Reader) -> str:
        words = [reader.name(self.who), self.verb]
        if reader.need(OPTIONS).ranges:
            words.append(counted(abs(self.end - self.start), "yard"))
        if self.other and in_sight(reader, self.other):
            words += ["away from" if self.away else "towards", reader.name(self.other)]
        return f"{' '.join(words)}."

    def foresee(self, reader: Reader) -> Iterator[str]:
        yield self._news(reader)
        if foes := [reader.name(foe) for _, foe in self._gauntlet(reader) if in_sight(reader, foe)]:
            yield f"{listed(foes)} may make a free attack."

    def run(self, game: Game) -> None:
        who = self.who
        if not game.active(who) or Fighter(game, who).cannot_move:
            return
        if gauntlet := self._gauntlet(game):
            stop, foe = gauntlet[0]
            game.record("demon-lord.halted", positions.moved(game, who, stop))
            game.then(FreeAttack(foe, who), replace(self, passed=(*self.passed, foe)))
            return
        arrived = positions.moved(game, who, self.end)
        announce(game, "demon-lord.moved", self._news(game), who, arrived)
        loosen_grabs(game)


def stride(
    mover: Fighter, verb: str, other: str, yards: int, *, away: bool, leaves: Sequence[str] = ()
) -> Stride:
    """Closing stops as soon as `other` is in reach."""
    reader, who = mover.reader, mover.id
    start = end = reader.need(POSITION, who)
    if reader.need(OPTIONS).ranges and away:
        end = positions.withdrawing(reader, who, other, yards)
    elif reader.need(OPTIONS).ranges:
        end = positions.closing(reader, who, other, yards, mover.reach)
    return Stride(who, verb, start, end, other, away, leaves=tuple(leaves))


class FreeAttack(Interrupt, frozen=True, tag="demon-lord.free-attack"):
    mover: str
    topic = "free-attack"

    def stands(self, game: Reader) -> bool:
        return may_strike_freely(game, self.actor, self.mover)

    def offer(self, sight: Sight) -> Offer:
        names = [each.name for each in melee_weapons(sight.need(SHEET, self.actor)) if each is not UNARMED]
        weapon = starting_on_first("with", "With", by_name(names))
        attack = Action("attack", "Free attack", (weapon,), hint="It takes your triggered action.")
        return Offer(f"{sight.name(self.mover)} is leaving your reach", [attack, PASS], Answer(PASS.id))

    def suggest(self, sight: Sight, wits: Random) -> Suggestion:
        return Suggestion(Answer("attack"), "There may be no other chance this round.")

    def steps(self, reader: Reader, answer: Answer) -> Sequence[Step]:
        me = Fighter(reader, self.actor)
        blow = strike(me, weapon_named(me.sheet, answer.text("with")), self.mover)
        return [Announce(me.id, me.id, "takes a free attack"), blow]
