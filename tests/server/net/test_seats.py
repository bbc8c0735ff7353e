"""Links, seats, reconnecting and retrying."""

import asyncio

import pytest

from affray_protocol.client import Client, Disconnected
from affray_protocol.codec import encode
from affray_protocol.errors import Refused
from affray_protocol.links import Link
from affray_protocol.messages import Ack, Command, Patch, Reject, Respond
from affray_protocol.prompts import Answer
from affray_protocol.requests import (
    DeleteTable,
    Done,
    History,
    Invitations,
    Invite,
    Lines,
    ListPlayers,
    ListTables,
    Players,
    PlayerSummary,
    RecoverTable,
    Reissue,
    Tables,
)
from affray_protocol.typed import read_answer
from affray_protocol.views import Declaration, Phase, Seat, You, commands, piece, pieces
from affray_server.settings import Limits
from tests.support.server import card, order, venue
from tests.support.wire import seat_secret, wire

SEALED = {"declare": "sealed"}


async def shown_out(client):
    with pytest.raises(Disconnected) as raised:
        await client.until(lambda: False)
    return str(raised.value)


async def test_a_player_picks_a_name_claims_a_character_and_gets_the_seat_back(house):
    links = await house.new_table()
    ann = await house.join(links["players"], "Ann")
    await order(ann, "claim snori")
    assert card(ann, "Snöri").player == "Ann"
    again = await house.join(links["players"], "Ann", seat=ann.seat)
    by_seat_link = await house.join(Link.parse(links["players"])._replace(secret=ann.seat))
    assert piece(again.view, You) == piece(by_seat_link.view, You) == piece(ann.view, You)


async def test_a_name_that_is_taken_cannot_be_used_to_take_its_seat(house):
    links = await house.new_table()
    await house.join(links["players"], "Ann")
    for name in ("ANN", "gm"):
        with pytest.raises(Disconnected, match="is taken"):
            await house.join(links["players"], name)


async def test_a_phone_has_its_seat_at_once_while_its_old_socket_still_looks_open(house, plug):
    links = await house.new_table(start=True, options=SEALED)
    await plug(links["players"], "Hugin")
    phone = await plug(links["players"], "Hugin")
    assert isinstance(await phone.answer("pass"), Patch)


async def test_two_players_who_commit_in_the_same_instant_both_count(store, plug):
    async with venue(store, seed=1) as house:
        links = await house.new_table(start=True, options=SEALED)
        players = [await plug(links["players"], name) for name in ("Hugin", "Snöri")]
        replies = await asyncio.gather(*(each.answer("pass") for each in players))
        await players[0].sync()
    assert not any(isinstance(each, Reject) for each in replies)
    assert piece(players[0].view, Phase).round == 2


async def test_whoever_joins_as_the_fight_starts_ends_with_the_same_view(store, plug):
    async with venue(store, seed=1) as house:
        for head_start in range(6):
            links = await house.new_table()
            gm = await plug(links["gm"])
            joining = asyncio.ensure_future(plug(links["watch"]))
            await asyncio.sleep(head_start / 1000)
            await gm.command("start")
            newcomer = await joining
            await newcomer.sync()
            await newcomer.socket.close()
            while any(
                each.role == "spectator"
                for t in house.registry.live.values()
                for each in t.broadcaster.subscribers()
            ):
                await asyncio.sleep(0.001)
            async with wire(links["watch"]) as fresh:
                assert (newcomer.view, newcomer.mirror.log) == (fresh.view, fresh.mirror.log)
                assert piece(fresh.view, Phase).round == 1


async def test_a_command_that_is_sent_three_times_counts_once_even_across_a_restart(store):
    async def harm_three_times(link):
        async with wire(link) as gm:
            replies = [await gm.command("harm Hugin 2", id="same") for _ in range(3)]
            return [type(each) for each in replies], card(gm, "Hugin").meters[0].value

    async with venue(store) as house:
        link = Link.parse((await house.new_table())["gm"])
        assert await harm_three_times(link) == ([Patch, Ack, Ack], 19)
    async with venue(store) as house:
        assert await harm_three_times(link._replace(origin=house.url)) == ([Ack, Ack, Ack], 19)


