"""A sensible fighter: it strikes when it can hit, and otherwise closes in, helps, guards, rests or waits."""

from itertools import combinations
from random import Random
from typing import NamedTuple

from affray_server.engine import GLIMPSE, Sight
from affray_server.kit.positions import distance, ranges_count
from affray_server.kit.rounds import round_of
from affray_server.rulesets.lost_songs import reach
from affray_server.rulesets.lost_songs.figures import figures_of, shielded
from affray_server.rulesets.lost_songs.plan import (
    DROP_ACTIONS,
    MOST_DELAYED,
    PLAN,
    QUIET,
    QUIET_ROUNDS,
    Plan,
    Use,
    multipliers,
    plan_of,
    tally,
    target_of,
    uses,
)
from affray_server.rulesets.lost_songs.pool import POOL, PoolDie
from affray_server.rulesets.lost_songs.sheet import REACH, SHEET

USUAL_ARMOR_CLASS = 16  # its guess at a monster that it has not yet measured
PATIENCE = 50  # rounds, after which it lets a fight that it cannot win come to a draw
MOST_WEIGHED = 7  # dice; the ways to split more are too many to try


class Strike(NamedTuple):
    attack: tuple[PoolDie, ...]
    damage: tuple[PoolDie, ...]
    dealt: int


def choose_plan(sight: Sight, who: str, wits: Random) -> tuple[Plan, str]:
    """A plan, and a line on why."""
    planner = _Planner(sight, who)
    foes = [foe.id for foe in sight.foes(who)]
    wits.shuffle(foes)
    why = planner.catch_breath() or (planner.fight(min(foes, key=planner.appeal)) if foes else "")
    why = planner.use_the_rest(why)
    return tuple(planner.plan), why or "There is nothing worth the Endurance."


def best_strike(dice: list[PoolDie], needed: int, *, shot: bool) -> Strike | None:
    """The split that meets `needed` and deals most, reckoning that every matching die is in a main action."""
    faces = [die.face for die in dice]
    worth = {die.id: die.face * multipliers(faces.count(die.face))[-1] for die in dice}
    ranked = sorted(dice, key=lambda die: -worth[die.id])[:MOST_WEIGHED]
    best = None
    for size in range(1, len(ranked) + 1):
        for attack in combinations(ranked, size):
            margin = sum(worth[die.id] for die in attack) - needed
            if margin < 0:
                continue
            damage = tuple([die for die in ranked if die not in attack][:size])
            dealt = sum(worth[die.id] for die in damage) or (max(margin, 1) if shot else 0)
            if dealt > (best.dealt if best else 0):
                best = Strike(attack, damage, dealt)
    return best


