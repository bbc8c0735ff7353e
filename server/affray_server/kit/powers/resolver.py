"""Resolves a power in every game: the attack, a budget, the saves, the damage, and what lasts.

Each stage is a step that plans the next, so a game may interrupt any of them with a question.
"""

from collections.abc import Iterable

from msgspec.structs import replace

from affray_protocol.errors import Refused
from affray_protocol.text import listed
from affray_protocol.views import Cue, Tone
from affray_server import dice
from affray_server.engine import THE_GM, Game, Purpose, Reader, Step
from affray_server.engine.actors import is_combatant
from affray_server.kit import conditions, effects
from affray_server.kit.appearances import has_public_sheet
from affray_server.kit.powers import ongoing
from affray_server.kit.powers.areas import unseen_victims
from affray_server.kit.powers.creature import types_of
from affray_server.kit.powers.damage import forget_healed, through_defences, wounds_of
from affray_server.kit.powers.entry import Power
from affray_server.kit.powers.rules import AfterRoll, Use, rules_of
from affray_server.kit.powers.typed_saves import plan_saves, with_typed_die
from affray_server.kit.telling import Sum, announce

DEAD = "dead"  # as an effect, it kills


def passes_over(reader: Reader, power: Power, target: str) -> bool:
    """Whether the power is `only_against` others, as far as this reader knows."""
    if not power.only_against or (sheet := reader.get(reader.ruleset.sheet, target)) is None:
        return False
    kinds = types_of(power.only_against)
    return not (effects.has(reader, target, *kinds) or sheet.is_immune(kinds))


def is_under(reader: Reader, power: Power, target: str) -> bool:
    """Whether its effect would add nothing to those that everybody can see."""
    name = conditions.usual_name(power.lasting)
    borne = [conditions.usual_name(each.name) for each in reader.get(effects.EFFECTS, target) or ()]
    helpless = name in conditions.HELPLESS and any(each in conditions.HELPLESS for each in borne)
    return bool(name) and not power.heals and (name in borne or helpless)


def within_budget(reader: Reader, targets: Iterable[str], budget: float) -> list[str]:
    """The weakest first, for as long as the hit dice last."""
    rules, reached = rules_of(reader), []
    hit_dice = {each: rules.hit_dice(reader.need(rules.sheet, each)) for each in targets}
    for target in sorted(hit_dice, key=hit_dice.__getitem__):
        if (budget := budget - hit_dice[target]) >= 0:
            reached.append(target)
    return reached


def shrugs_off(reader: Reader, use: Use, target: str) -> bool:
    """Whether it is immune to all that the power would do, as far as this reader knows."""
    power, sheet = use.power, reader.get(reader.ruleset.sheet, target)
    if sheet is not None and power.most_hit_dice and rules_of(reader).hit_dice(sheet) > power.most_hit_dice:
        return True
    if passes_over(reader, power, target):
        return True
    if sheet is None or power.heals or power.cures:
        return False
    return bool(sheet.is_immune(use.types) or (not power.damage and sheet.is_immune([power.effect])))


def refuse_if_passed_over(reader: Reader, use: Use, advice: str) -> None:
    """For the GM's own word, which must not miss a target in silence."""
    if gone := [each for each in use.targets if not rules_of(reader).can_affect(reader, use, each)]:
        names = listed(map(reader.name, gone))
        raise Refused(f"{names} {'are' if gone[1:] else 'is'} out of the fight. {advice}")


class UsePower(Step, frozen=True, tag="use-power"):
    """Spends a use, tells of it, and resolves it. The game has seen to it that the user may act."""

    use: Use

    def run(self, game: Game) -> None:
        who, power = self.use.who, self.use.power
        if (sheet := game.get(game.ruleset.sheet, who)) is None or sheet.uses_left(power) == 0:
            return
        use = _still_there(game, self.use)
        others = [each for each in use.targets if each != who]
        at = f" at {listed(map(game.name, use.targets))}" if others else ""
        if self.use.targets and not use.targets:
            at = f", but its {'targets are' if len(self.use.targets) > 1 else 'target is'} gone"
        elif use.spot and not use.targets:
            at = ", and catches nobody in sight"
        spent = game.ruleset.sheet.put(who, sheet.after_using(power))
        text = f"{game.name(who)} {'casts' if use.spell else 'uses'} {power.name}{at}."
        cue = Cue("power", use.targets, who, label=power.name)
        announce(game, "power.used", text, who, spent, others=others, cue=cue, power=power.name)
        # First, since the fight may end with the rest.
        game.then(*map(Land, unseen_victims(game, use)))
        if use.targets:
            game.then(Aim(use, use.targets))
        elif not (self.use.targets or use.spot):
            game.then(Apply(use))


