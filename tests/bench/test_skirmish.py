"""The benchmark's game plays on a real server, found the way that the harness has it found."""

import json

import pytest

from affray_protocol.client import Client
from affray_protocol.errors import Refused
from affray_protocol.prompts import Answer
from harness.tools import skirmish_path
from tests.support.server import ServerProcess, card

SCENARIO = {"ruleset": "skirmish", "combatants": [{"name": name, "side": name} for name in ("Ash", "Yew")]}


async def test_strikes_are_seen_by_all_and_a_secret_by_one(tmp_path):
    with ServerProcess(tmp_path / "data", env={"PYTHONPATH": skirmish_path(tmp_path)}) as server:
        link = server.new_table("", file=json.dumps(SCENARIO), start=True)["players"]
        async with Client(link, name="Ann") as ann, Client(link, name="Bob") as bob:
            await ann.command(Answer("confide", {"secret": "hush"}))
            blow = {"attacker": card(ann, "Ash").id, "target": card(ann, "Yew").id, "damage": 20}
            for _ in range(6):
                await bob.command(Answer("strike", blow))
            with pytest.raises(Refused, match="two combatants"):
                await ann.command(Answer("strike", blow | {"target": blow["attacker"]}))

            for player in (ann, bob):
                ash, yew = card(player, "Ash"), card(player, "Yew")
                assert [stat.value for stat in (*ash.stats, *yew.stats)] == ["6", "0", "0", "1"]
                assert yew.meters[0].value == 80
                assert [line.text for line in player.log].count("Ash strikes Yew for 20.") == 6
            assert "hush" in repr(ann.view)
            assert "hush" not in repr((bob.view, bob.log))
