"""A creature, a character, a power or an encounter: as the server holds it, and as a client does."""

import json
from collections.abc import Mapping
from functools import lru_cache
from typing import Any, NamedTuple

from msgspec import Struct, to_builtins
from msgspec.structs import asdict, replace

from affray_protocol.errors import Refused
from affray_protocol.library import Entry, Member, Sort
from affray_protocol.text import fold, hint, printable
from affray_server.commands.lineups import Lineup, headcount
from affray_server.content.scenario_writer import toml_value, write_scenario
from affray_server.content.scenarios import RosterEntry, parse_file, read_scenario
from affray_server.content.sheets import as_text, key_of, read_sheet
from affray_server.engine.roster import MAX_COMBATANTS, MAX_NAME
from affray_server.engine.ruleset import Ruleset
from affray_server.engine.sheet_fields import MAX_TEXT
from affray_server.kit.powers.form import EntryList, entry_lists

GOES_IN = "goes_in"  # a power's key for the list of a sheet that takes it
MAX_SUMMARY = 160


class Power(NamedTuple):
    within: EntryList
    value: Struct

    @property
    def name(self) -> str:
        return str(getattr(self.value, self.within.form[0].id))


class LoadedEntry(NamedTuple):
    ruleset: Ruleset[Any]
    sort: Sort
    name: str
    lineup: Lineup
    rest: Mapping[str, Any] = {}  # the scenario's other keys, as plain data, so that none is ever dropped
    power: Power | None = None

    @property
    def id(self) -> str:
        return f"library:{self.ruleset.id}:{self.sort}:{printable(fold(self.name))}"

    @property
    def summary(self) -> str:
        if self.power:
            said = getattr(self.power.value, "summary", "") or as_text(self.power.value)
            text = f"{self.power.within.noun.capitalize()}: {said}"
        elif self.sort == "encounter":
            text = ", ".join(with_count(entry.name, entry.count) for entry, _ in self.lineup)
            text = f"With its field. {text}".strip() if "field" in self.rest else text
        else:
            text = sheet_summary(self.ruleset, self.lineup[0][1])
        return printable(text if len(text) <= MAX_SUMMARY else f"{text[: MAX_SUMMARY - 1]}…")


def with_count(name: str, count: int) -> str:
    return name if count == 1 else f"{name} × {count}"


def sheet_summary(ruleset: Ruleset[Any], sheet: Any) -> str:
    portrait = ruleset.portrait(sheet)
    health = [f"{each.label} {each.max}" for each in portrait.meters[:1] if each.max]
    return " · ".join([*health, *(f"{each.label} {each.value}" for each in portrait.stats)])


def rating_of(ruleset: Ruleset[Any], sheet: Any) -> tuple[int | None, str]:
    """A monster's, rounded down, and in words."""
    rating = ruleset.rating(sheet) if ruleset.portrait(sheet).npc else None
    return (int(rating[1]), f"{rating[0]} {rating[1]:g}") if rating else (None, "")


def one(ruleset: Ruleset[Any], entry: RosterEntry, sheet: Any) -> LoadedEntry:
    """Its sheet says whether it is a creature or a character."""
    sort: Sort = "creature" if ruleset.portrait(sheet).npc else "character"
    return LoadedEntry(ruleset, sort, entry.name, [(replace(entry, count=1), sheet)])


def of_power(ruleset: Ruleset[Any], power: Power) -> LoadedEntry:
    return LoadedEntry(ruleset, "power", power.name, [], power=power)


def lists_of(ruleset: Ruleset[Any]) -> tuple[EntryList, ...]:
    """Those of its sheet that hold powers, spells, weapons and the like."""
    sheet: type[Struct] = ruleset.sheet.shape
    return entry_lists(sheet)


def list_named(ruleset: Ruleset[Any], name: object) -> EntryList:
    lists = {each.field: each for each in lists_of(ruleset)}
    if found := lists.get(key_of(str(name))):
        return found
    raise Refused(f'{GOES_IN} cannot be "{str(name)[:40]}". {hint(str(name), lists)}')


def read_power(ruleset: Ruleset[Any], table: Mapping[str, Any]) -> LoadedEntry:
    goes_in = next((value for key, value in table.items() if key_of(key) == GOES_IN), "powers")
    within = list_named(ruleset, goes_in)
    fields = {key: value for key, value in table.items() if key_of(key) != GOES_IN}
    return of_power(ruleset, Power(within, read_sheet(within.shape, fields, also=(GOES_IN,))))


# Scenario files


def read_encounter(text: str, ruleset: str, name: str = "") -> LoadedEntry:
    scenario = read_scenario(text, ruleset)
    rest = {key_of(key): value for key, value in parse_file(text).items()}
    title = " ".join(str(rest.get("title", "")).split())
    name = name or title[:MAX_NAME].strip()
    dropped = ("ruleset", "combatants", *(["title"] if title == name else []))
    plain = to_builtins({key: value for key, value in rest.items() if key not in dropped})
    return LoadedEntry(scenario.ruleset, "encounter", name, scenario.combatants, plain)


