"""The database stops, loses a reply, or runs out of room, under a real server."""

import asyncio
import itertools
import os
import resource
import struct
import subprocess
from contextlib import contextmanager, suppress

import pytest

from affray_protocol.messages import Reject
from affray_server.live.notices import DATABASE_AWAY
from affray_server.net.handler import NO_DATABASE
from tests.faults.load import trouble, under_load
from tests.support.proxy import Proxy
from tests.support.server import ServerProcess

# How an array of bytea begins on the wire: one dimension, no nulls, type 17. Only an append sends one.
APPEND = struct.pack("!3i", 1, 0, 17)


async def all_are_told(load, text):
    async with asyncio.timeout(60):
        for table in load.tables:
            for client in (table.gm, table.ann, table.spectator):
                await client.until(lambda client=client: trouble(client) == text)


async def nothing_moves(load, plug, seconds):
    await all_are_told(load, DATABASE_AWAY)
    before = load.acknowledged(), [len(each.spectator.log) for each in load.tables]
    newcomer = await plug(load.tables[0].links["players"], "Bo")
    assert newcomer.greeting == Reject(NO_DATABASE, retry=True)
    await asyncio.sleep(seconds)
    assert (load.acknowledged(), [len(each.spectator.log) for each in load.tables]) == before


async def play_resumes(load, join):
    await load.goes_on()
    await all_are_told(load, "")
    assert (await join(load.tables[0].links["players"], "Cy")).view["you"].name == "Cy"


@pytest.mark.parametrize("seconds", [2, pytest.param(30, marks=pytest.mark.soak)])
async def test_postgres_is_restarted_and_then_crashes_and_stays_away(tmp_path, cluster, join, plug, seconds):
    with ServerProcess(tmp_path / "data", cluster.url) as server:
        unloaded = server.new_table()  # it comes into memory with its first visitor
        async with under_load(server, join, cluster.url) as load:
            await asyncio.to_thread(cluster.stop)
            await asyncio.to_thread(cluster.start)
            await load.goes_on()

            await asyncio.to_thread(cluster.stop, "immediate")
            await nothing_moves(load, plug, seconds)
            assert (await plug(unloaded["gm"])).greeting == Reject(NO_DATABASE, retry=True)
            await asyncio.to_thread(cluster.start)
            await play_resumes(load, join)
        assert "the database is back" in server.errors
        assert "Traceback" not in server.errors
        assert cluster.url.split(":")[2].partition("@")[0] not in server.errors


async def test_commits_whose_replies_are_lost_count_once(tmp_path, postgres_url, join):
    async with Proxy(postgres_url) as proxy:
        server = ServerProcess(tmp_path / "data", f"{proxy.url}?sslmode=disable")
        await asyncio.to_thread(server.start)
        try:
            async with under_load(server, join, postgres_url) as load:
                for _ in range(4):
                    outages = server.errors.count("the database is back")
                    proxy.lose_reply_to(APPEND)
                    async with asyncio.timeout(120):
                        while server.errors.count("the database is back") == outages:
                            await load.goes_on()
        finally:
            server.__exit__()


@pytest.fixture
def small_disk(tmp_path):
    """A real file system of 16 MB, or a plain folder where mounting is not allowed."""
    (disk := tmp_path / "disk").mkdir()
    with suppress(OSError, subprocess.CalledProcessError):
        subprocess.run(["mount", "-ttmpfs", "-osize=16m", "tmpfs", disk], check=True, capture_output=True)
    yield disk
    if os.path.ismount(disk):
        subprocess.run(["umount", "--lazy", disk], check=True)


@contextmanager
def filled(disk, _):
    if not os.path.ismount(disk):
        pytest.skip("No tmpfs can be mounted here; the limit on file size stands in for it.")
    with (disk / "ballast").open("wb", buffering=0) as ballast, pytest.raises(OSError, match="No space"):
        for _ in itertools.count():
            ballast.write(bytes(1 << 16))
    yield
    (disk / "ballast").unlink()


@contextmanager
def capped(_, server):
    if not hasattr(resource, "prlimit"):
        pytest.skip("Only Linux can limit a process that is running.")
    usual = resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE)
    resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, (20_000, usual[1]))
    yield
    resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, usual)


@pytest.mark.parametrize("no_room", [filled, capped])
@pytest.mark.slow
async def test_a_full_disk_stops_play_until_it_has_room(small_disk, join, plug, no_room):
    with ServerProcess(small_disk / "data") as server:
        async with under_load(server, join) as load:
            with no_room(small_disk, server):
                await nothing_moves(load, plug, 1)
                watcher = await join(load.tables[0].links["watch"])  # reading needs no room
                assert trouble(watcher) == DATABASE_AWAY
            await play_resumes(load, join)
        assert "Traceback" not in server.errors
