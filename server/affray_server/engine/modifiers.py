"""Modifiers: what effects add to the numbers of a sheet. They are never written into it.

A stored sheet holds the base values. Rules read and write the values in force, and the engine converts.
"""

from collections.abc import Callable, Iterable
from typing import Any, TypeVar

from msgspec import Struct
from msgspec.structs import replace

from affray_server.engine.facts import Kind

S = TypeVar("S", bound=Struct)
Modifier = tuple[str, int]  # a field of the sheet, and what is added to it

# The kinds of fact that modify their subject's sheet, each with the modifiers that one of its values holds.
MODIFYING: dict[Kind[Any], Callable[[Any], Iterable[Modifier]]] = {}


def with_modifiers(sheet: S, modifiers: Iterable[Modifier]) -> S:
    for field, by in modifiers:
        sheet = replace(sheet, **{field: getattr(sheet, field) + by})
    return sheet


def without_modifiers(sheet: S, modifiers: Iterable[Modifier]) -> S:
    return with_modifiers(sheet, ((field, -by) for field, by in modifiers))
