"""What a special attack or a spell does: what its entry on the sheet says, or else what the GM gives it."""

from msgspec.structs import replace

from affray_protocol.prompts import Action, Answer, Choice, Number, Text
from affray_server import dice
from affray_server.engine import (
    THE_GM,
    Game,
    Offer,
    Question,
    Reader,
    Sight,
    Step,
    ask_aside,
    options_for,
)
from affray_server.kit import conditions, effects
from affray_server.kit.previews import on_average
from affray_server.kit.telling import announce
from affray_server.rulesets.lost_songs.sheet import SHEET, Power, living


class TakeEffect(Step, frozen=True, tag="lost-songs.take-effect"):
    who: str
    verb: str
    power: Power
    target: str

    def run(self, game: Game) -> None:
        who, power = self.who, self.power
        if game.combatant(who) is None or (game.fighting and conditions.helpless(game, who)):
            return
        target = self.target if game.combatant(self.target) and not game.hidden(self.target) else ""
        rolled = dice.roll(power.damage, game.roller(who)) if power.damage and target else None
        damage = max(rolled.total, 0) if rolled else 0
        text = f"{game.name(who)} {self.verb} {power.name}{f' on {game.name(target)}' if target else ''}"
        text += f" for {damage}" * bool(rolled) + f": {power.effect.rstrip('.')}" * bool(power.effect)
        announce(
            game,
            "lost-songs.power-used",
            f"{text}.",
            who,
            others=[target],
            detail=rolled.working if rolled else "",
            tone="blow",
            power=power.name,
            damage=damage,
        )
        if damage:
            hurt(game, target, damage)
        if not (power.effect or power.damage):
            question = GiveEffect(THE_GM, who, power.name, target)
            if game.fighting:
                game.then(question)  # play waits, since the effect may bear on the blows
            else:
                ask_aside(game, question)


class GiveEffect(Question, frozen=True, tag="lost-songs.give-effect"):
    who: str
    power: str
    target: str

    def offer(self, sight: Sight) -> Offer:
        others = options_for(living(sight))
        aimed = (self.target,) if any(each.id == self.target for each in others) else ()
        fields = (
            Number("damage", "Damage", -999, 999, optional=True, hint="Below 0, it heals."),
            Number("rounds", "Rounds", 1, 600, optional=True, hint="Shows as a condition for so long."),
            Choice("target", "On", others, optional=True, several=max(len(others), 2), value=aimed),
            Text("effect", "Effect", 200, optional=True, hint="Everybody is told."),
        )
        actions = [Action("give", "Give the effect", fields), Action("nothing", "Nothing to record")]
        return Offer(f"What does {sight.name(self.who)}'s {self.power} do?", actions, Answer("nothing"))

    def resolve(self, game: Game, answer: Answer) -> None:
        damage, rounds = answer.number("damage"), answer.number("rounds")
        if effect := answer.text("effect"):
            self._tell(game, f"{self.power}: {effect.rstrip('.')}.")
        for who in answer.picked("target"):
            if dealt := max(damage, -game.need(SHEET, who).health_lost):
                name = game.name(who)
                deed = f"deals {dealt} to {name}" if dealt > 0 else f"heals {name} by {-dealt}"
                self._tell(game, f"{self.power} {deed}.", who)
                hurt(game, who, dealt)
            if rounds:
                effects.begin(game, who, effects.Effect(self.power, "round-end", rounds, source=self.who))

    def _tell(self, game: Game, text: str, *others: str) -> None:
        announce(game, "lost-songs.effect-given", text, self.who, others=others, tone="ruling")


def hurt(game: Game, who: str, damage: int) -> None:
    """No soak applies. In a round, who is brought down still strikes, and falls with the others."""
    if game.fighting and game.active(who) and damage > 0:
        sheet = game.need(SHEET, who)
        change = SHEET.put(who, replace(sheet, health_lost=sheet.health_lost + damage))
        game.record("lost-songs.wounded", change, who=who, damage=damage)
        conditions.wake(game, who, damage)
    else:
        game.ruleset.harm(game, who, damage)


def expected(reader: Reader, power: Power) -> str:
    damage = power.damage and f"{power.damage} damage{on_average(reader, power.damage)}"
    return "; ".join(filter(None, (damage, power.effect.rstrip(".")))) or "the GM gives the effect"
