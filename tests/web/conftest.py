import pytest
import pytest_asyncio

from tests.support.browser import Browser, launched, prepare_client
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


@pytest_asyncio.fixture(scope="session", loop_scope="session")
async def chromium():
    """Starting one takes longer than most tests do. They share no tab, cookie or storage."""
    async with launched() as chromium:
        yield chromium


@pytest_asyncio.fixture(loop_scope="session")
async def browser(chromium):
    async with Browser(chromium) as browser:
        yield browser


def pytest_itemcollected(item):
    if pytest_asyncio.is_async_test(item):  # it must run in the event loop that Chromium is driven from
        item.add_marker(pytest.mark.asyncio(loop_scope="session"), append=False)
