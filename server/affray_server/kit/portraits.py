"""Parts of a card that should look the same in every game."""

from collections.abc import Mapping

from affray_protocol.views import Meter, Stat, Tag
from affray_server.engine import WayOut

FALLEN = "fallen"  # the state of an empty meter. A tag says whether that means dead.
_STATES = ("unhurt", "wounded", "badly wounded", FALLEN)


def alarm(left: int, most: int) -> int:
    """One step each for any loss, for half, and for all."""
    return (left < most) + (left * 2 <= most) + (left <= 0)


def hit_points(left: int, most: int) -> Meter:
    level = alarm(left, most)
    return Meter("Hit points", left, most, state=_STATES[level], alarm=level)


def stats(values: Mapping[str, object]) -> tuple[Stat, ...]:
    """By label. What is empty or 0 is left off the card, so give a 0 that matters as text."""
    return tuple(Stat(label, str(value)) for label, value in values.items() if value)


def tags(holds: Mapping[str, object]) -> tuple[Tag, ...]:
    """Those that hold."""
    return tuple(Tag(label) for label, value in holds.items() if value)


def way_out(status: str) -> WayOut:
    """For a game in which the only ways to leave a fight standing are "fled" and "surrendered"."""
    return WayOut(status, down=status not in ("fled", "surrendered"))


def nickname(name: str) -> tuple[Tag, ...]:
    return (Tag(f"“{name}”", "A nickname."),) if name else ()
