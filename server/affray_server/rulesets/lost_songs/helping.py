"""Co-operation: a die goes to an ally, who places it once the drop dice have resolved."""

from collections.abc import Sequence
from random import Random

from msgspec import Struct

from affray_protocol.prompts import Action, Allocate, Answer
from affray_protocol.requests import Suggestion
from affray_server.engine import EVERYONE, Game, Offer, Question, Reader, Refused, Sight, Step, Together
from affray_server.kit.rounds import set_stage
from affray_server.rulesets.lost_songs import previews, slots
from affray_server.rulesets.lost_songs.declaring import check_attack
from affray_server.rulesets.lost_songs.drop_dice import fastest_first, present
from affray_server.rulesets.lost_songs.figures import shielded
from affray_server.rulesets.lost_songs.plan import PLAN, Plan, Use, broken_rule, plan_of, target_of, uses
from affray_server.rulesets.lost_songs.pool import PoolDie


class Gift(Struct, frozen=True):
    die: PoolDie
    suggested: str


class GiveDice(Step, frozen=True, tag="lost-songs.give-dice"):
    def run(self, game: Game) -> None:
        gifts: dict[str, list[Gift]] = {}
        for who in fastest_first(game):
            for use in uses(plan_of(game, who), "help"):
                if present(game, ally := use.target):
                    given = gifts.setdefault(ally, [])
                    given.append(Gift(PoolDie(f"g{len(given)}", use.face, f"from {game.name(who)}"), use.aim))
                    text = f"{game.name(who)} helps {game.name(ally)} with a {use.face}."
                    game.tell(
                        "lost-songs.helped", text, to=EVERYONE, about=[who, ally], who=who, face=use.face
                    )
        if gifts:
            set_stage(game, "Placing help")
            game.then(Together(tuple(PlaceGifts(ally, tuple(given)) for ally, given in gifts.items())))


class PlaceGifts(Question, frozen=True, tag="lost-songs.place-gifts"):
    gifts: tuple[Gift, ...]

    def offer(self, sight: Sight) -> Offer:
        target = target_of(plan_of(sight, self.actor))
        targets = [foe for foe in sight.foes(self.actor) if target in ("", foe.id)]
        suggested = slots.placements(self._as_suggested(sight, target if targets else ""))
        items = slots.items_of(gift.die for gift in self.gifts)
        field = Allocate("dice", "Dice", items, slots.main_slots(sight, self.actor, targets), suggested)
        actions = [Action("place", "Place", (field,)), Action("pass", "Leave unused")]
        so_far = f"Declared: {slots.in_words(sight, plan_of(sight, self.actor))}."
        return Offer("Place the help", actions, Answer("place", {"dice": suggested}), so_far)

    def check(self, sight: Sight, answer: Answer) -> None:
        plan = self._joined(sight, answer)
        if rule := broken_rule(plan, shield=shielded(sight, self.actor)):
            raise Refused(rule)
        if target_of(plan) and not target_of(plan_of(sight, self.actor)):
            check_attack(sight, self.actor, plan, target_of(plan))

    def preview(self, sight: Sight, answer: Answer) -> Sequence[str]:
        resolved = ("move", "withdraw", "regain", "counter")  # by now these would count twice
        plan = tuple(
            Use(use.die, use.face, use.action, failed=True) if use.action in resolved else use
            for use in self._joined(sight, answer)
        )
        return previews.preview(sight, self.actor, plan)

    def suggest(self, sight: Sight, wits: Random) -> Suggestion:
        return Suggestion(self.offer(sight).default, "Where the help was meant to go, or does most good.")

    def resolve(self, game: Game, answer: Answer) -> None:
        placed = slots.plan_from((gift.die for gift in self.gifts), answer)
        deed = f"adds {slots.in_words(game, placed)}" if placed else "needs no help"
        text = f"{game.name(self.actor)} {deed}."
        change = PLAN.put(self.actor, self._joined(game, answer))
        game.tell("lost-songs.help-placed", text, change, to=EVERYONE, about=[self.actor], tone="declaration")

    def _joined(self, reader: Reader, answer: Answer) -> Plan:
        return plan_of(reader, self.actor) + slots.plan_from((gift.die for gift in self.gifts), answer)

    def _as_suggested(self, sight: Sight, target: str) -> Plan:
        """Each die where its giver wished, if it may go there; else in damage, attack or defence."""
        declared, placed = plan_of(sight, self.actor), list[Use]()
        for gift in self.gifts:
            for action in filter(None, (gift.suggested, "damage", "attack", "defend")):
                use = Use(gift.die.id, gift.die.face, action, target if action == "attack" else "")
                aimless = action in ("attack", "damage") and not target
                if not aimless and not broken_rule(
                    [*declared, *placed, use], shield=shielded(sight, self.actor)
                ):
                    placed.append(use)
                    break
        return tuple(placed)
