"""What was declared, carried out: blows, spells, powers, retreats and the rest."""

from collections.abc import Sequence
from random import Random
from textwrap import shorten

from msgspec.structs import replace

from affray_protocol.field import Point
from affray_protocol.prompts import Answer
from affray_protocol.requests import Suggestion
from affray_protocol.views import Cue
from affray_server import dice
from affray_server.engine import Game, Offer, Purpose, Question, Reader, Sight, Step
from affray_server.kit import conditions, effects, powers, severity
from affray_server.kit.appearances import in_sight
from affray_server.kit.entries import changed
from affray_server.kit.forms import PASS
from affray_server.kit.telling import Sum, announce, dice_shown
from affray_server.rulesets.classic import bot, criticals, figures, previews
from affray_server.rulesets.classic.declaring import attack_action
from affray_server.rulesets.classic.entries import Weapon
from affray_server.rulesets.classic.hindrances import obstacle, use_of
from affray_server.rulesets.classic.plan import LANDED, WAS_HIT, Plan
from affray_server.rulesets.classic.sheet import OPTIONS, SHEET, Sheet
from affray_server.rulesets.classic.turning import RollTurning
from affray_server.rulesets.classic.wounds import die_if_spent, hurt, leave

LONGEST_NAME = 60  # of a power


class Deed(Step, frozen=True):
    who: str
    at_once: bool  # on tied initiative, it is done even by one who falls in the same instant

    def run(self, game: Game) -> None:
        doer = game.combatant(self.who)
        if not doer or doer.hidden or doer.benched or not (self.at_once or game.active(self.who)):
            return
        condition = obstacle(game, self.who, self.plan())
        if condition and not (self.at_once and self._was_dealt(game, condition)):
            conditions.lose_action(game, "classic.action-lost", self.who, condition)
        else:
            self.do(game)

    def _was_dealt(self, game: Game, condition: str) -> bool:
        """By a blow or a power, which in the same instant spoils nothing. The GM's word still does."""
        dealt = (effects.folded(each.name) for each in effects.on(game, self.who) if each.source)
        return condition in (*severity.WOUNDS, *dealt)

    def plan(self) -> Plan:
        return Plan("other")

    def do(self, game: Game) -> None:
        raise NotImplementedError


def deeds(reader: Reader, who: str, plan: Plan, *, at_once: bool) -> list[Deed]:
    """Settled as the side's turn begins, so that nothing done in the same instant can spoil them."""
    match plan.action:
        case "attack":
            form, blows = figures.form(reader, who), reader.need(SHEET, who).blows(plan.using)
            return [
                Strike(who, at_once, plan.target, each, form + figures.shooting(reader, who, plan, each))
                for each in blows
            ]
        case "cast":
            return [
                Cast(who, at_once, plan.targets, plan.using, bool(reader.get(WAS_HIT, who)), spot=plan.spot)
            ]
        case "use":
            return [Use(who, at_once, plan.targets, plan.using, spot=plan.spot)]
        case "turn":
            return [Turn(who, at_once)]
        case "retreat":
            return [Retreat(who, at_once=False)]
        case "other":
            return [Improvise(who, at_once, plan.using)]
    return []


