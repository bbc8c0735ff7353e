"""An attack, from the d20 to the damage dice; and the bonus attack that a critical may earn."""

from collections.abc import Sequence
from random import Random

from affray_protocol.prompts import Action, Answer, Text
from affray_protocol.requests import Suggestion
from affray_protocol.views import Cue
from affray_server.engine import Game, Offer, Purpose, Question, Reader, Sight, Step
from affray_server.kit import conditions, powers
from affray_server.kit.appearances import has_public_sheet
from affray_server.kit.forms import NO_FOE, PASS
from affray_server.kit.severity import severity_of
from affray_server.kit.targets import at_a_foe
from affray_server.kit.telling import Sum, announce, dice_if_public, not_evident, tell_cut_short
from affray_server.rulesets.be67 import arithmetic, bot, previews
from affray_server.rulesets.be67.blows import Blow, deal
from affray_server.rulesets.be67.funk import Funded, offer_funk
from affray_server.rulesets.be67.plan import MODIFIER, PLAN, Plan, open_plans, ready, take
from affray_server.rulesets.be67.rolls import roll_d20
from affray_server.rulesets.be67.sheet import OPTIONS, SHEET, Weapon
from affray_server.rulesets.be67.standing import EXHAUSTED, armor_now, attack_terms, can_be_hit, obstacle


def can_strike(reader: Reader, who: str) -> bool:
    """The dead can, for as long as their turn lasts."""
    combatant = reader.combatant(who)
    if combatant is None or combatant.benched or combatant.hidden:
        return False
    return reader.need(SHEET, who).status in ("fighting", "dead")


class Strike(Step, frozen=True, tag="be67.strike"):
    who: str
    target: str
    weapon: str
    first: bool = False  # Tokens serve a unit's first attack alone
    bonus: bool = False

    def run(self, game: Game) -> None:
        who, target = self.who, self.target
        if not can_strike(game, who) or not can_be_hit(game, target):
            return
        if condition := obstacle(game, who, "attack", target):
            conditions.lose_action(game, "be67.action-lost", who, condition)
            return
        sheet = game.need(SHEET, who)
        weapon, modifier = sheet.weapon(self.weapon), 0 if self.bonus else game.get(MODIFIER, who) or 0
        armor = armor_now(game, target, game.need(SHEET, target), game.get(PLAN, target))
        needed = arithmetic.needed_to_hit(armor, game.need(OPTIONS))
        terms = [*attack_terms(game, who, weapon, target), (modifier, "modifier")]
        purpose = Purpose(f"Attack with {weapon.name}", [target], needs=needed, secret_of=target)
        rolled = roll_d20(game, who, "attack", terms, purpose)
        echoes = rolled.faces[1:]
        gap = 0 if echoes else max(needed - rolled.total, 0)
        result = "a critical hit" if echoes else "a miss" if gap else "a hit"
        figure, working = "", rolled.working
        grade = f", severity {severity_of(echoes)}" if echoes else ""
        if has_public_sheet(game, who):
            figure, result = f"{rolled.total}, ", result + grade
        else:  # the severity would give the secret row away
            working += grade
        unnamed = not_evident(game, who, conditions.BLINDED, EXHAUSTED)
        sums = Sum(working, [who], unnamed=unnamed), Sum(f", against {needed} for AC {armor}", [who, target])
        dice = dice_if_public(game, who, 20, rolled.faces[0])
        announce(
            game,
            "be67.attack-rolled",
            f"{game.name(who)} attacks {game.name(target)} ({weapon.name}): {figure}{result}.",
            who,
            others=[target],
            sums=sums,
            tone="roll",
            cue=Cue("miss" if gap else "hit", (target,), who, label="Critical" * bool(echoes), dice=dice),
            total=rolled.total,
            needed=needed,
        )
        sides = sheet.mastery_die(weapon)
        hit = Hit(
            self,
            rolled.total,
            gap,
            severity_of(echoes),
            arithmetic.raised(sides) if take(game, who, "damage") else sides,
            len(ready(game.get(PLAN, who), "extra")) if self.first else 0,
        )
        occasion = f"{game.name(who)}'s {rolled.total} {'misses' if gap else 'hits'}"
        offer_funk(
            game,
            who,
            occasion,
            hit,
            setback=gap > 0,
            grave=False,
            gap=gap if has_public_sheet(game, target) else 0,
        )


