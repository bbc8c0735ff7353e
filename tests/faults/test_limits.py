"""Each limit refuses what is beyond it, says so, and leaves everybody else alone."""

import asyncio
import threading
import time
from contextlib import AsyncExitStack
from pathlib import Path
from socket import SO_SNDBUF, SOL_SOCKET
from types import SimpleNamespace

import pytest
from websockets.exceptions import ConnectionClosed, InvalidMessage

from affray_protocol.codec import encode
from affray_protocol.errors import Refused
from affray_protocol.links import Link
from affray_protocol.messages import Command, Hello, Patch, Reject, Request, Snapshot
from affray_protocol.prompts import Answer
from affray_protocol.requests import DeleteTable, FileText, History, Preview, ReadFile
from affray_server import statlines, textfiles
from affray_server.commands.seats import MAX_SEATS, sit_down
from affray_server.content.scenarios import built_in
from affray_server.engine.kinds import FIGHT, Fight
from affray_server.engine.random_source import SeededRandomSource
from affray_server.history.event_log import EventLog
from affray_server.net import limits
from affray_server.net.connection import MOST_VALUES
from affray_server.offline.table import GAME_MASTER, OfflineTable
from affray_server.settings import Limits
from affray_server.threads import in_worker_thread
from tests.faults.load import saying, stop_reading, table_id
from tests.support.server import venue
from tests.support.wire import Wire, dial


@pytest.fixture
async def limited(sqlite):
    """A server behind a proxy, with some limits lowered."""
    async with AsyncExitStack() as stack:
        yield lambda behind_proxy=True, public_url="", **limits: stack.enter_async_context(
            venue(sqlite, behind_proxy=behind_proxy, public_url=public_url, limits=Limits(**limits))
        )


def coming_from(address):
    """What a proxy would add. The socket itself stays on loopback."""
    return {"additional_headers": {"X-Forwarded-For": address}}


HOME, ELSEWHERE = coming_from("192.0.2.1"), coming_from("192.0.2.2")


async def test_connections_from_one_address(limited, plug):
    link = (await (await limited(connections_per_address=2)).new_table())["watch"]
    first, _ = await plug(link, **HOME), await plug(link, **HOME)
    full = Reject("Your address has 2 connections open already. Close some.", retry=True)
    for address in ("192.0.2.1", "::ffff:192.0.2.1", "127.0.0.1, 192.0.2.1"):  # the proxy wrote the last
        assert (await plug(link, **coming_from(address))).greeting == full
    household = [(await plug(link, **coming_from(f"2001:db8::{n}"))).greeting for n in range(3)]
    assert list(map(type, household)) == [Snapshot, Snapshot, Reject]
    for options in (ELSEWHERE, {}):
        assert isinstance((await plug(link, **options)).greeting, Snapshot)
    await first.socket.close()
    assert isinstance((await plug(link, **HOME)).greeting, Snapshot)


async def admitted(plug, link, *visitors):
    """For each visitor's headers, whether a socket with them gets in. All stay open."""
    link, results = Link.parse(link), []
    for headers in map(dict, visitors):
        # The socket goes to this server; the address in the link only makes the Host header.
        origin = f"http://{headers.pop('Host')}" if "Host" in headers else link.origin
        port = int(link.origin.rpartition(":")[2])
        wire = await plug(
            link._replace(origin=origin), host="127.0.0.1", port=port, additional_headers=headers
        )
        results.append(isinstance(wire.greeting, Snapshot))
    return results


PUBLIC = {"Host": "friday.test"}
# What each sends for a visitor at some address, who has put 127.0.0.1 in the headers that it passes on.
TUNNELS = {
    "cloudflared": lambda at: PUBLIC | {"X-Forwarded-For": f"127.0.0.1,{at}", "Cf-Connecting-Ip": at},
    "ngrok": lambda at: PUBLIC | {"X-Forwarded-For": f"127.0.0.1, {at}", "X-Forwarded-Host": "127.0.0.1"},
    "tailscale funnel": lambda at: PUBLIC | {"X-Forwarded-For": at, "X-Real-IP": "127.0.0.1"},
    "a proxy that rewrites Host": lambda at: {"X-Forwarded-For": at},
}


