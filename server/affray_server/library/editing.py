"""The form of a creature, a character or a power that is at no table, and changes to it."""

from collections.abc import Mapping
from typing import Any

from msgspec.structs import replace

from affray_protocol.errors import Refused
from affray_protocol.library import EditEntry, EntryForm
from affray_protocol.prompts import Answer, Field, Number, Text, Value
from affray_server.content.scenarios import RosterEntry
from affray_server.content.sheets import form, form_values, key_of, revised
from affray_server.engine.roster import MAX_NAME
from affray_server.engine.ruleset import Ruleset
from affray_server.library.entries import LoadedEntry, Power, as_entry, from_entry, lists_of, of_power, one


def edit(ruleset: Ruleset[Any], ask: EditEntry) -> EntryForm:
    if ask.entry.sort == "encounter":
        raise Refused("An encounter has no form. Edit its members one by one.")
    loaded = from_entry(ruleset, ask.entry)
    values: dict[str, Value] = {
        key_of(id): "" if value is None else value for id, value in ask.values.items()
    }
    if loaded.power:
        edited = _edit_power(ruleset, loaded.power, values)
    else:
        edited = _edit_sheet(loaded, values, from_entry(ruleset, ask.give).power if ask.give else None)
    return replace(edited, entry=replace(edited.entry, id=ask.entry.id, revision=ask.entry.revision))


def _edit_power(ruleset: Ruleset[Any], old: Power, values: Mapping[str, Value]) -> EntryForm:
    new = old._replace(value=revised(old.value, values))
    if not new.name:
        raise Refused("Name may not be empty.")
    present = form_values(new.value)
    given = {field.id: present[field.id] for field in new.within.form}
    command = Answer("power", {"entry": f"new {new.within.noun}", **given})
    return EntryForm(as_entry(of_power(ruleset, new)), _fields(new.value, running=False), command=command)


def _edit_sheet(loaded: LoadedEntry, values: dict[str, Value], gift: Power | None) -> EntryForm:
    ruleset, ((entry, sheet),) = loaded.ruleset, loaded.lineup
    if "name" in values:
        name = revised(RosterEntry(entry.name, entry.side), {"name": values.pop("name")}).name
        entry = entry if name == entry.name else replace(entry, name=name, one_of="")
    sheet = revised(sheet, values)
    if "position" in values:
        entry = replace(entry, place="")
    if gift:
        sheet = revised(sheet, {gift.within.field: (*getattr(sheet, gift.within.field), gift.value)})
    powers = tuple(
        as_entry(of_power(ruleset, Power(within, each)))
        for within in lists_of(ruleset)
        for each in getattr(sheet, within.field)
    )
    new = one(ruleset, entry, sheet)
    # What play fills in is part of a character, such as experience, and noise on a creature.
    fields = (
        Text("name", "Name", MAX_NAME, value=entry.name),
        *_fields(sheet, running=new.sort == "character"),
    )
    return EntryForm(as_entry(new), fields, powers)


def _fields(value: Any, *, running: bool) -> tuple[Field, ...]:
    """A sheet's own form starts its optional numbers empty."""
    return tuple(
        replace(each, value=getattr(value, each.id)) if isinstance(each, Number) else each
        for each in form(value, running=running)
    )