def scenario_text(loaded: LoadedEntry) -> str:
    rest = dict(loaded.rest)
    title = str(rest.pop("title", loaded.name if loaded.sort == "encounter" else ""))
    heading, _, combatants = (
        write_scenario(loaded.ruleset, loaded.lineup, title).rstrip("\n").partition("\n\n")
    )
    return "\n\n".join(filter(None, ["\n".join([heading, *toml_lines(rest)]), combatants])) + "\n"


def toml_lines(table: Mapping[str, Any], within: str = "") -> list[str]:
    """Plain data: first its values, and then its tables, each under a heading that begins with `within`."""
    tables = {key: value for key, value in table.items() if isinstance(value, dict)}
    lines = [_pair(key, value) for key, value in table.items() if key not in tables]
    for key, inner in tables.items():
        lines += ["", f"[{within}{_key(key)}]", *(_pair(*each) for each in inner.items())]
    return lines


def _pair(key: str, value: Any) -> str:
    return f"{_key(key)} = {toml_value(_with_tuples(value))}"


def _key(key: str) -> str:
    return key if key.isascii() and key.isidentifier() else toml_value(key)


def _with_tuples(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _with_tuples(each) for key, each in value.items()}
    return tuple(map(_with_tuples, value)) if isinstance(value, list) else value


# To a client and back


def as_entry(loaded: LoadedEntry, id: str = "", revision: str = "") -> Entry:
    rest = loaded.rest
    if loaded.power:
        rest = {GOES_IN: loaded.power.within.field, **_plain_fields(loaded.power.value)}
    members = tuple(_as_member(loaded.ruleset, *each) for each in loaded.lineup)
    return Entry(loaded.sort, loaded.name, members, json.dumps(rest) if rest else "", id, revision)


def _plain_fields(value: Struct) -> dict[str, Any]:
    return {name: to_builtins(each) for name, each in asdict(value).items()}


def _as_member(ruleset: Ruleset[Any], entry: RosterEntry, sheet: Any) -> Member:
    return Member(
        entry.name,
        entry.side,
        entry.count,
        write_scenario(ruleset, [(entry, sheet)]),
        entry.hidden,
        not ruleset.portrait(sheet).npc,
        rating_of(ruleset, sheet)[1],
        sheet_summary(ruleset, sheet),
    )


def from_entry(ruleset: Ruleset[Any], entry: Entry) -> LoadedEntry:
    """Checks all of it but an encounter's other keys. An encounter may still lack a name and members."""
    if not isinstance(rest := parse_file(entry.rest), dict):
        raise Refused("An entry's rest is a JSON object.")
    if entry.sort == "power":
        return read_power(ruleset, rest)
    lineup = [_from_member(ruleset, each) for each in entry.members]
    if entry.sort == "encounter":
        return LoadedEntry(ruleset, "encounter", " ".join(entry.name.split()), lineup, rest)
    if len(lineup) != 1:
        raise Refused(f"A {entry.sort} has one member, not {len(lineup)}.")
    return one(ruleset, *lineup[0])._replace(lineup=lineup)


def _from_member(ruleset: Ruleset[Any], member: Member) -> tuple[RosterEntry, Any]:
    try:
        old, sheet = _read_member(member.sheet, ruleset.id)
        given = {"name": member.name, "side": member.side, "count": member.count, "hidden": member.hidden}
        checked = read_sheet(RosterEntry, given)
    except Refused as error:
        raise Refused(f"{member.name[:MAX_NAME].strip() or 'A combatant'}: {error}") from None
    new = replace(old, **{key: getattr(checked, key) for key in given})
    return new if new.name == old.name else replace(new, one_of=""), sheet


@lru_cache(maxsize=64)  # a draft comes again with each change to it
def _read_member(text: str, ruleset: str) -> tuple[RosterEntry, Any]:
    lineup = read_scenario(text, ruleset).combatants
    if len(lineup) != 1:
        raise Refused(f"a member's sheet has one combatant, not {len(lineup)}.")
    return lineup[0]


def vetted(loaded: LoadedEntry) -> LoadedEntry:
    """For keeping: it has a name and something in it, and fits a table."""
    most = MAX_TEXT if loaded.power else MAX_NAME
    if not 0 < len(loaded.name) <= most:
        raise Refused(f"Give it a name of up to {most} characters.")
    if loaded.power:
        return loaded
    if not loaded.lineup and "field" not in loaded.rest:
        raise Refused("It has no combatants. Add one first.")
    if (count := headcount(loaded.lineup)) > MAX_COMBATANTS:
        raise Refused(f"That is {count:,} combatants, and a table holds {MAX_COMBATANTS} at most.")
    return loaded if loaded.sort == "encounter" else one(loaded.ruleset, *loaded.lineup[0])
