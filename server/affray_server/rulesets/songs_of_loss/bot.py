"""The bot: shoot from afar, draw steel up close, and try the Exploits that are worth their risk."""

from collections.abc import Iterator
from random import Random

from msgspec.structs import replace

from affray_protocol.prompts import Answer, Value
from affray_protocol.requests import Suggestion
from affray_server.engine import Sight
from affray_server.kit import conditions, effects, powers, seeking
from affray_server.kit.forms import NO_FOE
from affray_server.kit.positions import distance, ranges_count, walled_off
from affray_server.rulesets.songs_of_loss import blows, deeds, using
from affray_server.rulesets.songs_of_loss.blows import Attack, Blow
from affray_server.rulesets.songs_of_loss.exploits import Exploits
from affray_server.rulesets.songs_of_loss.points import purse_of
from affray_server.rulesets.songs_of_loss.previews import prospect
from affray_server.rulesets.songs_of_loss.sheet import (
    BARE_HANDS,
    HENCHMAN,
    HENCHMAN_HEALTH,
    REACH,
    SHEET,
    Power,
    Weapon,
)
from affray_server.rulesets.songs_of_loss.trials import hindrances

USUAL_ARMOUR = 6  # guessed, of a sheet that it cannot see
WHIM = 0.05  # how often it tries a called shot regardless, so that no armour makes a fight endless
HOPELESS, SAFE = 0.05, 0.8  # chances of a defence
BRIEF_FEAR = 3  # rounds: it waits so long for its nerve to return, and else flees


def intend(sight: Sight, who: str, rng: Random) -> Suggestion:
    if not (target := _choose_target(sight, who, "", rng)):
        return Suggestion(Answer("wait"), NO_FOE)
    if hindrances(sight, who):
        return Suggestion(Answer("stand"), "Every test is harder until you do.")
    if fear := conditions.afraid(sight, who):
        return Suggestion(Answer("withdraw", {"target": target}), f"It is {fear}.")
    if _best_power(sight, who, target):
        return Suggestion(Answer("use"), "A power does more than a blow.")
    weapon = sight.need(SHEET, who).weapon
    action = "attack" if weapon else "unarmed"
    if not blows.can_reach(sight, who, target, weapon or BARE_HANDS):
        action = "close"
    return Suggestion(Answer(action, {"target": target}), f"Nobody is nearer than {sight.name(target)}.")


def act(sight: Sight, who: str, intended: str, rng: Random) -> Suggestion:
    if hindrances(sight, who):
        return Suggestion(Answer("stand"), "Every test is harder until you do.")
    if fear := conditions.afraid(sight, who):
        return Suggestion(_retreat(sight, who, rng), f"It is {fear}.")
    if condition := conditions.restraint(sight, who):
        return Suggestion(Answer("pass"), f"It is {condition}.")
    target = _choose_target(sight, who, intended, rng)
    if errand := seeking.errand(sight, who, target):
        return errand.answer("go")
    if not target:
        return Suggestion(Answer("pass"), NO_FOE)
    if power := _best_power(sight, who, target):
        return power.suggestion(sight)
    sheet, weapon = sight.need(SHEET, who), _best_weapon(sight, who, target)
    if weapon not in (BARE_HANDS, sheet.weapon):
        action = "pickup" if sheet.has_dropped(weapon) else "draw"
        return Suggestion(Answer(action, {"weapon": weapon.name}), f"The {weapon.name} suits this distance.")
    if not blows.can_reach(sight, who, target, weapon):
        return Suggestion(Answer("close", {"target": target}), f"{sight.name(target)} is out of reach.")
    plain = Attack(who, target, weapon, far=blows.is_far(sight, who, target, weapon))
    if rng.random() < WHIM:
        called = replace(plain, exploits=Exploits(("called",)))
        if blows.attack_trial(sight, called).chance:
            return Suggestion(_answer(called), "A gamble on a gap in the armour.")
    best = max(_attacks(sight, plain), key=lambda attack: _worth(sight, attack))
    return Suggestion(_answer(best), "It does the most harm for its points.")


def defend(sight: Sight, blow: Blow) -> Suggestion:
    defence = blows.best_defence(sight, blow)
    if defence is None:
        return Suggestion(Answer("take"), "Bare hands would cost 3 points, for a poor chance.")
    sheet = sight.need(SHEET, blow.target)
    shielded = defence.action == "parry" and sheet.shield_reduction
    if blows.defence_trial(sight, blow, defence).chance < HOPELESS and not shielded:
        return Suggestion(Answer("take"), "A defence would almost surely fail, so keep the point.")
    banking = defence._replace(exploits=Exploits(bank=1))
    if sheet.rank != "henchman" and blows.defence_trial(sight, blow, banking).chance >= SAFE:
        return Suggestion(
            Answer(defence.action, {"bank": 1}), "It is safe enough to bank a Free Augmentation."
        )
    return Suggestion(Answer(defence.action), "It is your best defence, for 1 point.")


def _retreat(sight: Sight, who: str, rng: Random) -> Answer:
    if not deeds.is_clear(sight, who):
        return Answer("withdraw", {"target": _choose_target(sight, who, "", rng)})
    fears = (each for each in effects.on(sight, who) if effects.folded(each.name) in conditions.AFRAID)
    lasting = any(each.until in ("fight-end", "lifted") or each.count > BRIEF_FEAR for each in fears)
    return Answer("flee" if lasting else "pass")


