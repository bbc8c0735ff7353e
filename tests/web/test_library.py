"""Preparing an encounter and bringing it in, as the GM does it in a browser."""

from playwright.async_api import expect

from tests.support.browser import fill


async def test_a_name_in_use_keeps_both_the_old_encounter_and_the_form(browser, links):
    gm = await browser.open(links["gm"])
    await gm.command("prepare", {"name": "Lair", "copy": "Hugin"})
    await gm.choose("prepare")
    await fill(gm.dialog, {"name": "lair", "copy": "Snöri"})
    await gm.dialog.locator("[type=submit]").click()
    await expect(gm.dialog).to_contain_text("Another encounter is kept as lair")
    await fill(gm.dialog, {"replace": True})
    await gm.dialog.locator("[type=submit]").click()
    await gm.told("in place of the old one")

    await gm.command("bring", {"what": "lair", "side": "Pit"})
    await gm.told("Snöri 2 joins Pit.")
    await gm.choose("undo")
    await expect(gm.dialog).to_contain_text("Warning")
