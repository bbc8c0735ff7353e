"""Modifiers: what effects add to the numbers of a sheet. They are never written into it.

A stored sheet holds the base values. Rules read and write the values in force, and the engine converts.
"""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, TypeVar

from msgspec import Struct
from msgspec.structs import replace

from affray_server.engine.facts import Kind
from affray_server.engine.sheet_fields import sheet_fields

S = TypeVar("S", bound=Struct)
Modifier = tuple[str, int]  # a field of the sheet, and what is added to it

# The kinds of fact that modify their subject's sheet, each with the modifiers that one of its values holds.
MODIFYING: dict[Kind[Any], Callable[[Any], Iterable[Modifier]]] = {}


def with_modifiers(base: S, modifiers: Iterable[Modifier]) -> S:
    """The values in force. Penalties stop at 0, unless the field allows less."""
    totals: dict[str, int] = {}
    for field, by in modifiers:
        totals[field] = totals.get(field, 0) + by
    values = {}
    for field, total in totals.items():
        own, least = getattr(base, field), sheet_fields(type(base))[field].least
        values[field] = own + total if least is None else max(own + total, min(own, least, 0))
    return replace(base, **values)


def rebased(base: S, modifiers: Sequence[Modifier], written: S) -> S:
    """The new base sheet, once a rule has `written` other values in force."""
    before = with_modifiers(base, modifiers)
    changes = {field: getattr(written, field) - getattr(before, field) for field, _ in modifiers}
    return replace(written, **{field: getattr(base, field) + by for field, by in changes.items()})