def _apart(sight: Sight, who: str, other: str) -> int:
    if not ranges_count(sight, who):
        return REACH
    return max(distance(sight, who, other), REACH + bool(walled_off(sight, who, other)))


def _choose_target(sight: Sight, who: str, intended: str, rng: Random) -> str:
    """One of the nearest foes: the intended one, if it is among them."""
    foes = seeking.within_grasp(sight, who, [foe.id for foe in sight.foes(who)])
    apart = {foe: _apart(sight, who, foe) for foe in foes}
    least = min(apart.values(), default=0)
    nearest = [foe for foe, metres in apart.items() if metres == least]
    return intended if intended in nearest else rng.choice(nearest or [""])


def _best_power(sight: Sight, who: str, target: str) -> powers.Weighed | None:
    """The one that does most for its points, if that is more than an attack on `target` would."""
    if not (entries := using.usable(sight, who)):
        return None
    weapon, best = _best_weapon(sight, who, target), None
    plain = Attack(who, target, weapon, far=blows.is_far(sight, who, target, weapon))
    per_point = _worth(sight, plain) if blows.can_reach(sight, who, target, weapon) else 0
    for each in entries:
        power = using.entry(sight, who, each.name)
        points = _points_paid(sight, who, power.speed)

        def in_range(_: powers.Power, other: str, power: Power = power) -> bool:
            return using.in_range(sight, who, power, other)

        if found := powers.best_use(sight, who, [power], to_beat=per_point * points, in_range=in_range):
            best, per_point = found, found.worth / points
    return best


def _points_paid(sight: Sight, who: str, cost: int) -> int:
    return min(cost, purse_of(sight, who).left) or cost


def _best_weapon(sight: Sight, who: str, target: str) -> Weapon:
    sheet, apart = sight.need(SHEET, who), _apart(sight, who, target)
    biting = [each for each in sheet.weapons if powers.can_harm(sight.get(SHEET, target), each.type)]
    held_first = sorted(biting or sheet.weapons, key=lambda each: (each != sheet.weapon, -each.damage))
    blade = next((each for each in held_first if not each.ranged), None)
    shot = next((each for each in held_first if _can_shoot(sight, Attack(who, target, each))), None)
    if shot and (blade is None or apart > (REACH if shot == sheet.weapon else 2 * sheet.pace)):
        return shot
    if apart > REACH + sheet.pace:  # no need to change weapons yet
        return BARE_HANDS
    return blade or BARE_HANDS


def _can_shoot(sight: Sight, attack: Attack) -> bool:
    who, weapon = attack.attacker, attack.weapon
    if not weapon.ranged or blows.is_spent(sight, who, weapon):
        return False
    friends = {who, *(ally.id for ally in sight.allies(who))}
    safe = friends.isdisjoint(blows.in_blast(sight, attack))
    return safe and blows.can_reach(sight, who, attack.target, weapon)


def _attacks(sight: Sight, plain: Attack) -> Iterator[Attack]:
    who, weapon, sheet = plain.attacker, plain.weapon, sight.need(SHEET, plain.attacker)
    tries = [Exploits(), Exploits(("called",)), Exploits(damage=1), Exploits(("called",), damage=1)]
    if sheet.rank == "character" and sight.get(HENCHMAN, plain.target):
        others = (foe.id for foe in sight.foes(who) if foe.id != plain.target and sight.get(HENCHMAN, foe.id))
        other = next((each for each in others if blows.can_reach(sight, who, each, weapon)), "")
        tries = [Exploits(), Exploits(("fell",))]
        tries += [Exploits(("fell",), further=(other,))] if other and not weapon.once_a_round else []
    for each in tries:
        yield replace(plain, exploits=replace(each, free=min(each.count, sheet.free_augmentations)))


def _worth(sight: Sight, attack: Attack) -> float:
    """The harm to expect, for each point that would really be paid."""
    harm = 0.0
    for blow in blows.blows_of(sight, attack):
        lands, damage, known = prospect(sight, attack, blow)
        if not known and "called" not in blow.feats:
            damage = max(damage - USUAL_ARMOUR, 1)
        harm += lands * (HENCHMAN_HEALTH if blow.fells else damage + _rider_worth(sight, attack, blow.target))
    return blows.attack_trial(sight, attack).chance * harm / _points_paid(sight, attack.attacker, attack.cost)


def _rider_worth(sight: Sight, attack: Attack, target: str) -> float:
    rider = attack.weapon.rider(attack.weapon.name)
    found = rider and powers.best_use(
        sight, attack.attacker, [rider], in_range=lambda _, each: each == target
    )
    return found.worth if found else 0


def _answer(attack: Attack) -> Answer:
    tried = attack.exploits
    values: dict[str, Value] = {
        "target": attack.target,
        "exploits": tried.feats,
        "damage": tried.damage,
        "further": tried.further,
        "free": tried.free,
    }
    action = "unarmed" if attack.weapon is BARE_HANDS else "attack"
    return Answer(action, {field: value for field, value in values.items() if value})
