"""Replies to requests about the library. Who may have it is settled here, and the work is `library/`'s."""

import asyncio
import io
import json
from collections.abc import Callable, Collection, Sequence
from typing import Any, TypeVar

from msgspec.structs import replace

from affray_protocol.errors import AffrayError, Refused
from affray_protocol.library import (
    DeleteEntry,
    EditEntry,
    Estimate,
    Estimated,
    ExportLibrary,
    GrantLibrary,
    ImportLibrary,
    LibraryAsk,
    ReadEntry,
    ReadPasted,
    Saved,
    SaveEntries,
    SearchLibrary,
    WriteEntry,
)
from affray_protocol.requests import Body, Done, Exported, Fetch, FileText
from affray_server import textfiles
from affray_server.commands.moves import rules_running
from affray_server.content.field_table import pictures_named
from affray_server.content.scenarios import read_scenario
from affray_server.content.sheets import within
from affray_server.engine.plugins import ruleset_named
from affray_server.engine.ruleset import Ruleset
from affray_server.history.transfers import Transfers
from affray_server.library import sources
from affray_server.library.editing import edit
from affray_server.library.entries import LoadedEntry, from_entry, scenario_text, vetted
from affray_server.library.files import MAX_LIBRARY_FILE, LibraryFile, read_library, write_library
from affray_server.library.searching import indexed, search_at_table, search_library
from affray_server.library.storing import from_store, plan_save
from affray_server.library.verdict import trial_of
from affray_server.live import links
from affray_server.live.picture_service import NOT_STORED
from affray_server.live.registry import TableRegistry
from affray_server.live.table import LiveTable
from affray_server.net.admission import FOR_THE_GM
from affray_server.net.connection import Connection
from affray_server.net.estimates import Estimates
from affray_server.store.library import Listing, StoredEntry
from affray_server.threads import TEXT_WORKER, in_worker_thread

T = TypeVar("T")
NOT_GRANTED = "The host has not granted the library to this table."
FOR_THE_HOST = "Only the host changes the library, or who gets it."