async def test_a_retried_answer_is_acknowledged_but_a_late_tap_cannot_land_on_the_next_round(house, plug):
    links = await house.new_table(start=True, options=SEALED)
    hugin, snori = [await plug(links["players"], name) for name in ("Hugin", "Snöri")]
    first = hugin.prompt().id
    await snori.answer("pass")
    await hugin.answer("pass", id="tap")
    assert await hugin.send(Respond("tap", first, Answer("pass"))) == Ack("tap")
    assert "closed" in (await hugin.send(Respond("late", first, Answer("pass")))).reason
    assert {each.state for each in pieces(hugin.view, Declaration)} == {"awaited"}


@pytest.mark.parametrize("typed", ["force", "accept", "skip Orm"])
async def test_two_gm_tabs_that_press_the_same_button_advance_once(house, plug, typed):
    links = await house.new_table("brawl", start=True, options=SEALED)
    one, other = await plug(links["gm"]), await plug(links["gm"])
    press = read_answer(commands(other.view), typed)
    assert isinstance(await one.send(Command("one", press)), Patch)
    assert isinstance(await other.send(Command("other", press)), Reject)
    assert other.view == one.view


async def test_a_player_can_neither_undo_nor_answer_for_another(house, plug):
    links = await house.new_table(start=True, options=SEALED)
    ann, bo = [await plug(links["players"], name) for name in ("Hugin", "Snöri")]
    await ann.answer("pass")
    assert (await bo.send(Command("1", Answer("undo")))).reason == '"Undo" is for the GM.'
    assert isinstance(await bo.send(Respond("2", ann.prompt().id, Answer("pass"))), Reject)


async def test_a_kicked_seat_is_shown_out_at_once_and_cannot_come_back(house):
    links = await house.new_table()
    gm, hugin = await house.join(links["gm"]), await house.join(links["players"], "Hugin")
    await gm.until(lambda: card(gm, "Hugin").player)
    await order(gm, "kick Hugin")
    assert "removed" in await shown_out(hugin)
    assert card(gm, "Hugin").player == ""
    for link, name in ((links["players"], "Hugin"), (hugin.link._replace(secret=hugin.seat), "")):
        with pytest.raises(Disconnected, match="removed"):
            await house.join(link, name, seat=hugin.seat)


async def test_a_locked_table_keeps_newcomers_out_and_lets_its_players_back_in(house):
    links = await house.new_table()
    gm, ann = await house.join(links["gm"]), await house.join(links["players"], "Ann")
    nameless = await house.join(links["players"])
    await order(gm, "lock")
    assert "locked" in await shown_out(nameless)
    for name in ("Bo", ""):
        with pytest.raises(Disconnected, match="locked"):
            await house.join(links["players"], name)
    await house.join(links["players"], "Ann", seat=ann.seat)
    await order(gm, "unlock")
    await house.join(links["players"], "Bo")


@pytest.mark.parametrize("kind", ["players", "watch"])
async def test_a_rotated_link_dies_on_open_sockets_too_but_seats_outlive_it(house, kind):
    links = await house.new_table()
    gm, ann = await house.join(links["gm"]), await house.join(links["players"], "Ann")
    visitor = await house.join(links[kind])
    (new,) = (await gm.request(Reissue(kind), Invitations)).links
    assert "replaced" in await shown_out(visitor)
    with pytest.raises(Disconnected, match="does not open any table"):
        await house.join(links[kind])
    await house.join(new.url)
    await house.join(links["players"], "Ann", seat=ann.seat)
    assert ann.online
    assert new in (await gm.request(Invite(), Invitations)).links


async def test_a_seat_moves_to_a_new_device(house):
    links = await house.new_table()
    gm, lost = await house.join(links["gm"]), await house.join(links["players"], "Hugin")
    you = piece(lost.view, You)
    (new,) = (await gm.request(Reissue("seat", you.seat), Invitations)).links
    assert "replaced" in await shown_out(lost)
    assert piece((await house.join(new.url)).view, You) == you


