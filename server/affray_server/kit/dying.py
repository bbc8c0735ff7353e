"""A fatal wound's end. In a fight its victim dies; after one, the GM says whether aid came in time."""

from affray_protocol.prompts import Action, Answer
from affray_server.engine import GM, Game, Offer, Question, Reader, Sight, ask_aside, ruling

DIES, AIDED = Action("dies", "Dies"), Action("aided", "Aid comes in time")


class Aid(Question, frozen=True):
    """For a game whose sheet has a `status`. A subclass says how its victim dies."""

    who: str

    for_a_person = decides_fate = True

    def die(self, game: Game) -> None:
        raise NotImplementedError

    def time_is_up(self, game: Game) -> None:
        if game.fighting and game.combatant(self.who):
            self.die(game)
        elif self.stands(game):
            ask_aside(game, self)  # a wait for the GM would betray a secret wound

    def stands(self, game: Reader) -> bool:
        sheet = game.get(game.ruleset.sheet, self.who)
        return sheet is not None and sheet.status != "dead"

    def offer(self, sight: Sight) -> Offer:
        text = "The fight has ended before the wound could kill. Does anybody help?"
        return Offer(f"{sight.name(self.who)} is dying", [DIES, AIDED], Answer(DIES.id), text)

    def resolve(self, game: Game, answer: Answer) -> None:
        if answer.action == DIES.id:
            self.die(game)
        else:
            text = f"Aid reaches {game.name(self.who)} in time."
            ruling(game, f"{game.ruleset.id}.aided", text, about=[self.who], to=GM)
