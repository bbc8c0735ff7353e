"""The browser checks the dice, on plain http, at a server with real randomness."""

import asyncio

import pytest_asyncio
from playwright.async_api import expect

from affray_server.history.dice_log import SeedIndex
from affray_server.store import open_store
from tests.support.browser import LAN_NAME, prepare_client
from tests.support.fair import LIES, lying
from tests.support.server import order, reply, venue
from tests.web.conftest import DUEL

# With three dice, a fighter now and then rolls only ones, and has nothing to declare.
SEALED_DUEL = DUEL.replace("combat_dice = 3", "combat_dice = 8") + '[options]\ndeclare = "sealed"\n'

STIRRED = """commitment => Object.entries(localStorage).some(
  ([key, notes]) => key.includes(":dice:") && JSON.parse(notes)[commitment]?.stirred)"""


@pytest_asyncio.fixture(loop_scope="session")
async def house(tmp_path):
    prepare_client()
    store = await open_store(None, tmp_path)
    async with venue(store) as house:
        yield house
    await store.close()


async def test_the_badge_follows_honest_fights_and_lies(house, browser, monkeypatch):
    links = await house.new_table("", file=SEALED_DUEL)
    gm = await house.join(links["gm"])
    hugin = await browser.join(links["players"].replace("127.0.0.1", LAN_NAME), "Hugin")
    assert await hugin.page.evaluate("crypto.subtle === undefined")
    badge = hugin.page.locator("p.fairness button")
    await expect(badge).to_have_text("Dice sealed")

    async def fight():
        commitment = gm.view["seeds"].commitment
        async with asyncio.timeout(60):
            while not await hugin.page.evaluate(STIRRED, commitment):
                await asyncio.sleep(0.05)
        await order(gm, "start")
        await reply(gm, "pass", "Hugin")
        await reply(gm, "pass", "Snöri")
        await order(gm, "end")
        await expect(hugin.page.locator(".status.over")).to_be_visible()
        return commitment

    commitment = await fight()
    await hugin.page.reload()
    await order(gm, "open")
    await expect(badge).to_have_text("Fight 1: dice checked")
    await badge.click()
    for text in (
        commitment,
        "2 declarations opened, 1 as you saw",
        "Hugin added randomness before the first",
    ):
        await expect(hugin.dialog).to_contain_text(text)
    assert await hugin.faults() == []

    latecomer = await browser.open(links["watch"])
    await expect(latecomer.button("Fight 1: dice not witnessed")).to_be_visible()

    for number, (named, lie) in enumerate(LIES.items(), 2):
        await fight()
        with monkeypatch.context() as patch:
            lying(patch, lie)
            await order(gm, "open")
            section = hugin.dialog.locator("section", has_text=f"Fight {number}: dice failed the check")
            await expect(section).to_contain_text(named)
    await expect(badge).to_contain_text("failed the check")


async def test_an_old_fight_is_checked_and_a_dropped_old_seed_is_a_fault(house, browser, monkeypatch):
    monkeypatch.setattr("affray_server.engine.seeds.RECENT_FIGHTS", 1)
    links = await house.new_table("duel")
    gm, hugin = await house.join(links["gm"]), await browser.join(links["players"], "Hugin")
    await hugin.button("Dice sealed").click()
    for typed in ("start", "end") * 3:
        await order(gm, typed)
    headings = hugin.dialog.locator("section h3")
    sealed = ["Dice sealed", "Fight 3: dice sealed", "Fight 2: dice sealed"]
    await expect(headings).to_have_text([*sealed, "Fight 1: dice sealed"])
    await order(gm, "open 1")
    await expect(headings).to_have_text([*sealed, "Fight 1: dice checked"])

    monkeypatch.setattr(SeedIndex, "spent", lambda *_: ())
    await hugin.page.reload()
    await expect(hugin.button("Dice failed the check")).to_be_visible()
