"""A server's pictures: storing them within their quotas, and making and caching what is sent."""

import asyncio
import hashlib
from collections.abc import AsyncIterator, Iterable
from typing import IO, NamedTuple

from affray_protocol.errors import Refused
from affray_server.commands.library import LIBRARY
from affray_server.content.field_table import pictures_named
from affray_server.engine.facts import NO_FACTS, State, differences
from affray_server.engine.field import LAYOUT
from affray_server.live.tasks import SingleFlight
from affray_server.pictures.jobs import Box, Check, Cut, Job, Picture
from affray_server.pictures.process import processed
from affray_server.settings import Limits
from affray_server.store.pictures import PART, PictureStore
from affray_server.tempfiles import disk_errors, temporary_file

CACHE_BYTES = 64 << 20
CUTS_AT_ONCE = 2
NOT_STORED = "The map's picture is not on this server. Take `map` out of [field], and upload the map again."
DAMAGED = "The stored picture is damaged or missing. Upload it again."


class PictureRequest(NamedTuple):
    picture: str  # as it is stored
    covered: tuple[Box, ...] | None = None  # None for a portrait, which is sent as it is stored


class PictureService:
    def __init__(self, store: PictureStore, limits: Limits) -> None:
        self._store, self._limits = store, limits
        # Apart, so that no upload keeps a reveal waiting. Only an upload may take much memory.
        self._reading, self._cutting = asyncio.Lock(), asyncio.Semaphore(CUTS_AT_ONCE)
        self._cache: dict[PictureRequest, bytes] = {}  # the latest used is last
        self._cached_bytes = 0
        self._making: SingleFlight[PictureRequest, bytes] = SingleFlight()

    def close(self) -> None:
        for task in self._making.running.values():
            task.cancel()

    # In

    async def add(self, owner: str, job: Job, file: IO[bytes], player: str = "") -> Picture:
        """Stores what the job makes of the file. `player` is the sender's seat, unless it is a GM's."""
        async with self._reading, processed(job, file) as (picture, output):
            await self._check_quota(owner, picture.id, picture.size, player)
            await self._store.add(owner, player, picture.id, picture.size, _parts(output))
        return picture

    async def add_exported(self, owner: str, id: str, parts: Iterable[bytes]) -> None:
        async with temporary_file() as file:
            with disk_errors():
                await asyncio.to_thread(file.writelines, parts)
            await self.add(owner, Check(id), file)

    async def share_named(self, table: str, before: State, after: State) -> None:
        """An encounter may name a picture from elsewhere. The table must have it before the commit does."""
        for change in differences(_library_of(before), _library_of(after)):
            if change.fact:
                for id in sorted(pictures_named(change.fact.value.file)):
                    await self._share(table, id)
        laid = _map_of(after)
        if laid and laid != _map_of(before) and not await self._share(table, laid):
            raise Refused(NOT_STORED)

    async def _share(self, table: str, id: str) -> bool:
        await self._check_quota(table, id, await self._store.size(id) or 0)
        return await self._store.share(table, id)

    async def _check_quota(self, owner: str, id: str, size: int, player: str = "") -> None:
        uses = await self._store.uses(owner)
        others = [each for each in uses if each.picture != id]
        own, most = sum(each.size for each in others if each.seat == player), self._limits.seat_picture_bytes
        if player and own + size > most:
            raise Refused(f"Your seat has added its {most:,} bytes of pictures. Ask the GM to add this one.")
        most = self._limits.table_picture_bytes
        if len(others) == len(uses) and sum(each.size for each in others) + size > most:
            raise Refused(
                f"A table keeps {most:,} bytes of pictures, those of its past fights included, and this one "
                "has no room for more. `affray serve --limit table_picture_bytes=N` raises that."
            )

    # Out

    async def encoded(self, request: PictureRequest) -> bytes:
        """Made once, however many ask."""
        if (data := self._cache.pop(request, None)) is not None:
            self._cache[request] = data
            return data
        return await self._making.run(request, self._make)

    async def stored(self, id: str) -> bytes:
        return b"".join([part async for part in self._checked_parts(id)])

    async def _make(self, request: PictureRequest) -> bytes:
        if request.covered is None:
            data = await self.stored(request.picture)
        else:
            data = await self._cut(request.picture, Cut(request.covered))
        self._cache[request] = data
        self._cached_bytes += len(data)
        while self._cached_bytes > CACHE_BYTES:
            self._cached_bytes -= len(self._cache.pop(next(iter(self._cache))))
        return data

    async def _cut(self, id: str, cut: Cut) -> bytes:
        async with self._cutting, temporary_file() as stored:
            with disk_errors():
                async for part in self._checked_parts(id):
                    await asyncio.to_thread(stored.write, part)
            async with processed(cut, stored) as (_, output):
                return await asyncio.to_thread(output.read)

    async def _checked_parts(self, id: str) -> AsyncIterator[bytes]:
        digest = hashlib.sha256()
        async for part in self._store.parts(id):
            digest.update(part)
            yield part
        if digest.hexdigest() != id:
            raise Refused(DAMAGED)


def may_name_pictures(before: State, after: State) -> bool:
    """Cheap, since every command asks."""
    return before.get(LAYOUT.name) is not after.get(LAYOUT.name) or (
        before.get(LIBRARY.name) is not after.get(LIBRARY.name)
    )


def _library_of(state: State) -> State:
    return {LIBRARY.name: state.get(LIBRARY.name, NO_FACTS)}


def _map_of(state: State) -> str:
    fact = state.get(LAYOUT.name, NO_FACTS).get("")
    return str(fact.value.backdrop.picture) if fact and fact.value.backdrop else ""


async def _parts(file: IO[bytes]) -> AsyncIterator[bytes]:
    while part := await asyncio.to_thread(file.read, PART):
        yield part