@pytest.mark.parametrize("tunnel", TUNNELS.values(), ids=TUNNELS)
async def test_through_a_tunnel_each_address_has_its_limits(limited, plug, tunnel):
    link = (await (await limited(behind_proxy=False, connections_per_address=1)).new_table())["watch"]
    ann, bo = tunnel("192.0.2.1"), tunnel("192.0.2.2")
    assert await admitted(plug, link, ann, ann, bo, {}) == [True, False, True, True]


@pytest.mark.parametrize("behind_proxy", [False, True])
@pytest.mark.parametrize(
    "headers",
    [PUBLIC, {"X-Real-IP": "192.0.2.1"}, {"Forwarded": "for=192.0.2.1"}]
    + [{"X-Forwarded-For": each} for each in ("127.0.0.1", "::ffff:127.0.0.1", "localhost")],
    ids=str,
)
async def test_visitors_whose_address_is_not_known_share_one(limited, plug, headers, behind_proxy):
    link = (await (await limited(behind_proxy, connections_per_address=1)).new_table())["watch"]
    assert await admitted(plug, link, headers, headers) == [True, False]


async def test_no_header_escapes_the_limits_through_a_tunnel_that_passes_all_on(limited, plug):
    link = (await (await limited(behind_proxy=False, connections_per_address=1)).new_table())["watch"]
    assert await admitted(plug, link, PUBLIC, {"X-Forwarded-For": "192.0.2.1"}) == [True, False]
    assert await admitted(plug, link, {}, {}) == [True, False]


@pytest.mark.parametrize("public_url", ["", "https://affray.example"])
async def test_what_looks_local_counts_as_an_address(limited, plug, public_url):
    house = await limited(behind_proxy=False, connections_per_address=2, public_url=public_url)
    greetings = [(await plug(house.host)).greeting for _ in range(3)]
    assert [isinstance(each, Reject) for each in greetings] == [False, False, True]


async def test_wrong_links_that_look_local(limited, plug, monkeypatch):
    monkeypatch.setattr(limits, "time", SimpleNamespace(monotonic=lambda: 0.0, thread_time=time.thread_time))
    house = await limited(behind_proxy=False, wrong_secrets_per_minute=1)
    tries = [await plug(house.host._replace(secret="x")) for _ in range(2)]
    assert [each.greeting.retry for each in tries] == [False, True]


@pytest.mark.parametrize(
    ("link", "options", "charged"),
    [("host", {}, False), ("gm", {}, False), ("players", {}, True), ("watch", {}, True), ("gm", HOME, True)],
)
async def test_on_this_machine_only_a_secret_lifts_the_limit_on_time(
    limited, plug, monkeypatch, link, options, charged
):
    house, charges = await limited(behind_proxy=False), []
    links = await house.new_table() | {"host": house.host}
    wire = await plug(links[link], "Ann" if link == "players" else "", **options)
    monkeypatch.setattr(limits.CpuQuota, "charge", lambda _, seconds: charges.append(seconds))
    await wire.ask(History())
    assert bool(charges) == charged


async def test_made_up_addresses_run_into_the_limit_of_the_whole_tunnel(limited, plug):
    link = (await (await limited(behind_proxy=False, connections_per_address=1)).new_table())["watch"]
    made_up = ({"X-Forwarded-For": f"192.0.2.{n}"} for n in range(12))
    assert await admitted(plug, link, *made_up) == [True] * 10 + [False] * 2


async def test_wrong_links_from_made_up_addresses(limited, plug, monkeypatch):
    monkeypatch.setattr(limits, "time", SimpleNamespace(monotonic=lambda: 0.0, thread_time=time.thread_time))
    house = await limited(behind_proxy=False, wrong_secrets_per_minute=1)
    tries = [await plug(house.host._replace(secret="x"), **coming_from(f"192.0.2.{n}")) for n in range(11)]
    assert [each.greeting.retry for each in tries] == [False] * 10 + [True]
    assert await house.new_table()


