"""Who a question is put to: a combatant by its id, the GM, or a seat."""

THE_GM = ""  # the actor of a question to the GM
_SEAT = "seat:"


def to_seat(seat: str) -> str:
    """The actor of a question to a player who may have no combatant yet."""
    return _SEAT + seat


def seat_asked(actor: str) -> str:
    return actor.removeprefix(_SEAT) if actor.startswith(_SEAT) else ""


def is_combatant(actor: str) -> bool:
    return actor != THE_GM and not actor.startswith(_SEAT)
