"""The form that adds, edits or removes one entry of a sheet: a power, a spell, a weapon.

Its fields follow from the sheet's annotations. The menu has those of every kind of entry, so that a line
can be typed, and reads no sheet. `suggest` narrows them to those of the one entry that is chosen.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any, NamedTuple

from msgspec import Struct, inspect
from msgspec.structs import replace

from affray_protocol.answers import checked_values
from affray_protocol.errors import Refused
from affray_protocol.prompts import Action, Answer, Choice, Field, Number, Option, Text, Toggle, Value
from affray_protocol.requests import Previewed
from affray_protocol.text import fold, listed, nearest
from affray_server.commands.control import played
from affray_server.commands.rulings import revise
from affray_server.content.sheets import as_text, blank_form, form_values, read_sheet, revised
from affray_server.engine import GLIMPSE, GM, PLAYERS, Command, Game, Reader, Sight, who_field
from affray_server.engine.kinds import SEAT
from affray_server.engine.sheet_fields import MAX_TEXT, bare_type, sheet_fields
from affray_server.kit.conditions import usual_name
from affray_server.kit.powers import triggers
from affray_server.kit.powers.resolver import DEAD
from affray_server.kit.powers.rules import rules_of
from affray_server.kit.powers.ruling import known_conditions

ENTRY = Text(
    "entry",
    "Entry",
    MAX_TEXT,
    hint="The entry's name. To add one, type its kind too, as in: new power Breath.",
)
REMOVE = Toggle("remove", "Remove", hint="Removes this entry from the sheet.")
_OWN = ("who", ENTRY.id, REMOVE.id)


class EntryList(NamedTuple):
    """A field of the sheet that holds entries."""

    field: str
    noun: str  # for one of them
    shape: type[Struct]
    form: tuple[Field, ...]  # the first is the name

    def name_of(self, entry: Struct) -> str:
        return str(getattr(entry, self.form[0].id))


class Chosen(NamedTuple):
    within: EntryList
    place: int | None = None  # None for a new entry
    name: str = ""


class EditEntry(Command):
    id, label, group = "power", "Edit powers", "Combatants"
    hint = "Adds, changes or removes a power, spell, weapon or similar entry."
    open_to = GM | PLAYERS
    prefill, prefill_from = True, 2

    def barred(self, sight: Sight) -> str:
        """A player can bring any sheet to the table, but only the GM changes one in a fight."""
        return "During a fight, only the GM changes a sheet." if not sight.is_gm and sight.fighting else ""

    def fields(self, sight: Sight) -> Sequence[Field]:
        sheet: type[Struct] = sight.ruleset.sheet.shape
        return [_who(sight), ENTRY, *_any_entrys_fields(sheet), REMOVE]

    def fill(self, sight: Sight, draft: Answer) -> Answer:
        if not draft.text(ENTRY.id):
            return draft
        sheet = sight.base_sheet(draft.text("who"))
        within, place, name = _chosen(sight, draft)
        if place is None:
            present = {field.id: _start(field) for field in within.form} | {within.form[0].id: name}
        else:
            present = form_values(getattr(sheet, within.field)[place])
        return Answer(self.id, {field.id: present[field.id] for field in within.form} | draft.values)

    def narrowed(self, sight: Sight, draft: Answer) -> Sequence[Field]:
        choices = _choices(sight.base_sheet(draft.text("who")))
        options = tuple(
            Option(id, id.capitalize()) if each.place is None else Option(id, id, hint=each.within.noun)
            for id, each in choices.items()
        )
        leading = [_who(sight), Choice(ENTRY.id, ENTRY.label, options)]
        if not draft.text(ENTRY.id):
            return leading
        within, place, _ = _chosen(sight, draft)
        own = [_with_examples(sight, field) for field in within.form]
        return [*leading, *own] if place is None else [*leading, REMOVE, *own]

    def vet(self, action: Action, answer: Answer) -> Answer:
        """The entry's own fields are read as a file's are, once it is known which kind it is."""
        own = [field for field in action.fields if field.id in _OWN]
        given = {id: value for id, value in answer.values.items() if id in _OWN}
        given[ENTRY.id] = given.get(ENTRY.id) or "?"  # refused later, with the sheet's entries named
        return Answer(self.id, answer.values | checked_values(own, given))

    def preview(self, sight: Sight, answer: Answer) -> Previewed:
        chosen, entry, _ = _outcome(sight, answer)
        if entry is None:
            return Previewed((f"Removes the {chosen.within.noun} {chosen.name}.",))
        lines = [as_text(entry)]
        effect, known = getattr(entry, "effect", ""), (*rules_of(sight).conditions, DEAD)
        if effect and usual_name(effect) not in map(usual_name, known):
            lines.append(f"The rules do not know “{effect}”, so it is a label only.")
        if not getattr(entry, "automated", True):
            lines.append("It has no damage, healing or effect, so the GM rules on each use.")
        return Previewed(tuple(lines))

    def run(self, game: Game, answer: Answer) -> None:
        who = answer.text("who")
        (within, place, name), entry, sheet = _outcome(game, answer)
        if sheet == game.base_sheet(who):
            raise Refused(f"That changes nothing about {name}.")
        by = "The GM" if game.by.role == "gm" else game.need(SEAT, game.by.seat).name
        if entry is None:
            text = f"{by} removes {game.name(who)}'s {within.noun} {name}"
        elif place is None:
            text = f"{by} gives {game.name(who)} a new {within.noun}: {as_text(entry)}"
        else:
            text = f"{by} changes {game.name(who)}'s {within.noun} {name} to: {as_text(entry)}"
        if entry and place is not None and not _has_entry(sheet, name):
            triggers.rename(game, who, name, within.name_of(entry))
        revise(game, who, sheet, f"{text.rstrip('.')}.")


def _who(sight: Sight) -> Choice:
    """A monster that a player has been handed stays the GM's to change."""
    return who_field(each for each in played(sight) if sight.is_gm or not sight.need(GLIMPSE, each.id).npc)


