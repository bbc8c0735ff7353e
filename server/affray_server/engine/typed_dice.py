"""Asking for dice that are rolled by hand."""

from random import Random

from affray_protocol.prompts import Action, Answer, Number
from affray_protocol.requests import Suggestion
from affray_server.engine.game import Game
from affray_server.engine.reader import Reader, Sight
from affray_server.engine.rolling import TYPED, draw, stream_of
from affray_server.engine.steps import Offer, Question


class TypeDice(Question, frozen=True, tag="type-dice"):
    count: int
    sides: int

    def stands(self, game: Reader) -> bool:
        return True  # the fallen still roll their saves

    def offer(self, sight: Sight) -> Offer:
        dice = tuple(Number(f"die-{n}", f"Die {n}", 1, self.sides) for n in range(1, self.count + 1))
        actions = [Action("rolled", "Rolled", dice), Action("server", "Let the server roll")]
        return Offer(f"Roll {self.count}d{self.sides}, and type in each die", actions, Answer("server"))

    def suggest(self, sight: Sight, wits: Random) -> Suggestion:
        return Suggestion(Answer("server"), "The bot has no dice of its own.")

    def resolve(self, game: Game, answer: Answer) -> None:
        faces = [answer.number(f"die-{n}") for n in range(1, self.count + 1)]
        if not (by_hand := answer.action == "rolled"):
            faces = draw(game, stream_of(game, self.actor), self.count, self.sides)
        waiting = (*(game.get(TYPED, self.actor) or ()), *((self.sides, face, by_hand) for face in faces))
        game.record("dice.typed", TYPED.put(self.actor, waiting))
