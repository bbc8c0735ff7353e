import pytest

from tests.support.browser import Browser, prepare_client
from tests.support.server import ServerProcess

# Both are tough enough to stand for some rounds, whatever the dice.
DUEL = """
ruleset = "lost-songs"
title = "The long duel"
""" + "".join(
    f"""
[[combatants]]
name = "{name}"
side = "{side}"
health = [15, 30, 20]
endurance = [6, 6, 6]
combat_dice = 3
armor_class = {armor_class}
attack = 12
stomach = 10
withstand = 10
"""
    for name, side, armor_class in (("Hugin", "Ravens", 16), ("Snöri", "Wolves", 19))
)


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    prepare_client()
    with ServerProcess(tmp_path_factory.mktemp("data"), seed=1, env={"AFFRAY_DATABASE_URL": ""}) as server:
        yield server


@pytest.fixture
def links(server):
    return server.new_table("", file=DUEL)


@pytest.fixture
async def browser():
    async with Browser() as browser:
        yield browser
