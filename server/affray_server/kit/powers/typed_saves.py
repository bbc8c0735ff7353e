"""Players who roll real dice are asked for their saves at the same time, and not one after another."""

from affray_protocol.prompts import Answer
from affray_server.engine import Game, Kind, Life, Offer, Question, Reader, Sight, Step, keepers
from affray_server.engine.rolling import rolls_by_hand
from affray_server.engine.step_dice import Throw
from affray_server.engine.typed_dice import Rolling, TypeDice
from affray_server.kit.powers.rules import Use, rules_of

TYPED_SAVE = Kind("typed-save", Throw, audience=keepers, life=Life.FIGHT)


class TypeSave(TypeDice, frozen=True, tag="type-save"):
    against: str

    def stands(self, game: Reader) -> bool:
        return game.active(self.actor)

    def offer(self, sight: Sight) -> Offer:
        return super().offer(sight)._replace(title=f"Save against {self.against}: roll 1d{self.sides}")

    def resolve(self, game: Game, answer: Answer) -> None:
        game.record("dice.typed", TYPED_SAVE.put(self.actor, self.throw(game, answer)))


def ask_together(game: Game, use: Use) -> tuple[Question, ...]:
    # One may be left from a power whose target was gone before its save.
    game.record("dice.set-aside", *map(TYPED_SAVE.drop, use.targets))
    against, sides = use.power.name or use.power.save, rules_of(game).save_die
    return tuple(TypeSave(each, 1, sides, against) for each in use.targets if rolls_by_hand(game, each))


def with_typed_die(game: Game, who: str, save: Step) -> Step:
    if (throw := game.get(TYPED_SAVE, who)) is None:
        return save
    game.record("dice.used", TYPED_SAVE.drop(who))
    return Rolling(save, throws=(throw,))
