"""The main actions. They all happen at once, so a fighter who falls still strikes."""

from collections import Counter
from collections.abc import Mapping
from typing import NamedTuple

from msgspec.structs import replace

from affray_protocol.text import listed
from affray_protocol.views import Cue
from affray_server.engine import ONLOOKER, THE_GM, Game, Reader, Step
from affray_server.kit import conditions, powers
from affray_server.kit.appearances import in_the_open
from affray_server.kit.positions import distance, ranges_count
from affray_server.kit.rounds import set_stage
from affray_server.kit.telling import Sum, announce, dice_shown
from affray_server.rulesets.lost_songs import reach
from affray_server.rulesets.lost_songs.characters import core_points
from affray_server.rulesets.lost_songs.drop_dice import IN_TIME, WITHDRAWN, fastest_first
from affray_server.rulesets.lost_songs.figures import figures_of, harms, shielded
from affray_server.rulesets.lost_songs.plan import (
    PLAN,
    Tally,
    endurance_cost,
    plan_of,
    tally,
    target_of,
    uses,
)
from affray_server.rulesets.lost_songs.pool import CARRIED
from affray_server.rulesets.lost_songs.sheet import REACH, SHEET


class Blow(NamedTuple):
    base: int
    dice: Tally
    penalty: int
    armor_class: int
    defence: list[int]
    shot: bool
    damage_bonus: int

    @property
    def total(self) -> int:
        return self.base + sum(self.dice.attack) - self.penalty

    @property
    def to_meet(self) -> int:
        return self.armor_class + sum(self.defence)

    @property
    def hits(self) -> bool:
        return self.total >= self.to_meet

    @property
    def damage(self) -> int:
        """A shot without damage dice deals its margin."""
        return (sum(self.dice.damage) or max(self.total - self.to_meet, 1)) + self.damage_bonus


class Blows(Step, frozen=True, tag="lost-songs.blows"):
    def run(self, game: Game) -> None:
        set_stage(game, "The blows fall")
        fighters, taken = fastest_first(game), dict[str, Counter[str]]()
        for who in fighters:
            if (plan := plan_of(game, who)) != game.get(PLAN, who):
                game.record("lost-songs.restrained", PLAN.put(who, plan))
                condition = conditions.first_of(game, who, conditions.RESTRAINING)
                conditions.lose_action(game, "lost-songs.action-lost", who, condition)
        for who in fighters:
            if (target := target_of(plan_of(game, who))) and (damage := _attack(game, who, target)):
                taken.setdefault(target, Counter())[game.need(SHEET, who).damage_type] += damage
                powers.after_hit(game, who, target)
        for who, by_type in taken.items():
            _wound(game, who, by_type)
        for who in fighters:
            _pay(game, who)


def _tally(reader: Reader, who: str) -> Tally:
    return tally(plan_of(reader, who), shield=shielded(reader, who))


def _attack(game: Game, who: str, target: str) -> int:
    """Tells how the attack goes, and returns its damage."""
    name, other, sheet = game.name(who), game.name(target), game.need(SHEET, who)
    if not in_the_open(game, target):
        announce(game, "lost-songs.attack-failed", f"{name}'s target is gone.", who)
        return 0
    dice, apart, counts = _tally(game, who), distance(game, who, target), ranges_count(game, who)
    escaped = (game.get(WITHDRAWN, target) or 0) if game.get(IN_TIME, who) else 0
    shot = reach.shoots(game, who)
    failure = ""
    if (shot or not escaped) and (hindrance := reach.obstacle(game, who, target)):
        failure = f"cannot get at {other}, who is {hindrance}"
    elif not shot and counts and apart - escaped > REACH:
        presser = game.name(reach.pressed_by(game, who))
        failure = f"cannot shoot with {presser} so close" if sheet.ranged else f"cannot reach {other}"
    elif not shot and reach.left_behind(game, who, plan_of(game, who), target):
        failure = f"cannot reach {other}"
    elif not shot and not dice.damage:
        failure = f"attacks {other} without a damage die, to no effect"
    if failure:
        announce(game, "lost-songs.attack-failed", f"{name} {failure}.", who, others=[target])
        return 0
    penalty = reach.attack_penalty(game, who, apart, shot=shot)
    base, bonus = core_points.attack(sheet, shot=shot), core_points.damage_bonus(sheet, shot=shot)
    armor_class = core_points.armor_class(game.need(SHEET, target))
    blow = Blow(base, dice, penalty, armor_class, _tally(game, target).defend, shot, bonus)
    _announce_blow(game, who, target, blow)
    return blow.damage if blow.hits else 0