@pytest.mark.parametrize("role", ["players", "gm"])
async def test_ones_own_link_lives_until_the_new_one_is_first_used(house, role):
    links = await house.new_table()
    first = await house.join(links[role], "Ann" if role == "players" else "")
    old = first.link._replace(secret=first.seat) if first.name else first.link
    ask = Reissue("seat") if first.name else Reissue("seat", until_used=True)
    async with wire(old) as unlucky:
        never_seen = (await unlucky.ask(ask)).body.links[0].url
    again = await house.join(old)
    new = (await again.request(ask, Invitations)).links[0].url
    await order(first, "say still here")

    assert (await house.join(new)).view["you"] == first.view["you"]
    assert "replaced" in await shown_out(first)
    await order(again, "say so am I")
    for dead in (old, never_seen):
        with pytest.raises(Disconnected, match="does not open"):
            await house.join(dead)


async def test_a_second_move_whose_reply_is_lost_leaves_the_link_from_the_first(house, plug):
    ann = await plug((await house.new_table())["players"], "Ann")
    held = (await ann.ask(Reissue("seat"))).body.links[0].url
    await ann.ask(Reissue("seat"))
    assert (await house.join(held)).view["you"].name == "Ann"


async def test_a_link_that_the_gm_replaces_dies_at_once_with_any_that_was_to_follow_it(house):
    links = await house.new_table()
    gm, thief = await house.join(links["gm"]), await house.join(links["players"], "Ann")
    spare = (await thief.request(Reissue("seat"), Invitations)).links[0].url
    await gm.request(Reissue("seat", thief.view["you"].seat), Invitations)
    await gm.reissue_my_link()
    assert "replaced" in await shown_out(thief)
    for dead in (spare, links["gm"]):
        with pytest.raises(Disconnected, match="does not open"):
            await house.join(dead)
    await order(gm, "start")


async def test_a_second_gm_runs_the_table_but_cannot_oust_the_first(house):
    gm = await house.join((await house.new_table())["gm"])
    (link,) = (await gm.request(Reissue("second-gm"), Invitations)).links
    second = await house.join(link.url)
    await order(second, "start")
    with pytest.raises(Refused, match="Only the first GM"):
        await second.request(Reissue("seat", "gm"), Invitations)
    with pytest.raises(Refused):
        await second.command(Answer("kick", {"seat": "gm"}))
    await gm.until(lambda: piece(gm.view, Phase).round == 1)
    await order(gm, "kick GM 2")
    assert "removed" in await shown_out(second)


async def test_the_gm_alone_sees_who_is_online(house):
    links = await house.new_table()
    gm, bo = await house.join(links["gm"]), await house.join(links["players"], "Bo")

    def online(client):
        return {seat.name for seat in pieces(client.view, Seat) if seat.online}

    async with Client(links["players"], name="Ann"):
        await gm.until(lambda: online(gm) == {"GM", "Ann", "Bo"})
    await gm.until(lambda: online(gm) == {"GM", "Bo"})
    assert online(bo) == set()


async def test_the_host_is_told_who_plays_but_of_no_hidden_fighter(store):
    async with venue(store) as house:
        links = await house.new_table(start=True)
        gm, _ = await house.join(links["gm"]), await house.join(links["players"], name="Hugin")
        await house.join(links["players"], name="Bo")
        for typed in ("add Lurker hidden", "hand Lurker Bo"):
            await order(gm, typed)
    async with venue(store) as house:  # where the table is not in memory
        host = await house.join(house.host)
        told = await host.request(ListPlayers(gm.link.table), Players)
        assert told == Players((PlayerSummary("Hugin", ("Hugin",)), PlayerSummary("Bo")), 1, fighting=True)
        assert not house.registry.live
        with pytest.raises(Refused, match="no such table"):
            await host.request(ListPlayers("none"), Players)