async def test_wrong_secrets_from_one_address(limited, plug, monkeypatch):
    clock = [0.0]
    monkeypatch.setattr(
        limits, "time", SimpleNamespace(monotonic=lambda: clock[0], thread_time=time.thread_time)
    )
    house = await limited(wrong_secrets_per_minute=3)
    link = Link.parse((await house.new_table())["watch"])
    seated = await plug(link, **HOME)
    async with dial(link, **HOME) as opened_beforehand:
        for wrong in (link._replace(secret="x"), link._replace(table="x"), house.host._replace(secret="x")):
            assert not (await plug(wrong, **HOME)).greeting.retry
        await opened_beforehand.send(encode(Hello(link.secret)))
        assert await Wire(opened_beforehand).receive() == Reject(
            "Too many wrong links came from your address. Wait a minute.", retry=True
        )
    assert (await seated.ask(History())).body.lines
    assert isinstance((await plug(link, **ELSEWHERE)).greeting, Snapshot)
    clock[0] += 60
    assert isinstance((await plug(link, **HOME)).greeting, Snapshot)


async def half_a_request(house):
    reader, writer = await asyncio.open_connection("127.0.0.1", int(house.url.rpartition(":")[2]))
    writer.write(b"GET /healthz HTTP/1.1\r\nHost: x\r\n")
    return reader, writer


async def test_silence_before_the_request_ends_or_before_the_hello(limited):
    house = await limited(hello_seconds=2)
    reader, writer = await half_a_request(house)
    async with dial(house.host) as silent:
        assert await Wire(silent).receive() == Reject("No hello came within 2 seconds.", retry=True)
    assert await asyncio.wait_for(reader.read(), 60) == b""
    writer.close()


async def test_unfinished_requests_from_one_address(limited, plug):
    house = await limited(behind_proxy=False, connections_per_address=2, hello_seconds=600)
    assert await admitted(plug, (await house.new_table())["watch"], PUBLIC) == [True]
    (reader, writer), (_, other) = await half_a_request(house), await half_a_request(house)
    with pytest.raises((InvalidMessage, ConnectionError)):
        await plug(house.host)
    writer.write(b"\r\n")
    assert (await reader.read()).endswith(b"ok\n")
    for each in (writer, other):
        each.close()
        await each.wait_closed()
    assert (await plug(house.host)).greeting.id == "hello"


async def test_unfinished_requests_that_look_local(limited, plug):
    house = await limited(behind_proxy=False, connections_per_address=1, hello_seconds=600)
    unfinished = [await half_a_request(house) for _ in range(10)]
    with pytest.raises((InvalidMessage, ConnectionError)):
        await plug(house.host)
    for _, writer in unfinished:
        writer.close()


async def test_messages_a_second(limited, plug):
    links = await (await limited(frames_per_second=1)).new_table()
    ann, gm = await plug(links["players"], "Ann"), await plug(links["gm"])
    replies = [await ann.send(Command(str(n), saying(n))) for n in range(100)]
    refused = [each for each in replies if isinstance(each, Reject)]
    assert list(map(type, replies[:5])) == [Patch] * 5
    assert {each.reason for each in refused} == {
        "Too many messages a second. Slow down, and send that again."
    }
    assert isinstance(await gm.command("say quiet, please"), Patch)
    assert sum(line.text.startswith("Ann: ") for line in gm.mirror.log) == 100 - len(refused)
    await asyncio.sleep(1)
    assert isinstance(await ann.send(Command(refused[0].id, saying("again"))), Patch)


async def test_tables(limited, plug):
    house = await limited(tables=2)
    first, _ = await house.new_table(), await house.new_table()
    with pytest.raises(Refused, match="holds 2 tables already"):
        await house.new_table()
    await (await plug(house.host)).ask(DeleteTable(table_id(first)))
    assert await house.new_table()


async def test_seats(house, plug):
    links = await house.new_table()
    await plug(links["players"], "Player 0")

    def fill(game):
        for n in range(1, MAX_SEATS - 1):
            sit_down(game, f"seat-{n}", f"Player {n}", "player")

    await house.registry.live[table_id(links)].play("fill", fill)
    assert "it has 50 seats" in (await plug(links["players"], "Late")).greeting.reason
    assert (await plug(links["players"], "Player 0")).view["you"].name == "Player 0"


def upload(text):
    return Answer("upload", {"file": text})