class HostLibrary:
    def __init__(self, registry: TableRegistry) -> None:
        self._store, self._uploads, self._exports = registry.store, registry.uploads, Transfers()
        self._pictures = registry.pictures
        self.estimates = Estimates(registry.forecast_slots)
        self._revision: str | None = None
        self._listings: dict[str, list[Listing]] = {}  # by ruleset, as of that revision; "" has them all

    async def reply_at_table(self, table: LiveTable, connection: Connection, ask: LibraryAsk) -> Body:
        if connection.role != "gm":
            raise Refused(FOR_THE_GM)
        library, reader, ruleset = self._store.library, table.truth, table.ruleset
        match ask:
            case SearchLibrary():
                granted = await library.is_granted(table.id)
                listings = await self._listed(ruleset.id) if granted or connection.is_host else []
                found = await _work(lambda: search_at_table(reader, ruleset, listings, ask))
                return replace(found, host=connection.is_host, granted=granted)
            case ReadEntry() if ask.id.startswith("library:"):
                if not (connection.is_host or await library.is_granted(table.id)):
                    raise Refused(NOT_GRANTED)
                stored = await self._entry(ask.id, ruleset.id)
                return await _work(
                    lambda: sources.as_read(reader, from_store(stored), ask.id, str(stored.listing.checksum))
                )
            case ReadEntry():
                return await _work(
                    lambda: sources.as_read(reader, sources.read_at_table(reader, ruleset, ask.id), ask.id)
                )
            case ReadPasted():
                return await _work(lambda: sources.read_pasted(reader, ruleset, ask.text))
            case EditEntry():
                return await _work(lambda: edit(ruleset, ask))
            case WriteEntry():
                return FileText(await _work(lambda: scenario_text(from_entry(ruleset, ask.entry))))
            case Estimate():
                try:
                    trial = await _work(lambda: trial_of(reader, ruleset, ask.entry))
                except Refused as why_not:
                    self.estimates.stand_by(connection, ruleset.id)
                    return Estimated(str(why_not), done=True)
                return self.estimates.ask(connection, trial)
            case _ if not connection.is_host:
                raise Refused(FOR_THE_HOST)
            case SaveEntries():
                new = await _work(lambda: _to_keep(ruleset, ask))
                return await self._save(new, ask.clash, {each.revision for each in ask.entries})
            case GrantLibrary():
                return await self.reply_to_host(replace(ask, table=table.id))
            case DeleteEntry():
                return await self.reply_to_host(ask)
        raise Refused("That is for the host: ask it at /ws/host.")

    async def reply_to_host(self, ask: LibraryAsk | Fetch) -> Body:
        library = self._store.library
        match ask:
            case SearchLibrary():
                listings = await self._listed(ask.ruleset and ruleset_named(ask.ruleset).id)
                return await asyncio.to_thread(search_library, listings, ask)
            case DeleteEntry():
                if not ask.id.startswith("library:"):
                    raise Refused(
                        "That is not in the host's library. A table's own entries go with `forget`."
                    )
                await library.delete(ask.id)
                await self._store.pictures.release(ask.id)
                return Done()
            case GrantLibrary():
                if await self._store.table(ask.table) is None:
                    raise Refused("There is no such table.")
                await library.grant(ask.table, granted=ask.granted)
                return Done()
            case ExportLibrary():
                listings = await self._listed(game := ask.ruleset and ruleset_named(ask.ruleset).id)
                data, notes = await self._export(await library.entries([each.id for each in listings]))
                self._exports.hold(id := links.new_secret(), io.BytesIO(data))
                return Exported(id, f"{game or 'affray'}-library.toml", len(data), notes)
            case Fetch():
                return self._exports.chunk(ask)
            case ImportLibrary():
                async with self._uploads.finished(ask.id, ask.id) as upload:
                    data = await asyncio.to_thread(upload.read, MAX_LIBRARY_FILE + 1)
                if len(data) > MAX_LIBRARY_FILE:
                    raise Refused(f"A library file may have {MAX_LIBRARY_FILE:,} bytes. Split it.")
                file = await asyncio.to_thread(textfiles.decode, data)
                read = await asyncio.to_thread(_read_file, file.text, ask.ruleset)
                return replace(await self._import(read, ask.clash), warning=file.warning)
        raise Refused("That is for a table: ask it at /ws/<table>.")

    async def _export(self, stored: Sequence[StoredEntry]) -> tuple[bytes, tuple[str, ...]]:
        entries, notes = await asyncio.to_thread(_readable, stored)
        pictures: dict[str, bytes] = {}
        for each in entries:
            for id in sorted(_maps_of(each) - pictures.keys()):
                try:
                    pictures[id] = await self._pictures.stored(id)
                except Refused as error:
                    notes.append(f"The map of {each.name} is left out. {error}")
        data = await asyncio.to_thread(lambda: write_library(entries, pictures).encode())
        if len(data) > MAX_LIBRARY_FILE:
            notes.append(f"It has over {MAX_LIBRARY_FILE:,} bytes, so it must be split to be imported.")
        return data, tuple(notes)

    async def _import(self, file: LibraryFile, clash: str) -> Saved:
        """Each picture has a stand-in owner until the entries are saved, so a refusal leaves none."""
        owners: dict[str, str] = {}
        try:
            for each in file.entries:
                for id in sorted(_maps_of(each) - owners.keys()):
                    if id in file.pictures:
                        owners[id] = links.new_secret()
                        with within(f"The map of {each.name}"):
                            await self._pictures.add_exported(owners[id], id, [file.pictures[id]])
                    elif await self._store.pictures.size(id) is None:
                        raise Refused(f"{each.name}: {NOT_STORED}")
            return await self._save(file.entries, clash)
        finally:
            for owner in owners.values():
                await self._store.pictures.release(owner)

    async def _listed(self, ruleset: str) -> list[Listing]:
        # Read first, so that a write between the two reads leaves a revision that is out of date.
        if (revision := await self._store.library.revision()) != self._revision:
            everything = await asyncio.to_thread(indexed, await self._store.library.listings())
            self._revision, self._listings = revision, {"": everything}
        if ruleset not in self._listings:
            self._listings[ruleset] = [each for each in self._listings[""] if each.ruleset == ruleset]
        return self._listings[ruleset]

    async def _entry(self, id: str, ruleset: str) -> StoredEntry:
        for stored in await self._store.library.entries([id]):
            if stored.listing.ruleset == ruleset:
                return stored
        raise Refused(sources.GONE)

    async def _save(self, new: Sequence[LoadedEntry], clash: str, revisions: Collection[str] = ()) -> Saved:
        while True:  # until nobody else has written one of these meanwhile
            held = await self._store.library.entries([each.id for each in new])
            save = await asyncio.to_thread(plan_save, new, held, clash, revisions)
            saved = {each.listing.id for each in save.entries}
            maps = {each.id: _maps_of(each) for each in new if each.id in saved and each.sort == "encounter"}
            for id, pictures in maps.items():
                for picture in sorted(pictures):
                    await self._store.pictures.share(id, picture)
            if await self._store.library.save(save.entries, save.replacing):
                for id in sorted(maps.keys() & save.replacing.keys()):
                    await self._store.pictures.release(id, but=maps[id])
                await self._listed("")  # so that the next search does not wait for it
                return save.outcome


def _maps_of(encounter: LoadedEntry) -> set[str]:
    return pictures_named(json.dumps(encounter.rest, default=str)) if encounter.rest else set()


async def _work(work: Callable[[], T]) -> T:
    def guarded() -> T:
        with rules_running():
            return work()

    return await in_worker_thread(guarded, TEXT_WORKER)


def _to_keep(ruleset: Ruleset[Any], ask: SaveEntries) -> list[LoadedEntry]:
    new = [vetted(from_entry(ruleset, each)) for each in ask.entries]
    for each in new:
        if not each.power:
            read_scenario(scenario_text(each))  # what could not be brought in later is refused at once
    return new


def _read_file(text: str, ruleset: str) -> LibraryFile:
    with rules_running():
        return read_library(text, ruleset)


def _readable(stored: Sequence[StoredEntry]) -> tuple[list[LoadedEntry], list[str]]:
    entries, notes = [], []
    for each in stored:
        try:
            entries.append(from_store(each))
        except AffrayError as error:
            notes.append(f"{each.listing.name} is left out. {error}")
    return entries, notes
