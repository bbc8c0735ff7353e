"""The second half of a round: Counters are settled, and then each unit takes its Free Action."""

from collections import Counter

from msgspec.structs import replace

from affray_server.engine import EVERYONE, THE_GM, Game, Kind, Life, Reader, Step, end_if_decided, reveal
from affray_server.kit import conditions, effects, severity
from affray_server.kit.rounds import set_stage
from affray_server.kit.telling import announce
from affray_server.rulesets.be67.attacks import Strike, can_strike
from affray_server.rulesets.be67.plan import (
    MODIFIER,
    PLAN,
    POWER_ACTIONS,
    SAVED_UP,
    SLOTS,
    Plan,
    after_counters,
    fastest_first,
    open_plans,
    ready,
)
from affray_server.rulesets.be67.precedence import DIFFICULTY, LetDown, SetDifficulty, next_up
from affray_server.rulesets.be67.rolls import USUAL_DIFFICULTY, SkillTest
from affray_server.rulesets.be67.sheet import SHEET
from affray_server.rulesets.be67.spells import carry_out
from affray_server.rulesets.be67.standing import can_be_hit, obstacle

ACTING = Kind("be67.acting", bool, audience=EVERYONE, life=Life.FIGHT)


class Resolving(Step, frozen=True, tag="be67.resolving"):
    def run(self, game: Game) -> None:
        set_stage(game, "Resolving, fastest first")
        plans, cancelled = after_counters(game, open_plans(game))
        game.record("be67.counters-settled", *(PLAN.put(who, plan) for who, plan in plans.items()))
        for (who, foe, slot), count in Counter(cancelled).items():
            rest = "" if ready(plans[foe], slot) else ", which leaves none"
            text = f"{game.name(who)} counters {count} of {game.name(foe)}'s {SLOTS[slot]}{rest}."
            announce(game, "be67.countered", text, who, others=[foe], slot=slot, count=count)
        testing = (who for who in fastest_first(game, plans) if plans[who].action == "test")
        game.then(*(SetDifficulty(THE_GM, who) for who in testing), NextTurn())


class NextTurn(Step, frozen=True, tag="be67.next-turn"):
    """Who is next is worked out afresh each time, since the GM may change the order at any moment."""

    def run(self, game: Game) -> None:
        if not _end_if_settled(game) and (who := next_up(game)):
            game.record("be67.turn-began", ACTING.put(who, True))
            effects.tick(game, "turn-start", who)
            game.then(Act(who), EndTurn(who), NextTurn())


class EndIfSettled(Step, frozen=True, tag="be67.end-if-settled"):
    def run(self, game: Game) -> None:
        _end_if_settled(game)


def _end_if_settled(game: Game) -> bool:
    """A fight is not over while the dead have something left to do."""
    owed = any(_has_dead_mans_ten(game, who, plan) for who, plan in game.all(PLAN).items())
    return not owed and end_if_decided(game)


def _has_dead_mans_ten(reader: Reader, who: str, plan: Plan) -> bool:
    return not plan.done and plan.action != "skip" and not reader.active(who) and can_strike(reader, who)


class Act(Step, frozen=True, tag="be67.act"):
    who: str

    def run(self, game: Game) -> None:
        if (plan := game.get(PLAN, who := self.who)) is None:
            return
        game.record("be67.acted", PLAN.put(who, replace(plan, done=True)))
        if _has_dead_mans_ten(game, who, plan):
            _say(game, "be67.dead-mans-ten", who, "has a Dead Man's Ten.")
        elif not game.active(who):
            return
        if condition := obstacle(game, who, plan.action, plan.target):
            conditions.lose_action(game, "be67.action-lost", who, condition)
            return
        if game.hidden(who) and plan.action != "skip":
            reveal(game, who)
        if moves := len(ready(plan, "move")):
            deed = "tries to move, and falls" if severity.trips(game, who) else f"uses {moves} Movement"
            _say(game, "be67.moved", who, f"{deed}.")
        _take_free_action(game, who, plan)


def _take_free_action(game: Game, who: str, plan: Plan) -> None:
    if plan.target and not can_be_hit(game, plan.target):
        _say(game, "be67.target-gone", who, "has lost the target.")
    elif plan.action == "attack":
        if 0 < (standing := game.need(SHEET, who).standing) < plan.attackers:
            fallen = plan.attackers - standing
            _say(game, "be67.dead-mans-ten", who, f"has a Dead Man's Ten for {fallen} fallen.")
        game.then(*(Strike(who, plan.target, plan.means, first=n == 0) for n in range(plan.attackers)))
    elif plan.action in POWER_ACTIONS:
        carry_out(game, who, plan)
    elif plan.action == "test":
        difficulty, modifier = game.get(DIFFICULTY, who) or USUAL_DIFFICULTY, game.get(MODIFIER, who) or 0
        game.then(SkillTest(who, plan.means, plan.score, difficulty, modifier, LetDown(who)))
    elif plan.action == "other":
        _say(game, "be67.did-something", who, f"acts: {plan.how}")
    else:
        game.record("be67.saved-up", SAVED_UP.put(who, True))
        _say(game, "be67.skipped", who, "holds back, for one more Token next round.")


def _say(game: Game, event: str, who: str, deed: str) -> None:
    announce(game, event, f"{game.name(who)} {deed}", who)


class EndTurn(Step, frozen=True, tag="be67.end-turn"):
    who: str

    def run(self, game: Game) -> None:
        game.record("be67.turn-ended", ACTING.drop(self.who))
        effects.tick(game, "turn-end", self.who)
