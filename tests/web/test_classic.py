"""Classic d20 in the browser."""

from playwright.async_api import expect

from tests.support.browser import fill

LINES = "2 Orc AC 6, HD 1, hp 3, #AT 1, D 1-6, MV 120', ML 8\nRat HD 1/2, D 1-3\nThe door slams."


async def test_pasted_monsters_are_fought_and_row_7_shows_to_the_gm_alone(browser, server):
    links = server.new_table("toll-bridge")
    gm = await browser.open(links["gm"])
    ann = await browser.join(links["players"], "Ann", plays="Berta")

    await gm.choose("paste")
    await fill(gm.dialog, {"text": LINES})
    await expect(gm.dialog).to_contain_text("The line gives no armour class.")
    await fill(gm.dialog, {"corrections": "Rat: AC 9"})
    await expect(gm.dialog).to_contain_text("Adds 2 kinds of monster. Leaves out 1 line.")
    assert await gm.faults() == []
    await gm.dialog.locator("[type=submit]").click()
    await ann.told("Rat joins Toll-takers.")

    await gm.command("start")
    await gm.command("critical", {"severity": 7}, on="Berta")
    await expect(gm.card("Berta")).to_contain_text("bleeding inside")
    prompt = await ann.suggest(ann.prompt("Berta"))
    await expect(prompt).to_contain_text("A roll of 10 hits AC 8 or worse.")
    assert await ann.faults() == []
    await ann.send(prompt)

    await gm.command("force")
    await ann.told("Berta declares: attack")
    await ann.told("Initiative: Party")
    await gm.command("end", {})
    await gm.send(await gm.unfold(gm.page.locator(".prompt").filter(has_text="Berta is dying")))
    await ann.told("Berta sinks down, and dies.")
    assert "bleed" not in await ann.page.content()
