"""Row 7 reaches its victim in no frame: all that she is sent is what a mere echo of 7 would send."""

import json
from collections import deque

import pytest

from affray_protocol.client import Client
from affray_protocol.requests import History, Lines
from affray_server.content.scenarios import read_scenario
from affray_server.engine import ONLOOKER
from affray_server.engine.random_source import SeededRandomSource
from affray_server.live.registry import TableRegistry
from affray_server.offline.recording import RecordingTable
from affray_server.offline.table import GAME_MASTER
from affray_server.store import open_store
from tests.support.classic import ORC_FIRST, ann, orc
from tests.support.rehearsing import told
from tests.support.server import order, reply, venue

SHEETS = [{key: each[key] for key in each if key not in ("dice", "answers")} for each in (ann(), orc())]
SCENARIO = json.dumps({"ruleset": "classic", "combatants": SHEETS})
TELLING = ("bleed", "severity", "critical")


class Loaded(SeededRandomSource):
    """The orc's first blow is a natural 20. If it is row 7, Ann has three rounds to live."""

    def __init__(self, d12, *severity):
        super().__init__(1)
        self.dice = {"Orc": deque([20, d12]), "GM": deque([*ORC_FIRST, *severity, *ORC_FIRST * 2])}

    def face(self, stream, number, sides):
        return self.dice[stream].popleft()


def row_7():
    return Loaded(12, 7, 3)


def watched(random_source):
    table = RecordingTable(read_scenario(SCENARIO), random_source)
    table.sit("Ann")
    table.watch_everybody()
    table.command("start")
    return table


def play_round(table, orcs):
    table.answer("Ann", "pass")
    table.answer("Orc", orcs)


def news(table):
    return {name: each.sent for name, each in table.watchers.items() if name != GAME_MASTER.seat}


def test_in_every_view_and_line():
    doomed, winded = watched(row_7()), watched(Loaded(7))
    for orcs in ("attack", "pass"):
        play_round(doomed, orcs)
        play_round(winded, orcs)
    assert len(news(doomed)) == 2
    assert news(doomed) == news(winded)
    assert "Ann bleeds inside, with 3 rounds to live." in told(doomed, GAME_MASTER)

    play_round(doomed, "pass")
    assert doomed.sheet("Ann").status == "dead"
    assert [word for word in TELLING if word in repr(news(doomed)).lower()] == []


async def over_sockets(folder, monkeypatch, random_source, rounds):
    """Every frame that Ann is sent, then what she gets on coming back, and the GM's log."""
    monkeypatch.setattr(TableRegistry, "random_source", lambda *_: random_source)
    store, frames = await open_store(None, folder), []
    async with venue(store) as here:
        links = await here.new_table("", file=SCENARIO)
        gm, player = await here.join(links["gm"]), await here.join(links["players"], "Ann")
        player.listeners.append(frames.append)
        await order(gm, "start")
        for orcs in ["attack", "pass", "pass"][:rounds]:
            await reply(gm, orcs, "Orc")
            await reply(player, "pass")
            await gm.request(History(), Lines)  # the GM has caught up
        frames.append(await player.request(History(), Lines))
        async with Client(links["players"], name="Ann", seat=player.seat) as again:
            frames.append((sorted(again.view.items()), again.log))
    await store.close()
    return [repr(each) for each in frames if each], [line.text for line in gm.log]


async def test_on_real_sockets(tmp_path, monkeypatch):
    doomed, gms = await over_sockets(tmp_path / "a", monkeypatch, row_7(), 2)
    winded, _ = await over_sockets(tmp_path / "b", monkeypatch, Loaded(7), 2)
    assert "A critical hit on Ann: severity 7." in gms
    assert any("Ann loses 7 Endurance." in frame for frame in doomed)
    assert list(map(len, doomed)) == list(map(len, winded))  # ids differ from run to run, but not in length

    to_the_end, _ = await over_sockets(tmp_path / "c", monkeypatch, row_7(), 3)
    assert any("Ann sinks down, and dies." in frame for frame in to_the_end)
    assert [word for word in TELLING if word in "".join(to_the_end).lower()] == []


def by_hand(whose, d12, *severity):
    table = watched(Loaded(d12, *severity))
    table.sit("Orc")
    table.command("hand Orc Orc")
    table.command(f"options physical_dice {whose}")
    play_round(table, "attack")
    if whose == "everybody":
        table.answer("GM", "server")
    table.answer("Orc", "rolled 20")
    table.answer("Orc", f"rolled {d12}")
    return table


@pytest.mark.parametrize("whose", ["players", "everybody"])
def test_with_physical_dice(whose):
    doomed, winded = by_hand(whose, 12, 7, 3), by_hand(whose, 7)
    assert "Ann loses 7 Endurance. (physical dice)" in told(doomed, ONLOOKER)
    assert news(doomed) == news(winded)
    assert "A critical hit on Ann: severity 7." in told(doomed, GAME_MASTER)
