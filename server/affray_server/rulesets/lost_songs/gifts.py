"""Dice that are pledged to an ally, and where they would do most good."""

from collections.abc import Mapping, Sequence
from itertools import product

from msgspec import Struct

from affray_server.engine import Reader
from affray_server.rulesets.lost_songs.plan import PLAN, Plan, broken_rule, plan_of, tally, target_of, uses
from affray_server.rulesets.lost_songs.pool import PoolDie

MOST_WEIGHED = 5  # gifts; any more go to damage or attack by turns


class Gift(Struct, frozen=True):
    die: PoolDie
    suggested: str
    giver: str = ""


def pledged(reader: Reader, plans: Mapping[str, Plan]) -> dict[str, list[Gift]]:
    """By the ally who is to get them."""
    gifts: dict[str, list[Gift]] = {}
    for who, plan in plans.items():
        for use in uses(plan, "help"):
            given = gifts.setdefault(use.target, [])
            given.append(Gift(PoolDie(f"g{len(given)}", use.face, f"from {reader.name(who)}"), use.aim, who))
    return gifts


def best_placed(declared: Plan, gifts: Sequence[Gift], to_hit: int, *, shield: bool) -> Plan:
    """Each die where its giver wished, and the others so that the attack hits and deals most."""

    def dealt(placed: Plan) -> int:
        dice = tally(declared + placed, shield=shield)
        return sum(dice.damage) + 1 if sum(dice.attack) >= to_hit else 0

    gifts = sorted(gifts, key=lambda gift: -gift.die.face)
    wishes = [
        (gift.suggested,) if gift.suggested else ("damage", "attack")[: 1 + (n < MOST_WEIGHED)]
        for n, gift in enumerate(gifts)
    ]
    return max((_as_wished(declared, gifts, each, shield) for each in product(*wishes)), key=dealt)


def with_help(reader: Reader, who: str, to_hit: int) -> Plan:
    """A revealed plan, as it will be once the help that has been pledged is in its best place."""
    plan, given = plan_of(reader, who), pledged(reader, reader.all(PLAN)).get(who)
    return plan + best_placed(plan, given, to_hit, shield=False) if given else plan


def _as_wished(declared: Plan, gifts: Sequence[Gift], wishes: Sequence[str], shield: bool) -> Plan:
    """A die that may not go where it is wished goes to damage, attack or defence."""
    target, placed = target_of(declared), Plan()
    fallbacks = ("damage", "attack", "defend")
    backers_first = sorted(zip(gifts, wishes, strict=True), key=lambda pair: pair[1] in ("damage", "soak"))
    for gift, wish in backers_first:
        actions = [action for action in (wish, *fallbacks) if target or action not in ("attack", "damage")]
        tries = (gift.die.used(action, target if action == "attack" else "") for action in actions)
        legal = (use for use in tries if not broken_rule((*declared, *placed, use), shield=shield))
        placed += (next(legal, gift.die.used("defend")),)
    return placed
