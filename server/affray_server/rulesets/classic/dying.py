"""A fatal wound's end. In a fight its victim dies; after one, the GM says whether aid came in time."""

from affray_protocol.prompts import Action, Answer
from affray_server.engine import GM, THE_GM, Game, Offer, Question, Reader, Sight, Step, ask_aside, ruling
from affray_server.kit import effects
from affray_server.rulesets.classic.sheet import SHEET
from affray_server.rulesets.classic.wounds import die

DIES, AIDED = Action("dies", "Dies"), Action("aided", "Aid comes in time")


def is_dying(reader: Reader, who: str) -> bool:
    return any(isinstance(effect.then, Succumb) for effect in effects.on(reader, who))


def _succumb(game: Game, who: str, killer: str) -> None:
    """The line names no cause, since the cause may be a secret."""
    die(game, who, f"{game.name(who)} sinks down, and dies.", killer=killer)


class Succumb(Step, frozen=True, tag="classic.succumb"):
    who: str
    killer: str

    def run(self, game: Game) -> None:
        aid = Aid(THE_GM, self.who, self.killer)
        if game.fighting and game.combatant(self.who):
            _succumb(game, self.who, self.killer)
        elif aid.stands(game):
            ask_aside(game, aid)  # a wait for the GM would betray a secret wound


class Aid(Question, frozen=True, tag="classic.aid"):
    who: str
    killer: str

    for_a_person = decides_fate = True

    def stands(self, game: Reader) -> bool:
        sheet = game.get(SHEET, self.who)
        return sheet is not None and sheet.status != "dead"

    def offer(self, sight: Sight) -> Offer:
        text = "The fight has ended before the wound could kill. Does anybody help?"
        return Offer(f"{sight.name(self.who)} is dying", [DIES, AIDED], Answer(DIES.id), text)

    def resolve(self, game: Game, answer: Answer) -> None:
        if answer.action == DIES.id:
            _succumb(game, self.who, self.killer)
        else:
            ruling(
                game, "classic.aided", f"Aid reaches {game.name(self.who)} in time.", about=[self.who], to=GM
            )
