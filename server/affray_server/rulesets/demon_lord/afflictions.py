"""Afflictions: timed effects whose names the rules know. The GM's secret notes are never among them."""

from collections.abc import Set

from affray_protocol.text import counted, fold
from affray_server.engine import Game, Reader
from affray_server.kit import effects
from affray_server.kit.effects import EFFECTS, Effect, folded
from affray_server.rulesets.demon_lord.marks import marked, take_mark
from affray_server.rulesets.demon_lord.reach import BEARING, reach_of, within
from affray_server.rulesets.demon_lord.sheet import INCAPACITATED, MINUTE, OPTIONS, SHEET

ONE_BANE = ("diseased", "fatigued", "impaired", "poisoned")
EXPOSED = ("stunned", "immobilized")  # attackers have 1 boon
SENSELESS = ("unconscious", "asleep")
RIGID = ("paralysed", "held", "petrified")  # common conditions that the game lacks, as is `turned`
DEFENSELESS = (*SENSELESS, *RIGID, "defenseless")
FAILS_PERCEPTION = ("surprised", "stunned", *SENSELESS, "petrified")
FAILS_CHALLENGES = ("surprised", "stunned", *DEFENSELESS)
NO_ACTIONS = ("dazed", *FAILS_CHALLENGES)
NO_MOVES = ("surprised", "stunned", *SENSELESS, *RIGID, "immobilized")
# The compelled act and move as they are told, but never by their own choice.
NO_OWN_ACTIONS = (*NO_ACTIONS, "compelled")
NO_OWN_MOVES = (*NO_MOVES, "compelled")
_OTHERS = ("blinded", "frightened", "slowed", "prone", "grabbed", "charmed", "deafened", "turned")
AFFLICTIONS = tuple(sorted({*ONE_BANE, *NO_OWN_ACTIONS, *NO_OWN_MOVES, *_OTHERS}))


def afflictions_of(reader: Reader, who: str) -> Set[str]:
    names = {folded(effect.name) for effect in reader.get(EFFECTS, who) or ()}
    if (status := reader.need(BEARING, who).status) in INCAPACITATED:
        names |= {"prone", "defenseless" if status == "disabled" else "unconscious"}
    if "paralyzed" in names:
        names.add("paralysed")
    if "asleep" in names:
        names.add("prone")
    return names


def first_of(afflictions: Set[str], among: tuple[str, ...]) -> str:
    return next((name for name in among if name in afflictions), "")


def sources_of(reader: Reader, who: str, name: str) -> list[str]:
    return [each.source for each in _bouts(reader, who, name) if each.source]


def effect_on(reader: Reader, who: str, name: str) -> Effect | None:
    """Its latest bout."""
    return next(iter(_bouts(reader, who, name)), None)


def _bouts(reader: Reader, who: str, name: str) -> list[Effect]:
    return [each for each in reversed(reader.get(EFFECTS, who) or ()) if fold(each.name) == fold(name)]


def speed_of(reader: Reader, who: str) -> int:
    """How many yards one move takes it."""
    speed, afflictions = reader.need(SHEET, who).total("speed"), afflictions_of(reader, who)
    if first_of(afflictions, NO_MOVES):
        return 0
    if "slowed" in afflictions:
        adjusts = effects.modifiers_of(reader.get(EFFECTS, who) or ())
        speed = (speed - sum(by for field, by in adjusts if field == "speed" and by > 0)) // 2
    if "blinded" in afflictions:
        speed = min(speed, 2)
    return max(speed // 2 if "prone" in afflictions else speed, 0)


def no_trigger(reader: Reader, who: str) -> str:
    """Why it cannot use a triggered action, if so."""
    if affliction := first_of(afflictions_of(reader, who), (*NO_OWN_ACTIONS, "turned")):
        return f"You are {affliction}."
    return "You have used this round's triggered action." if marked(reader, who, "triggered") else ""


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
        effect = Effect(
            name, "lifted" if name == "petrified" else "fight-end", adjusts=adjusts, source=source
        )
    else:
        effect = Effect(name, "round-end", max(rounds + game.fighting, 1), adjusts=adjusts, source=source)
    effects.add_bout(game, who, effect, f"{game.name(who)} is {effects.under(game, name)}{lasting(rounds)}.")
    apply_consequences(game, who)


def apply_consequences(game: Game, who: str) -> None:
    """What its afflictions bring about, and leave behind when they are lifted."""
    if effect_on(game, who, "asleep") and not effect_on(game, who, "prone"):
        afflict(game, who, "prone")
    if first_of(afflictions_of(game, who), NO_OWN_ACTIONS):
        take_mark(game, who, "defending")
        loosen_grabs(game)


def lasting(rounds: int | None) -> str:
    if not rounds:
        return "" if rounds is None else " this round"
    return " for a minute" if rounds == MINUTE else f" for {counted(rounds, 'round')}"


def loosen_grabs(game: Game) -> None:
    """A grab ends when the grabber is out of the fight, out of reach, or unable to act."""
    for each in game.combatants():
        for grabber in sources_of(game, each.id, "grabbed"):
            if not _holds_on(game, grabber, each.id):
                effects.lift(game, each.id, "grabbed", grabber)


def _holds_on(reader: Reader, grabber: str, held: str) -> bool:
    able = reader.active(grabber) and not first_of(afflictions_of(reader, grabber), NO_ACTIONS)
    return able and within(reader, grabber, held, reach_of(reader, grabber))
