"""What was declared, carried out: blows, spells, retreats and the rest."""

from collections.abc import Sequence
from random import Random

from msgspec.structs import replace

from affray_protocol.prompts import Answer
from affray_protocol.requests import Suggestion
from affray_server import dice
from affray_server.engine import Game, Offer, Question, Reader, Sight, Step
from affray_server.kit import conditions, effects, severity
from affray_server.kit.appearances import in_sight, in_the_open
from affray_server.kit.entries import changed
from affray_server.kit.forms import PASS
from affray_server.kit.telling import Sum, announce
from affray_server.rulesets.classic import bot, criticals, figures, previews
from affray_server.rulesets.classic.declaring import attack_action, obstacle
from affray_server.rulesets.classic.plan import WAS_HIT, Plan
from affray_server.rulesets.classic.sheet import SHEET, Spell, Weapon
from affray_server.rulesets.classic.wounds import die_if_spent, leave, wounded


class Deed(Step, frozen=True):
    who: str
    at_once: bool  # on tied initiative, it is done even by one who falls in the same instant

    def run(self, game: Game) -> None:
        doer = game.combatant(self.who)
        if not doer or doer.hidden or doer.benched or not (self.at_once or game.active(self.who)):
            return
        # A wound of the same instant spoils nothing.
        condition = obstacle(game, self.who, self.plan())
        if condition and not (self.at_once and condition in severity.WOUNDS):
            conditions.lose_action(game, "classic.action-lost", self.who, condition)
        else:
            self.do(game)

    def plan(self) -> Plan:
        return Plan("other")

    def do(self, game: Game) -> None:
        raise NotImplementedError


def deeds(reader: Reader, who: str, plan: Plan, *, at_once: bool) -> list[Deed]:
    """Settled as the side's turn begins, so that nothing done in the same instant can spoil them."""
    match plan.action:
        case "attack":
            form, blows = figures.form(reader, who), reader.need(SHEET, who).blows(plan.using)
            return [Strike(who, at_once, plan.target, weapon, form) for weapon in blows]
        case "cast":
            return [Cast(who, at_once, plan.target, plan.using, spoiled=bool(reader.get(WAS_HIT, who)))]
        case "retreat":
            return [Retreat(who, at_once=False)]
        case "other":
            return [Improvise(who, at_once, plan.using)]
    return []


class Strike(Deed, frozen=True, tag="classic.strike"):
    target: str
    weapon: Weapon
    form: figures.Modifiers

    def plan(self) -> Plan:
        return Plan("attack", self.target)

    def do(self, game: Game) -> None:
        who, weapon, target = self.who, self.weapon, self._within_reach(game)
        if target != self.target:
            if target:  # a step of its own, so that no die typed against one foe is spent on another
                game.then(replace(self, target=target))
            elif not in_sight(game, self.target):
                text = f"{game.name(who)} has lost the target."
                announce(game, "classic.target-gone", text, who, tone="blow")
            return
        modifiers = self.form + figures.circumstances(game, who, target, weapon)
        die, bonus = game.roll(who, 20), figures.total(modifiers)
        needs = figures.needed(game.need(SHEET, target))
        sums = [
            Sum(figures.in_words(die, modifiers), [who], f"d20 {die}"),
            Sum(f" against {needs}", [target]),
        ]
        if not figures.hits(die, bonus, needs):
            text = f"{game.name(who)} misses {game.name(target)}."
            announce(
                game, "classic.attack-missed", text, who, others=[target], sums=sums, target=target, die=die
            )
            return
        natural = die == figures.NATURAL
        damage, working = _top_damage(weapon) if natural else _rolled(game, who, weapon.damage)
        text = f"{game.name(who)} hits {game.name(target)} for {damage}{': a natural 20' * natural}."
        sums.append(Sum(f"; {working}", [who]))
        announce(
            game,
            "classic.attack-hit",
            text,
            who,
            others=[target],
            sums=sums,
            tone="blow",
            target=target,
            damage=damage,
            die=die,
        )
        _hurt(game, target, damage)
        if natural:
            criticals.echo(game, who, target, BonusAttack(who, weapon))
        die_if_spent(game, target, who)

    def _within_reach(self, game: Game) -> str:
        """The declared target or, if it is gone, the next of its side: one of its kind before any other."""
        declared = game.combatant(self.target)
        foes = game.foes(self.who)
        if declared is None:  # removed, and with it all word of its side
            return foes[0].id if len({each.side for each in foes}) == 1 else ""
        foes = [each for each in foes if each.side == declared.side]
        foes.sort(key=lambda foe: (foe.id != declared.id, foe.breed != declared.breed))
        return foes[0].id if foes else ""


