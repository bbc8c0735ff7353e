"""Every command of every game, and every request, from every role: held to a table of who may."""

import asyncio
import hmac
import re
import stat
from typing import get_args

import pytest

from affray_protocol import library
from affray_protocol import requests as ask
from affray_protocol.fairness import STIR
from affray_protocol.links import Link
from affray_protocol.messages import Command, Reject, Respond
from affray_protocol.prompts import Answer
from affray_protocol.views import commands
from affray_server.commands.menu import commands_of
from affray_server.engine.plugins import ruleset_named
from affray_server.live.links import digest_of
from tests.faults.load import table_id
from tests.support.server import ServerProcess
from tests.support.wire import seat_secret

PLAYERS, GMS, HOST = {"player", "other player"}, {"gm", "second gm"}, {"host"}
SEATED = PLAYERS | GMS
AT_TABLE = SEATED | {"spectator", "nameless"}

# Whatever command is not named here is for the GMs alone.
EVERY_GAME = dict.fromkeys(["make", "claim", "release"], PLAYERS)
EVERY_GAME |= dict.fromkeys(["say", "whisper", "side", "roll"], SEATED)
EVERY_GAME |= dict.fromkeys(
    ["download", "upload", "always", "autopilot", "manual", "power", "portrait", "stand", "next"], SEATED
)
GAMES = {
    "lost-songs": dict.fromkeys(["make", "cast", "force-mana", "spend"], SEATED),
    "be67": {"make": SEATED},
    "classic": {"make": SEATED},
    "demon-lord": dict.fromkeys(["make", "fortune"], SEATED),
    "songs-of-loss": {},
}
SAY = Answer("say", {"text": "Hello"})
POWER = library.Entry("power", "Spark")
REQUESTS = [
    (ask.History(), AT_TABLE),
    (ask.ListFights(), AT_TABLE),
    (ask.Replay(1), AT_TABLE),
    (ask.TellStory(1), AT_TABLE),
    (ask.Prove("none"), AT_TABLE),
    (ask.Preview(SAY), SEATED),
    (ask.Suggest(draft=SAY), SEATED),
    (ask.ReadFile(b"text"), SEATED | HOST),
    (ask.ViewAs(), GMS),
    (ask.Invite(), GMS),
    (ask.Export(), GMS),
    (ask.Fetch("none"), GMS | HOST),
    (ask.Reissue("seat"), SEATED),
    (ask.Reissue("seat", "gm"), {"gm"}),
    (ask.Reissue("second-gm"), GMS),
    (ask.ListGames(), HOST),
    (ask.ListTables(), HOST),
    (ask.ListPlayers("none"), HOST),
    (ask.OpenTable(), HOST),
    (ask.OpenLesson(), HOST),
    (ask.Upload("none", b"{}"), SEATED | HOST),
    (ask.FetchPicture("none"), AT_TABLE),
    (ask.ImportTable("none"), HOST),
    (ask.RecoverTable("none"), HOST),
    (ask.DeleteTable("none"), HOST),
    (ask.ReadLine("say"), SEATED),
    (ask.Gesture("none", "tap", (0, 0)), SEATED),
    (ask.SendPing((0, 0)), SEATED),
    (ask.Share(), set()),  # the GMs here have not shown the host's key
    (library.SearchLibrary(), GMS | HOST),
    (library.ReadEntry("none"), GMS),
    (library.ReadPasted("Orc: HD 1, AC 6"), GMS),
    (library.EditEntry(POWER), GMS),
    (library.WriteEntry(POWER), GMS),
    (library.Estimate(POWER), GMS),
    (library.SaveEntries(()), set()),  # likewise
    (library.DeleteEntry("none"), HOST),
    (library.GrantLibrary(table="none"), HOST),
    (library.ExportLibrary(), HOST),
    (library.ImportLibrary("none"), HOST),
]
NOT_FOR_YOU = re.compile(
    r"is for (the GM|players|players and GMs|the host|a table)|Only the (host|(first )?GM)"
    r"|Spectators only watch|Give a name first|takes only requests"
)


def let_through(reply):
    """It may yet be refused, for what it says and not for who said it."""
    return not (isinstance(reply, Reject) and NOT_FOR_YOU.search(reply.reason))


async def presence(house, plug, game="lost-songs"):
    links = await house.new_table(next(iter(ruleset_named(game).scenarios())), ruleset=game, start=True)
    gm = await plug(links["gm"])
    second = (await gm.ask(ask.Reissue("second-gm"))).body.links[0].url
    return links, {
        "spectator": await plug(links["watch"]),
        "nameless": await plug(links["players"]),
        "player": await plug(links["players"], "Ann"),
        "other player": await plug(links["players"], "Bo"),
        "gm": gm,
        "second gm": await plug(second),
        "host": await plug(house.host),
    }


