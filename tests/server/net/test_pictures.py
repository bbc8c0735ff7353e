"""Maps and portraits at a live table: who may send and fetch which, and where they go afterwards."""

import asyncio
import base64
import io
import json
import re
from random import Random

import pytest
from msgspec.structs import replace
from PIL import Image

from affray_protocol.client import Client
from affray_protocol.codec import encode
from affray_protocol.errors import Refused
from affray_protocol.library import DeleteEntry
from affray_protocol.links import Link
from affray_protocol.messages import Ack, Command, Reply, Request
from affray_protocol.prompts import Answer
from affray_protocol.requests import (
    DeleteTable,
    Done,
    FetchPicture,
    History,
    Invitations,
    OpenTable,
    Replay,
    Replayed,
    Seen,
    Upload,
    ViewAs,
)
from affray_protocol.transfers import download_export, download_picture, upload, upload_export
from affray_protocol.views import Battlefield, commands, piece
from affray_server.history import event_log
from affray_server.live import broadcast, picture_service
from affray_server.pictures.images import FOG
from affray_server.settings import Limits
from affray_server.store import open_store
from affray_server.store.backup import copy_store
from tests.server.store.support import sql
from tests.support import library
from tests.support.pictures import (
    BLUE,
    GREEN,
    RED,
    WHITE,
    backdrop,
    blank_png,
    map_seen,
    near,
    opened,
    plain,
    saved,
    send,
    vtt,
)
from tests.support.server import card, order, venue

CRYPT = """
ruleset = "demon-lord"
[field]
places = [{ name = "Vault", at = [4, 0], size = [4, 6], hidden = true }]
[[combatants]]
name = "Ann"
side = "Party"
health = 9
defense = 9
position = [1, 1]
[[combatants]]
name = "Rat"
side = "Foes"
health = 9
defense = 9
difficulty = 1
count = 2
position = [2, 4]
[[combatants]]
name = "Ghoul"
side = "Foes"
health = 9
defense = 9
difficulty = 1
place = "Vault"
"""
IN_THE_HALL, IN_THE_VAULT = (15, 30), (60, 30)  # pixels
NOT_IN_VIEW = pytest.raises(Refused, match="no such picture in your view")


def crypt(vault=None):
    image = Image.new("RGB", (80, 60), WHITE)
    image.paste(vault or RED, (40, 0, 80, 60))
    return vtt(image=saved(image), walls=[[(4, 0), (4, 2)], [(4, 3), (4, 6)]], doors=[[(4, 2), (4, 3)]])


async def with_map(house, data=None, scenario=CRYPT, **asked):
    async with Client(house.host) as host:
        id = await upload(host, io.BytesIO(data or crypt()))
        reply = await host.request(OpenTable(file=scenario, map=id, **asked), Invitations)
    return {each.role: each.url for each in reply.links}


def table_id(links):
    return Link.parse(links["gm"]).table


def vault(data):
    pixel = opened(data).getpixel(IN_THE_VAULT)
    return "covered" if near(pixel, FOG) else "seen" if near(pixel, RED) else pixel


async def caught_up(*clients):
    for each in clients:
        await each.request(History(), object)


async def stored(store):
    return (await sql(store, "SELECT count(*) FROM affray_pictures"))[0][0]


async def test_only_the_gm_gets_what_is_covered_and_an_undone_reveal_is_gone(house):
    links = await with_map(house, start=True)
    gm, ann, watcher = [
        await house.join(links[r], n) for r, n in [("gm", ""), ("players", "Ann"), ("watch", "")]
    ]
    cut = await map_seen(ann)
    assert (vault(await map_seen(gm)), vault(cut)) == ("seen", "covered")
    assert near(opened(cut).getpixel(IN_THE_HALL), WHITE)
    as_ann = (await gm.request(ViewAs(ann.view["you"].seat), Seen)).view["field"].backdrop
    assert await download_picture(gm, as_ann.picture) == await map_seen(watcher) == cut

    await order(gm, "uncover Vault")
    await caught_up(ann)
    uncovered = backdrop(ann).picture
    assert vault(await map_seen(ann)) == "seen"
    await order(gm, "undo")
    await caught_up(ann)
    assert await map_seen(ann) == cut
    for id, fight in [
        (uncovered, 0),
        (uncovered, 1),
        (backdrop(gm).picture, 0),
        (backdrop(gm).picture, 1),
        ("", 1),
    ]:
        for client in ann, watcher:
            with NOT_IN_VIEW:
                await download_picture(client, id, fight)


