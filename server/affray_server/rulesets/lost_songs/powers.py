"""Special attacks and magic in a round: after the other drop dice, fastest first."""

from collections.abc import Iterator

from msgspec.structs import replace

from affray_server.engine import Game, Sight, Step
from affray_server.kit.entries import changed
from affray_server.kit.telling import announce
from affray_server.rulesets.lost_songs.drop_dice import fastest_first
from affray_server.rulesets.lost_songs.magic import mana
from affray_server.rulesets.lost_songs.magic.casting import CastSpell, Force
from affray_server.rulesets.lost_songs.outcomes import TakeEffect, expected
from affray_server.rulesets.lost_songs.plan import CANTRIP, FORCE_MANA, PLAN, Plan, Use, plan_of, uses
from affray_server.rulesets.lost_songs.sheet import SHEET, named


class Powers(Step, frozen=True, tag="lost-songs.powers"):
    def run(self, game: Game) -> None:
        for who in fastest_first(game):
            for use in plan_of(game, who):
                if use.action == CANTRIP:
                    _pay_for_cantrip(game, who, use)
                elif use.action == FORCE_MANA:
                    game.then(Force(who))
                elif use.action == "cast":
                    game.then(CastSpell(who, use.aim, use.target, use.wits, countered=use.failed))
                elif use.action == "special" and not use.failed:
                    _use_special(game, who, use)


def _use_special(game: Game, who: str, use: Use) -> None:
    if special := named(game.need(SHEET, who).specials, use.aim):
        game.then(TakeEffect(who, "uses", special, use.target))


def _pay_for_cantrip(game: Game, who: str, use: Use) -> None:
    sheet = game.need(SHEET, who)
    if use.face <= mana.mana_left(sheet):
        text = f"{game.name(who)} works a cantrip: +{use.face} to the attack."
        change = changed(game, who, mana_spent=sheet.mana_spent + use.face)
        announce(game, "lost-songs.cantrip-worked", text, who, change)
    else:
        plan = tuple(replace(each, failed=True) if each == use else each for each in plan_of(game, who))
        game.record("lost-songs.cantrip-failed", PLAN.put(who, plan))


def predict(sight: Sight, who: str, plan: Plan) -> Iterator[str]:
    sheet = sight.need(SHEET, who)
    for use in uses(plan, "special", "cast"):
        if power := named(sheet.spells if use.action == "cast" else sheet.specials, use.aim):
            yield f"{power.name} on {sight.name(use.target)}, unless countered: {expected(sight, power)}."
    edge = sum(use.face for use in uses(plan, CANTRIP))
    for use in uses(plan, "cast"):
        yield mana.bill(sheet, use.aim, use.wits, edge)
    if edge and not uses(plan, "cast"):
        yield f"{edge} mana for the cantrip."
    if uses(plan, FORCE_MANA):
        yield mana.predict_forcing(sheet)