class BonusAttack(Question, frozen=True, tag="classic.bonus-attack"):
    weapon: Weapon

    def stands(self, game: Reader) -> bool:
        who = self.actor
        return game.active(who) and not severity.hindrance(game, who) and bool(game.foes(who))

    def offer(self, sight: Sight) -> Offer:
        actions = [attack_action(sight, self.actor), PASS]
        return Offer("You have a bonus attack", actions, Answer("pass"))

    def preview(self, sight: Sight, answer: Answer) -> Sequence[str]:
        target = answer.text("target")
        return previews.attack(sight, self.actor, target, (self.weapon,)) if target else ()

    def suggest(self, sight: Sight, rng: Random) -> Suggestion:
        return Suggestion(
            Answer("attack", {"target": bot.choose_target(sight, self.actor, rng)}), "It costs nothing."
        )

    def resolve(self, game: Game, answer: Answer) -> None:
        if target := answer.text("target"):
            who = self.actor
            text = f"{game.name(who)} strikes again at once."
            announce(game, "classic.bonus-attack", text, who, tone="blow")
            game.then(Strike(who, False, target, self.weapon, figures.form(game, who)))


class Cast(Deed, frozen=True, tag="classic.cast"):
    target: str
    spell: str
    spoiled: bool

    def plan(self) -> Plan:
        return Plan("cast", self.target, self.spell)

    def do(self, game: Game) -> None:
        who, sheet = self.who, game.need(SHEET, self.who)
        if (spell := sheet.spell(self.spell)) is None:
            return
        game.record("classic.spell-spent", changed(game, who, spells_cast=(*sheet.spells_cast, spell.name)))
        name, target = game.name(who), self.target or who
        if self.spoiled or severity.trips(game, who):
            text = f"{name} {'was hit first' if self.spoiled else 'trips'}, and loses {spell.name}."
            announce(game, "classic.spell-lost", text, who, tone="blow")
        elif target != who and not in_the_open(game, target):
            _waste(game, who, spell)
        elif spell.damage or spell.heals:
            game.then(WorkSpell(who, self.at_once, spell, target))
        else:
            at = self.target and f" at {game.name(target)}"
            text = f"{name} casts {spell.name}{at}. The GM says what it does."
            announce(game, "classic.spell-cast", text, who, tone="blow")


class WorkSpell(Deed, frozen=True, tag="classic.work-spell"):
    """Apart from the casting, whose d10 for a gutted caster could else be taken for the spell's."""

    spell: Spell
    target: str

    def do(self, game: Game) -> None:
        who, spell, target = self.who, self.spell, self.target
        if target != who and not in_the_open(game, target):
            _waste(game, who, spell)
            return
        amount, working = _rolled(game, who, spell.damage or spell.heals)
        text = f"{game.name(who)} casts {spell.name}: {game.name(target)}"
        if spell.damage:
            announce(
                game,
                "classic.spell-hit",
                f"{text} takes {amount}.",
                who,
                others=[target],
                sums=working,
                tone="blow",
                target=target,
                damage=amount,
            )
            _hurt(game, target, amount)
            die_if_spent(game, target, who)
        else:
            announce(
                game,
                "classic.spell-healed",
                f"{text} regains {amount}.",
                who,
                others=[target],
                sums=working,
                tone="blow",
                target=target,
                healed=amount,
            )
            if game.active(target):
                game.record("classic.healed", wounded(game, target, -amount))
            for bleeding in (severity.BLEEDING_OUT, severity.BLEEDING_INSIDE):
                effects.lift(game, target, bleeding)


class Retreat(Deed, frozen=True, tag="classic.retreat"):
    def plan(self) -> Plan:
        return Plan("retreat")

    def do(self, game: Game) -> None:
        who, name = self.who, game.name(self.who)
        if severity.trips(game, who):
            announce(game, "classic.tripped", f"{name} trips, and cannot get away.", who, tone="blow")
        else:
            leave(game, who, "fled", f"{name} retreats from the fight.")


class Improvise(Deed, frozen=True, tag="classic.improvise"):
    words: str

    def do(self, game: Game) -> None:
        text = f"{game.name(self.who)} acts: {self.words}"
        announce(game, "classic.improvised", text, self.who, tone="blow")


def _waste(game: Game, who: str, spell: Spell) -> None:
    text = f"{game.name(who)} casts {spell.name}, but its target is gone."
    announce(game, "classic.spell-wasted", text, who, tone="blow")


def _top_damage(weapon: Weapon) -> tuple[int, str]:
    return figures.top_damage(weapon), f"the most that {weapon.damage} can do"


def _rolled(game: Game, who: str, roll: str) -> tuple[int, str]:
    rolled = dice.roll(roll, game.roller(who))
    return max(rolled.total, 1), rolled.working


def _hurt(game: Game, target: str, damage: int) -> None:
    game.record("classic.hurt", wounded(game, target, damage), WAS_HIT.put(target, True))
    conditions.wake(game, target, damage)
