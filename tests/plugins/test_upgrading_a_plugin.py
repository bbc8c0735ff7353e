"""The guide's game changes what it stores, twice, while a fight of it is stopped in mid-round."""

import json
import os
import shutil
import subprocess
import sys
from contextlib import asynccontextmanager

import pytest

from affray_protocol.client import Client, Disconnected
from affray_protocol.requests import Replay, Replayed
from affray_protocol.views import Trouble, piece
from tests.support.server import ServerProcess, affray, card, is_over, order, reply

# `chill` becomes `cold`, and `aim` becomes a word.
SECOND = {
    "chill:": "cold:",
    ".chill": ".cold",
    "chill=": "cold=",
    'aim: Annotated[int, Between(0, 3, "Added to each throw.")] = 0': 'aim: str = "poor"',
    "game.need(KID, self.who).aim": "AIMS.index(game.need(KID, self.who).aim)",
    'f"{sheet.aim:+}"': "sheet.aim",
    "class Kid(": 'AIMS = ["poor", "fair", "good", "deadly"]\n\n\nclass Kid(',
}
TO_SECOND = """
def kid_2(kid, facts):
    kid["cold"] = kid.pop("chill")
    return kid | {"aim": AIMS[kid["aim"]]}

Snowball.upgrades = [engine.Upgrade(facts={"snowball.kid": kid_2})]
"""
# A step's field is renamed, and another step goes.
THIRD = {
    "    who: str\n\n    def run": "    thrower: str\n\n    def run",
    "self.who": "self.thrower",
    "TimePasses(), ": "",
    ', tag="snowball.time-passes"': ', tag="snowball.unused"',
}
TO_THIRD = """
def throw_3(step):
    return {"step": "snowball.throw", "thrower": step["who"]}

steps = {"snowball.throw": throw_3, "snowball.time-passes": lambda _: None}
Snowball.upgrades.append(engine.Upgrade(steps=steps))
"""
SHAPES = """
import json, sys
from affray_server.offline.conformance import missing_upgrades, stored_shapes
from affray_snowball import RULESET
released = json.load(sys.stdin)
print(json.dumps(list(missing_upgrades(RULESET, released)) if released else stored_shapes(RULESET)))
"""


class Plugin:
    """A copy of the installed package, whose source a test rewrites."""

    def __init__(self, site, folder):
        shutil.copytree(site, folder, ignore=shutil.ignore_patterns("__pycache__"))
        self.source = folder / "affray_snowball" / "__init__.py"
        self.env = os.environ | {"PYTHONPATH": str(folder), "PYTHONDONTWRITEBYTECODE": "1"}

    def rewrite(self, changes, addition=""):
        text = self.source.read_text("utf-8")
        for old, new in changes.items():
            assert old in text
            text = text.replace(old, new)
        self.source.write_text(text + addition, "utf-8")

    def shapes(self, released=None):
        command = [sys.executable, "-c", SHAPES]
        return json.loads(
            subprocess.check_output(command, input=json.dumps(released), text=True, env=self.env)
        )


@pytest.fixture
def plugin(site, tmp_path):
    return Plugin(site, tmp_path / "site")


@asynccontextmanager
async def restarted(server, link):
    server.restart()
    async with Client(link) as gm:
        yield gm


def figures(gm):
    rolf = card(gm, "Big Rolf")
    return rolf.meters[0].value, rolf.stats[0].value


async def stopped_in_mid_round(server):
    links = server.new_table("schoolyard", start=True)
    async with Client(links["gm"]) as gm:
        for n in range(130):  # so that there is a snapshot
            await order(gm, f"say {n}")
        await order(gm, "harm Big Rolf 2")
        await reply(gm, "pack", "Ida")
        assert figures(gm) == (4, "+2")
    return links["gm"]


@pytest.mark.slow
async def test_a_table_plays_on_across_upgrades_and_undo_reaches_back(plugin, database, tmp_path):
    with ServerProcess(tmp_path / "data", database, seed=None, env=plugin.env) as server:
        link = await stopped_in_mid_round(server)
        plugin.rewrite(SECOND, TO_SECOND)
        async with restarted(server, link) as gm:
            assert figures(gm) == (4, "good")
            await order(gm, "harm Big Rolf 1")

        plugin.rewrite(THIRD, TO_THIRD)
        async with restarted(server, link) as gm:
            assert figures(gm) == (3, "good")
            await order(gm, "undo 3")
            assert figures(gm) == (6, "good")
            for _ in range(3):
                await order(gm, "redo")
            assert figures(gm) == (3, "good")
            while not is_over(gm):
                await order(gm, "accept")
            await order(gm, "open")

        async with restarted(server, link) as again:
            assert (again.view, again.log[-5:]) == (gm.view, gm.log[-5:])
            first = await again.request(Replay(1, 1), Replayed)
            assert [each.stats[0].value for each in first.view.values() if getattr(each, "npc", False)] == [
                "good"
            ]
        export = tmp_path / "export.json"
        assert affray("export", link, export).returncode == 0
        assert json.loads(export.read_bytes())["ruleset_version"] == 3
        assert affray("verify", export, env=plugin.env).returncode == 0
        assert server.errors == ""


@pytest.mark.slow
async def test_without_an_upgrade_nobody_is_silently_healed(plugin, tmp_path):
    with ServerProcess(tmp_path / "data", env=plugin.env) as server:
        link = await stopped_in_mid_round(server)
        plugin.rewrite({old: new for old, new in SECOND.items() if "chill" in old})
        server.restart()
        with pytest.raises(Disconnected, match="damaged"):
            await Client(link).__aenter__()
        assert 'has no field "chill"' in server.errors

        plugin.rewrite({old: new for old, new in SECOND.items() if "chill" not in old}, TO_SECOND)
        async with restarted(server, link) as gm:
            assert figures(gm) == (4, "good") and not piece(gm.view, Trouble)


@pytest.mark.slow
async def test_an_older_ruleset_refuses_what_a_newer_has_stored(plugin, tmp_path):
    first = plugin.source.read_text("utf-8")
    with ServerProcess(tmp_path / "data", env=plugin.env) as server:
        link = await stopped_in_mid_round(server)
        plugin.rewrite(SECOND, TO_SECOND)
        async with restarted(server, link) as gm:
            await order(gm, "thaw")
        plugin.source.write_text(first, "utf-8")
        server.restart()
        with pytest.raises(Disconnected, match="stored by a newer Snowball"):
            await Client(link).__aenter__()


def test_a_change_of_shape_is_reported_until_it_has_an_upgrade(plugin):
    released = plugin.shapes()
    plugin.rewrite(SECOND | {"    npc: bool = False\n": "    npc: bool = False\n    mittens: bool = True\n"})
    assert plugin.shapes(released) == ["snowball.kid.aim can no longer be int", "snowball.kid.chill is gone"]
    plugin.rewrite(THIRD, TO_SECOND)
    assert plugin.shapes(released) == [
        "snowball.throw.who is gone",
        "snowball.throw.thrower is new, and has no default",
        "snowball.time-passes is gone",
    ]
    plugin.rewrite({}, TO_THIRD)
    assert plugin.shapes(released) == []
