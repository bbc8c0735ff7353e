"""Library files, in TOML or JSON: [[creatures]], [[characters]], [[powers]] and [[encounters]]."""

import base64
import json
import re
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from affray_protocol.errors import Refused
from affray_protocol.library import Sort
from affray_protocol.text import hint
from affray_server.content.scenario_writer import toml_pairs, toml_value, write_scenario
from affray_server.content.scenarios import parse_file
from affray_server.content.sheets import key_of
from affray_server.engine.plugins import ruleset_named, rulesets
from affray_server.library.entries import (
    GOES_IN,
    LoadedEntry,
    one,
    read_encounter,
    read_power,
    toml_lines,
    vetted,
)

MAX_LIBRARY_FILE = 50_000_000  # bytes
HEADINGS: dict[str, Sort] = {
    "creatures": "creature",
    "characters": "character",
    "powers": "power",
    "encounters": "encounter",
}
FIRST_LINE = "# An Affray library. Add it to one with: affray library import FILE"
_HEADING = re.compile(r"\s*\[\[([^\]]*)\]\]")
_KEY = re.compile(r"""\s*["']?([\w -]+?)["']?\s*=""")


def write_library(entries: Iterable[LoadedEntry], pictures: Mapping[str, bytes] = {}) -> str:
    """`pictures` are the encounters' maps, by id."""
    parts = [FIRST_LINE]
    parts += ("\n".join(_lines(each)) for each in entries)
    if pictures:
        encoded = (f"{id} = '''\n{base64.encodebytes(data).decode()}'''" for id, data in pictures.items())
        parts.append("\n".join(["[pictures]", *encoded]))
    return "\n\n".join(parts) + "\n"


def _lines(loaded: LoadedEntry) -> list[str]:
    lines = [f"[[{loaded.sort}s]]", f"ruleset = {toml_value(loaded.ruleset.id)}"]
    if loaded.power:
        within, value = loaded.power
        return [*lines, f"{GOES_IN} = {toml_value(within.field)}", *toml_pairs(value, brief=True)]
    if loaded.sort == "encounter":
        lines += [f"name = {toml_value(loaded.name)}", *toml_lines(loaded.rest, "encounters.")]
    for combatant in loaded.lineup:
        lines += ["", "[[encounters.combatants]]"] if loaded.sort == "encounter" else []
        lines.append(
            write_scenario(loaded.ruleset, [combatant]).partition("[[combatants]]\n")[2].rstrip("\n")
        )
    return lines


class LibraryFile(NamedTuple):
    entries: list[LoadedEntry]
    pictures: dict[str, bytes]  # by id, which nothing has checked yet


def read_library(text: str, ruleset: str = "") -> LibraryFile:
    """`ruleset` is for entries that name no game. A scenario is one encounter, and a sheet one combatant."""
    if not isinstance(parsed := parse_file(text), dict):
        raise Refused("it should be a table of names and values.")
    top = _keyed(parsed)
    if top.keys() & {"combatants", "field", "commits"}:
        return LibraryFile([_from_scenario(text, top, ruleset)], {})
    pictures = _pictures(top.pop("pictures", {}))
    places, ruleset = _Places(text), top.pop("ruleset", ruleset)
    try:
        ruleset = ruleset and ruleset_named(str(ruleset)).id
    except Refused as error:
        raise Refused(f"{places.of_key('ruleset')}{error}") from None
    found: dict[str, tuple[LoadedEntry, str]] = {}
    for heading, tables in top.items():
        if heading not in HEADINGS:
            raise Refused(f'{places.of_key(heading)}there is no key "{heading}". {hint(heading, HEADINGS)}')
        if not isinstance(tables, list) or not all(isinstance(each, dict) for each in tables):
            raise Refused(f"{places.of_key(heading)}write [[{heading}]], with double brackets, above each.")
        for number, table in enumerate(tables):
            try:
                loaded = vetted(_entry(HEADINGS[heading], table, ruleset))
                if loaded.id in found and found[loaded.id][0] != loaded:
                    raise Refused(f"{found[loaded.id][1]} has the same name. Rename one of them.")
            except Refused as error:
                name = next((f" ({str(v)[:60]})" for key, v in table.items() if key_of(key) == "name"), "")
                line = places.of_entry(heading, number, str(error))
                raise Refused(f"{line}{HEADINGS[heading]} {number + 1}{name}: {error}") from None
            found[loaded.id] = loaded, f"{HEADINGS[heading]} {number + 1}"
    if not found and not text.startswith(FIRST_LINE):  # an empty library's export
        raise Refused("it has no entry. Write [[creatures]], [[characters]], [[powers]] or [[encounters]].")
    return LibraryFile([loaded for loaded, _ in found.values()], pictures)


