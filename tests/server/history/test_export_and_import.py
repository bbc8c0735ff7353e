"""Export and import: a table moves whole, less its links and what is sealed from the GM."""

import asyncio
import gzip
import io
import json
from random import Random

import pytest

from affray_protocol import transfers
from affray_protocol.client import Client, Disconnected
from affray_protocol.errors import Refused
from affray_protocol.links import Link
from affray_protocol.requests import Fights, ListFights, Replay, Replayed
from affray_protocol.views import Declaration, Line, pieces
from affray_server.content.scenarios import built_in
from affray_server.engine.events import fold
from affray_server.engine.plugins import rulesets
from affray_server.engine.random_source import SeededRandomSource
from affray_server.history import transfers as outgoing
from affray_server.history.export_file import ExportReader
from affray_server.history.export_source import ExportSource
from affray_server.offline.table import OfflineTable
from affray_server.settings import Limits
from affray_server.store import open_store
from tests.support.evening import exported, hosted, imported, let_bots_answer, long_duel, spoil
from tests.support.server import affray, card, let_in, order, reply, venue


def played(answers=5):
    table = long_duel()
    table.sit("Hugin")
    table.command("start")
    let_bots_answer(table, answers)
    for typed in ("say marked \ufeff text", "harm Hugin 3", "harm Hugin 1", "undo"):
        table.command(typed)
    return table


def sealing():
    table = long_duel()
    seats = table.sit("Hugin"), table.sit("Snöri")
    table.command("start")
    table.command("hold")
    return table, *seats


def a_die_to(table, name, slot):
    """A declaration that puts one of the fighter's dice in that slot."""
    asked = table.prompt_of(name)[1]
    offer = asked.question.offer(table.truth.sight(table.answerer(asked)))
    return f"{slot} {offer.actions[0].fields[0].items[0].face}"


async def export_of(house, table):
    return await exported((await hosted(house, table))["gm"])


async def test_a_table_moves_between_databases_and_play_goes_on(store, tmp_path, monkeypatch):
    for module in (transfers, outgoing):
        monkeypatch.setattr(module, "CHUNK", 10_000)
    table = played()
    for _ in range(130):
        table.command("say on and on")
    other = await open_store(None, tmp_path / "other")
    async with venue(store) as here, venue(other) as there:
        first = await hosted(here, table)
        data = await exported(first["gm"])
        stored = await store.links(Link.parse(first["gm"]).table)
        for secret in (
            *(Link.parse(each).secret for each in first.values()),
            *(each.digest for each in stored),
        ):
            assert secret.encode() not in data
        links = await imported(here, await exported((await imported(there, data))["gm"]))
        assert await store.snapshot(Link.parse(links["gm"]).table)

        old, new = await here.join(first["watch"]), await here.join(links["watch"])
        assert new.view == old.view | {"seeds": new.view["seeds"]}
        assert await new.request(Replay(1, 4), Replayed) != await new.request(Replay(1, 3), Replayed)
        assert (await new.request(Replay(1, 4), Replayed)).view == (
            await old.request(Replay(1, 4), Replayed)
        ).view

        gm = await here.join(links["gm"])
        hugin = await let_in(here, gm, links["players"], "hugin")
        assert hugin.view["you"].controls == (table.id_of("Hugin"),)
        with pytest.raises(Disconnected, match="taken"):
            await here.join(links["players"], "Hugin")
        health = card(gm, "Hugin").meters[0].value
        await order(gm, "undo")
        assert card(gm, "Hugin").meters[0].value == health + 3
    await other.close()


@pytest.mark.parametrize("ruleset", rulesets(), ids=lambda ruleset: ruleset.id)
async def test_every_games_log_reads_back_exactly(house, ruleset):
    table = OfflineTable(built_in(next(iter(ruleset.scenarios())), ruleset.id), SeededRandomSource(2))
    table.command("start")
    let_bots_answer(table, 30)
    data = await export_of(house, table)
    entries = [each.entry for each in ExportReader(ExportSource(io.BytesIO(data))).commits()]
    assert fold({}, entries) == table.state
    assert [each.rolls for each in entries] == [each.rolls for each in table.entries]
    assert [each.log_lines for each in entries] == [each.log_lines for each in table.entries]
    assert await imported(house, data)


@pytest.mark.parametrize(
    "then", [[], ["undo"], ["undo", "redo"], ["end"], ["end", "undo"], ["force", "force"]]
)
async def test_what_is_sealed_leaves_no_trace_in_an_export(store, then):
    (table, hugin, _), (twin, _, _) = sealing(), sealing()
    revealed = "force" in then
    twin.answer("Hugin", "pass")
    table.answer("Hugin", a_die_to(table, "Hugin", "defend"))
    for typed in ("whisper Snöri psst", "side psst", "roll d20 show secret"):
        table.command(typed, hugin)
    table.answer("Hugin", "pass" if revealed else a_die_to(table, "Hugin", "delay"))
    for each in (table, twin):
        each.command("harm Snöri 1")
        each.command("undo")
        for typed in then:
            each.command(typed)
    async with venue(store) as house:
        data = await export_of(house, table)
        assert data == await export_of(house, twin)
        assert (b'"kind":"locked"' in data) == revealed
        assert await imported(house, data)


