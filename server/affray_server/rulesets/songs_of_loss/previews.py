"""What an attack or a defence would do, from what its viewer may know."""

from typing import NamedTuple

from affray_protocol.text import listed
from affray_server.dice import odds
from affray_server.engine import Sight
from affray_server.kit import powers
from affray_server.kit.sums import spelled
from affray_server.rulesets.songs_of_loss import blows
from affray_server.rulesets.songs_of_loss.blows import Attack, Blow, Defence
from affray_server.rulesets.songs_of_loss.points import price
from affray_server.rulesets.songs_of_loss.sheet import BARE_HANDS, SHEET
from affray_server.rulesets.songs_of_loss.trials import Trial


class Prospect(NamedTuple):
    """A blow's future, against the best plain defence."""

    lands: float
    damage: float  # the mean, if it lands
    known: bool  # else the target's defence and armour are left out


def prospect(sight: Sight, attack: Attack, blow: Blow) -> Prospect:
    force = blows.force(sight.need(SHEET, attack.attacker), attack.weapon)
    target = sight.get(SHEET, blow.target)
    if target is None:
        return Prospect(1, blows.mean_damage(blow.dice, force), known=False)
    defence = blows.best_defence(sight, blow)
    stopped = blows.protection(target, blow, parried=defence is not None and defence.action == "parry")
    lands = 1 - blows.defence_trial(sight, blow, defence).chance if defence else 1
    return Prospect(lands, blows.mean_taken(target, attack.weapon, blow.dice, force + stopped), known=True)


def of_trial(sight: Sight, test: Trial) -> str:
    return f"{test}: {odds.percent(test.chance)} to succeed." if sight.options.odds else f"{test}."


def of_attack(sight: Sight, attack: Attack) -> list[str]:
    test, coming = blows.attack_trial(sight, attack), blows.blows_of(sight, attack)
    aimed = 1 + len(attack.exploits.further)
    lines = [of_trial(sight, test), *(_of_blow(sight, attack, blow, test) for blow in coming[:aimed])]
    if caught := [sight.name(blow.target) for blow in coming[aimed:]]:
        lines.append(f"The blast also catches {listed(caught)}.")
    if rider := attack.weapon.rider(attack.weapon.name):
        use = powers.Use(attack.attacker, rider, tuple(dict.fromkeys(blow.target for blow in coming)))
        first, *rest = powers.preview_use(sight, use)
        lines += [f"After a hit with {first}", *rest]
    return [*lines, price(sight, attack.attacker, attack.cost)]


def _of_blow(sight: Sight, attack: Attack, blow: Blow, test: Trial) -> str:
    name, force = sight.name(blow.target), blows.force(sight.need(SHEET, attack.attacker), attack.weapon)
    line = f"Fells {name}" if blow.fells else f"{blow.dice}d10{spelled(force)} to {name}"
    if not sight.options.odds:
        return f"{line}."
    lands, damage, known = prospect(sight, attack, blow)
    if not known:
        return (
            f"{line}, unless stopped." if blow.fells else f"{line}: {damage:.1f} on average, before armour."
        )
    expected = "" if blow.fells else f", {test.chance * lands * damage:.1f} damage expected"
    return f"{line}: {odds.percent(test.chance * lands)} to get past the best defence{expected}."


def of_defence(sight: Sight, blow: Blow, defence: Defence | None) -> list[str]:
    if defence is None:
        return [_if_it_lands(sight, blow, parried=False), "Costs nothing."]
    return [
        of_trial(sight, blows.defence_trial(sight, blow, defence)),
        _if_it_lands(sight, blow, parried=defence.action != "dodge"),
        price(sight, blow.target, defence.cost),
    ]


def _if_it_lands(sight: Sight, blow: Blow, *, parried: bool) -> str:
    if blow.fells:
        return "If it lands, you are felled."
    stopped = blows.protection(sight.need(SHEET, blow.target), blow, parried=parried)
    attacker = sight.get(SHEET, blow.attacker)
    if attacker is None:
        return f"If it lands: {blow.dice}d10 + {blow.weapon}{spelled(stopped)}."
    weapon = attacker.weapon_named(blow.weapon) or BARE_HANDS
    terms = blows.force(attacker, weapon) + stopped
    taken = blows.mean_taken(sight.need(SHEET, blow.target), weapon, blow.dice, terms)
    mean = f", {taken:.1f} on average" if sight.options.odds else ""
    return f"If it lands: {blow.dice}d10{spelled(terms)}{mean}."
