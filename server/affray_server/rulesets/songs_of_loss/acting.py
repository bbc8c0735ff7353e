"""The question of the countdown: you have the most points, so what do you spend them on?"""

from collections.abc import Sequence
from random import Random

from msgspec.structs import replace

from affray_protocol.prompts import Answer
from affray_protocol.requests import Suggestion
from affray_protocol.text import counted
from affray_server.engine import Game, Offer, Question, Reader, Refused, Sight
from affray_server.kit import powers
from affray_server.kit.targets import aimed_at
from affray_server.rulesets.songs_of_loss import bot, deeds, exploits, intent, previews, using
from affray_server.rulesets.songs_of_loss.attacking import Strike
from affray_server.rulesets.songs_of_loss.blows import ATTACKS, attack_in
from affray_server.rulesets.songs_of_loss.choices import Choices
from affray_server.rulesets.songs_of_loss.intent import INTENT, Intent
from affray_server.rulesets.songs_of_loss.points import PURSE, next_up, price, purse_of
from affray_server.rulesets.songs_of_loss.sheet import HENCHMAN
from affray_server.rulesets.songs_of_loss.wounds import EndIfDecided


class Act(Question, frozen=True, tag="songs-of-loss.act"):
    def stands(self, game: Reader) -> bool:
        return next_up(game) == self.actor

    def offer(self, sight: Sight) -> Offer:
        who, purse = self.actor, purse_of(sight, self.actor)
        meant = None if purse.acted else sight.get(INTENT, who)
        return Offer(
            f"Act, with {counted(purse.left, 'point')}",
            Choices(sight, who, meant or Intent()).actions(),
            Answer("pass"),
            f"Your intent: {intent.in_words(sight, meant)}." if meant else "",
        )

    def check(self, sight: Sight, answer: Answer) -> None:
        if use := using.use_in(sight, self.actor, answer):
            using.check(sight, use)
        tried = exploits.declared(answer)
        exploits.check_payment(tried)
        aimed = (answer.text("target"), *tried.further)
        if "fell" in tried.feats and not any(sight.get(HENCHMAN, each) for each in aimed):
            raise Refused(f"Only a henchman can be felled, and {sight.name(aimed[0])} is none.")
        if answer.action == "pickup" and not (answer.text("weapon") or answer.text("words")):
            raise Refused("Say what you pick up.")

    def preview(self, sight: Sight, answer: Answer) -> Sequence[str]:
        who = self.actor
        if answer.action in ATTACKS:
            return previews.of_attack(sight, attack_in(sight, who, answer, seen=not self.lingers))
        if use := using.use_in(sight, who, answer):
            power = using.entry(sight, who, use.power.name)
            return [*powers.preview_use(sight, use), price(sight, who, power.speed)]
        test = deeds.trial_in(sight, who, answer)
        odds = [previews.of_trial(sight, test)] if test else []
        return [deeds.predicted(sight, who, answer)[0], *odds, price(sight, who, deeds.cost_of(answer))]

    def suggest(self, sight: Sight, rng: Random) -> Suggestion:
        meant = sight.get(INTENT, self.actor) or Intent()
        return bot.act(sight, self.actor, meant.target, rng)

    def gives_away(self, sight: Sight, answer: Answer) -> bool:
        return answer.action in (*ATTACKS, "use")

    def resolve(self, game: Game, answer: Answer) -> None:
        who, purse = self.actor, replace(purse_of(game, self.actor), acted=True)
        if answer.action in ATTACKS:
            attack = attack_in(game, who, answer, seen=not self.lingers)
            fired = purse.fired + (attack.weapon.name,) * attack.weapon.once_a_round
            game.record(
                "songs-of-loss.points-spent",
                PURSE.put(who, replace(purse, left=purse.after(attack.cost), fired=fired)),
                *exploits.tokens_changed(game, who, -attack.exploits.free),
                *aimed_at(who, attack.target),
                who=who,
                cost=attack.cost,
            )
            game.then(Strike(attack))
        elif use := using.use_in(game, who, answer):
            cost = using.entry(game, who, use.power.name).speed
            spent = PURSE.put(who, replace(purse, left=purse.after(cost)))
            game.record("songs-of-loss.points-spent", spent, who=who, cost=cost)
            game.then(powers.UsePower(use), EndIfDecided())
        else:
            purse = replace(purse, left=purse.after(deeds.cost_of(answer)), on_guard=answer.action == "pass")
            game.record("songs-of-loss.points-spent", PURSE.put(who, purse))
            deeds.do(game, who, answer)


class Ambush(Act, frozen=True, tag="songs-of-loss.ambush"):
    """A hidden fighter's go. It stays open beside the count, until initiative is rolled again."""

    round: int

    lingers = True

    def stands(self, game: Reader) -> bool:
        who, purse = self.actor, purse_of(game, self.actor)
        return game.active(who) and game.hidden(who) and purse.can_act and purse.round == self.round

    def offer(self, sight: Sight) -> Offer:
        text = "Play does not wait for this. An attack reveals you, and cannot be dodged."
        return super().offer(sight)._replace(text=text)

    def resolve(self, game: Game, answer: Answer) -> None:
        super().resolve(game, answer)
        game.then(self)  # it lapses unless the fighter is still hidden, and has points
