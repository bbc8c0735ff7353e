"""The guide's game is the example package, and passes the checks."""

import re
from collections import deque
from pathlib import Path

import pytest

from affray_server.content.scenarios import built_in
from affray_server.offline.conformance import CHECKS
from affray_server.offline.rehearsal import ScriptedRandomSource
from affray_server.offline.table import OfflineTable
from tests.support.rehearsing import rehearse

ROOT = Path(__file__).parents[2]
GUIDE = (ROOT / "docs" / "writing-a-ruleset.md").read_text("utf-8")
FILES = ("pyproject.toml", "affray_snowball/scenarios/schoolyard.toml", "affray_snowball/__init__.py")
PROJECT, SCENARIO, CODE = ((ROOT / "examples" / "snowball" / name).read_text("utf-8") for name in FILES)


def blocks(language):
    return re.findall(f"```{language}\n(.*?)```", GUIDE, re.DOTALL)


def test_the_guide_shows_the_whole_package():
    assert blocks("toml") == [PROJECT, SCENARIO]
    assert "\n\n".join(blocks("python")[:-1]) == CODE
    assert (PROJECT + SCENARIO + CODE).count("\n") < 150


def test_the_guide_explains_every_check():
    assert re.findall(r"^\| `(check_\w+)`", GUIDE, re.MULTILINE) == [check.__name__ for check in CHECKS]


@pytest.mark.parametrize("check", CHECKS)
def test_it_conforms_by_the_guides_own_test(snowball, site, check):
    assert Path(snowball.__file__).is_relative_to(site)
    guides = {}
    exec(blocks("python")[-1], guides)
    guides["test_it_conforms"](check)


@pytest.mark.parametrize(
    ("toms", "die", "chill"), [("pack", 2, 0), ("pack", 3, 1), ("duck", 5, 0), ("duck", 6, 1)]
)
def test_it_plays_as_the_guide_says(snowball, toms, die, chill):
    ida = {"name": "Ida", "side": "A", "aim": 1, "dice": [die], "answers": ["pack", "throw at Tom"]}
    table = rehearse("snowball", ida, {"name": "Tom", "side": "B", "answers": ["duck", toms]})
    assert table.sheet("Tom").chill == chill


def test_the_guide_adds_a_power_in_under_15_lines(powered):
    (diff,) = blocks("diff")
    assert len(re.findall(r"^\+", diff, re.MULTILINE)) < 15
    table = OfflineTable(built_in("schoolyard", powered.RULESET.id), dice := ScriptedRandomSource())
    dice.dice["Big Rolf"] = deque([11])
    table.command("start")
    assert "50% to fail the save" in table.preview("Ida", "use Avalanche at Big Rolf").lines[1]
    for name, typed in (("Ida", "use Avalanche at Big Rolf"), ("Tom", "duck"), ("Big Rolf", "duck")):
        table.answer(name, typed)
    assert (table.sheet("Big Rolf").chill, table.sheet("Ida").used) == (1, {"Avalanche": 1})


@pytest.mark.parametrize("seed", [1, 2])
@pytest.mark.parametrize("check", CHECKS)
@pytest.mark.slow
def test_it_conforms_with_the_power(powered, check, seed):
    check(powered.RULESET, seed)