class Aim(Step, frozen=True, tag="aim-power"):
    use: Use
    waiting: tuple[str, ...]  # the targets that have yet to be rolled against
    apart: tuple[
        Use, ...
    ] = ()  # for each of several targets that takes extra dice, which the others must not

    def run(self, game: Game) -> None:
        use = _still_there(game, self.use)
        for place, target in enumerate(self.waiting, 1):
            rest = self.waiting[place:]

            def hit(*extra: str, target: str = target, rest: tuple[str, ...] = rest) -> Step:
                harder = replace(use, extra_dice=use.extra_dice + extra)
                if extra and len(use.targets) > 1:
                    return Aim(use.without([target]), rest, (*self.apart, replace(harder, targets=(target,))))
                return Aim(harder, rest, self.apart)

            miss = Aim(use.without([target]), rest, self.apart)
            if target in use.targets and (attack := rules_of(game).attack(game, use, target, hit, miss)):
                game.then(attack)
                return
        game.then(Land(use), *map(Land, self.apart))


class Land(Step, frozen=True, tag="land-power"):
    """Picks those whom it reaches. Plan it directly for what needs no line, cost or attack of its own."""

    use: Use

    def run(self, game: Game) -> None:
        use = _still_there(game, self.use)
        immune = [each for each in use.targets if shrugs_off(game, use, each)]
        use = use.without(immune)
        if use.power.budget and use.targets:
            use = _spend_budget(game, use)
        for target in immune:
            _tell_unaffected(game, use, target)
        if not use.power.save:
            game.then(RollOutcome(use))
        else:
            plan_saves(game, use, Saves(use, use.targets))


class Saves(Step, frozen=True, tag="power-saves"):
    use: Use
    waiting: tuple[str, ...]

    def run(self, game: Game) -> None:
        use = _still_there(game, self.use)
        if not (waiting := [each for each in self.waiting if each in use.targets]):
            game.then(RollOutcome(use))
            return
        target, *rest = waiting
        made, failed = Saves(replace(use, saved=(*use.saved, target)), tuple(rest)), Saves(use, tuple(rest))
        game.then(with_typed_die(game, target, rules_of(game).save(game, use.for_save, target, made, failed)))


class RollOutcome(Step, frozen=True, tag="roll-power-outcome"):
    use: Use

    def run(self, game: Game) -> None:
        power = self.use.power
        use = self.use if power.half else self.use.without(self.use.saved)
        rolls = tuple(filter(None, (power.damage or power.heals, *use.extra_dice)))
        if use.targets and rolls:
            game.then(rules_of(game).roll_amount(game, _roller(game, use), rolls, Apply(use)))
        elif use.targets:
            game.then(Apply(use))