@pytest.mark.parametrize("game", GAMES)
async def test_every_command_from_every_role(house, plug, sqlite, game):
    links, roles = await presence(house, plug, game)
    may = {id: (EVERY_GAME | GAMES[game]).get(id, GMS) for id in commands_of(ruleset_named(game))}
    assert may.keys() >= (EVERY_GAME | GAMES[game]).keys()
    stored = await sqlite.commits(table_id(links))
    for role, wire in roles.items():
        assert all(role in may[action.id] for action in commands(wire.view)), role
        for id in may:
            answer = Answer(id, {"a field that no command has": 1})
            replies = [await wire.send(Command(wire.next_id(), answer))]
            if game == "lost-songs":  # these go by the same gate in every game
                replies += [await wire.ask(ask.Preview(answer)), await wire.ask(ask.Suggest(draft=answer))]
            assert set(map(let_through, replies)) == {role in may[id]}, (role, id, replies)
        assert let_through(await wire.send(Command("stir", Answer(STIR)))) == (role in SEATED)  # on no menu
    assert await sqlite.commits(table_id(links)) == stored


async def test_every_request_from_every_role(house, plug):
    assert {type(request) for request, _ in REQUESTS} == set(get_args(ask.Ask))
    _, roles = await presence(house, plug)
    # These come last, and the GMs last of all, since they show somebody out.
    others_links = [ask.Reissue("watch"), ask.Reissue("players")]
    others_links.append(ask.Reissue("seat", roles["other player"].view["you"].seat))
    for request, may in REQUESTS:
        assert {role for role, wire in roles.items() if let_through(await wire.ask(request))} == may, request
    for request in others_links:
        for role in ("spectator", "nameless", "player", "host"):
            assert not let_through(await roles[role].ask(request)), (role, request)
    for request in others_links:
        for role in GMS:
            assert isinstance((await roles[role].ask(request)).body, ask.Invitations)


async def test_a_character_obeys_its_player_and_the_gms(house, plug):
    _, roles = await presence(house, plug)
    ann, bo = roles["player"], roles["other player"]
    await ann.command("claim Hugin")
    await bo.command("claim Snöri")
    prompt, (hugin,) = ann.prompt("Hugin"), ann.view["you"].controls
    obeyed = {"player", *GMS}
    for role, wire in roles.items():
        replies = [
            await wire.ask(ask.Suggest(prompt.id)),
            await wire.ask(ask.Preview(prompt.default, prompt.id)),
        ]
        replies.append(await wire.ask(ask.Preview(Answer("download", {"who": [hugin]}))))
        assert [not isinstance(each, Reject) for each in replies] == [role in obeyed] * 3, (role, replies)
        if role not in obeyed:
            orders = [Answer("release", {"who": hugin}), Answer("autopilot", {"who": [hugin]})]
            for message in (
                Respond("a", prompt.id, prompt.default),
                *(Command("c", each) for each in orders),
            ):
                assert isinstance(await wire.send(message), Reject), (role, message)
    assert not isinstance(await ann.send(Respond("a", prompt.id, prompt.default)), Reject)


async def test_a_link_opens_its_own_table_and_no_other(house, plug):
    mine, theirs = await house.new_table(), await house.new_table()
    await plug(mine["players"], "Ann")
    for secret in [
        *(Link.parse(each).secret for each in mine.values()),
        seat_secret("Ann"),
        house.host.secret,
    ]:
        refusal = (await plug(Link.parse(theirs["gm"])._replace(secret=secret))).greeting
        assert "does not open any table" in refusal.reason


async def test_secrets_are_judged_by_the_constant_time_comparison_alone(house, plug, monkeypatch):
    link = Link.parse((await house.new_table())["gm"])
    monkeypatch.setattr(hmac, "compare_digest", lambda *_: False)
    for right in (link, house.host):
        assert isinstance((await plug(right)).greeting, Reject)


async def test_no_secret_is_logged_and_the_data_is_its_owners(tmp_path, plug):
    with ServerProcess(tmp_path / "data", seed=None, flags=["--log-json"]) as server:  # the fullest log
        links = server.new_table(start=True)
        secrets = [server.host.secret, seat_secret("Ann"), "mistyped" * 3]
        secrets += [Link.parse(each).secret for each in links.values()]
        ann = await plug(links["players"], "Ann")
        secrets.append(Link.parse((await ann.ask(ask.Reissue("seat"))).body.links[0].url).secret)
        for link in (Link.parse(links["gm"]), server.host):
            await plug(link._replace(secret="mistyped" * 3))
        await ann.socket.send(secrets[-1])
        assert "Malformed" in (await ann.receive()).reason
        for request in (f"GET /t/x#{secrets[0]} HTTP/1.1\r\nHost: x\r\n\r\n", f"{links['gm']}\r\n\r\n"):
            reader, writer = await asyncio.open_connection("127.0.0.1", server.port)
            writer.write(request.encode())
            await reader.read()
            writer.close()
        modes = {
            each.name: stat.S_IMODE(each.stat().st_mode) for each in (server.data, *server.data.iterdir())
        }
        await asyncio.to_thread(server.stop)
        assert [each for each in secrets if each in server.errors or digest_of(each) in server.errors] == []
    assert modes.pop("data") == 0o700
    assert modes.keys() >= {"affray.sqlite", "affray.sqlite-wal", "server.json"}
    assert set(modes.values()) == {0o600}
