"""A store in memory that is slow, fails and loses replies on demand. Several nodes may share its disk."""

import asyncio
import time
from collections import Counter
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

from affray_server.live.tasks import result_of
from affray_server.store import Snapshot, StoreUnavailable, TableRecord, pictures


@dataclass
class StoredTable:
    """All that is kept of one table."""

    record: TableRecord
    log: dict = field(default_factory=dict)  # commits by number
    commands: dict = field(default_factory=dict)  # their numbers
    snapshots: dict = field(default_factory=dict)
    links: dict = field(default_factory=dict)

    def add(self, commit):
        if not (0 <= commit.at < 2**63 and commit.command.isprintable() and type(commit.body) is bytes):
            raise StoreUnavailable("The row does not fit its columns.")
        if commit.n in self.log or commit.command in self.commands:
            return False
        self.log[commit.n], self.commands[commit.command] = commit, commit.n
        return True

    def link(self, drop, add):
        if any(None in link for link in add):
            raise StoreUnavailable("The row does not fit its columns.")
        kept = {digest: link for digest, link in self.links.items() if digest not in drop}
        self.links = {link.digest: link for link in add} | kept


class StoredPicture(NamedTuple):
    size: int
    parts: dict  # by number


class Disk:
    def __init__(self, rng, *, latency=0.0, shared=False):
        self.rng, self.latency, self.shared = rng, latency, shared
        self.tables, self.settings, self.watchers = {}, {}, {}
        self.pictures, self.picture_uses = {}, {}  # a use is a seat and a time, by owner and picture
        self.library, self.library_writes, self.grants = {}, 0, {}
        self.flakiness = 0.0  # the chance that a call fails, before or after it has had its effect
        self.away_until = 0.0
        self.faults = Counter()

    def delay(self):
        return self.rng.random() * self.latency

    def parts_of(self, picture):
        return list(self.pictures[picture].parts.values()) if picture in self.pictures else []

    def fail_by_chance(self, fault):
        if time.monotonic() < self.away_until or self.rng.random() < self.flakiness / 2:
            self.faults[fault] += 1
            raise StoreUnavailable(f"The simulated database has a {fault}.")


class MemoryPictures:
    def __init__(self, disk, call):
        self._disk, self._call, self._pictures, self._uses = disk, call, disk.pictures, disk.picture_uses

    async def add(self, owner, seat, id, size, parts):
        def begin():
            self._pictures.setdefault(id, StoredPicture(size, {}))
            self._use(owner, seat, id)

        def write(n, data):
            if id not in self._pictures:
                raise StoreUnavailable("The part has no picture.")
            self._pictures[id].parts[n] = data

        await self._call(begin, writes=True)
        for n, data in enumerate([data async for data in parts]):
            await self._call(partial(write, n, data), writes=True)

    async def size(self, id):
        return await self._call(lambda: self._pictures[id].size if id in self._pictures else None)

    async def share(self, owner, id):
        def share():
            if id in self._pictures:
                self._use(owner, "", id)
            return id in self._pictures

        return await self._call(share, writes=True)

    async def parts(self, id):
        for data in await self._call(partial(self._disk.parts_of, id)):
            yield data

    async def uses(self, owner):
        def read():
            own = ((id, seat) for (each, id), (seat, _) in self._uses.items() if each == owner)
            return sorted(pictures.PictureUse(id, seat, self._pictures[id].size) for id, seat in own)

        return await self._call(read)

    async def release(self, owner, but=()):
        await self._delete_uses(lambda each, id, at: each == owner and id not in but)

    async def sweep(self):
        def abandoned(owner, id, at):
            is_there = owner in self._disk.tables or owner in self._disk.library
            return not is_there and at < _now() - pictures.ABANDONED_MS

        if any(abandoned(*use, at) for use, (_, at) in self._uses.items()):  # or a node might not start
            await self._delete_uses(abandoned)

    async def _delete_uses(self, is_meant):
        def delete():
            for use in [use for use, (_, at) in self._uses.items() if is_meant(*use, at)]:
                del self._uses[use]
            for id in self._pictures.keys() - {id for _, id in self._uses}:
                del self._pictures[id]

        await self._call(delete, writes=True)

    def _use(self, owner, seat, id):
        self._uses.setdefault((owner, id), (seat, _now()))


class MemoryLibrary:
    def __init__(self, disk, call):
        self._disk, self._call, self._entries = disk, call, disk.library

    async def revision(self):
        return await self._call(lambda: str(self._disk.library_writes or ""))

    async def listings(self):
        return await self._call(lambda: [each.listing for each in self._entries.values()])

    async def entries(self, ids):
        return await self._call(lambda: [self._entries[id] for id in ids if id in self._entries])

    async def save(self, entries, replacing):
        def write():
            self._disk.library_writes += 1
            held = {id: each.checksum for id, each in self._entries.items()}
            if any(held.get(each.listing.id) != replacing.get(each.listing.id) for each in entries):
                return False
            for each in entries:
                listing = each.listing._replace(checksum=each.checksum)
                self._entries[listing.id] = each._replace(listing=listing)
            return True

        return not entries or await self._call(write, writes=True)

    async def delete(self, id):
        def write():
            self._disk.library_writes += 1
            self._entries.pop(id, None)

        await self._call(write, writes=True)

    async def is_granted(self, table):
        return await self._call(lambda: self._disk.grants.get(table, False))

    async def grant(self, table, *, granted):
        await self._call(lambda: self._disk.grants.update({table: granted}), writes=True)