async def test_a_map_that_was_shown_by_mistake_is_in_nobody_elses_replay(house):
    links = await house.new_table("toll-bridge", start=True)
    gm = await house.join(links["gm"])
    await send(gm, "map", crypt(), show=True)
    shown = backdrop(watcher := await house.join(links["watch"])).picture
    await order(gm, "say Oh no")
    await order(gm, "undo")
    await caught_up(watcher)
    with NOT_IN_VIEW:
        await download_picture(watcher, shown, fight=1)
    for step in range((await watcher.request(Replay(1), Replayed)).steps):
        assert not (await watcher.request(Replay(1, step + 1), Replayed)).view["field"].walls


async def test_a_replay_has_the_picture_of_its_step(house):
    links = await with_map(house, start=True)
    gm, watcher = await house.join(links["gm"]), await house.join(links["watch"])
    await order(gm, "uncover Vault")
    await send(gm, "map", plain(colour=BLUE))  # which only the GM sees
    first = (await watcher.request(Replay(1, 1), Replayed)).view["field"].backdrop.picture
    assert vault(await download_picture(watcher, first, fight=1)) == "covered"
    with NOT_IN_VIEW:
        await download_picture(watcher, first)
    with NOT_IN_VIEW:
        await download_picture(watcher, backdrop(gm).picture, fight=1)


async def test_spectators_get_the_picture_of_their_delayed_state(house, monkeypatch):
    clock = [event_log.now() + 1_000_000]
    links = await with_map(house, options={"stream_delay": 60}, start=True)
    for module in (broadcast, event_log):
        monkeypatch.setattr(module, "now", lambda: clock[0])
    gm, ann = await house.join(links["gm"]), await house.join(links["players"], "Ann")
    await order(gm, "uncover Vault")
    await send(gm, "portrait", plain(), who=(card(gm, "Ann").id,))
    await caught_up(ann)
    watcher = await house.join(links["watch"])
    assert (vault(await map_seen(ann)), vault(await map_seen(watcher))) == ("seen", "covered")
    for id in backdrop(ann).picture, card(ann, "Ann").picture:
        for fight in 0, 1:
            with NOT_IN_VIEW:
                await download_picture(watcher, id, fight)


async def twin(folder, plug, pixels):
    store = await open_store(None, folder)
    async with venue(store, seed=1) as house:
        links = await with_map(house, crypt(pixels))
        gm, others = (
            await house.join(links["gm"]),
            [await plug(links["players"], "Ann"), await plug(links["watch"])],
        )
        for step in "start", None, "scale cell 2":
            await (order(gm, step) if step else send(gm, "map", crypt(pixels), show=True))
            for each in others:
                await each.sync()
                assert (await each.ask(FetchPicture(each.view["field"].backdrop.picture))).body.data
        frames, whole = [each.plain_frames() for each in others], await map_seen(gm)
    await store.close()
    return frames, whole


@pytest.mark.slow
async def test_twins_that_differ_in_covered_pixels_send_the_same_frames_and_pictures(tmp_path, plug):
    noise = Image.frombytes("RGB", (40, 60), Random(1).randbytes(40 * 60 * 3))
    (one, gms), (other, other_gms) = [
        await twin(tmp_path / str(n), plug, each) for n, each in enumerate([RED, noise])
    ]
    assert one == other
    assert gms != other_gms


async def test_what_is_drawn_within_the_fog_does_not_change_the_pictures_id(house):
    links = await with_map(house)
    gm, ann = await house.join(links["gm"]), await house.join(links["players"], "Ann")
    before = backdrop(ann)
    for at in "5,1", "20,20", "3,4":
        assert backdrop(ann) == before
        await gm.command(Answer("add-place", {"at": at, "size": "1,1", "hidden": True}))
        await caught_up(ann)
    assert backdrop(ann) != before


async def test_a_cut_is_made_once_for_all_and_holds_up_no_other_request(house, plug, monkeypatch):
    links, jobs, go = await with_map(house), [], asyncio.Event()
    cut = picture_service.PictureService._cut

    async def held(*arguments):
        jobs.append(arguments)
        await go.wait()
        return await cut(*arguments)

    monkeypatch.setattr(picture_service.PictureService, "_cut", held)
    wires = [await plug(links["players"], "Ann"), await plug(links["watch"])]
    ask = FetchPicture(wires[0].view["field"].backdrop.picture)
    for each in wires:
        await each.socket.send(encode(Request("picture", ask)))
        assert isinstance(await each.ask(History()), Reply)
    go.set()
    replies = [await each.receive() for each in wires] + [await wires[0].ask(ask)]
    assert {vault(each.body.data) for each in replies} == {"covered"}
    assert len(jobs) == 1