def _pictures(table: Any) -> dict[str, bytes]:
    try:
        return {id: base64.b64decode(data) for id, data in table.items()}
    except (AttributeError, TypeError, ValueError):
        raise Refused("[pictures] is not as Affray wrote it. Export the library again.") from None


def _keyed(table: Mapping[str, Any]) -> dict[str, Any]:
    keyed: dict[str, Any] = {}
    for key, value in table.items():
        if keyed.setdefault(key_of(key), value) is not value:
            raise Refused(f'"{key_of(key)}" is given twice, spelled differently.')
    return keyed


def _from_scenario(text: str, top: Mapping[str, Any], ruleset: str) -> LoadedEntry:
    try:
        loaded = read_encounter(text, "" if "ruleset" in top else ruleset)
    except Refused as error:
        raise Refused(f"{_Places(text).of_combatant(str(error))}{error}") from None
    if len(loaded.lineup) == 1 and loaded.lineup[0][0].count == 1 and not (loaded.name or loaded.rest):
        return one(loaded.ruleset, *loaded.lineup[0])
    if not loaded.name:
        raise Refused('an encounter needs a name. Add a first line such as: title = "The crypt"')
    return vetted(loaded)


def _entry(sort: Sort, table: Mapping[str, Any], ruleset: object) -> LoadedEntry:
    fields = _keyed(table)
    if not (named := fields.pop("ruleset", ruleset)):
        raise Refused(f'it names no game. Add a line such as: ruleset = "{rulesets()[0].id}"')
    game = ruleset_named(str(named))
    if sort == "power":
        return read_power(game, fields)
    if sort == "encounter":
        name = " ".join(str(fields.pop("name", "")).split())
        return read_encounter(_as_json(fields), game.id, name)
    fields.setdefault("side", "Foes" if sort == "creature" else "Party")
    try:
        ((entry, sheet),) = read_encounter(_as_json({"combatants": [fields]}), game.id).lineup
    except Refused as error:
        raise Refused(re.sub(r"^combatant 1( \(.*?\))?: ", "", str(error))) from None
    if entry.count != 1:
        raise Refused(f"a {sort} has no count. Put several in an encounter.")
    if (loaded := one(game, entry, sheet)).sort != sort:
        marks = ", ".join(f"{key} = {toml_value(value)}" for key, value in game.monster_marks.items())
        mend = f", or give it a value such as {marks}" if marks and sort == "creature" else ""
        raise Refused(f"its sheet is a {loaded.sort}'s. Put it under [[{loaded.sort}s]]{mend}.")
    return loaded


def _as_json(table: Mapping[str, Any]) -> str:
    # A no-break space that the file spelled out must not be tidied away by the second reading.
    return json.dumps(table, default=str, ensure_ascii=False).replace("\xa0", "\\u00a0")


class _Places:
    """Finds an error's line in TOML, as "line 12: ", since the parser keeps none."""

    def __init__(self, text: str) -> None:
        self._lines = text.split("\n")

    def of_key(self, key: str) -> str:
        named = (re.split("[]=.]", line.strip().lstrip("["))[0].strip(" \"'") for line in self._lines)
        return next((f"line {n}: " for n, name in enumerate(named, 1) if key_of(name) == key), "")

    def of_entry(self, heading: str, number: int, error: str) -> str:
        starts = self._headings(heading)[number : number + 1]
        if not starts:
            return ""
        return self.of_combatant(error, f"{heading}.", starts[0]) or self._of_field(starts[0], error)

    def of_combatant(self, error: str, within: str = "", after: int = 0) -> str:
        found = re.match(r"combatant (\d+)(?: \(.*?\))?: (.*)", error, re.DOTALL)
        starts = self._headings(f"{within}combatants", after)[int(found[1]) - 1 :] if found else []
        return self._of_field(starts[0], found[2]) if found and starts else ""

    def _headings(self, name: str, after: int = 0) -> list[int]:
        found = ((n, _HEADING.match(line)) for n, line in enumerate(self._lines[after:], after))
        return [n for n, heading in found if heading and key_of(heading[1]) == name]

    def _of_field(self, heading: int, error: str) -> str:
        """The line of the field that the error begins with or quotes, or else the heading's."""
        blamed = {key_of(word) for word in (re.split("[ :]", error)[0], *re.findall('"(.*?)"', error)[:1])}
        for n, line in enumerate(self._lines[heading + 1 :], heading + 2):
            if _HEADING.match(line):
                break
            if (key := _KEY.match(line)) and key_of(key[1]) in blamed:
                return f"line {n}: "
        return f"line {heading + 1}: "