def _now():
    return time.time_ns() // 10**6


class MemoryStore:
    """One node's way to the disk."""

    description = "the simulated database"

    def __init__(self, disk):
        self._disk, self._tables, self.shared = disk, disk.tables, disk.shared
        self._closed, self._told_until = False, 0.0
        self.pictures, self.library = MemoryPictures(disk, self._call), MemoryLibrary(disk, self._call)

    def cut_off(self):
        """Its node has died: a call that is under way has landed by now, or never will."""
        self._closed = True
        self._disk.watchers.pop(self, None)

    async def _call(self, work, writes_to=None, *, writes=False):
        """Other nodes are told of a write to a table, and of no other."""
        disk, writes = self._disk, writes or bool(writes_to)
        await asyncio.sleep(disk.delay())
        if self._closed:
            raise StoreUnavailable("The simulated database was closed.")
        disk.fail_by_chance("failed write" if writes else "failed read")
        result = work()
        if writes:
            self.announce([writes_to] if writes_to else [])
            await asyncio.sleep(disk.delay())
            disk.fail_by_chance("lost reply")
        return result

    def _stored(self, id):
        """A table that is gone has nothing, and keeps nothing."""
        return self._tables.get(id) or StoredTable(None)

    def _record(self, id):
        stored = self._stored(id)
        return stored.record._replace(played=stored.log[max(stored.log)].at) if stored.log else stored.record

    async def ping(self):
        try:
            return await self._call(lambda: True)
        except StoreUnavailable:
            return False

    async def create_table(self, id, ruleset, title, commits, links):
        def create():
            stored = StoredTable(TableRecord(id, ruleset, title, now := _now(), now))
            stored.link((), links)
            if id in self._tables or not all(map(stored.add, commits)):
                raise StoreUnavailable("The table is there, or two commits have the same number or command.")
            self._tables[id] = stored

        await self._call(create, id)

    async def table(self, id):
        return await self._call(lambda: self._record(id))

    async def tables(self):
        return await self._call(
            lambda: sorted(map(self._record, self._tables), key=lambda each: (-each.played, each.id))
        )

    async def count_tables(self):
        return await self._call(lambda: len(self._tables))

    async def rename_table(self, id, title):
        def rename():
            if stored := self._tables.get(id):
                stored.record = stored.record._replace(title=title)

        await self._call(rename)

    async def delete_table(self, id):
        await self._call(lambda: self._tables.pop(id, None), id)
        await self.pictures.release(id)

    def append(self, commit):
        def add():
            return commit.table in self._tables and self._tables[commit.table].add(commit)

        # Like a real write, it goes on when its waiter gives up.
        writing = asyncio.create_task(self._call(add, commit.table))
        writing.add_done_callback(lambda task: task.cancelled() or task.exception())
        return asyncio.create_task(result_of(writing))

    async def commits(self, table, after=0, until=None, limit=None):
        def read():
            log = self._stored(table).log
            return [log[n] for n in sorted(log) if after < n and (until is None or n <= until)][:limit]

        return await self._call(read)

    async def find_command(self, table, command):
        return await self._call(lambda: self._stored(table).commands.get(command))

    async def save_snapshot(self, table, n, body):
        await self._call(lambda: self._stored(table).snapshots.update({n: body}))

    async def snapshot(self, table, until=None):
        def read():
            kept = self._stored(table).snapshots.items()
            return max((Snapshot(*each) for each in kept if until is None or each[0] <= until), default=None)

        return await self._call(read)

    async def links(self, table):
        return await self._call(lambda: sorted(self._stored(table).links.values()))

    async def replace_links(self, table, drop, add):
        await self._call(lambda: self._stored(table).link(drop, add), table)

    async def setting(self, name, default):
        return await self._call(lambda: self._disk.settings.setdefault(name, default))

    def announce(self, notes):
        """News keeps its order, and comes late."""
        loop = asyncio.get_running_loop()
        for note in notes if not self._closed else ():
            self._told_until = max(self._told_until + 1e-6, loop.time() + 10 * self._disk.delay())
            loop.call_at(self._told_until, self._tell_the_others, note)

    def _tell_the_others(self, note):
        for store, on_news in self._disk.watchers.items():
            if store is not self:
                on_news(note)

    async def watch(self, on_news):
        self._disk.watchers[self] = on_news
