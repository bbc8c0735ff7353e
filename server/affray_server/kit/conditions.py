"""The conditions that mean the same in every game that does not define them itself. Each acts at once."""

from affray_protocol.text import fold
from affray_server.engine import COMBATANT, Game, Reader
from affray_server.kit import effects
from affray_server.kit.telling import announce

ASLEEP, STUNNED, CHARMED, BLINDED = "asleep", "stunned", "charmed", "blinded"
HELPLESS = (ASLEEP, "paralysed", "paralyzed", "held", "petrified", STUNNED)  # no action, and no morale check
AFRAID = ("frightened", "turned")  # nothing but retreat
FESTERING = "festering"  # no power heals it
SLOWED, LAGGING = "slowed", "lagging"  # the slowed lag in every other round, and then make no attack
NAMES = (*HELPLESS, *AFRAID, CHARMED, BLINDED, FESTERING, SLOWED, LAGGING)
RESTRAINING = (*HELPLESS, *AFRAID, LAGGING, CHARMED)  # those that may cost an attack, the worst first
BLIND_PENALTY = -4  # to attack

# What people write on a sheet, such as in a list of immunities, and the condition that they mean.
_SYNONYMS = {
    "paralyzed": "paralysed",
    "paralysis": "paralysed",
    "sleep": ASLEEP,
    "charm": CHARMED,
    "hold": "held",
    "fear": "frightened",
    "petrification": "petrified",
    "blindness": BLINDED,
}


def usual_name(name: str, *, keep_case: bool = False) -> str:
    """A condition or a damage type in lower case and in British spelling, so that two can be compared."""
    folded = fold(name)
    return _SYNONYMS.get(folded, name if keep_case and folded not in NAMES else folded)


def first_of(reader: Reader, who: str, names: tuple[str, ...]) -> str:
    """The first of these that it is under; empty if none."""
    if not (under := effects.on(reader, who)):
        return ""
    borne = [effects.folded(effect.name) for effect in under]
    return next((name for name in names if effects.folded(name) in borne), "")


def helpless(reader: Reader, who: str) -> str:
    return first_of(reader, who, HELPLESS)


def afraid(reader: Reader, who: str) -> str:
    return first_of(reader, who, AFRAID)


def restraint(reader: Reader, who: str, target: str = "") -> str:
    """The condition that keeps it from attacking `target` or, without one, any of its foes."""
    if name := first_of(reader, who, RESTRAINING):
        return name if name != CHARMED or _spares(reader, who, target) else ""
    return ""


def _spares(reader: Reader, who: str, target: str) -> bool:
    """The charmed spare their charmer's side or, if no charmer is known, every side."""
    sources = (each.source for each in effects.on(reader, who) if fold(each.name) == CHARMED)
    if not (sides := {charmer.side for source in sources if (charmer := reader.combatant(source))}):
        return True
    aimed_at = [reader.get(COMBATANT, target)] if target else reader.foes(who)
    return all(each and each.side in sides for each in aimed_at)


def attack_modifier(reader: Reader, who: str) -> int:
    return BLIND_PENALTY if effects.has(reader, who, BLINDED) else 0


def wake(game: Game, who: str, damage: int) -> None:
    if damage > 0:
        effects.lift(game, who, ASLEEP)


def lose_action(game: Game, event: str, who: str, condition: str) -> None:
    """A condition that the GM keeps secret goes unnamed."""
    known = any(fold(each.name) == fold(condition) and not each.secret for each in effects.on(game, who))
    announce(game, event, f"{game.name(who)} loses the action{f': {condition}' * known}.", who)