async def test_a_new_map_is_the_gms_alone_until_it_is_shown(house, plug):
    links = await house.new_table("toll-bridge")
    gm, ann = await house.join(links["gm"]), await plug(links["players"], "Ann")
    await send(gm, "map", vtt(origin=(2, 12), walls=[[(2, 13), (4, 13)]], doors=[[(4, 13), (5, 13)]]))
    field = piece(gm.view, Battlefield)
    assert (field.backdrop.size, field.backdrop.hidden, field.walls) == ((40, 30), True, (((0, 5), (10, 5)),))
    assert gm.log[-1].text.startswith(
        "The map is 8 by 6 squares of 5 ft, with 1 wall and 1 door. Only you see"
    )
    await order(gm, "scale cell 10")
    await ann.sync()
    assert len(ann.frames) == 1
    await order(gm, "show-map")
    await ann.sync()
    shown = ann.view["field"]
    assert (shown.backdrop.size, shown.cell, shown.walls) == ((80, 60), 10, (((0, 10), (20, 10)),))
    assert [door.name for door in shown.doors] == ["Door 25,10"]
    assert "show-map" not in [each.id for each in commands(gm.view)]
    await order(gm, "map")
    assert (backdrop(gm), piece(gm.view, Battlefield).walls) == (None, shown.walls)


async def test_scaling_keeps_the_fog_and_the_fighters_where_they_are_on_the_picture(house):
    links = await with_map(
        house, saved(Image.new("RGB", (80, 60), RED)), CRYPT.replace("[field]", "[field]\nacross = 8")
    )
    gm, ann = await house.join(links["gm"]), await house.join(links["players"], "Ann")
    before = await map_seen(ann)
    await order(gm, "scale cell 1.5 across 16")
    await caught_up(ann)
    field = piece(gm.view, Battlefield)
    assert (field.cell, field.backdrop.size, field.places[0].at) == (1.5, (24, 18), (12, 0))
    spots = {name: gm.view[f"token/{card(gm, name).id}"].spot for name in ("Ann", "Ghoul")}
    assert spots == {"Ann": (3, 3), "Ghoul": (18, 9)}
    assert (await map_seen(ann), card(ann, "Ghoul")) == (before, None)
    for typed, said in [
        ("scale", "Give the side"),
        ("scale cell nan", "above 0"),
        ("scale cell 99999", "Each side"),
    ]:
        with pytest.raises(Refused, match=said):
            await order(gm, typed)


async def test_a_portrait_is_its_keepers_to_give_and_is_seen_with_its_fighter(house):
    links = await house.new_table("", file=CRYPT)
    gm, ann = await house.join(links["gm"]), await house.join(links["players"], "Ann")
    own, ghoul, *rats = (card(gm, name).id for name in ("Ann", "Ghoul", "Rat 1", "Rat 2"))
    await send(ann, "portrait", plain(colour=BLUE, format="JPEG"), who=(own,))
    await send(gm, "portrait", plain(colour=GREEN), who=tuple(rats))
    await send(gm, "portrait", plain(colour=RED), who=(ghoul,))
    await caught_up(ann)
    assert card(ann, "Rat 1").picture == card(ann, "Rat 2").picture
    for name, colour in ("Ann", BLUE), ("Rat 1", GREEN):
        assert near(opened(await download_picture(ann, card(ann, name).picture)).getpixel((9, 9)), colour)
    with NOT_IN_VIEW:
        await download_picture(ann, card(gm, "Ghoul").picture)
    for command, values, said in [("portrait", {"who": (rats[0],)}, "Who"), ("map", {}, "is for the GM")]:
        with pytest.raises(Refused, match=said):
            await send(ann, command, plain(), **values)
    await order(ann, "portrait Ann")
    assert card(ann, "Ann").picture == ""
    await order(gm, "undo")
    await caught_up(ann)
    assert near(opened(await download_picture(ann, card(ann, "Ann").picture)).getpixel((9, 9)), BLUE)
    assert await stored(house.registry.store) == 3


@pytest.mark.slow
async def test_a_bad_picture_is_refused_and_nothing_is_lost(house, sqlite):
    links = await with_map(house)
    gm = await house.join(links["gm"])
    log, before = await sqlite.commits(table_id(links)), await map_seen(gm)
    for data, said in [
        (b"", "The file is empty"),
        (b"Dear diary", "not a PNG, JPEG, WebP or GIF picture, nor Universal VTT"),
        (plain()[:-30], "damaged or cut short"),
        (crypt()[:-30], "file is damaged or cut short"),
        (vtt(image=blank_png(32_000, 32_000)), "32,000 by 32,000 pixels"),
    ]:
        with pytest.raises(Refused, match=said):
            await send(gm, "map", data)
    with pytest.raises(Refused, match="interrupted"):
        await gm.command(Answer("map", {"upload": "never sent"}))
    assert (await sqlite.commits(table_id(links)), await map_seen(gm)) == (log, before)
    assert await stored(sqlite) == 1