CROWD = '[[combatants]]\nname = "Rat"\nside = "Rats"\ncount = 199\nhealth = [6, 10, 6]\ncombat_dice = 1\n'
TOO_MUCH = {
    "combatants": ("gm", upload(CROWD + "attack = 1\narmor_class = 10"), "200 combatants at most"),
    "chat": ("players", saying("x" * 2001), "2,000 characters"),
    "dice": ("players", Answer("roll", {"dice": "600d6 + 401d6"}), "at most 1,000"),
    "a paste": ("gm", Answer("paste", {"text": "x" * 50_001}), "50,000 characters"),
    "a player's file": ("players", upload("#" * 50_001), "50,000 characters"),
    "a GM's file": ("gm", upload("#" * 500_001), "500,000 characters"),
    "a dotted key": ("players", upload("a." * 3000 + "b = 1"), "32 parts"),
    "a quoted dotted key": ("players", upload("[" + '\'.\' . "\\""\t.' * 1000 + "b]"), "32 parts"),
}


@pytest.mark.parametrize(("role", "answer", "cause"), TOO_MUCH.values(), ids=TOO_MUCH)
async def test_too_much_in_one_command(house, plug, role, answer, cause):
    wire = await plug((await house.new_table())[role], "Ann" if role == "players" else "")
    assert cause in (await wire.send(Command("1", answer))).reason
    assert isinstance(await wire.send(Command("2", saying("x" * 2000))), Patch)


async def test_a_name_and_a_hello(house, plug):
    link = Link.parse((await house.new_table())["players"])
    for length, cause in ((61, "1 to 60 characters"), (5000, "up to 4,096 bytes")):
        async with dial(link) as socket:
            await socket.send(encode(Hello(link.secret, "x" * length, "s" * 24)))
            assert cause in (await Wire(socket).receive()).reason


@pytest.mark.parametrize("values", [[""] * MOST_VALUES, [[]] * MOST_VALUES, [{"a": ""}] * MOST_VALUES])
async def test_values_in_a_frame(house, plug, values):
    watcher = await plug((await house.new_table())["watch"])
    await watcher.socket.send(encode(Command("1", Answer("say", {"text": values}))))
    assert "more than 30,000 values" in (await watcher.receive()).reason


async def test_a_client_that_stops_reading_is_dropped_and_nobody_waits_for_it(limited, plug):
    house = await limited(unsent_bytes=100_000)
    links = await house.new_table()
    deaf, gm = await stop_reading(plug, links["watch"]), await plug(links["gm"])
    watcher, broadcaster = await plug(links["watch"]), house.registry.live[table_id(links)].broadcaster
    for each in broadcaster.subscribers():  # or the system would buffer megabytes first
        each._socket.tcp.get_extra_info("socket").setsockopt(SOL_SOCKET, SO_SNDBUF, 16_384)
    said = 0
    while len(list(broadcaster.subscribers())) == 3:
        said += 1
        assert isinstance(await gm.send(Command(str(said), saying("🎲" * 2000))), Patch)
        assert (await watcher.receive()).seq == said
        assert said < 250, "two megabytes on, it is still there"
    assert said * 8000 > 100_000
    deaf.socket.transport.resume_reading()
    with pytest.raises(ConnectionClosed):
        for _ in range(said):
            await deaf.receive()


async def test_a_burst_of_requests_takes_turns_with_everybody_else(house, plug, monkeypatch):
    links, order = await house.new_table(), []
    ann, bo = await plug(links["players"], "Ann"), await plug(links["players"], "Bo")
    monkeypatch.setattr(textfiles, "decode", lambda data: order.append(data) or FileText(""))
    for n in range(100):
        await ann.socket.send(encode(Request(str(n), ReadFile(b"Ann"))))
    await bo.ask(ReadFile(b"Bo"))
    assert order.index(b"Bo") < 20


async def test_an_address_that_has_had_its_share_of_time_waits_and_no_other_does(limited, plug, monkeypatch):
    def hard_work(_):
        until = time.thread_time() + 0.7
        while time.thread_time() < until:
            pass
        return FileText("")

    monkeypatch.setattr(textfiles, "decode", hard_work)
    monkeypatch.setattr(limits, "CPU_BURST_SECONDS", 0.3)
    links = await (await limited(busy_percent=1)).new_table()
    ann, bo = await plug(links["players"], "Ann", **HOME), await plug(links["players"], "Bo", **ELSEWHERE)
    await ann.ask(ReadFile(b""))
    held = [ann.ask(Preview(saying("Me again"))), plug(links["watch"], **HOME)]  # reconnecting is no way out
    held = list(map(asyncio.create_task, held))
    for _ in range(20):
        assert not isinstance(await bo.ask(Preview(saying("And me"))), Reject)
    assert [each.cancel() for each in held] == [True, True]


