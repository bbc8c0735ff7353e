"""A monster's card in the browser."""

import json
import re

from playwright.async_api import expect

CRYPT = {
    "ruleset": "classic",
    "options": {"monster_numbers": "all"},
    "combatants": [{"name": "Berta", "side": "Party", "hit_points": 9}, {"monster": "Ghoul"}],
}


async def test_the_gm_reads_the_whole_text_and_taps_its_dice(browser, server):
    links = server.new_table("", file=json.dumps(CRYPT))
    gm = await browser.open(links["gm"])
    ann = await browser.join(links["players"], "Ann", plays="Berta")

    await gm.console.select("Ghoul")
    await gm.button("Sheet").click()
    await expect(gm.dialog.get_by_label("Notes")).to_contain_text("Chris Gonnerman")
    await gm.dialog.get_by_role("button", name="Roll 2d8").first.click()
    await expect(gm.dialog.locator("output")).to_contain_text("2d8")
    assert await gm.faults() == []
    await gm.dialog.get_by_label("In secret").uncheck()
    await gm.dialog.get_by_role("button", name="Roll 1d4").first.click()
    await ann.told("1d4")

    await ann.show("fighters")
    await ann.card("Ghoul").get_by_role("button", name="Ghoul").click()
    await expect(ann.dialog).to_contain_text("claw 1d4")
    shown = await ann.page.content()
    assert "Gonnerman" not in shown and "2d8" not in shown


async def test_tapped_dice_keep_a_modifier_however_it_is_spaced(browser, server):
    imp = {
        "name": "Imp",
        "side": "Imps",
        "hit_points": 9,
        "notes": "Bites for 1d8 + 20, or claws for 1d6−10.",
    }
    gm = await browser.open(server.new_table("", file=json.dumps(CRYPT | {"combatants": [imp]}))["gm"])
    await gm.console.select("Imp")
    await gm.button("Sheet").click()
    for dice, total in (("1d8 + 20", r"\b2[1-8]\b"), ("1d6−10", r"[-−][4-9]\b")):
        await gm.dialog.get_by_role("button", name=f"Roll {dice}").click()
        await expect(gm.dialog.locator("output")).to_contain_text(re.compile(total))
