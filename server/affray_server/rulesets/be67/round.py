"""The round: initiative, surprise, Tokens, declarations slowest first, and actions fastest first."""

from random import Random

from msgspec.structs import replace

from affray_protocol.prompts import Answer
from affray_protocol.requests import Suggestion
from affray_server.engine import (
    THE_GM,
    Game,
    Reader,
    Sight,
    Step,
    declare,
    end_if_decided,
    set_unseen,
)
from affray_server.kit import effects, rounds, severity
from affray_server.kit.rounds import begin_declaring, begin_round, set_stage
from affray_server.kit.sums import spelled
from affray_server.kit.telling import announce
from affray_server.rulesets.be67.arithmetic import bonus, tokens_for
from affray_server.rulesets.be67.blows import ELATED
from affray_server.rulesets.be67.declaring import Declare, can_declare, tokens_in_words
from affray_server.rulesets.be67.plan import HAND, MODIFIER, PLAN, SAVED_UP, Hand, initiative
from affray_server.rulesets.be67.precedence import DIFFICULTY, WAITS_FOR
from affray_server.rulesets.be67.resolving import Resolving
from affray_server.rulesets.be67.sheet import OPTIONS, SHEET
from affray_server.rulesets.be67.surprise import SpringSurprise
from affray_server.rulesets.be67.wounds import Morale


def go_into_hiding(game: Game, who: str) -> None:
    """If its sheet says so, which it then no longer does."""
    if (sheet := game.need(SHEET, who)).hiding:
        game.record("be67.hid", SHEET.put(who, replace(sheet, hiding=False)))
        set_unseen(game, who, True)


class NewRound(Step, frozen=True, tag="be67.new-round"):
    def run(self, game: Game) -> None:
        if end_if_decided(game):
            return
        fighters = [each.id for each in game.fighters()]
        for who in fighters:
            go_into_hiding(game, who)
        begin_round(game)
        set_stage(game, "Initiative")
        kinds = (HAND, PLAN, MODIFIER, WAITS_FOR, DIFFICULTY)
        game.record("be67.cleared", *(kind.drop(each.id) for kind in kinds for each in game.combatants()))
        bleeding = (Morale(who) for who in fighters if effects.has(game, who, severity.BLEEDING_OUT))
        game.then(
            *bleeding, *map(RollInitiative, fighters), SpringSurprise(), Declaring(), Resolving(), EndRound()
        )


class RollInitiative(Step, frozen=True, tag="be67.roll-initiative"):
    who: str

    def run(self, game: Game) -> None:
        if not game.active(who := self.who):
            return
        options = game.need(OPTIONS)
        face = game.roll(who, options.initiative_die)
        zen = bonus(game.need(SHEET, who).zen) * options.initiative_zen
        elation = game.roll(who, 6) if game.get(ELATED, who) else 0
        hand = Hand(face + zen + elation)
        text = f"{game.name(who)} has initiative {hand.initiative}."
        sums = f"d{options.initiative_die}: {face}{spelled([(zen, 'Zen'), (elation, 'elation')])}"
        rolled = HAND.put(who, hand), ELATED.drop(who)
        announce(game, "be67.initiative-rolled", text, who, *rolled, sums=sums, tone="roll", face=face)


class Declaring(Step, frozen=True, tag="be67.declaring"):
    def run(self, game: Game) -> None:
        if end_if_decided(game):
            return
        options = game.need(OPTIONS)
        begin_declaring(game, options.declare)
        ready = [each.id for each in game.fighters() if can_declare(game, each.id)]
        for who in sorted(ready, key=lambda who: initiative(game, who)):
            hand, saved = game.need(HAND, who), bool(game.get(SAVED_UP, who))
            tokens = tokens_for(hand.initiative, options) + saved
            hand = replace(hand, tokens=tokens, vehicle_tokens=game.need(SHEET, who).vehicle_tokens)
            announce(
                game,
                "be67.tokens-dealt",
                f"{game.name(who)} gets {tokens_in_words(hand)}.",
                who,
                HAND.put(who, hand),
                detail="One is for the skipped Free Action." if saved else "",
                tone="roll",
                tokens=tokens,
            )
        game.record("be67.savings-spent", *(SAVED_UP.drop(who) for who in game.all(SAVED_UP)))
        game.then(declare(map(Declare, ready), options.declare, lambda who: initiative(game, who)))
        if all(map(game.hidden, ready)):
            game.then(Lull(THE_GM))


class Lull(rounds.Lull, frozen=True, tag="be67.lull"):
    def cause(self, sight: Sight) -> str:
        return "Nobody in sight can act"

    def suggest(self, sight: Sight, rng: Random) -> Suggestion:
        if any(_will_change(sight, each.id) for each in sight.fighters() if not each.hidden):
            return Suggestion(Answer("continue"), "Time will tell.")
        return Suggestion(Answer("draw"), "Nobody is going to get up.")


def _will_change(reader: Reader, who: str) -> bool:
    hand = reader.get(HAND, who)
    return not hand or hand.surprised or any(each.until == "round-end" for each in effects.on(reader, who))


class EndRound(Step, frozen=True, tag="be67.end-round"):
    def run(self, game: Game) -> None:
        for each in game.fighters():
            if game.get(PLAN, each.id) is None:
                effects.pass_turn(game, each.id)
        effects.tick(game, "round-end")
        game.then(NewRound())
