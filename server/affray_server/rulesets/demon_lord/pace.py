"""Fast or slow: the sealed choice that opens a round, and the habits that settle it unasked."""

from random import Random

from affray_protocol.prompts import Action, Answer
from affray_protocol.requests import Suggestion
from affray_server.engine import (
    Game,
    Offer,
    Question,
    Reader,
    Sight,
    Step,
)
from affray_server.engine.kinds import STANDING
from affray_server.kit.appearances import visible_fighters
from affray_server.rulesets.demon_lord import bot
from affray_server.rulesets.demon_lord.fighter import Fighter
from affray_server.rulesets.demon_lord.turn import (
    TURN,
    amend,
    has_choice,
)


def choosers(reader: Reader) -> list["ChoosePace"]:
    """Nobody is asked who is hidden, has no choice, or has a habit."""
    visible = visible_fighters(reader)
    return [ChoosePace(who) for who in visible if has_choice(reader, who) and not _habit(reader, who)]


def _habit(reader: Reader, who: str) -> str:
    return (reader.get(STANDING, who) or {}).get(ChoosePace.topic, "")


class ChoosePace(Question, frozen=True, tag="demon-lord.choose-pace"):
    topic = "pace"

    def stands(self, game: Reader) -> bool:
        turn = game.get(TURN, self.actor)
        return super().stands(game) and turn is not None and turn.pace is None

    def offer(self, sight: Sight) -> Offer:
        actions = [
            Action("fast", "Fast", hint="Go first, with an action or a move."),
            Action("slow", "Slow", hint="Go later, with an action and a move."),
        ]
        return Offer("Fast or slow?", actions, Answer("slow"))

    def suggest(self, sight: Sight, rng: Random) -> Suggestion:
        if bot.wants_fast(Fighter(sight, self.actor)):
            return Suggestion(Answer("fast"), "You can attack from where you stand.")
        return Suggestion(Answer("slow"), "You need to move as well as act.")

    def describe(self, sight: Sight, answer: Answer) -> str:
        return f"a {answer.action} turn"

    def gives_away(self, sight: Sight, answer: Answer) -> bool:
        return False

    def resolve(self, game: Game, answer: Answer) -> None:
        amend(game, self.actor, pace=answer.action)


class KeepHabits(Step, frozen=True, tag="demon-lord.keep-habits"):
    """A standing "always fast" or "always slow" shows only once the others have chosen."""

    def run(self, game: Game) -> None:
        for each in game.fighters():
            if (turn := game.get(TURN, each.id)) and not turn.pace and (habit := _habit(game, each.id)):
                amend(game, each.id, pace=habit)
