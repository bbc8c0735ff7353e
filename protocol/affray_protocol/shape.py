"""The base of everything on the wire."""

from msgspec import Struct


class Shape(Struct, frozen=True, omit_defaults=True):
    """Immutable, and sent without its empty fields.

    Every default is empty (0, "", false, none, no items), so a client needs no table of defaults.
    """