class Apply(AfterRoll, frozen=True, tag="apply-power"):
    """Damage or healing for all the targets at once, so that nobody is spared by the fight's end."""

    use: Use

    def run(self, game: Game) -> None:
        rules, use = rules_of(game), _still_there(game, self.use)
        power, amount = use.power, max(self.total, rules.least_roll)
        if not use.automated:
            rules.leave_to_gm(game, use)
            return
        if power.lasting:  # ahead of whatever the damage brings about
            game.then(Afflict(use.without(use.saved)))
        for target in use.without(use.saved).targets:
            game.then(*(replace(step, target=target) for step in use.extras))
        for target in use.targets:
            if power.damage or (use.extra_dice and not power.heals):
                self._hurt(game, target, amount // 2 if target in use.saved else amount)
            elif power.heals:
                self._mend(game, target, amount)
            if power.cures:
                _cure(game, use, target)

    def purpose(self) -> Purpose:
        power = self.use.power
        what = "healing" if power.heals and not power.damage else "damage"
        return Purpose(f"{power.name}'s {what}" if power.name else what.title(), to=self.use.targets)

    def _hurt(self, game: Game, target: str, amount: int) -> None:
        use = self.use
        # Untyped damage on the GM's word is not a blow that a creature could shrug off.
        ruled = not use.types and use.is_ruling
        if ruled:
            forget_healed(game, target)
        damage = amount if ruled else through_defences(game, target, amount, use.types)
        if amount and not damage:
            _tell_unaffected(game, use, target)
            return
        kind = f"{use.power.type} " if use.power.type else ""
        deed = f"deals {damage} {kind}damage to {game.name(target)}"
        self._tell(game, "power.hurt", deed, Cue("damage", (target,), amount=damage))
        if damage:
            rules_of(game).hurt(game, use, target, damage)
            conditions.wake(game, target, damage)

    def _mend(self, game: Game, target: str, amount: int) -> None:
        if not self.use.is_ruling and effects.has(game, target, conditions.FESTERING):
            _tell_unaffected(game, self.use, target)
            return
        # Of a secret sheet, the true gain would tell how hurt it was.
        gain = min(amount, wounds_of(game, target)) if has_public_sheet(game, target) else amount
        self._tell(
            game, "power.healed", f"heals {game.name(target)} by {gain}", Cue("heal", (target,), amount=gain)
        )
        rules_of(game).mend(game, self.use, target, amount)

    def _tell(self, game: Game, event: str, deed: str, cue: Cue) -> None:
        use = self.use
        sums = [Sum(self.working, [use.roller] if is_combatant(use.roller) else [])]
        tone: Tone = "ruling" if use.roller == THE_GM else "blow"
        text = f"{_subject(use)} {deed}."
        announce(game, event, text, cue.targets[0], sums=sums, tone=tone, cue=cue, amount=cue.amount)


class Afflict(Step, frozen=True, tag="afflict-by-power"):
    use: Use

    def run(self, game: Game) -> None:
        rules, use = rules_of(game), _still_there(game, self.use)
        power, sheets = use.power, {each: game.need(rules.sheet, each) for each in use.targets}
        targets = [each for each, sheet in sheets.items() if not sheet.is_immune([*use.types, power.effect])]
        for spared in use.without(targets).targets if power.effect else ():
            _tell_unaffected(game, use, spared, f"the effect “{power.effect}”")
        rounds = 0
        if power.duration and targets:
            lasting = Purpose(f"Rounds that {power.name or 'the effect'} lasts")
            rounds = max(dice.roll(power.duration, game.roller(_roller(game, use), lasting)).total, 1)
        for target in targets:
            if conditions.usual_name(power.effect) == DEAD:
                rules.slay(game, use, target)
            else:
                halved = sheets[target].does_resist([power.effect])
                rules.afflict(game, use, target, rounds and max(rounds // 2 if halved else rounds, 1))
                ongoing.begin(game, use, target)


def _still_there(reader: Reader, use: Use) -> Use:
    """Only the GM's own ruling reaches a hidden fighter."""
    rules, by_gm = rules_of(reader), use.who == THE_GM or use.ruled
    return use.without(
        each
        for each in use.targets
        if reader.combatant(each) is None
        or not rules.can_affect(reader, use, each)
        or (reader.hidden(each) and not by_gm and each != use.who)
    )


def _roller(reader: Reader, use: Use) -> str:
    """Dice that concern only hidden fighters must not shift a stream that others see."""
    hidden = use.roller == THE_GM and all(map(reader.hidden, use.targets))
    return use.targets[0] if hidden else use.roller


def _subject(use: Use) -> str:
    return use.power.name or "The GM"


def _spend_budget(game: Game, use: Use) -> Use:
    reach = Purpose(f"Hit dice that {use.power.name or 'the power'} affects")
    rolled = dice.roll(use.power.budget, game.roller(_roller(game, use), reach))
    reached = within_budget(game, use.targets, rolled.total)
    text = f"{use.power.name} reaches {listed(map(game.name, reached)) or 'nobody'}."
    announce(
        game, "power.reached", text, use.who, others=reached, sums=f"{rolled.working} hit dice", tone="roll"
    )
    return replace(use, targets=tuple(reached))


def _cure(game: Game, use: Use, target: str) -> None:
    cured = conditions.usual_name(use.power.cures)
    for effect in effects.on(game, target):
        if conditions.usual_name(effect.name) == cured:
            effects.lift(game, target, effect.name)


def _tell_unaffected(game: Game, use: Use, target: str, by: str = "") -> None:
    by = by or use.power.name or use.power.type or "that"
    announce(game, "power.shrugged-off", f"{game.name(target)} is unaffected by {by}.", target)
