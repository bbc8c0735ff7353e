"""Over real sockets: what is covered is in no frame, and pings and the field keep the spectators' delay."""

import io
from contextlib import AsyncExitStack

import pytest

from affray_protocol.errors import Refused
from affray_protocol.messages import Command, Reject, Respond
from affray_protocol.prompts import Answer
from affray_protocol.requests import Gesture, History, Replay, Replayed, SendPing, Story, Suggest, TellStory
from affray_protocol.transfers import download_export, upload_export
from affray_protocol.views import Ping, Prompt, pieces
from affray_server.history import event_log
from affray_server.live import broadcast, pings
from tests.support.every_game import GAMES
from tests.support.field import EMPTY, FURNISHED, SECRETS, crypt_file, names, tokens
from tests.support.server import order, venue
from tests.support.wire import wire


async def evening(store, game, inside):
    """Every frame that Ann, a spectator and a latecomer get while the gate stays shut."""
    async with venue(store, seed=3) as house, AsyncExitStack() as stack:
        links = await house.new_table("", file=crypt_file(game, inside))
        seats = [(links["gm"], ""), (links["players"], "Ann"), (links["watch"], "")]
        gm, ann, watch = wires = [await stack.enter_async_context(wire(*each)) for each in seats]

        async def command(*lines):
            for line in lines:
                assert not isinstance(reply := await gm.command(line), Reject), reply
            for each in wires:
                await each.sync()

        await command("start", "add-door from 3,5 to 4,5", "add-place at -8,-4 size 2,2", "place Ann 8,0")
        if inside is FURNISHED:
            await gm.ask(SendPing((15, 0)))
            await command("wall 12,0 13,1", "add-door from 12,4 to 13,4", "door Grate", "place Ghoul Altar")
            await command("edit-place Altar rename Font", "erase 18,-3", "undo", "add-place at 11,1 size 1,1")
        for spot in ("Crypt", "Altar", "Cellar"):
            await ann.send(Command(ann.next_id(), Answer("stand", {"spot": spot})))
        for _ in range(6):
            await command()
            due = [(each, p) for each in (ann, gm) for p in pieces(each.view, Prompt) if p.mine and p.awaited]
            for each, prompt in due[:1]:
                if each is ann:
                    await ann.ask(Gesture(prompt.id, "drag", (15, 0)))
                    await ann.ask(Gesture(prompt.id, "tap", (15, -2)))
                answer = (await each.ask(Suggest(prompt.id))).body.answer
                assert not isinstance(await each.send(Respond(each.next_id(), prompt.id, answer)), Reject)
        await command(*["end"] * (gm.view["table"].status == "fighting"), "open")
        late = await stack.enter_async_context(wire(links["players"], "Bo"))
        for each in (ann, watch, late):
            await each.ask(History())
            await each.ask(TellStory(1))
            for step in range((await each.ask(Replay(1))).body.steps):
                await each.ask(Replay(1, step + 1))
        return [each.plain_frames() for each in (ann, watch, late)]


@pytest.mark.parametrize("game", GAMES)
async def test_twins_that_differ_only_in_a_covered_place_send_the_same_frames(sqlite, game):
    furnished, empty = [await evening(sqlite, game, inside) for inside in (FURNISHED, EMPTY)]
    assert furnished == empty
    assert names_in(furnished[1][0]["view"]["field"]["doors"]) == ["Gate"]


def names_in(parts):
    return [each["name"] for each in parts]


@pytest.mark.parametrize("game", ["classic", "demon-lord"])
async def test_nothing_of_a_creature_or_a_door_in_a_covered_room_is_sent(house, plug, game):
    links = await house.new_table("", file=crypt_file(game), start=True)
    gm, ann = await plug(links["gm"]), await plug(links["players"], "Ann")
    assert all(secret.encode() in gm.frames[0] for secret in SECRETS)
    assert not any(secret.encode() in ann.frames[0] for secret in SECRETS)
    assert [wall for wall in ann.view["field"].walls if any(x > 10 for x, _ in wall)] == []
    assert sorted(tokens(ann.view)) == ["Ann", "Orc"]


async def test_a_room_that_is_uncovered_while_a_player_is_away_is_there_when_they_return(house, plug):
    links = await house.new_table("", file=crypt_file("classic"))
    gm, bo = await plug(links["gm"]), await plug(links["players"], "Bo")
    async with wire(links["players"], "Ann") as ann:
        assert ann.view["field"].places == ()
    await gm.command("door Gate")
    await bo.sync()
    ann = await plug(links["players"], "Ann")
    assert names(ann.view["field"].places) == ["Altar", "Crypt"]
    assert (ann.view["field"], tokens(ann.view)) == (bo.view["field"], tokens(bo.view))
    assert tokens(ann.view)["Ghoul"].place == "Crypt"