def _announce_blow(game: Game, who: str, target: str, blow: Blow) -> None:
    name, other, public = game.name(who), game.name(target), game.sight(ONLOOKER)
    if blow.hits:
        text = f"{name} {'shoots' if blow.shot else 'hits'} {other} for {blow.damage}."
    else:
        text = f"{name} {'shoots at and misses' if blow.shot else 'misses'} {other}."
    known = _working(blow, bool(figures_of(public, who)), bool(figures_of(public, target)))
    damage, dice = blow.damage if blow.hits else 0, dice_shown(6, *blow.dice.attack)
    announce(
        game,
        "lost-songs.attack-hit" if blow.hits else "lost-songs.attack-missed",
        text,
        who,
        others=[target],
        sums=[Sum(_working(blow, True, True), [THE_GM], otherwise=known)],
        tone="blow" if blow.hits else "",
        cue=Cue("damage" if blow.hits else "miss", (target,), who, damage, dice=dice),
        target=target,
        attack=blow.total,
        against=blow.to_meet,
        damage=damage,
    )


def _working(blow: Blow, attack_known: bool, armor_known: bool) -> str:
    def summed(base: int, known: bool, dice: list[int], less: int = 0) -> str:
        terms = " + ".join([str(base) if known else "?", *map(str, dice)]) + (f" − {less}" if less else "")
        return f"{terms} = {base + sum(dice) - less}" if known and (dice or less) else terms

    attack = summed(blow.base, attack_known, blow.dice.attack, blow.penalty)
    working = f"attack {attack} against {summed(blow.armor_class, armor_known, blow.defence)}"
    if not blow.hits:
        return working
    bonus = f" + {blow.damage_bonus} (core)" * bool(blow.damage_bonus)
    return f"{working}; damage {' + '.join(map(str, blow.dice.damage)) or 'is the margin'}{bonus}"


def _wound(game: Game, who: str, by_type: Mapping[str, int]) -> None:
    """Soak comes off the round's damage once, however many blows made it, and none goes on the harmless."""
    soak = sum(_tally(game, who).soak)
    for type, dealt in by_type.items():
        soaked = min(soak, dealt) if soak and harms(game, who, type) else 0
        soak -= soaked
        damage = powers.weapon_damage(game, who, dealt - soaked, type)
        sheet, shrugged = game.need(SHEET, who), dealt - soaked - damage
        change = SHEET.put(who, replace(sheet, health_lost=sheet.health_lost + damage))
        if soaked or shrugged:
            spared = listed(
                f"{verb} {n}" for verb, n in (("soaks", soaked), ("shrugs off", shrugged)) if n > 0
            )
            how = ", but ".join(filter(None, [spared, "is vulnerable" * (shrugged < 0)]))
            text = f"{game.name(who)} {how}, and takes {damage}."
            cue = Cue("block", (who,), label=spared.capitalize()) if spared else None
            announce(game, "lost-songs.wounded", text, who, change, cue=cue, damage=damage)
        else:
            game.record("lost-songs.wounded", change, who=who, damage=damage)
        conditions.wake(game, who, damage)


def _pay(game: Game, who: str) -> None:
    sheet, plan = game.need(SHEET, who), plan_of(game, who)
    if sheet.endurance and (cost := endurance_cost(plan)):
        tired = SHEET.put(who, replace(sheet, endurance_lost=sheet.endurance_lost + cost))
        game.record("lost-songs.tired", tired, who=who, endurance=cost)
    if delayed := tuple(use.face for use in uses(plan, "delay")):
        game.record("lost-songs.delayed", CARRIED.put(who, delayed))
