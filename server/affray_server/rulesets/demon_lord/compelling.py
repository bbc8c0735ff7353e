"""In place of a compelled creature's turn, the source of the compulsion directs one attack or move."""

from collections.abc import Sequence
from random import Random

from msgspec.structs import replace

from affray_protocol.prompts import Action, Answer, Choice
from affray_protocol.requests import Suggestion
from affray_server.engine import GLIMPSE, THE_GM, Game, Offer, Question, Reader, Sight, Step, options_for
from affray_server.kit.appearances import in_sight, in_the_open
from affray_server.kit.positions import distance
from affray_server.rulesets.demon_lord.afflictions import (
    NO_ACTIONS,
    NO_MOVES,
    SENSELESS,
    afflictions_of,
    effect_on,
    first_of,
)
from affray_server.rulesets.demon_lord.deeds.moves import WAYS
from affray_server.rulesets.demon_lord.fighter import Fighter
from affray_server.rulesets.demon_lord.moving import stride
from affray_server.rulesets.demon_lord.outcomes import Announce
from affray_server.rulesets.demon_lord.situation import BOONS, situated
from affray_server.rulesets.demon_lord.strikes import arsenal, strike, yards_with
from affray_server.rulesets.demon_lord.taking_turns import do
from affray_server.rulesets.demon_lord.turn import TURN, Cost, Window, amend, yards_left


def directions(reader: Reader, window: Window) -> list["Direct"]:
    """Each opens its source's fast window. The GM stands in where no source was named."""
    if window.pace != "fast":
        return []
    compulsions = ((each.id, effect_on(reader, each.id, "compelled")) for each in reader.fighters())
    questions = (Direct(effect.source or THE_GM, puppet) for puppet, effect in compulsions if effect)
    return [each for each in questions if each.stands(reader) and _is_gms(reader, each.actor) == window.npc]


def _is_gms(reader: Reader, source: str) -> bool:
    return source == THE_GM or reader.need(GLIMPSE, source).npc


def _can_direct(reader: Reader, source: str) -> bool:
    if source == THE_GM:
        return True
    return in_the_open(reader, source) and not first_of(afflictions_of(reader, source), SENSELESS)


class Direct(Question, frozen=True, tag="demon-lord.direct"):
    """Its actor may not see the puppet's sheet, so an order that cannot be obeyed is taken, and wasted."""

    puppet: str

    def stands(self, game: Reader) -> bool:
        turn, effect = game.get(TURN, self.puppet), effect_on(game, self.puppet, "compelled")
        fresh = turn is not None and not turn.begun and not turn.directed
        there = in_sight(game, self.puppet) and game.active(self.puppet) and _can_direct(game, self.actor)
        return fresh and there and effect is not None and effect.source == self.actor != self.puppet

    def offer(self, sight: Sight) -> Offer:
        others = (each for each in sight.fighters() if each.id != self.puppet and in_sight(sight, each.id))
        target = Choice("target", "Whom", options_for(others))
        actions = [
            Action("attack", "Make it attack", (target, BOONS)),
            Action("move", "Make it move", (Choice("way", "Way", WAYS, value=("to",)), target)),
            Action("pass", "Leave it be"),
        ]
        return Offer(f"{sight.name(self.puppet)} is compelled by you", actions, Answer("pass"))

    def suggest(self, sight: Sight, rng: Random) -> Suggestion:
        against = sight.foes(self.actor) if self.actor else sight.allies(self.puppet)
        victims = [each.id for each in against if each.id != self.puppet and in_sight(sight, each.id)]
        if not victims and not in_sight(sight, self.actor):
            return Suggestion(Answer("pass"), "There is nobody to turn it on.")
        if not victims:
            return Suggestion(Answer("move", {"way": "from", "target": self.actor}), "Keep it away.")
        nearest = min(victims, key=lambda each: distance(sight, self.puppet, each))
        return Suggestion(Answer("attack", {"target": nearest}), "Turn it on its friends.")

    def resolve(self, game: Game, answer: Answer) -> None:
        amend(game, self.puppet, directed=True)
        if answer.action == "pass":
            return
        puppet = Fighter(game, self.puppet)
        cost: Cost = "action" if answer.action == "attack" else "move"
        if not first_of(puppet.afflictions, NO_ACTIONS if cost == "action" else NO_MOVES):
            obeys = Announce(self.actor, puppet.id, f"is made to {answer.action}")
            do(game, puppet.id, cost, [obeys, *_obeying(situated(puppet, answer), answer)])


def _obeying(puppet: Fighter, answer: Answer) -> Sequence[Step]:
    target = answer.text("target")
    if answer.action == "move":
        move = stride(puppet, "moves", target, yards_left(puppet), away=answer.text("way") == "from")
        return [replace(move, safe=True)]  # only a willing move offers a free attack
    weapons = arsenal(puppet.sheet)
    fit = (each for each in weapons if not puppet.cannot_attack(target, yards_with(puppet, each)))
    return [strike(puppet, next(fit, weapons[0]), target)]
