"""What happens as a round ends: fate rolls, lasting harm, talents that recur, and time running down."""

from random import Random

from affray_protocol.prompts import Answer
from affray_protocol.requests import Suggestion
from affray_server.engine import (
    EVERYONE,
    GLIMPSE,
    THE_GM,
    Game,
    Kind,
    Life,
    Reader,
    Sight,
    Step,
)
from affray_server.kit import effects, rounds
from affray_server.kit.rounds import round_of
from affray_server.rulesets.demon_lord import marks, using
from affray_server.rulesets.demon_lord.entries import Entry
from affray_server.rulesets.demon_lord.fate import fate_roll
from affray_server.rulesets.demon_lord.fighter import Fighter
from affray_server.rulesets.demon_lord.outcomes import Hurt
from affray_server.rulesets.demon_lord.preparing import PREPARED
from affray_server.rulesets.demon_lord.sheet import MINUTE, SHEET
from affray_server.rulesets.demon_lord.wounds import LAST_BLOOD

LAST_ASKED = Kind("demon-lord.last-asked", int, audience=EVERYONE, life=Life.FIGHT)  # for a turn: the round
BOTS_PATIENCE = 3 * MINUTE


class RoundEndsFor(Step, frozen=True, tag="demon-lord.round-ends-for"):
    who: str

    def run(self, game: Game) -> None:
        who = self.who
        if not game.active(who):
            game.then(fate_roll(who))
            return
        sheet = game.need(SHEET, who)
        if sheet.ongoing_damage > 0:
            game.then(Hurt(who, who, (str(sheet.ongoing_damage),)))
        game.then(*(Recur(who, power) for power in sheet.ready_entries("round-end")))


class Recur(Step, frozen=True, tag="demon-lord.recur"):
    """An end-of-round talent works by itself, on all in range. A hidden fighter's touches nobody else."""

    who: str
    power: Entry

    def run(self, game: Game) -> None:
        if not game.active(self.who):
            return
        me, power = Fighter(game, self.who), self.power
        around = [] if game.hidden(me.id) else [each.id for each in me.others if game.active(each.id)]
        targets = [each for each in (me.id, *around) if not using.cannot_aim(me, power, each)]
        if power.aim == "foe":  # an area spares the side whose talent it is, since nobody aims it
            targets = [each for each in targets if each in me.threats]
        if (power.healing or power.heals) and not (power.as_power().lasting or power.boons or power.damage):
            targets = [each for each in targets if game.need(SHEET, each).damage]
        if targets:
            nearest = sorted(targets, key=me.distance)[: power.most_targets] if power.targets else targets
            game.then(using.invoke(me, power, nearest))


class TimePasses(Step, frozen=True, tag="demon-lord.time-passes"):
    def run(self, game: Game) -> None:
        for npc in (False, True):
            bearers = {who for who, glimpse in game.all(GLIMPSE).items() if glimpse.npc == npc}
            effects.tick(game, "round-end", among=bearers.__contains__)
        marks.clear_round(game)
        game.record("demon-lord.round-ended", *map(PREPARED.drop, game.all(PREPARED)))
        quiet = _quiet_rounds(game)
        if game.get(LAST_ASKED) != round_of(game) or (quiet and not quiet % MINUTE):
            game.then(Lull(THE_GM))


def _quiet_rounds(reader: Reader) -> int:
    return round_of(reader) - (reader.get(LAST_BLOOD) or 0)


class Lull(rounds.Lull, frozen=True, tag="demon-lord.lull"):
    def cause(self, sight: Sight) -> str:
        idle = sight.get(LAST_ASKED) != round_of(sight)
        return "Nobody could act this round" if idle else "Nobody has been hurt for a minute"

    def suggest(self, sight: Sight, rng: Random) -> Suggestion:
        if _quiet_rounds(sight) >= BOTS_PATIENCE:
            return Suggestion(Answer("draw"), "Nobody has been hurt for three minutes.")
        return Suggestion(Answer("continue"), "Things may yet change.")