async def test_undoing_a_drop_in_the_wrong_room_covers_it_and_says_who_saw_it(house, plug):
    links = await house.new_table("", file=crypt_file("demon-lord"), start=True)
    async with wire(links["players"], "Cy"):
        gm, ann = await house.join(links["gm"]), await plug(links["players"], "Ann")
    await plug(links["watch"])  # whose feed a later spectator shares
    await gm.until(
        lambda: [each.online for each in gm.view.values() if getattr(each, "name", "") == "Cy"] == [False]
    )
    await ann.sync()
    before = ann.view["field"], tokens(ann.view)
    await order(gm, "place Ann 12,0")
    await ann.sync()
    assert "Ghoul" in tokens(ann.view)
    await order(gm, "say Oops.")
    await order(gm, "undo")
    await ann.sync()
    assert (ann.view["field"], tokens(ann.view)) == before
    assert gm.log[-1].text == "Covered again: Crypt. Seen by Ann and any spectators. Away now: Cy."

    cy = await plug(links["players"], "Cy")
    await cy.ask(TellStory(1))
    for step in range((await cy.ask(Replay(1))).body.steps):
        await cy.ask(Replay(1, step + 1))
    await cy.ask(History(0))
    for late in cy, await plug(links["watch"]):
        frames = b"".join(late.frames)
        assert b"Oops." in frames
        assert not any(name in frames for name in (b"Crypt", b"Altar", b"Grate", b"Ghoul"))
    assert "Ghoul appears." in [line.text for line in (await ann.ask(History(0))).body.lines]
    steps = (await gm.request(Replay(1), Replayed)).steps
    views = [(await gm.request(Replay(1, n + 1), Replayed)).view for n in range(steps)]
    assert {view["field"].places[-1].hidden for view in views} == {True, False}

    imported = await upload_export(await house.join(house.host), io.BytesIO((await download_export(gm))[1]))
    watch = next(each.url for each in imported.links if each.role == "watch")
    assert b"Ghoul" not in (await plug(watch)).frames[0]
    await order(gm, "redo")
    assert b"Ghoul appears." in (await plug(links["watch"])).frames[0]


async def test_an_opened_replay_keeps_the_room_from_which_a_monster_came(house):
    links = await house.new_table("", file=crypt_file("demon-lord"), start=True)
    gm, watch = await house.join(links["gm"]), await house.join(links["watch"])
    for line in ("place Ghoul Altar", "place Ghoul 4,4", "harm Ghoul 99", "end", "open"):
        await order(gm, line)
    await watch.until(lambda: "opens the replay" in watch.log[-1].text)
    steps = (await watch.request(Replay(1), Replayed)).steps
    frames = [await watch.request(Replay(1, n + 1), Replayed) for n in range(steps)]
    assert {tokens(each.view)["Ghoul"].at for each in frames if "Ghoul" in tokens(each.view)} == {(4, 4)}
    assert "20" not in (await watch.request(TellStory(1), Story)).file.text


async def test_a_ping_reaches_the_table_and_fades_and_there_is_a_limit(house, plug, monkeypatch):
    links = await house.new_table("", file=crypt_file("classic"))
    ann, watch = await plug(links["players"], "Ann"), await house.join(links["watch"])
    with pytest.raises(Refused, match="for players and GMs"):
        await watch.request(SendPing((1, 1)), object)
    monkeypatch.setattr(pings, "PING_SECONDS", 0.01)
    await ann.ask(SendPing((15.126, 1e9)))
    assert pieces(ann.view, Ping) == [Ping("Ann", (15.13, 100_000))]
    await ann.receive()
    assert pieces(ann.view, Ping) == []
    monkeypatch.setattr(pings, "PING_SECONDS", 600)
    replies = [await ann.ask(SendPing((n, 0))) for n in range(4)]
    assert [getattr(each, "reason", "") for each in replies][2:] == [
        "",
        "You have 3 pings showing. Wait for one to fade.",
    ]
    await watch.until(lambda: len(pieces(watch.view, Ping)) == 3)


async def test_spectators_get_the_field_and_pings_late(house, plug, monkeypatch):
    clock = [event_log.now() + 1_000_000]
    links = await house.new_table("", file=crypt_file("classic", stream_delay=60))
    for module in (broadcast, event_log):
        monkeypatch.setattr(module, "now", lambda: clock[0])
    monkeypatch.setattr(pings, "PING_SECONDS", 600)
    gm, watch = await plug(links["gm"]), await plug(links["watch"])

    async def seen_after(seconds):
        clock[0] += seconds * 1000
        await gm.command("say Tick.")
        await watch.sync()
        return names(watch.view["field"].places), len(pieces(watch.view, Ping))

    await gm.command("door Gate")
    clock[0] += 30_000
    await gm.ask(SendPing((0, 0)))
    assert await seen_after(29) == ([], 0)
    assert await seen_after(2) == (["Altar", "Crypt"], 0)
    assert await seen_after(30) == (["Altar", "Crypt"], 1)