@cache
def entry_lists(sheet: type[Struct]) -> tuple[EntryList, ...]:
    found = []
    for field in sheet_fields(sheet).values():
        item = bare_type(field.shape.item_type) if isinstance(field.shape, inspect.VarTupleType) else None
        if isinstance(item, inspect.StructType):
            form = tuple(each for each in blank_form(item.cls) if each.id not in _OWN)
            found.append(EntryList(field.name, field.label.lower().removesuffix("s"), item.cls, form))
    return tuple(found)


@cache
def _any_entrys_fields(sheet: type[Struct]) -> tuple[Field, ...]:
    """All empty and optional. One that two kinds of entry take differently is a text."""
    merged: dict[str, Field] = {}
    for field in (field for each in entry_lists(sheet) for field in each.form):
        blank, known = _emptied(field), merged.get(field.id)
        if known is None:
            merged[field.id] = blank
        elif type(known) is not type(blank) or (isinstance(known, Choice) and known != blank):
            merged[field.id] = Text(field.id, field.label, MAX_TEXT, optional=True)
        elif not known.hint:
            merged[field.id] = replace(known, hint=blank.hint)
    return tuple(merged.values())


def _emptied(field: Field) -> Field:
    match field:
        case Choice():
            return replace(field, optional=True, value=())
        case Number():
            return replace(field, optional=True, value=None)
        case Text():
            return replace(field, optional=True, value="")
    return replace(field, value=False)


def _start(field: Field) -> Value:
    return next(iter(field.value), None) if isinstance(field, Choice) else field.value


def _with_examples(sight: Sight, field: Field) -> Field:
    examples = {
        "save": rules_of(sight).saves,
        "effect": known_conditions(sight),
        "targets": ("1", "all", "2d8 hd"),
        "area": ("burst 20", "cone 60", "line 60"),
    }
    return replace(field, examples=tuple(examples.get(field.id, ()))) if isinstance(field, Text) else field


def _choices(sheet: Struct) -> dict[str, Chosen]:
    """By what is typed for each. The second of one name is `Claw 2`."""
    lists, choices, seen = entry_lists(type(sheet)), dict[str, Chosen](), Counter[str]()
    new = {f"new {each.noun}": Chosen(each) for each in lists}
    for within in lists:
        for place, entry in enumerate(getattr(sheet, within.field)):
            id = name = within.name_of(entry)
            while fold(id) in seen or fold(id) in new:
                seen[fold(name)] += 1
                id = f"{name} {seen[fold(name)]}"
            seen[fold(id)] += 1
            choices[id] = Chosen(within, place, name)
    return choices | new


def _chosen(reader: Reader, answer: Answer) -> Chosen:
    who, typed = answer.text("who"), answer.text(ENTRY.id)
    choices, words = _choices(reader.base_sheet(who)), typed.split()
    if found := next((each for id, each in choices.items() if fold(id) == fold(typed)), None):
        return found
    for id, each in choices.items():
        length = len(id.split())
        if each.place is None and fold(" ".join(words[:length])) == id:
            return each._replace(name=" ".join(words[length:]))
    if near := nearest(typed, (id for id, each in choices.items() if each.place is not None)):
        raise Refused(f'{reader.name(who)} has no "{typed[:60]}". Did you mean "{near}"?')
    raise Refused(f"Entry: choose {listed(choices, 'or')}.")


def _outcome(reader: Reader, answer: Answer) -> tuple[Chosen, Struct | None, Any]:
    """What is chosen, the entry as it is to be unless it is removed, and the whole base sheet."""
    sheet, chosen = reader.base_sheet(answer.text("who")), _chosen(reader, answer)
    within, place, name = chosen
    entries, entry = list(getattr(sheet, within.field)), None
    if place is None:
        if answer.toggled(REMOVE.id):
            raise Refused(f"Remove: choose an entry that is on the sheet, and not a new {within.noun}.")
        entries.append(entry := read_sheet(within.shape, _values(within, answer.values)))
    elif answer.toggled(REMOVE.id):
        del entries[place]
    else:
        entries[place] = entry = revised(entries[place], _values(within, answer.values))
    sheet = revised(sheet, {within.field: entries})
    if place is not None and not _has_entry(sheet, name):
        sheet = sheet.after_renaming(name, within.name_of(entry) if entry else "")
    return chosen, entry, sheet


def _has_entry(sheet: Struct, name: str) -> bool:
    return any(each.name == name for each in _choices(sheet).values())


def _values(within: EntryList, given: Mapping[str, Value]) -> dict[str, Any]:
    form, values = {field.id: field for field in within.form}, dict[str, Any]()
    for id, value in given.items():
        if isinstance(value, tuple) and len(value) < 2:  # a choice may come as a list
            value = str(value[0]) if value else None
        if id in form:
            empty = value is None and isinstance(form[id], Text)
            values[id] = " ".join(value.splitlines()) if isinstance(value, str) else "" if empty else value
        elif id not in _OWN and value:
            raise Refused(f'A {within.noun} has no field "{id[:60]}". Its fields are {listed(form)}.')
    if not str(values.get(within.form[0].id, "")).strip():
        raise Refused(f"{within.form[0].label} may not be empty.")
    return values
