"""Entries as the store holds them, and deciding what a save does to those that are there."""

from collections.abc import Collection, Sequence
from typing import Any, NamedTuple, cast

import msgspec
from msgspec import Struct, msgpack
from msgspec.structs import replace

from affray_protocol.errors import Refused
from affray_protocol.library import Saved, Sort
from affray_protocol.text import printable
from affray_server.content.scenarios import RosterEntry
from affray_server.engine.plugins import ruleset_named
from affray_server.engine.ruleset import Plain, Ruleset
from affray_server.history.upgrades import Version, current_version, upgrades_between
from affray_server.library.entries import LoadedEntry, Power, list_named, of_power, rating_of
from affray_server.store.library import Listing, StoredEntry


class _Body(Struct):
    """Sheets are stored as a log stores them, so that a ruleset's upgrades serve here too."""

    name: str
    lineup: list[tuple[RosterEntry, Any]]
    rest: dict[str, Any]
    goes_in: str = ""  # for a power, which is the last in this list of the one sheet


def listing_of(loaded: LoadedEntry, id: str) -> Listing:
    rating, label = (
        rating_of(loaded.ruleset, loaded.lineup[0][1]) if loaded.sort == "creature" else (None, "")
    )
    return Listing(
        id, loaded.ruleset.id, loaded.sort, printable(loaded.name), rating, printable(label), loaded.summary
    )


def to_store(loaded: LoadedEntry) -> StoredEntry:
    body = _Body(loaded.name, loaded.lineup, dict(loaded.rest))
    if loaded.power:
        body.goes_in = loaded.power.within.field
        bearer = replace(loaded.ruleset.example, **{body.goes_in: (loaded.power.value,)})
        body.lineup = [(RosterEntry("", ""), bearer)]
    encoded = msgpack.encode(body, order="deterministic")
    return StoredEntry(listing_of(loaded, loaded.id), *current_version(loaded.ruleset), encoded)


def from_store(stored: StoredEntry) -> LoadedEntry:
    name = stored.listing.name
    if stored.damaged:
        raise Refused(f"{name} is damaged in the library. Restore a backup, import it again, or delete it.")
    ruleset, version = ruleset_named(stored.listing.ruleset), Version(stored.format, stored.version)
    if any(its > ours for its, ours in zip(version, current_version(ruleset), strict=True)):
        raise Refused(f"{name} was kept by a newer Affray, or a newer {ruleset.name}. Upgrade to open it.")
    try:
        body = msgpack.decode(stored.body, type=_Body)
        lineup = [(entry, _sheet(ruleset, plain, version)) for entry, plain in body.lineup]
    except msgspec.MsgspecError as error:
        raise Refused(f"{name} does not fit the current sheet format of {ruleset.name}: {error}.") from None
    if body.goes_in:
        power = getattr(lineup[0][1], body.goes_in)[-1]
        return of_power(ruleset, Power(list_named(ruleset, body.goes_in), power))
    return LoadedEntry(ruleset, cast(Sort, stored.listing.sort), body.name, lineup, body.rest)


def _sheet(ruleset: Ruleset[Any], plain: Plain, version: Version) -> Any:
    kind = ruleset.sheet
    for upgrade in upgrades_between(ruleset, version, current_version(ruleset)):
        if mend := upgrade.facts.get(kind.name):
            plain = mend(plain, {kind.name: plain})
    return msgspec.convert(plain, kind.shape)


class Save(NamedTuple):
    entries: list[StoredEntry]
    replacing: dict[str, int]  # checksums by id
    outcome: Saved


def plan_save(
    new: Sequence[LoadedEntry], held: Sequence[StoredEntry], clash: str, revisions: Collection[str] = ()
) -> Save:
    """`held` are the library's namesakes. Those at one of the `revisions` are what the user was editing."""
    old = {each.listing.id: each for each in held}
    _refuse_twins(new)
    differing = [each for each in new if each.id not in old or not _is_the_same(old[each.id], each)]
    replacing = {each.id: old[each.id].listing.checksum for each in differing if each.id in old}
    clashing = {id for id, checksum in replacing.items() if str(checksum) not in revisions}
    if clashing and not clash:
        return Save([], {}, Saved(clashes=tuple(each.name for each in new if each.id in clashing)))
    skipped = clashing if clash == "skip" else set()
    entries = [to_store(each) for each in differing if each.id not in skipped]
    added, unchanged = len(differing) - len(replacing), len(new) - len(differing)
    return Save(entries, replacing, Saved(added, len(entries) - added, unchanged, len(skipped)))


def _refuse_twins(new: Sequence[LoadedEntry]) -> None:
    seen: set[str] = set()
    for each in new:
        if each.id in seen:
            raise Refused(f"Two of these are named {each.name}, and the library keeps one. Rename one.")
        seen.add(each.id)


def _is_the_same(stored: StoredEntry, loaded: LoadedEntry) -> bool:
    try:
        return from_store(stored) == loaded
    except Refused:
        return False