async def test_the_host_lists_recovers_and_deletes_tables(store):
    async with venue(store) as house:
        links = await house.new_table(title="Thursday")
        host, old = await house.join(house.host), await house.join(links["gm"])
        (listed,) = (await host.request(ListTables(), Tables)).tables
        assert (listed.title, listed.ruleset) == ("Thursday", "lost-songs")

        recovered = {
            each.role: each.url for each in (await host.request(RecoverTable(listed.id), Invitations)).links
        }
        assert "replaced" in await shown_out(old)
        assert recovered | {"gm": links["gm"]} == links
        gm = await house.join(recovered["gm"])

        await host.request(DeleteTable(listed.id), Done)
        assert "deleted" in await shown_out(gm)
        assert await store.commits(listed.id) == []


async def test_a_table_is_renamed_for_everybody_and_in_the_hosts_list(store):
    async def listed(house):
        host = await house.join(house.host)
        return [each.title for each in (await host.request(ListTables(), Tables)).tables]

    async with venue(store) as house:
        links = await house.new_table()
        gm, watcher = await house.join(links["gm"]), await house.join(links["watch"])
        with pytest.raises(Refused):
            await gm.command(Answer("rename", {"title": "  "}))
        await order(gm, "rename Friday at Þórr's")
        await watcher.until(lambda: watcher.view["table"].title == "Friday at Þórr's")
        assert await listed(house) == ["Friday at Þórr's"]
        await order(gm, "start")
    async with venue(store) as house:
        assert await listed(house) == ["Friday at Þórr's"]
        table = Link.parse(links["gm"]).table
        await store.rename_table(table, "As if the server had died between the two writes")
        await house.join(Link.parse(links["gm"])._replace(origin=house.url))
        assert (await store.table(table)).title == "Friday at Þórr's"


async def test_no_secret_is_in_the_log_and_only_the_shared_ones_are_stored(house, sqlite, plug):
    links = await house.new_table(start=True)
    await plug(links["players"], "Hugin")
    table, secrets = (
        Link.parse(links["gm"]).table,
        {role: Link.parse(url).secret for role, url in links.items()},
    )
    log, stored = repr(await sqlite.commits(table)), repr(await sqlite.links(table))
    for role, secret in {**secrets, "seat": seat_secret("Hugin")}.items():
        assert secret not in log
        assert (secret in stored) == (role in ("players", "watch"))


async def test_history_pages_back_to_the_first_line(house):
    links = await house.new_table()
    gm = await house.join(links["gm"])
    for n in range(100):
        await order(gm, f"set Hugin attack {n + 20}")
    late = await house.join(links["watch"])
    older = await late.request(History(len(late.log)), Lines)
    assert late.mirror.more and not older.more
    assert [*older.lines, *late.log] == gm.log


async def test_frames_that_arrive_together_are_applied_in_order(house, plug):
    gm = await plug((await house.new_table())["gm"])
    for n in range(30):
        await gm.socket.send(
            encode(Command(str(n), read_answer(commands(gm.view), f"set Hugin attack {n + 20}")))
        )
    await gm.sync()
    assert card(gm, "Hugin").stats[0].value == "49"


async def test_a_seat_whose_link_was_stored_after_the_hello_timed_out_can_be_returned_to(sqlite, monkeypatch):
    async def store_and_stall(*arguments):
        monkeypatch.setattr(sqlite, "replace_links", store)
        await store(*arguments)
        await asyncio.Event().wait()

    async with venue(sqlite, limits=Limits(busy_percent=100, hello_seconds=1)) as house:
        links, store, seat = await house.new_table(), sqlite.replace_links, "s" * 24
        monkeypatch.setattr(sqlite, "replace_links", store_and_stall)
        with pytest.raises(Disconnected, match="database"):
            await house.join(links["players"], "Ann", seat=seat)
        first, again = [await house.join(links["players"], "Ann", seat=seat) for _ in range(2)]
        assert first.view["you"] == again.view["you"]
