"""A compelled creature's turn opens with one attack or move that the source of the compulsion directs."""

from collections.abc import Sequence
from random import Random

from affray_protocol.prompts import Action, Answer, Choice
from affray_protocol.requests import Suggestion
from affray_server.engine import Game, Offer, Question, Reader, Sight, Step, options_for
from affray_server.kit.appearances import in_sight
from affray_server.kit.positions import distance
from affray_server.rulesets.demon_lord.afflictions import source_of
from affray_server.rulesets.demon_lord.deeds.moves import WAYS
from affray_server.rulesets.demon_lord.fighter import Fighter
from affray_server.rulesets.demon_lord.moving import stride
from affray_server.rulesets.demon_lord.outcomes import Announce
from affray_server.rulesets.demon_lord.strikes import arsenal, strike, yards_with
from affray_server.rulesets.demon_lord.taking_turns import do
from affray_server.rulesets.demon_lord.turn import TURN, Cost, amend, cannot_pay, yards_left


def direction(reader: Reader, puppet: str) -> "Direct | None":
    """The question that comes before this fighter's own, if any."""
    question = Direct(source_of(reader, puppet, "compelled"), puppet)
    return question if question.actor and question.stands(reader) else None


class Direct(Question, frozen=True, tag="demon-lord.direct"):
    """Its actor may not see the puppet's sheet, so an order that cannot be obeyed is taken, and wasted."""

    puppet: str

    def stands(self, game: Reader) -> bool:
        turn, both = game.get(TURN, self.puppet), (self.actor, self.puppet)
        fresh = turn is not None and not turn.begun and not turn.directed
        there = all(in_sight(game, each) and game.active(each) for each in both)
        return fresh and there and source_of(game, self.puppet, "compelled") == self.actor != self.puppet

    def offer(self, sight: Sight) -> Offer:
        others = (each for each in sight.fighters() if each.id != self.puppet and in_sight(sight, each.id))
        target = Choice("target", "Whom", options_for(others))
        actions = [
            Action("attack", "Make it attack", (target,)),
            Action("move", "Make it move", (Choice("way", "Way", WAYS, value=("to",)), target)),
            Action("pass", "Leave it be"),
        ]
        return Offer(f"{sight.name(self.puppet)} is compelled by you", actions, Answer("pass"))

    def suggest(self, sight: Sight, wits: Random) -> Suggestion:
        victims = [each.id for each in sight.foes(self.actor) if each.id != self.puppet]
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
        if not cannot_pay(puppet, cost):
            obeys = Announce(self.actor, puppet.id, f"is made to {answer.action}")
            do(game, puppet.id, cost, [obeys, *_obeying(puppet, answer)])


def _obeying(puppet: Fighter, answer: Answer) -> Sequence[Step]:
    target = answer.text("target")
    if answer.action == "move":
        return [stride(puppet, "moves", target, yards_left(puppet), away=answer.text("way") == "from")]
    weapons = arsenal(puppet.sheet)
    fit = (each for each in weapons if not puppet.cannot_attack(target, yards_with(puppet, each)))
    return [strike(puppet, next(fit, weapons[0]), target)]