class Hit(Funded, frozen=True, tag="be67.hit"):
    """Unless Funk leaves it a miss."""

    strike: Strike
    total: int
    gap: int
    severity: int
    sides: int
    extra_dice: int

    def run(self, game: Game) -> None:
        who, target, total = self.strike.who, self.strike.target, self.total + self.funk
        if not can_strike(game, who) or not can_be_hit(game, target):
            if self.funk >= self.gap:
                tell_cut_short(game, who)
            return
        if self.funk:
            text = f"With Funk, the attack is {total}: {'still a miss' if self.funk < self.gap else 'a hit'}."
            cue = Cue("miss" if self.funk < self.gap else "hit", (target,), who)
            announce(game, "be67.attack-funked", text, who, cue=cue, total=total)
        if self.funk < self.gap:
            return
        count = arithmetic.damage_dice(total, game.need(OPTIONS)) + self.extra_dice
        purpose = Purpose("Damage", to=[target], after="A critical hit." if self.severity else "A hit.")
        faces, shown = game.roll_many(who, count, self.sides, purpose), has_public_sheet(game, who)
        weapon = game.need(SHEET, who).weapon(self.strike.weapon)
        damage = powers.weapon_damage(game, target, sum(faces), weapon.type)
        working = f"{count}d{self.sides}: {' + '.join(map(str, faces))}"
        if damage != sum(faces):
            working += powers.how_taken(game.need(SHEET, target), weapon.type).value
        deed = f"rolls {count}d{self.sides} for" if shown else "deals"
        text = f"{game.name(who)} {deed} {damage} damage to {game.name(target)}."
        cue = Cue("damage", (target,), who, damage, dice=dice_if_public(game, who, self.sides, *faces))
        announce(
            game,
            "be67.damage-rolled",
            text,
            who,
            others=[target],
            sums=working,
            tone="blow",
            cue=cue,
            damage=damage,
        )
        if damage:  # else not even a critical tells
            deal(game, Blow(who, target, damage, self.severity, BonusAttack(who, self.strike.weapon)))
        if weapon.rider(weapon.name):
            game.then(Ride(who, target, weapon, game.need(SHEET, target).standing))
        else:
            powers.after_hit(game, who, target)


class Ride(Step, frozen=True, tag="be67.ride"):
    """What rides on a hit dies with the member of a group whom the hit has felled."""

    who: str
    target: str
    weapon: Weapon
    standing: int

    def run(self, game: Game) -> None:
        if (sheet := game.get(SHEET, self.target)) and sheet.standing >= self.standing:
            powers.ride(game, self.who, self.weapon, self.weapon.name, self.target)


class BonusAttack(Question, frozen=True, tag="be67.bonus-attack"):
    weapon: str

    def stands(self, game: Reader) -> bool:
        if not can_strike(game, self.actor) or obstacle(game, self.actor, "attack"):
            return False
        return bool(game.foes(self.actor)) or not game.need(SHEET, self.actor).npc

    def offer(self, sight: Sight) -> Offer:
        actions = [
            at_a_foe("attack", "Attack", sight, self.actor),
            Action(
                "wreck", "Wreck something", (Text("text", "What, and how", 500),), hint="It needs no roll."
            ),
            PASS,
        ]
        return Offer("You have a bonus attack", actions, Answer("pass"))

    def preview(self, sight: Sight, answer: Answer) -> Sequence[str]:
        if answer.action != "attack":
            return ()
        plan = Plan("attack", answer.text("target"), self.weapon)
        return previews.attack(sight, self.actor, plan, open_plans(sight), modifier=0)

    def suggest(self, sight: Sight, rng: Random) -> Suggestion:
        if target := bot.choose_target(sight, self.actor, rng):
            return Suggestion(Answer("attack", {"target": target}), "It costs nothing.")
        return Suggestion(Answer("pass"), NO_FOE)

    def resolve(self, game: Game, answer: Answer) -> None:
        who = self.actor
        if answer.action == "pass":
            return
        text = f"{game.name(who)} takes a bonus attack{f': {deed}' if (deed := answer.text('text')) else '.'}"
        announce(game, "be67.bonus-attack-taken", text, who, tone="blow")
        if answer.action == "attack":
            game.then(Strike(who, answer.text("target"), self.weapon, bonus=True))
