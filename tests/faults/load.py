"""Tables that play without a pause and count what was acknowledged, so that the log can be held to it."""

import asyncio
import socket
from contextlib import asynccontextmanager
from urllib.parse import urlsplit

from affray_protocol.links import Link
from affray_protocol.prompts import Answer
from affray_protocol.views import TableInfo, Trouble, piece, pieces
from affray_server.engine.plugins import ruleset_named
from affray_server.history.codec import LogDecoder
from affray_server.store import open_store
from tests.support.server import open_table


def saying(text):
    return Answer("say", {"text": str(text)})


def trouble(client):
    return next((each.text for each in pieces(client.view, Trouble)), "")


def table_id(links):
    return Link.parse(links["gm"]).table


async def stop_reading(plug, link):
    """A client with a small buffer, which reads its snapshot and then no more."""
    small = socket.socket()
    small.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
    small.connect(("127.0.0.1", urlsplit(link).port))
    deaf = await plug(link, sock=small)
    deaf.socket.transport.pause_reading()
    return deaf


class BusyTable:
    """The GM fights for everybody, Ann counts aloud, and a spectator watches."""

    def __init__(self, links, gm, ann, spectator):
        self.links, self.gm, self.ann, self.spectator = links, gm, ann, spectator
        self.moves = self.said = 0
        self.stopping = False

    async def fight(self):
        gm = self.gm
        while not self.stopping:
            if piece(gm.view, TableInfo).status == "gathering":
                await gm.command(Answer("start"))
            elif due := [each for each in gm.prompts if not each.locked]:
                await gm.answer(due[0].id, (await gm.suggest(due[0].id)).answer)
            else:
                await gm.command(Answer("undo", {"steps": 3}))  # from the end, so that it goes on for ever
            self.moves += 1
            await asyncio.sleep(0.03)

    async def count(self):
        while not self.stopping:
            await self.ann.command(saying(self.said))
            self.said += 1
            await asyncio.sleep(0.03)

    async def check(self, store):
        decoder = LogDecoder(ruleset_named("lost-songs"))
        entries = [decoder.decode(each.body) for each in await store.commits(table_id(self.links))]
        heard = [told.line.text for each in entries for told in each.log_lines if told.line.tone == "chat"]
        assert heard == [f"Ann: {n}" for n in range(self.said)]
        assert sum(each.by == "gm" for each in entries[1:]) == self.moves


class Load:
    def __init__(self, tables):
        self.tables = tables
        self._playing = [asyncio.create_task(work()) for each in tables for work in (each.fight, each.count)]

    def acknowledged(self):
        return [count for each in self.tables for count in (each.moves, each.said)]

    async def goes_on(self):
        """Returns once every player has had more acknowledged."""
        before = self.acknowledged()
        async with asyncio.timeout(120):
            while any(now < then + 3 for now, then in zip(self.acknowledged(), before, strict=True)):
                for ended in (await asyncio.wait(self._playing, timeout=0.02))[0]:
                    ended.result()

    async def finish(self):
        for each in self.tables:
            each.stopping = True
        await asyncio.wait_for(asyncio.gather(*self._playing), 120)

    def abandon(self):
        for each in self._playing:
            each.cancel()


@asynccontextmanager
async def under_load(server, join, database=None, tables=2):
    """Afterwards it stops the server, and finds in the store all that was acknowledged, once."""
    busy = []
    for _ in range(tables):
        links = await open_table(server.host)
        clients = await join(links["gm"]), await join(links["players"], "Ann"), await join(links["watch"])
        busy.append(BusyTable(links, *clients))
    load = Load(busy)
    try:
        await load.goes_on()
        yield load
        await load.goes_on()
        await load.finish()
    finally:
        load.abandon()
    for each in busy:
        fresh, watcher = await join(each.links["watch"]), each.spectator
        async with asyncio.timeout(60):
            await watcher.until(lambda a=watcher, b=fresh: (a.view, a.log[-1]) == (b.view, b.log[-1]))
    await asyncio.to_thread(server.stop)
    store = await open_store(database, server.data)
    try:
        for each in busy:
            await each.check(store)
    finally:
        await store.close()