def place_in_turn(deed: Deed) -> int:
    """Missiles fly first, and nobody outruns a blow of the same instant."""
    return 0 if isinstance(deed, Strike) and deed.weapon.missile else 2 if isinstance(deed, Retreat) else 1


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
        sheet = game.need(SHEET, who)
        if weapon.after:
            self._follow(game, sheet)
            return
        if sheet.shots_left(weapon) == 0:
            announce(game, "classic.out-of-shots", f"{game.name(who)} has no shots left.", who, tone="blow")
            return
        if weapon.shots:
            used = sheet.used | {weapon.name: sheet.used.get(weapon.name, 0) + 1}
            game.record("classic.shot", changed(game, who, used=used))
        modifiers = self.form + figures.circumstances(game, who, target, weapon)
        needs = figures.needed(game, game.need(SHEET, target))
        purpose = Purpose(f"Attack with {weapon.name}", [target], needs=needs, secret_of=target)
        die, bonus = game.roll(who, 20, purpose), figures.total(modifiers)
        sums = [
            Sum(
                figures.in_words(die, modifiers),
                [who],
                f"d20 {die}",
                figures.secret_reasons(game, who, target),
            ),
            Sum(f" against {needs}", [target]),
        ]
        if not figures.hits(game, die, bonus, needs):
            text = f"{game.name(who)} misses {game.name(target)}."
            cue = Cue("miss", (target,), who, dice=dice_shown(20, die))
            announce(
                game,
                "classic.attack-missed",
                text,
                who,
                others=[target],
                sums=sums,
                cue=cue,
                target=target,
                die=die,
            )
            return
        if any(each.after == weapon.name for each in sheet.weapons):
            game.record(
                "classic.landed", LANDED.put(who, (*(game.get(LANDED, who) or ()), (weapon.name, target)))
            )
        self._hit(game, die, sums)

    def _follow(self, game: Game, sheet: Sheet) -> None:
        weapon = self.weapon
        needed = sum(each.name == weapon.after and each.routine == weapon.routine for each in sheet.weapons)
        if (game.get(LANDED, self.who) or ()).count((weapon.after, self.target)) >= max(needed, 1):
            self._hit(game, 0, [Sum(f"{weapon.name}, with no roll", [self.who])])

    def _hit(self, game: Game, die: int, sums: list[Sum]) -> None:
        who, weapon, target = self.who, self.weapon, self.target
        natural = die == figures.NATURAL and game.need(OPTIONS).countdown and not weapon.harmless
        rolled, working = _damage(game, who, weapon, target, natural=natural)
        damage = powers.weapon_damage(game, target, rolled, weapon.types)
        outcome = f"for {damage}" if damage else "to no effect"
        if weapon.harmless or weapon.after:
            outcome = f"with its {weapon.name}" + f" {outcome}" * (not weapon.harmless)
        text = f"{game.name(who)} hits {game.name(target)} {outcome}{': a natural 20' * natural}."
        sums.append(Sum(f"; {working}", [who]))
        dice = dice_shown(20, die) if die else ()
        announce(
            game,
            "classic.attack-hit",
            text,
            who,
            others=[target],
            sums=sums,
            tone="blow",
            cue=Cue(
                "hit" if weapon.harmless else "damage", (target,), who, damage, "Natural 20" * natural, dice
            ),
            target=target,
            damage=damage,
            die=die,
        )
        if damage:
            hurt(game, target, damage)
        powers.ride(game, who, weapon, weapon.name, target, die=die, harmless=weapon.harmless)
        if natural and damage:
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
        return game.active(who) and not obstacle(game, who, Plan("attack")) and bool(game.foes(who))

    def offer(self, sight: Sight) -> Offer:
        actions = [attack_action(sight, self.actor), PASS]
        return Offer("You have a bonus attack", actions, Answer("pass"))

    def preview(self, sight: Sight, answer: Answer) -> Sequence[str]:
        target = answer.text("target")
        return previews.attack(sight, self.actor, Plan("attack", target), (self.weapon,)) if target else ()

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
    targets: tuple[str, ...]
    spell: str
    spoiled: bool
    spot: Point | None = None

    def plan(self) -> Plan:
        return Plan("cast", using=self.spell, targets=self.targets, spot=self.spot)

    def do(self, game: Game) -> None:
        who, cast = self.who, game.need(SHEET, self.who).spells_cast
        if (use := use_of(game, who, self.plan())) is None:
            return
        game.record("classic.spell-spent", changed(game, who, spells_cast=(*cast, self.spell)))
        if self.spoiled or severity.trips(game, who):
            text = f"{game.name(who)} {'was hit first' if self.spoiled else 'trips'}, and loses {self.spell}."
            announce(game, "classic.spell-lost", text, who, tone="blow")
        else:
            self.work(game, use)

    def work(self, game: Game, use: powers.Use) -> None:
        game.then(powers.UsePower(use))


class Use(Deed, frozen=True, tag="classic.use"):
    targets: tuple[str, ...]
    power: str
    spot: Point | None = None

    def plan(self) -> Plan:
        return Plan("use", using=self.power, targets=self.targets, spot=self.spot)

    def do(self, game: Game) -> None:
        if use := use_of(game, self.who, self.plan()):
            game.then(powers.UsePower(use))


class Turn(Deed, frozen=True, tag="classic.turn-undead"):
    def plan(self) -> Plan:
        return Plan("turn")

    def do(self, game: Game) -> None:
        game.then(RollTurning(self.who))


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
        name = shorten(self.words, LONGEST_NAME - 2, placeholder="…")
        deed = powers.Power(f"“{name}”", note="" if name == self.words else self.words)
        powers.ask_gm(game, powers.Use(self.who, deed, ()))


def _damage(game: Game, who: str, weapon: Weapon, target: str, *, natural: bool) -> tuple[int, str]:
    """With its working."""
    if weapon.harmless:
        return 0, "no damage"
    bonus = game.need(SHEET, who).damage_bonus
    more = f", {bonus:+}" if bonus else ""
    if natural:
        return figures.top_damage(weapon, bonus), f"the most that {weapon.damage} can do{more}"
    rolled = dice.roll(weapon.damage, game.roller(who, Purpose("Damage", to=[target], after="A hit.")))
    return max(rolled.total + bonus, 1), rolled.working + more
