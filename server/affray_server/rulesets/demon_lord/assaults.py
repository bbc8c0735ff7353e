"""Any attack, with the moments before and after it at which its target may use a triggered talent."""

from collections.abc import Iterable, Sequence
from random import Random
from typing import Literal

from affray_protocol.prompts import Action, Answer
from affray_protocol.requests import Suggestion
from affray_server.engine import Game, Offer, Question, Reader, Sight, Step, set_unseen
from affray_server.kit.appearances import in_sight
from affray_server.kit.forms import by_name, starting_on_first
from affray_server.kit.previews import predict
from affray_server.kit.telling import announce
from affray_server.rulesets.demon_lord import powers
from affray_server.rulesets.demon_lord.afflictions import NO_ACTIONS, first_of, no_trigger
from affray_server.rulesets.demon_lord.fighter import Fighter
from affray_server.rulesets.demon_lord.marks import with_mark
from affray_server.rulesets.demon_lord.reach import present
from affray_server.rulesets.demon_lord.sheet import SHEET, Power
from affray_server.rulesets.demon_lord.targeted import Steps, Targeted

PASS = Action("pass", "Let it pass", hint="You keep your triggered action.")


class Assault(Targeted, frozen=True, tag="demon-lord.assault"):
    yards: int
    steps: Steps
    warned: bool = False  # the target has had its chance to react, so all is checked once more

    def predict(self, reader: Reader) -> Iterable[str]:
        return predict(reader, self.steps)

    def apply(self, game: Game) -> None:
        who, target = self.who, self.target
        if not game.active(who) or game.hidden(target):
            return
        set_unseen(game, who, False)
        attacker = Fighter(game, who)
        if first_of(attacker.afflictions, NO_ACTIONS) or attacker.cannot_attack(target, self.yards):
            text = f"{game.name(who)}'s attack on {game.name(target)} comes to nothing."
            announce(game, "demon-lord.attack-spoiled", text, who, others=[target])
        elif not self.warned and (reaction := React(target, "attacked", who)).stands(game):
            game.then(reaction, Assault(who, target, self.yards, self.steps, warned=True))
        else:
            game.then(*self.steps, IfHurt(who, target, game.need(SHEET, target).damage))


class IfHurt(Targeted, frozen=True, tag="demon-lord.if-hurt"):
    damage_before: int

    def apply(self, game: Game) -> None:
        if game.need(SHEET, self.target).damage > self.damage_before:
            game.then(React(self.target, "hurt", self.who))


class Interrupt(Question, frozen=True):
    """A chance to use the round's one triggered action."""

    def stands(self, game: Reader) -> bool:
        return game.fighting and game.active(self.actor) and not no_trigger(game, self.actor)

    def steps(self, reader: Reader, answer: Answer) -> Sequence[Step]:
        raise NotImplementedError

    def preview(self, sight: Sight, answer: Answer) -> Sequence[str]:
        return [] if answer.action == PASS.id else predict(sight, self.steps(sight, answer))

    def resolve(self, game: Game, answer: Answer) -> None:
        if answer.action != PASS.id and self.stands(game):
            game.then(*self.steps(game, answer))
            game.record("demon-lord.triggered", with_mark(game, self.actor, "triggered"), who=self.actor)


class React(Interrupt, frozen=True, tag="demon-lord.react"):
    trigger: Literal["attacked", "hurt"]
    foe: str
    topic = "reaction"

    def _target(self, power: Power) -> str:
        return self.foe if power.target == "foe" else self.actor

    def _powers(self, reader: Reader) -> list[Power]:
        me = Fighter(reader, self.actor)
        ready = powers.ready(me.sheet, self.trigger)
        return [power for power in ready if not powers.cannot_aim(me, power, self._target(power))]

    def stands(self, game: Reader) -> bool:
        seen = in_sight(game, self.foe) and present(game, self.foe)
        return seen and super().stands(game) and bool(self._powers(game))

    def offer(self, sight: Sight) -> Offer:
        which = starting_on_first("power", "Which", by_name(power.name for power in self._powers(sight)))
        title = f"{sight.name(self.foe)} {'attacks' if self.trigger == 'attacked' else 'has hurt'} you"
        return Offer(title, [Action("use", "Use a triggered action", (which,)), PASS], Answer(PASS.id))

    def suggest(self, sight: Sight, rng: Random) -> Suggestion:
        return Suggestion(Answer("use"), "A triggered action that is kept is often lost.")

    def steps(self, reader: Reader, answer: Answer) -> Sequence[Step]:
        power = next(each for each in self._powers(reader) if each.name == answer.text("power"))
        return powers.use(Fighter(reader, self.actor), power, self._target(power))
