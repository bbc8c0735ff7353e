"""Special attacks and magic in a round: after the other drop dice, fastest first."""

from collections import Counter
from collections.abc import Iterator

from msgspec.structs import replace

from affray_protocol.text import counted, listed
from affray_server.engine import Game, Reader, Refused, Sight, Step
from affray_server.kit import conditions, powers
from affray_server.kit.entries import changed
from affray_server.kit.telling import announce
from affray_server.rulesets.lost_songs import reach
from affray_server.rulesets.lost_songs.drop_dice import fastest_first
from affray_server.rulesets.lost_songs.magic import mana
from affray_server.rulesets.lost_songs.magic.casting import CastSpell, Force
from affray_server.rulesets.lost_songs.plan import (
    CANTRIP,
    FORCE_MANA,
    MOVES,
    PLAN,
    Plan,
    Use,
    is_harmful,
    plan_of,
    uses,
)
from affray_server.rulesets.lost_songs.sheet import SHEET

_ACTIONS = (CANTRIP, FORCE_MANA, "cast", "special")


class Powers(Step, frozen=True, tag="lost-songs.powers"):
    def run(self, game: Game) -> None:
        for who in fastest_first(game):
            plan = game.need(PLAN, who)
            game.then(*(Unleash(who, use) for use in plan if use.action in _ACTIONS))


class Unleash(Step, frozen=True, tag="lost-songs.unleash"):
    """A step for each, since a faster power may have taken this one out of its user's plan."""

    who: str
    use: Use

    def run(self, game: Game) -> None:
        who, use = self.who, self.use
        if not game.active(who) or use not in plan_of(game, who):
            return
        if use.action == CANTRIP:
            _pay_for_cantrip(game, who, use)
        elif use.action == FORCE_MANA:
            game.then(Force(who))
        elif use.action == "cast":
            game.then(CastSpell(who, use.aim, _targets(game, who, use), use.wits, use.failed, use.spot))
        elif not use.failed:
            _use_special(game, who, use)


def _targets(reader: Reader, who: str, use: Use) -> tuple[str, ...]:
    """One who is charmed spares the charmer's side."""
    if not is_harmful(reader, who, use):
        return use.targets
    return tuple(each for each in use.targets if not conditions.restraint(reader, who, each))


def _use_special(game: Game, who: str, use: Use) -> None:
    if (special := use.power(game.need(SHEET, who))) is None:
        return
    targets = _targets(game, who, use)
    if (aimed := powers.use_of(game, who, special, targets, spot=use.spot)).spot:
        game.then(powers.UsePower(aimed))
        return
    if far := [each for each in targets if game.active(each) and not reach.affects(game, who, special, each)]:
        text = f"{game.name(who)} cannot reach {listed(map(game.name, far))}."
        announce(game, "lost-songs.special-failed", text, who, others=far)
    if near := [each for each in targets if each not in far]:
        game.then(powers.UsePower(powers.use_of(game, who, special, near)))


def _pay_for_cantrip(game: Game, who: str, use: Use) -> None:
    sheet = game.need(SHEET, who)
    if use.face <= mana.mana_left(sheet):
        text = f"{game.name(who)} works a cantrip: +{use.face} to the attack."
        change = changed(game, who, mana_spent=sheet.mana_spent + use.face)
        announce(game, "lost-songs.cantrip-worked", text, who, change)
    else:
        plan = tuple(replace(each, failed=True) if each == use else each for each in plan_of(game, who))
        game.record("lost-songs.cantrip-failed", PLAN.put(who, plan))


def planned(sight: Sight, who: str, plan: Plan) -> Iterator[tuple[powers.Power, powers.Use]]:
    for use in uses(plan, "special", "cast"):
        if power := use.power(sight.need(SHEET, who)):
            yield (
                power,
                powers.use_of(sight, who, power, use.targets, spell=use.action == "cast", spot=use.spot),
            )


def check(sight: Sight, who: str, plan: Plan) -> None:
    dice = Counter[str]()
    for power, use in planned(sight, who, plan):
        if not (use.spot and uses(plan, *MOVES)):  # its moves change whom an area catches
            powers.check_use(sight, use)
        dice[power.name] += 1
        if (left := sight.need(SHEET, who).uses_left(power)) is not None and dice[power.name] > left:
            raise Refused(f"{power.name} has {counted(left, 'use')} left.")
        for target in () if use.spot else use.targets:
            if not reach.affects(sight, who, power, target, plan):
                if hindrance := reach.obstacle(sight, who, target, plan):
                    raise Refused(f"{sight.name(target)} is {hindrance}.")
                raise Refused(f"{power.name} needs {sight.name(target)} in reach. Close on them with a die.")


def outlook(sight: Sight, who: str, plan: Plan) -> Iterator[str]:
    """What its powers would do to each target."""
    for _, use in planned(sight, who, plan):
        yield f"{use.power.name} on {listed(map(sight.name, use.targets)) or 'nobody'}, unless countered."
        yield from powers.preview_use(sight, use)


def predict(sight: Sight, who: str, plan: Plan) -> Iterator[str]:
    sheet = sight.need(SHEET, who)
    yield from outlook(sight, who, plan)
    edge = sum(use.face for use in uses(plan, CANTRIP))
    for use in uses(plan, "cast"):
        yield mana.bill(sheet, use.aim, use.wits, edge)
    if edge and not uses(plan, "cast"):
        yield f"{edge} mana for the cantrip."
    if uses(plan, FORCE_MANA):
        yield mana.predict_forcing(sheet)