class _Planner:
    def __init__(self, sight: Sight, who: str) -> None:
        self.sight, self.who, self.sheet = sight, who, sight.need(SHEET, who)
        self.free = sorted(sight.need(POOL, who).dice, key=lambda die: -die.face)
        self.plan: list[Use] = []

    def place(self, die: PoolDie, action: str, target: str = "") -> None:
        self.free.remove(die)
        self.plan.append(Use(die.id, die.face, action, target))

    @property
    def droppable(self) -> list[PoolDie]:
        return [die for die in self.free if not die.origin]

    def appeal(self, foe: str) -> tuple[int, int]:
        """Lower is better: the nearest, and of those the worst hurt."""
        hurt = max((meter.alarm for meter in self.sight.need(GLIMPSE, foe).meters), default=0)
        return self.gap(foe), -hurt

    def gap(self, foe: str) -> int:
        if not ranges_count(self.sight, self.who):
            return 0
        return max(reach.closest_approach(self.sight, self.who, (), foe) - REACH, 0)

    def catch_breath(self) -> str:
        track = self.sheet.endurance_track
        if track is None or track.left > len(self.free) or not self.droppable or not track.lost:
            return ""
        self.place(self.droppable[0], "regain")
        return "" if len(self.free) > 2 else "Any more effort would bring collapse, so regain Endurance."

    def fight(self, foe: str) -> str:
        name, sight = self.sight.name(foe), self.sight
        shot = self.sheet.ranged and not reach.pressed_by(sight, self.who)
        if not shot and not self.engage(foe):
            return f"{name} is out of reach, so close in."
        known, guard = figures_of(sight, foe), tally(plan_of(sight, foe), shield=shielded(sight, foe))
        needed = (known.armor_class if known else USUAL_ARMOR_CLASS) + sum(guard.defend) - self.sheet.attack
        needed += reach.range_penalty(distance(sight, self.who, foe)) if shot else 0
        strike = best_strike(self.free, needed, shot=shot)
        why = f"These dice should hit {name}, with the rest behind the blow."
        if strike is None and (sight.get(QUIET) or 0) >= QUIET_ROUNDS - 1 and round_of(sight) < PATIENCE:
            strike, why = best_strike(self.free, 0, shot=shot), "A poor chance, but somebody has to attack."
        if strike is None:
            return ""
        for die in strike.attack:
            self.place(die, "attack", foe)
        for die in strike.damage:
            self.place(die, "damage")
        return why

    def engage(self, foe: str) -> bool:
        """Spends what it takes to be in reach when the blows fall, and says whether that was enough."""
        gap, fled = self.gap(foe), reach.metres(plan_of(self.sight, foe), "withdraw")
        if fled and self.droppable and reach.in_reach(self.sight, self.who, foe):
            self.place(self.droppable[-1], "bind", foe)
        elif gap:
            gap += fled
        while gap > 0 and self.droppable:
            enough = [die for die in self.droppable if die.face >= gap]
            self.place(die := enough[-1] if enough else self.droppable[0], "move", foe)
            gap -= die.face
        return gap <= 0

    def use_the_rest(self, why: str) -> str:
        striking = {use.face for use in uses(self.plan, "attack", "damage")}
        for die in [die for die in self.free if die.face in striking]:
            self.place(die, "defend")  # the strike counts on its double
        reasons = [why, self.guard(), self.help(), self.spoil(), self.rest(), self.wait()]
        return next(filter(None, reasons), "")

    def guard(self) -> str:
        """Turns a revealed blow aside if the dice will do it, or else soaks some of it."""
        for foe in self.sight.foes(self.who):
            theirs, known = plan_of(self.sight, foe.id), figures_of(self.sight, foe.id)
            if target_of(theirs) != self.who or not known or not self.free:
                continue
            short = known.attack + sum(tally(theirs, shield=False).attack) + 1 - self.sheet.armor_class
            if 0 < short <= sum(die.face for die in self.free):
                while short > 0:
                    short -= self.free[0].face
                    self.place(self.free[0], "defend")
                return f"These dice turn {foe.name}'s attack aside."
            if short > 0 and len(self.free) + self.sheet.shield > 1:
                self.place(self.free[0], "soak")
                if not self.sheet.shield:
                    self.place(self.free[-1], "defend")
                return f"{foe.name} will hit, so soak some of it."
        return ""

    def help(self) -> str:
        striking = [ally for ally in self.sight.allies(self.who) if target_of(plan_of(self.sight, ally.id))]
        if not striking or not self.droppable:
            return ""
        self.place(self.droppable[0], "help", striking[0].id)
        return f"{striking[0].name} is attacking, and can use another die."

    def spoil(self) -> str:
        for foe in self.sight.foes(self.who) if self.droppable else ():
            drops = uses(self.sight.get(PLAN, foe.id) or (), *DROP_ACTIONS)
            if any(use.face <= self.droppable[0].face and use.action != "move" for use in drops):
                self.place(self.droppable[0], "counter", foe.id)
                return f"A spare die cancels what {foe.name} is up to."
        return ""

    def rest(self) -> str:
        track = self.sheet.endurance_track
        if track is None or track.lost < track.value + track.buffer - 2 or not self.droppable:
            return ""
        self.place(self.droppable[0], "regain")
        return "Exhaustion costs a die, so regain Endurance."

    def wait(self) -> str:
        waiting = self.droppable[:MOST_DELAYED]
        for die in waiting:
            self.place(die, "delay")
        return "No split hits, so carry the best dice into the next round." if waiting else ""