async def test_an_import_asks_again_for_what_was_sealed(house):
    table, *_ = sealing()
    table.answer("Hugin", a_die_to(table, "Hugin", "defend"))
    data = await export_of(house, table)
    assert "the declaration of Hugin" in json.loads(data)["left_out"][-1]
    links = await imported(house, data)
    gm = await house.join(links["gm"])
    assert not any(each.state == "locked" for each in pieces(gm.view, Declaration))
    await order(gm, "resume")
    for name in ("Hugin", "Snöri"):
        await reply(await let_in(house, gm, links["players"], name), "pass")
    await gm.until(lambda: gm.view["phase"].round == 2)


async def test_an_import_that_asks_again_keeps_what_can_be_redone(house):
    table, *_ = sealing()
    table.answer("Hugin", "pass")
    table.answer("Snöri", "pass")
    for typed in ("force", "undo"):
        table.command(typed)
    gm = await house.join((await imported(house, await export_of(house, table)))["gm"])
    assert "asked for it again" in gm.log[-1].text
    await order(gm, "redo")
    assert "restores" in gm.log[-1].text
    await order(gm, "undo")
    await order(gm, "force")


async def test_only_the_gm_exports(house):
    links = await hosted(house, played())
    for link in ("Hugin", "players", "watch"):
        with pytest.raises(Refused, match="Only the GM"):
            await exported(links[link])


async def test_a_file_reads_however_it_was_saved(house):
    text = (await export_of(house, played())).decode()
    windows, tidied = text.replace("\n", "\r\n"), json.dumps(json.loads(text), indent=1, sort_keys=True)
    for data in (
        windows.encode("utf-8-sig"),
        windows.encode("utf-16"),
        tidied.encode(),
        gzip.compress(text.encode()),
    ):
        gm = await house.join((await imported(house, data))["gm"])
        assert Line("GM: marked \ufeff text", tone="chat") in gm.log


async def test_a_bad_file_is_refused_with_its_cause_and_nothing_is_imported(store):
    async with venue(store, limits=Limits(import_bytes=1_000_000)) as house:
        data = await export_of(house, played())
        lines = data.split(b"\n")
        for bad, cause in [
            (b"", "empty"),
            (b'ruleset = "lost-songs"', "not an export"),
            (data[:-200], "truncated"),
            (b"\n".join(lines[:10]), "truncated"),
            (gzip.compress(data)[:-20], "truncated"),
            (b"\n".join([*lines[:8], *lines[9:]]), "at commit 3: it is missing"),
            (b"\n".join([*lines[:10], b"?", *lines[10:]]), "damaged in line 11"),
            (data.replace(b'"version": 2', b'"version": 3, "new": 1'), "newer Affray"),
            (data.replace(b'"ruleset": "lost-songs"', b'"ruleset": "chess"'), '"chess" is not installed'),
            (data.replace(b"deals 3", b"deals 4"), "checksum"),
            (b" " * 1_000_001, "too large"),
            (gzip.compress(b" " * 5_000_000), "too large"),
        ]:
            with pytest.raises(Refused, match=cause):
                await imported(house, bad)
        assert await store.count_tables() == 1


async def test_no_damage_crashes_the_server_or_leaves_a_table_that_cannot_open(house, caplog):
    data, taken = await export_of(house, played(2)), 0
    for seed in range(150):
        rng, document = Random(seed), json.loads(data) | {"sha256": ""}
        spoil(document, rng)
        place = rng.randrange(len(data))
        damaged = (
            json.dumps(document).encode() if seed % 5 else data[:place] + rng.randbytes(2) + data[place + 1 :]
        )
        try:
            async with asyncio.timeout(60):
                links = await imported(house, damaged)
        except Refused:
            continue
        taken += 1
        async with Client(links["gm"]) as gm:
            if gm.view["table"].status == "gathering":  # the damage took out the fight's start
                assert (await gm.request(ListFights(), Fights)).fights == ()
            else:
                assert (await gm.request(Replay(1), Replayed)).steps
            await order(gm, "say still here")
    assert 10 < taken < 140
    assert await house.registry.store.count_tables() == 1 + taken
    assert not [
        record for record in caplog.records if record.name.startswith("websockets") and record.exc_info
    ]


async def test_the_commands(house, tmp_path):
    file, link = tmp_path / "campaign.json.gz", (await hosted(house, played()))["gm"]
    wrote = await asyncio.to_thread(affray, "export", link, file)
    assert "Left out: links" in wrote.stdout, wrote.stderr
    host = f"{house.url}#{house.host.secret}"
    opened = await asyncio.to_thread(affray, "import", file, "--server", host, "--json")
    links = json.loads(opened.stdout)
    assert list(links) == ["gm", "players", "watch"]
    assert card(await house.join(links["gm"]), "Hugin").player == "Hugin"
