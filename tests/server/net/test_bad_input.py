"""Wrong links, malformed frames and odd HTTP: each costs its sender the connection at most."""

import asyncio
import json
import socket

import msgpack
import pytest
from websockets.exceptions import ConnectionClosed, InvalidStatus

from affray_protocol.client import Disconnected
from affray_protocol.codec import encode
from affray_protocol.links import Link
from affray_protocol.messages import MAX_FRAME, Hello, Patch, Reject
from affray_protocol.requests import ListTables, Tables
from tests.support.server import ServerProcess, affray, in_process, venue
from tests.support.wire import dial

FRAMES = {
    "text": "hello",
    "not msgpack": b"\xc1",
    "empty": b"",
    "not a map": msgpack.packb([1]),
    "unknown type": msgpack.packb({"type": "nonsense"}),
    "missing field": msgpack.packb({"type": "command"}),
    "NUL": msgpack.packb({"type": "command", "id": "\0", "answer": {"action": "start"}}),
    "NaN": msgpack.packb(
        {"type": "command", "id": "1", "answer": {"action": "x", "values": {"a": float("nan")}}}
    ),
    "deep": b"\x81\xa1a" + b"\x91" * 5000 + b"\x00",
    "second hello": encode(Hello("x")),
}


@pytest.mark.parametrize("frame", FRAMES.values(), ids=FRAMES)
async def test_a_malformed_frame_ends_its_own_connection_and_no_other(house, plug, frame):
    links = await house.new_table()
    gm, clumsy = await plug(links["gm"]), await plug(links["players"], "Ann")
    await clumsy.socket.send(frame)
    assert (await clumsy.receive()).reason.startswith("Malformed frame")
    with pytest.raises(ConnectionClosed):
        await clumsy.receive()
    assert isinstance(await gm.command("start"), Patch)


async def test_an_oversized_frame_is_refused_by_its_header(house, plug):
    gm = await plug((await house.new_table())["gm"])
    with pytest.raises(ConnectionClosed, match="too big"):
        await gm.socket.send(bytes(MAX_FRAME + 1))
        await gm.receive()


async def test_a_wrong_secret_and_a_wrong_table_get_the_same_line(house, plug):
    link = Link.parse((await house.new_table())["gm"])
    replies = [
        (await plug(wrong)).greeting for wrong in (link._replace(secret="x"), link._replace(table="x"))
    ]
    assert replies[0] == replies[1] == Reject(replies[0].reason)
    assert "does not open any table" in replies[0].reason


async def test_opening_a_table_needs_the_hosts_key(house):
    gm_secret = Link.parse((await house.new_table())["gm"]).secret
    for key in ("", "guess", gm_secret, "ö"):
        with pytest.raises(Disconnected, match="not the host's key"):
            await house.join(house.host._replace(secret=key))


async def test_an_illegal_answer_gets_its_rule_and_changes_nothing(house, plug, sqlite):
    links = await house.new_table(start=True)
    hugin = await plug(links["players"], "Hugin")
    table, before = Link.parse(links["gm"]).table, dict(hugin.view)
    stored = len(await sqlite.commits(table))
    first, second = (item.face for item in hugin.prompt().actions[0].fields[0].items[:2])
    assert (await hugin.answer(f"damage {first} {second}")).reason == "2 damage dice need 2 attack dice."
    assert (hugin.view, len(await sqlite.commits(table))) == (before, stored)


async def test_another_sites_page_cannot_open_a_socket(house):
    link = (await house.new_table())["gm"]
    async with dial(link, origin=house.url):
        pass
    with pytest.raises(InvalidStatus, match="403"):
        await dial(link, origin="http://elsewhere.test")


@pytest.mark.parametrize(
    ("request_line", "headers", "status"),
    [
        ("GET /healthz", "", 200),
        ("HEAD /healthz", "", 200),
        ("GET /readyz", "", 200),
        ("GET /t/abc?overlay", "Host: game.test\r\nHost: game.test\r\n", 200),
        ("GET /static/../../pyproject.toml", "Host: game.test\r\n", 404),
        ("GET /", "Host: a; script-src *\r\n", 400),
        ("GET /", "Host: [:::]\r\n", 400),
        ("DELETE /", "Host: game.test\r\n", 405),
        ("GET /ws/abc", "Host: game.test\r\n", 426),
    ],
)
async def test_plain_http(house, request_line, headers, status):
    reader, writer = await asyncio.open_connection("127.0.0.1", int(house.url.rpartition(":")[2]))
    writer.write(f"{request_line} HTTP/1.1\r\n{headers}\r\n".encode())
    head, _, body = (await reader.read()).partition(b"\r\n\r\n")
    writer.close()
    assert int(head.split()[1]) == status
    assert bool(body) != request_line.startswith("HEAD")


def one_line(done):
    assert done.returncode == 1
    (line,) = done.stderr.splitlines()
    return line


def test_a_port_in_use_is_one_line():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert f"Port {port} is in use" in one_line(affray("serve", "--port", port))


def test_an_unreachable_database_is_one_line_without_its_password():
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        url = f"postgres://gm:hunter2@127.0.0.1:{unheard.getsockname()[1]}/affray"
        line = one_line(affray("serve", "--port", 0, "--database", url))
    assert "Postgres" in line and "hunter2" not in line


def test_new_finds_the_server_by_its_data_folder_and_names_a_scenarios_mistake(tmp_path):
    assert "No server has run" in one_line(in_process("new", "--data", tmp_path))
    with ServerProcess(tmp_path) as server:
        links = json.loads(in_process("new", "duel", "--start", "--json", "--data", tmp_path).stdout)
        assert links.keys() == {"gm", "players", "watch"}
        assert (
            in_process("new", "--server", server.host_link, "--data", tmp_path / "elsewhere").returncode == 0
        )

        (file := tmp_path / "typo.toml").write_text(
            'ruleset = "lost-songs"\n[[combatants]]\nname = "Ann"\nside = "Us"\narmour_class = 3'
        )
        assert one_line(in_process("new", file, "--data", tmp_path)) == (
            f'affray: {file}: combatant 1 (Ann): there is no field "armour_class". '
            'Did you mean "armor_class"?'
        )
    assert "No Affray server answers" in one_line(in_process("new", "--data", tmp_path))


async def test_a_nul_in_a_files_title_is_not_taken_for_an_outage(store):
    async with venue(store) as house:
        await house.new_table("", file='{"ruleset": "lost-songs", "title": "Ford\\u0000"}')
        host = await house.join(house.host)
        assert len((await host.request(ListTables(), Tables)).tables) == 1