async def test_a_command_that_comes_again_is_acknowledged_without_its_upload(house, plug, sqlite):
    links = await house.new_table()
    gm = await plug(links["gm"])
    data = plain()
    for offset, chunk in (0, data[:50]), (50, data[50:]), (50, data[50:]):
        assert (await gm.ask(Upload("file", chunk, offset))).body == Done()
    command = Command("once", Answer("map", {"upload": "file"}))
    assert (await gm.send(command)).ack == "once"
    log = await sqlite.commits(table_id(links))
    assert await gm.send(command) == Ack("once")
    assert await sqlite.commits(table_id(links)) == log


async def test_uploads_and_pictures_have_their_limits(sqlite, monkeypatch):
    noises = [saved(Image.frombytes("RGB", (30, 30), Random(n).randbytes(2700))) for n in range(3)]
    async with venue(sqlite, limits=Limits(seat_picture_bytes=1500, table_picture_bytes=5000)) as house:
        links = await house.new_table("", file=CRYPT)
        gm, ann = await house.join(links["gm"]), await house.join(links["players"], "Ann")
        with pytest.raises(Refused, match="A portrait's file may have 20 MB"):
            await upload(ann, io.BytesIO(bytes(21 << 20)))
        own = ann.view["you"].controls
        await send(ann, "portrait", noises[0], who=own)
        with pytest.raises(Refused, match="Your seat has added its 1,500 bytes"):
            await send(ann, "portrait", noises[1], who=own)
        await send(gm, "map", noises[1])
        with pytest.raises(Refused, match="A table keeps 5,000 bytes of pictures"):
            await send(gm, "map", noises[2])
        assert await stored(sqlite) == 2


async def test_a_scenario_never_makes_the_server_read_a_file(house, sqlite, tmp_path):
    (path := tmp_path / "crypt.dd2vtt").write_bytes(crypt())
    scenario = CRYPT.replace("[field]", f"[field]\nmap = {json.dumps(str(path))}")
    with pytest.raises(Refused, match="was not sent with it"):
        await house.new_table("", file=scenario)
    with pytest.raises(Refused, match="no place"):  # nor does a table that fails to open leave its map
        await with_map(house, scenario=re.sub("places = .*", "", CRYPT))
    assert (await stored(sqlite), await sqlite.tables()) == (0, [])


@pytest.mark.slow
async def test_a_map_that_is_kept_with_an_encounter_outlives_its_table_and_goes_with_its_last_user(
    house, sqlite
):
    links = await with_map(house)
    gm = await house.join(links["gm"], host_key=house.host.secret)
    await order(gm, "prepare Crypt copy Ghoul field")
    assert (await library.save(gm, await library.best(gm, "crypt"))).added == 1
    await house.registry.delete(table_id(links))

    (gm, links), (preparer, _) = [await library.host_at_a_table(house, "demon-lord") for _ in range(2)]
    entry = await library.best(gm, "crypt")
    await library.bring(gm, entry)
    await preparer.command(
        Answer("prepare", {"name": "Later", "file": (file := await library.written(gm, entry))})
    )
    await gm.request(DeleteEntry(entry.id), Done)
    assert vault(await map_seen(await house.join(links["watch"]))) == "covered"
    await house.registry.delete(table_id(links))
    await order(preparer, "bring Later")
    assert vault(await map_seen(preparer)) == "seen"
    await house.registry.delete(preparer.link.table)
    assert await stored(sqlite) == 0

    gm, _ = await library.host_at_a_table(house, "demon-lord")
    for opening in gm.command(Answer("upload", {"file": file})), house.new_table("", file=file):
        with pytest.raises(Refused, match="picture is not on this server"):
            await opening


async def test_a_library_entry_lets_go_of_its_map_when_it_is_replaced_or_deleted(house, sqlite):
    for deleting in True, False:
        gm = await house.join((await with_map(house))["gm"], host_key=house.host.secret)
        await order(gm, "prepare Crypt copy Ghoul field")
        await library.save(gm, await library.best(gm, "crypt"))
        await house.registry.delete(gm.link.table)
        gm, _ = await library.host_at_a_table(house, "demon-lord")
        entry = await library.best(gm, "crypt")
        assert await stored(sqlite) == 1
        await (
            gm.request(DeleteEntry(entry.id), Done) if deleting else library.save(gm, replace(entry, rest=""))
        )
        assert await stored(sqlite) == 0


