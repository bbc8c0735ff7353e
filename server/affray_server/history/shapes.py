"""The shapes of all that is stored, so that a test can tell when one has changed without an upgrade."""

from collections.abc import Iterator
from typing import Any

from msgspec import inspect

from affray_server.engine.facts import KINDS
from affray_server.engine.game import all_steps
from affray_server.engine.ruleset import Ruleset
from affray_server.history.upgrades import Version, current_version, upgrades_between

# A JSON object: the `version`, and the shapes of the `facts` by kind and of the `steps` by tag. A shape is
# a list of what a value may be: a type's name, one of a Literal's values, or an object for a collection.
Shapes = dict[str, Any]
Shape = list[Any]


def stored_shapes(ruleset: Ruleset[Any]) -> Shapes:
    """Keep them with each release. They include the engine's and the kit's, but no other ruleset's."""

    def is_ours(name: str) -> bool:
        return name.startswith(f"{ruleset.id}.") or "." not in name

    facts = {name: kind.shape for name, kind in KINDS.items()}
    facts_and_steps = {
        group: {name: _shape(inspect.type_info(types[name])) for name in sorted(types) if is_ours(name)}
        for group, types in (("facts", facts), ("steps", all_steps()))
    }
    return {"version": list(current_version(ruleset)), **facts_and_steps}


def missing_upgrades(ruleset: Ruleset[Any], released: Shapes) -> Iterator[str]:
    """What that release stored, today's types cannot hold as it is, and no upgrade since then mentions."""
    today = stored_shapes(ruleset)
    upgrades = upgrades_between(ruleset, Version(*released["version"]), current_version(ruleset))
    # The format upgrades every sheet, whatever its fields, so that excuses no change to one.
    own = [each for each in upgrades if each in ruleset.upgrades]
    for group in ("facts", "steps"):
        for name, shape in released[group].items():
            if not any(name in getattr(each, group) for each in (own if "." in name else upgrades)):
                yield from (
                    _losses(name, shape, today[group][name]) if name in today[group] else [f"{name} is gone"]
                )


def _shape(info: inspect.Type, within: tuple[type, ...] = ()) -> Shape:
    match info:
        case inspect.Metadata():
            return _shape(info.type, within)
        case inspect.UnionType():
            return [each for member in info.types for each in _shape(member, within)]
        case inspect.LiteralType():
            return [f"{type(each).__name__} {each}" for each in info.values]
        case inspect.EnumType():
            return [f"{type(each.value).__name__} {each.value}" for each in info.cls]
        case inspect.CollectionType():
            return [{"each": _shape(info.item_type, within)}]
        case inspect.DictType():
            return [{"keys": _shape(info.key_type, within), "values": _shape(info.value_type, within)}]
        case inspect.TupleType():
            return [{"fields": {str(n): _shape(each, within) for n, each in enumerate(info.item_types)}}]
        case inspect.StructType() | inspect.NamedTupleType() if info.cls not in within:
            by_place = isinstance(info, inspect.NamedTupleType) or info.array_like
            named = {str(n) if by_place else each.encode_name: each for n, each in enumerate(info.fields)}
            fields = {name: _shape(each.type, (*within, info.cls)) for name, each in named.items()}
            return [
                {"fields": fields, "optional": [name for name, each in named.items() if not each.required]}
            ]
    return [type(info).__name__.removesuffix("Type").lower()]


def _losses(place: str, old: Shape, new: Shape) -> Iterator[str]:
    for member in old:
        if isinstance(member, str):
            if member not in new and member.partition(" ")[0] not in new:
                yield f"{place} can no longer be {member}"
        else:
            alike = [each for each in new if isinstance(each, dict) and next(iter(member)) in each]
            losses = [list(_losses_within(place, member, each)) for each in alike]
            yield from min(losses, key=len, default=[f"{place} has another type"])


def _losses_within(place: str, old: dict[str, Any], new: dict[str, Any]) -> Iterator[str]:
    if "fields" not in old:
        for part in old:
            yield from _losses(place, old[part], new[part])
        return
    for name, shape in old["fields"].items():
        if name in new["fields"]:
            yield from _losses(f"{place}.{name}", shape, new["fields"][name])
        else:
            yield f"{place}.{name} is gone"
    for name in new["fields"]:
        if name not in old["fields"] and name not in new.get("optional", ()):
            yield f"{place}.{name} is new, and has no default"