@pytest.mark.parametrize(
    "wrap", [Command, lambda id, answer: Request(id, Preview(answer))], ids=["run", "preview"]
)
async def test_a_long_paste_holds_up_no_other_table(house, plug, monkeypatch, wrap):
    reading, others_played, parse = threading.Event(), threading.Event(), statlines.parse

    def slowly(*arguments):
        reading.set()
        assert others_played.wait(20), "the whole server is waiting"
        return parse(*arguments)

    monkeypatch.setattr(statlines, "parse", slowly)
    gm, other = [await plug((await house.new_table("", ruleset="classic"))["gm"]) for _ in range(2)]
    text = "Orc AC 6, HD 1, #AT 1, D 1-6, MV 120', ML 8\n" * 60
    pasting = asyncio.create_task(gm.send(wrap("1", Answer("paste", {"text": text, "side": "Orcs"}))))
    await asyncio.to_thread(reading.wait, 60)
    assert isinstance(await other.command("say meanwhile"), Patch)
    others_played.set()
    assert not isinstance(await pasting, Reject)


async def test_time_in_the_worker_thread_is_charged_too():
    charged, spent = [], []

    def work():
        began = time.thread_time()
        sum(range(3_000_000))
        spent.append(time.thread_time() - began)

    await limits.metered(in_worker_thread(work), charged.append)
    assert sum(charged) >= spent[0] > 0


async def test_a_debt_of_time_passes():
    debtor = limits.CpuQuota(100)
    debtor.charge(limits.CPU_BURST_SECONDS + 0.05)
    await debtor.wait_turn()
    assert debtor.in_debt


async def test_a_long_look_into_the_past_holds_up_only_those_who_share_it(house, plug, monkeypatch):
    links, looking, over, lines = await house.new_table(), [], asyncio.Event(), EventLog.lines

    async def slow_for_spectators(event_log, viewer, *more):
        if viewer.role == "spectator":
            looking.append(viewer)
            await over.wait()
        return await lines(event_log, viewer, *more)

    async def others_come_and_play(name):
        while not looking:
            await asyncio.sleep(0.01)
        player = await plug(links["players"], name)
        assert isinstance(await player.command("say hello"), Patch)
        assert (await player.ask(History())).body.lines
        assert len(looking) == 1
        over.set()

    monkeypatch.setattr(EventLog, "lines", slow_for_spectators)
    *crowd, _ = await asyncio.gather(*(plug(links["watch"]) for _ in range(5)), others_come_and_play("Ann"))
    looking.clear()
    over.clear()
    await asyncio.gather(*(each.ask(History()) for each in crowd), others_come_and_play("Bo"))
    assert "goes back 50,000 lines" in (await crowd[0].ask(History(50_001))).reason


def test_the_menu_does_not_grow_with_the_number_of_fights():
    table = OfflineTable(built_in("duel"), SeededRandomSource(1))
    table.play(GAME_MASTER, lambda game: game.record("aged", FIGHT.set(Fight("over", 2000))))
    table.command("open 2000")
    offered, earlier = next(each.fields for each in table.menu(GAME_MASTER) if each.id == "open")
    assert [each.id for each in offered.options] == [str(n) for n in range(1999, 1899, -1)]
    assert (earlier.min, earlier.max) == (1, 1899)


def test_the_manual_states_every_limit_that_can_be_set():
    page = (Path(__file__).parents[2] / "docs/promises.md").read_text()
    for name in Limits.__struct_fields__:
        [row] = [line for line in page.splitlines() if line.startswith("|") and f"`{name}`" in line]
        assert f"| {getattr(Limits(), name):,} " in row


def test_made_up_addresses_spend_the_time_of_the_whole_tunnel():
    tunnel = limits.CpuQuota(50)
    limits.CpuQuota(25, tunnel).charge(60)
    assert tunnel.in_debt
