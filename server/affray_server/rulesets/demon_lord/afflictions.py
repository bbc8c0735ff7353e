"""Afflictions: timed effects whose names the rules know. The GM's secret notes are never among them."""

from collections.abc import Set

from affray_protocol.text import counted, fold
from affray_server.engine import Game, Reader
from affray_server.kit import effects
from affray_server.kit.effects import EFFECTS, Effect
from affray_server.rulesets.demon_lord.reach import BEARING, reach_of, within
from affray_server.rulesets.demon_lord.sheet import INCAPACITATED, MINUTE, OPTIONS

ONE_BANE = ("diseased", "fatigued", "impaired", "poisoned")
EXPOSED = ("stunned", "immobilized", "blinded")  # attackers have 1 boon
DEFENSELESS = ("defenseless", "unconscious", "asleep")
FAILS_CHALLENGES = ("surprised", "stunned", *DEFENSELESS)
NO_ACTIONS = ("dazed", *FAILS_CHALLENGES)
NO_MOVES = ("surprised", "stunned", "unconscious", "asleep", "immobilized")
_OTHERS = ("frightened", "slowed", "prone", "grabbed", "charmed", "compelled", "deafened")
AFFLICTIONS = tuple(sorted({*ONE_BANE, *EXPOSED, *NO_ACTIONS, *NO_MOVES, *_OTHERS}))


def afflictions_of(reader: Reader, who: str) -> Set[str]:
    names = {effect.name.lower() for effect in reader.get(EFFECTS, who) or ()}
    if reader.need(BEARING, who).status in INCAPACITATED:
        names |= {"prone", "defenseless"}
    return names


def first_of(afflictions: Set[str], among: tuple[str, ...]) -> str:
    return next((name for name in among if name in afflictions), "")


def source_of(reader: Reader, who: str, name: str) -> str:
    effect = effect_on(reader, who, name)
    return effect.source if effect else ""


def effect_on(reader: Reader, who: str, name: str) -> Effect | None:
    return next((each for each in reader.get(EFFECTS, who) or () if fold(each.name) == fold(name)), None)


def speed_under(speed: int, afflictions: Set[str]) -> int:
    if first_of(afflictions, NO_MOVES):
        return 0
    speed = max(speed // 2 if "slowed" in afflictions else speed, 0)
    return min(speed, 2) if "blinded" in afflictions else speed


def slowed_by(reader: Reader, who: str) -> str:
    """The affliction that forbids it a fast turn, if any."""
    older = reader.need(OPTIONS).frightened == "older"
    return first_of(afflictions_of(reader, who), ("slowed", "frightened") if older else ("slowed",))


def afflict(
    game: Game,
    who: str,
    name: str,
    rounds: int | None = None,
    source: str = "",
    adjusts: tuple[tuple[str, int], ...] = (),
) -> None:
    """`rounds` are those after this one, and None is the whole fight. A longer bout is never cut short."""
    if rounds is None:
        effect = Effect(name, adjusts=adjusts, source=source)
    else:
        effect = Effect(name, "round-end", rounds + 1, adjusts=adjusts, source=source)
    old = effect_on(game, who, name)
    if old and _outlasts(old, effect):
        effect = Effect(name, old.until, old.count, adjusts=adjusts or old.adjusts, source=source)
    effects.begin(game, who, effect, f"{game.name(who)} is {effects.under(game, name)}{lasting(rounds)}.")


def lasting(rounds: int | None) -> str:
    if not rounds:
        return "" if rounds is None else " this round"
    return " for a minute" if rounds == MINUTE else f" for {counted(rounds, 'round')}"


def _outlasts(old: Effect, new: Effect) -> bool:
    if old.until == new.until == "round-end":
        return old.count > new.count
    return old.until in ("fight-end", "lifted")


def loosen_grabs(game: Game) -> None:
    """A grab ends when the grabber is out of the fight, or out of reach."""
    for each in game.combatants():
        grabber = source_of(game, each.id, "grabbed") if game.get(EFFECTS, each.id) else ""
        if grabber and not (game.active(grabber) and within(game, grabber, each.id, reach_of(game, grabber))):
            effects.lift(game, each.id, "grabbed")
