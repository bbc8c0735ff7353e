"""What a table offers the builder by itself: its own library, its game's bestiary and its party."""

import re
from collections.abc import Iterator
from functools import cache, lru_cache
from typing import Any

from msgspec.structs import replace

from affray_protocol.errors import Refused
from affray_protocol.library import NEW, PARTY, EntryRead
from affray_protocol.prompts import Option
from affray_protocol.text import fold
from affray_server import dice
from affray_server.commands.library import LIBRARY, LibraryEntry
from affray_server.content.bestiary import monster_named, monsters
from affray_server.content.conversion import converter_of
from affray_server.content.scenarios import RosterEntry
from affray_server.content.sheets import revised
from affray_server.engine.kinds import GLIMPSE, TITLE
from affray_server.engine.reader import Reader
from affray_server.engine.roster import MAX_NAME, monster_sides, party_sides
from affray_server.engine.ruleset import Ruleset
from affray_server.engine.sheet_fields import sheet_fields
from affray_server.library.entries import (
    GOES_IN,
    LoadedEntry,
    as_entry,
    list_named,
    lists_of,
    one,
    read_encounter,
    read_power,
)
from affray_server.library.storing import listing_of
from affray_server.store.library import Listing

GONE = "That is not in the library any more."
_SCENARIO = re.compile(
    r'^[ \t]*(\[\[\s*combatants|ruleset"?\s*[=:])|"combatants"\s*:', re.IGNORECASE | re.MULTILINE
)


def table_listings(reader: Reader, ruleset: Ruleset[Any]) -> Iterator[Listing]:
    for key, entry in reader.all(LIBRARY).items():
        yield _table_listing(ruleset, key, entry)
    for row in ruleset.encounter_table(reader):
        yield Listing(f"game:{row.name}", ruleset.id, "encounter", row.name, None, "", row.summary)


@lru_cache(maxsize=1024)
def _table_listing(ruleset: Ruleset[Any], key: str, entry: LibraryEntry) -> Listing:
    try:
        return listing_of(_from_table(ruleset, entry), f"table:{key}")
    except Refused as error:
        return Listing(f"table:{key}", ruleset.id, entry.sort, entry.name, None, "", str(error))


def _from_table(ruleset: Ruleset[Any], entry: LibraryEntry) -> LoadedEntry:
    with dice.as_stored():
        loaded = read_encounter(entry.file, ruleset.id, entry.name)
    return loaded if entry.sort == "encounter" else one(ruleset, *loaded.lineup[0])


@cache
def bestiary_listings(ruleset: Ruleset[Any]) -> list[Listing]:
    return [
        Listing(f"bestiary:{name}", ruleset.id, "creature", name, int(rating), label, summary)
        for name, _, rating, label, summary, _ in monsters(ruleset)
    ]


@cache
def blanks(ruleset: Ruleset[Any]) -> tuple[Option, ...]:
    """Powers come first."""
    lists = sorted(lists_of(ruleset), key=lambda each: each.field != "powers")
    return tuple(Option(f"{NEW}{each.field}", each.noun.capitalize()) for each in lists)


def read_at_table(reader: Reader, ruleset: Ruleset[Any], id: str) -> LoadedEntry:
    source, _, key = id.partition(":")
    if id == PARTY:
        return _party(reader, ruleset)
    if id.startswith(NEW):
        return _blank(ruleset, key)
    if source == "bestiary":
        monster = monster_named(ruleset, key)
        return one(ruleset, RosterEntry(monster.name, "Foes"), monster.sheet)
    if source == "table" and (entry := reader.get(LIBRARY, key)):
        return _from_table(ruleset, entry)
    for row in ruleset.encounter_table(reader) if source == "game" else ():
        if row.name == key:
            side = _monsters_side(reader)
            lineup = [(RosterEntry(name, side, count=count), sheet) for name, count, sheet in row.creatures]
            return LoadedEntry(ruleset, "encounter", row.name, lineup)
    raise Refused(GONE)


def as_read(reader: Reader, loaded: LoadedEntry, id: str, revision: str = "") -> EntryRead:
    entry, (source, _, key) = as_entry(_on_its_side(reader, loaded), id, revision), id.partition(":")
    if source == "bestiary":  # as it was printed, which the converted sheet may not say
        rating = monster_named(loaded.ruleset, key).rating_label
        entry = replace(entry, members=(replace(entry.members[0], rating=rating),))
    return EntryRead(
        entry, ("When you bring it in, its field replaces the table's.",) * ("field" in loaded.rest)
    )


def _on_its_side(reader: Reader, loaded: LoadedEntry) -> LoadedEntry:
    """A creature joins this table's monsters, and a character its party."""
    if loaded.sort not in ("creature", "character"):
        return loaded
    ((entry, sheet),) = loaded.lineup
    side = _monsters_side(reader) if loaded.sort == "creature" else min(party_sides(reader), default="Party")
    return loaded._replace(lineup=[(replace(entry, side=side), sheet)])


def _monsters_side(reader: Reader) -> str:
    taken = set(map(fold, party_sides(reader)))
    return next(
        side for side in (*monster_sides(reader), "Foes", "Monsters", "Others") if fold(side) not in taken
    )


def _party(reader: Reader, ruleset: Ruleset[Any]) -> LoadedEntry:
    """Rested, but not as new: a character keeps its experience and its scars."""
    lineup = [
        (RosterEntry(each.name, each.side), ruleset.rest(reader.base_sheet(each.id)))
        for each in reader.combatants()
        if not reader.need(GLIMPSE, each.id).npc
    ]
    if not (living := [each for each in lineup if not ruleset.portrait(each[1]).out]):
        raise Refused("There is no living character at this table. Make one first.")
    return LoadedEntry(ruleset, "encounter", reader.need(TITLE)[:MAX_NAME], living)


def _blank(ruleset: Ruleset[Any], what: str) -> LoadedEntry:
    if what == "creature":
        return one(
            ruleset, RosterEntry("New creature", "Foes"), revised(ruleset.example, ruleset.monster_marks)
        )
    if what == "character":
        return one(ruleset, RosterEntry("New character", "Party"), ruleset.example)
    within = list_named(ruleset, what)
    # What has no default is taken from one that the game's example has, such as a weapon's damage.
    examples = getattr(ruleset.example, within.field)
    required = [each.name for each in sheet_fields(within.shape).values() if each.required]
    values = {name: getattr(examples[0], name) if examples else "1" for name in required}
    return read_power(ruleset, values | {within.form[0].id: f"New {within.noun}", GOES_IN: within.field})


def read_pasted(reader: Reader, ruleset: Ruleset[Any], text: str) -> EntryRead:
    if _SCENARIO.search(text):
        return EntryRead(as_entry(read_encounter(text, ruleset.id)))
    converter = converter_of(ruleset)
    if len(text) > (most := converter.most_characters):
        raise Refused(f"Paste up to {most:,} characters at once, and this is {len(text):,}.")
    found = converter.convert_alone(text)
    if not found.ready:
        raise Refused("\n".join(["No monster is complete.", *found.remarks[:3]]))
    for each in found.ready:
        if str(each.copies) != str(each.usual_count):
            found.remark(each.line, each.name, assumed=[f"{each.usual_count} of them, for {each.copies}."])
    remarks = (found.summary, *found.remarks) if found.remarks else ()
    return EntryRead(
        as_entry(LoadedEntry(ruleset, "encounter", "", found.lineup(_monsters_side(reader)))), remarks
    )
