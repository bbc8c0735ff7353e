"""The interrupt: an attack is on target, and waits while its victim parries, dodges or takes it."""

from collections.abc import Sequence
from random import Random

from affray_protocol.prompts import Action, Answer, Field, Number, Option
from affray_protocol.requests import Suggestion
from affray_protocol.text import counted
from affray_protocol.views import Cue
from affray_server.engine import NOBODY, Game, Kind, Life, Offer, Purpose, Question, Reader, Sight
from affray_server.kit import conditions
from affray_server.kit.telling import announce, dice_if_public
from affray_server.rulesets.songs_of_loss import bot, exploits, previews
from affray_server.rulesets.songs_of_loss.blows import (
    Blow,
    Defence,
    barred_defences,
    best_defence,
    defence_trial,
)
from affray_server.rulesets.songs_of_loss.points import paid, purse_of
from affray_server.rulesets.songs_of_loss.sheet import SHEET
from affray_server.rulesets.songs_of_loss.trials import DIFFICULTY, attempt
from affray_server.rulesets.songs_of_loss.wounds import still_coming, work_feats

STANDING_ANSWERS = (
    Option("parry", "Always parry"),
    Option("dodge", "Always dodge"),
    Option("take", "Never defend"),
)
# "stopped", "parry failed" or "dodge failed", from the answer until the blow lands.
DEFENDED = Kind("songs-of-loss.defended", str, audience=NOBODY, life=Life.FIGHT)

_LABELS = {"parry": "Parry", "dodge": "Dodge", "barehanded": "Parry bare-handed"}


class Defend(Question, frozen=True, tag="songs-of-loss.defend"):
    blow: Blow

    topic = "defence"

    def stands(self, game: Reader) -> bool:
        able = purse_of(game, self.actor).left > 0 and not conditions.helpless(game, self.actor)
        return still_coming(game, self.blow) and able

    def offer(self, sight: Sight) -> Offer:
        blow, fields, best = self.blow, self._fields(sight), best_defence(sight, self.blow)
        actions = [
            Action(id, _LABELS[id], () if why else fields, disabled=why)
            for id, why in barred_defences(sight, blow).items()
        ]
        left = counted(purse_of(sight, self.actor).left, "point")
        return Offer(
            f"Defend against {sight.name(blow.attacker)}'s {blow.weapon}",
            [*actions, Action("take", "Take it")],
            Answer(best.action if best else "take"),
            f"Difficulty {DIFFICULTY + exploits.RAISE * blow.exploits}. You have {left}, "
            "and a defence costs 1 even if it fails.",
        )

    def _fields(self, sight: Sight) -> tuple[Field, ...]:
        sheet = sight.need(SHEET, self.actor)
        afar = "" if self.blow.kind == "melee" else "Only against a blow in melee."
        fields: list[Field] = [exploits.feats_field({"disarm": afar, "trip": afar, "stunt": ""})]
        if sheet.rank != "henchman":
            hint = "Each is one Exploit, and earns you a Free Augmentation."
            fields.append(Number("bank", "Bank", 0, exploits.MOST_OF_A_KIND, optional=True, hint=hint))
        return *fields, *exploits.free_fields(sheet)

    def check(self, sight: Sight, answer: Answer) -> None:
        exploits.check_payment(exploits.declared(answer))

    def preview(self, sight: Sight, answer: Answer) -> Sequence[str]:
        return previews.of_defence(sight, self.blow, _defence_in(answer))

    def suggest(self, sight: Sight, rng: Random) -> Suggestion:
        return bot.defend(sight, self.blow)

    def resolve(self, game: Game, answer: Answer) -> None:
        who = self.actor
        if not self.stands(game):
            return
        if defence := _defence_in(answer):
            self._try(game, defence)
        else:
            text = f"{game.name(who)} does not defend."
            announce(game, "songs-of-loss.undefended", text, who)

    def _try(self, game: Game, defence: Defence) -> None:
        who, tried = self.actor, defence.exploits
        test = defence_trial(game, self.blow, defence)
        outcome = attempt(game, who, test, Purpose(defence.action.title(), [self.blow.attacker]))
        does, do = ("dodges", "dodge") if defence.action == "dodge" else ("parries", "parry")
        how = f" ({exploits.in_words(game, tried)})" if tried.count else ""
        dice = dice_if_public(game, who, 10, *outcome.faces)
        announce(
            game,
            f"songs-of-loss.defence-{'held' if outcome.succeeds else 'failed'}",
            f"{game.name(who)} {does if outcome.succeeds else f'fails to {do}'}{how}.",
            who,
            paid(game, who, defence.cost),
            *exploits.tokens_changed(game, who, tried.bank * outcome.succeeds - tried.free),
            DEFENDED.put(who, "stopped" if outcome.succeeds else f"{do} failed"),
            sums=[outcome.working],
            detail=f"against {test.difficulty}",
            tone="roll",
            cue=Cue("block", (who,), label=does.capitalize(), dice=dice) if outcome.succeeds else None,
            total=outcome.total,
            difficulty=test.difficulty,
            cost=defence.cost,
        )
        if outcome.succeeds:
            work_feats(game, who, self.blow.attacker, tried.feats)


def _defence_in(answer: Answer) -> Defence | None:
    return None if answer.action == "take" else Defence(answer.action, exploits.declared(answer))