async def test_a_library_file_carries_its_encounters_maps(house, sqlite):
    gm = await house.join((await with_map(house))["gm"], host_key=house.host.secret)
    seen = await map_seen(gm)
    await order(gm, "prepare Crypt copy Ghoul field")
    await library.save(gm, await library.best(gm, "crypt"))
    await house.registry.delete(gm.link.table)
    file = await library.export_library(house)
    gm, _ = await library.host_at_a_table(house, "demon-lord")
    await gm.request(DeleteEntry((await library.best(gm, "crypt")).id), Done)

    for damaged, said in [
        (file.partition("[pictures]")[0], "Crypt: The map's picture is not on this server"),
        (file.replace("'''\n", "'''\nAAAA", 1), "The map of Crypt: .* does not match its checksum"),
        (file.replace("[pictures]", "[[pictures]]"), "not as Affray wrote it"),
    ]:
        with pytest.raises(Refused, match=said):
            await library.import_library(house, damaged)
        assert await stored(sqlite) == 0
    assert (await library.import_library(house, file)).added == 1
    await library.bring(gm, await library.best(gm, "crypt"))
    assert await map_seen(gm) == seen


@pytest.mark.slow
async def test_an_export_carries_the_pictures_and_an_import_checks_them(store):
    async with venue(store) as house:
        links = await with_map(house)
        gm, host = await house.join(links["gm"]), await house.join(house.host)
        await send(gm, "portrait", plain(), who=(card(gm, "Ann").id,))
        seen = await map_seen(gm), await download_picture(gm, card(gm, "Ann").picture)
        _, export = await download_export(gm)
        await host.request(DeleteTable(table_id(links)), Done)
        assert await stored(store) == 0

        file = json.loads(export)
        first, second = file["pictures"]
        other = base64.b64encode(plain(colour=BLUE)).decode()
        for pictures, said in [
            ([first], "does not match its checksum"),
            ([first, second | {"parts": [other]}], "Picture 2 .* does not match its checksum"),
            ([first | {"parts": ["?"]}, second], "Picture 1 .* not in base64"),
        ]:
            with pytest.raises(Refused, match=said):
                await upload_export(host, io.BytesIO(json.dumps(file | {"pictures": pictures}).encode()))
            assert await stored(store) == 0

    async with venue(store) as house:  # which has nothing in its cache
        imported = await upload_export(await house.join(house.host), io.BytesIO(export))
        links = {each.role: each.url for each in imported.links}
        gm, watcher = await house.join(links["gm"]), await house.join(links["watch"])
        assert (await map_seen(gm), await download_picture(gm, card(gm, "Ann").picture)) == seen
        assert vault(await map_seen(watcher)) == "covered"


@pytest.mark.slow
async def test_a_backup_carries_the_pictures_and_damage_is_named_and_mended(house, sqlite, tmp_path):
    links = await with_map(house)
    gm = await house.join(links["gm"])
    (restored := tmp_path / "restored").mkdir()
    copied = copy_store(tmp_path / "data", restored / "affray.sqlite")
    assert (copied.pictures, copied.damaged_pictures) == (1, 0)
    store = await open_store(None, restored)
    async with venue(store) as other:
        link = Link.parse(links["gm"])._replace(origin=other.url)
        assert vault(await map_seen(await other.join(link))) == "seen"
    await store.close()

    await sql(sqlite, "UPDATE affray_picture_parts SET data = zeroblob(length(data))")
    assert copy_store(tmp_path / "data", tmp_path / "copy").damaged_pictures == 1
    with pytest.raises(Refused, match="stored picture is damaged"):
        await map_seen(gm)
    assert "Damaged or unfinished, and so left out: 1 picture." in (await download_export(gm))[0].notes
    await send(gm, "map", crypt())
    assert vault(await map_seen(gm)) == "seen"


async def test_a_backup_names_a_picture_that_has_lost_a_part_but_not_one_on_its_way(house, sqlite, tmp_path):
    await with_map(house)
    await sql(sqlite, "DELETE FROM affray_picture_parts")
    assert copy_store(tmp_path / "data", tmp_path / "copy").damaged_pictures == 0
    await sql(sqlite, "UPDATE affray_picture_uses SET at = at - 2 * 3600000")
    assert copy_store(tmp_path / "data", tmp_path / "copy").damaged_pictures == 1
