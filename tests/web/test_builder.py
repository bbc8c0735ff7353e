"""The encounter builder and the host's library, as a GM uses them in a browser."""

import re

import pytest
from playwright.async_api import expect

from tests.support.browser import PHONE, fill
from tests.support.library import LIBRARY

LAPTOP = {"viewport": {"width": 1366, "height": 768}}


class Counted:
    """A GM whose taps and keys are counted."""

    def __init__(self, tab):
        self.tab, self.taps, self.keys = tab, 0, 0

    async def tap(self, name, within=None):
        self.taps += 1
        await (within or self.tab.page).get_by_role("button", name=name, exact=True).click()

    async def type(self, text, *keys):
        self.keys += len(text) + len(keys)
        await self.tab.page.keyboard.type(text)
        for key in keys:
            await self.tab.page.keyboard.press(key)


async def as_host(browser, server, ruleset="classic", scenario="", device=LAPTOP, **settings):
    """In a browser that has opened the host's link."""
    gm = await browser.open(server.host_link, device, **settings)
    await gm.page.wait_for_function("() => localStorage.getItem('affray:host-key')")
    links = server.new_table(scenario, ruleset=ruleset)
    await gm.page.goto(links["gm"])
    await gm.online()
    return gm, links


async def open_builder(gm):
    await gm.button("Build an encounter").click()
    await expect(gm.page.get_by_label("Search", exact=True)).to_be_focused()


def hit(gm, name):
    return gm.page.locator(".hit").filter(has=gm.page.get_by_text(name, exact=True))


def member(gm, name):
    return gm.page.locator(f'[data-member="{name}"]')


async def test_four_ghouls_take_three_taps_and_three_letters_on_a_phone(browser, server):
    gm, links = await as_host(browser, server, device=PHONE, color_scheme="dark")
    ann = await browser.join(links["players"], "Ann")
    user = Counted(gm)
    await user.tap("Build an encounter")
    await expect(gm.page.get_by_label("Search", exact=True)).to_be_focused()
    await user.type("gho")
    await user.tap("Add 4 × Ghoul")
    await expect(gm.dialog).to_contain_text("CC BY-SA")
    assert await gm.faults() == []
    await user.tap("Bring in 4")
    await ann.told("Ghoul 1 to Ghoul 4 join Foes.")
    assert (user.taps, user.keys) == (3, 3)
    loaded = await ann.page.evaluate("performance.getEntriesByType('resource').map(each => each.name)")
    assert "app.js" in str(loaded) and "Builder" not in str(loaded)


@pytest.mark.slow
async def test_an_evening_is_prepared_in_few_taps_and_is_there_at_the_next_table(browser, server):
    gm, _ = await as_host(browser, server, "be67")
    user = Counted(gm)
    await user.tap("Build an encounter")
    await user.tap("Characters")
    for name in ("Aldith", "Berin", "Corwin", "Dagny"):
        await user.tap("New character")
        await expect(gm.dialog.get_by_label("Name", exact=True)).to_be_focused()
        await user.type(name, "Tab")
        await user.type("12", "Enter")
        await expect(member(gm, name)).to_contain_text("12")
    await user.tap("Bring in 4")
    await gm.told("Dagny joins Party.")

    await user.tap("Build an encounter")
    evening = {"Crypt": ["4 gho", "2 ske"], "Ambush": ["6 gob", "wolf"], "Bridge": ["troll"]}
    for name, searches in evening.items():
        await expect(gm.page.get_by_label("Search", exact=True)).to_be_focused()
        for words in searches:
            await user.type(words, "Enter")
        await expect(gm.page.locator(".lineup-row")).to_have_count(len(searches))
        await expect(gm.page.locator(".forecast")).to_contain_text("The party wins")
        user.taps += 1
        await gm.page.get_by_label("Name of the encounter").click()
        await user.type(name, "Enter")
        await expect(gm.dialog).to_contain_text(f"{name} is kept in the library.")
    assert (user.taps, user.keys) == (11, 87)

    await gm.page.goto(server.new_table("", ruleset="be67")["gm"])
    await open_builder(gm)
    await gm.button("Characters").click()
    await gm.button("Add all 4").click()
    await gm.button("Bring in 4").click()
    await gm.told("Dagny joins Party.")
    await open_builder(gm)
    await gm.button("Bring in Crypt").evaluate("button => { button.click(); button.click(); }")
    await expect(gm.dialog).to_have_count(0)
    await gm.say("Once.")
    await gm.told("Once.")
    await expect(gm.lines.filter(has_text="Skeleton")).to_have_count(1)


@pytest.mark.slow
async def test_an_encounter_is_filtered_pasted_edited_and_never_replaced_unasked(browser, server):
    gm, _ = await as_host(browser, server, scenario="toll-bridge", color_scheme="light")
    await gm.button("Encounter").click()
    await gm.page.get_by_label("HD from").select_option("4")
    await gm.page.get_by_label("HD to").select_option("4")
    await expect(gm.page.locator(".hit").filter(has_not_text="HD 4")).to_have_count(0)
    await hit(gm, "Ogre").locator(".hit-words").click()
    forecast = gm.page.locator(".forecast")
    await expect(forecast).to_contain_text("The party wins")
    await gm.page.get_by_label("Count of Ogre").fill("12")
    await expect(forecast).to_contain_text("Deadly")
    await expect(forecast).to_have_class(re.compile("risk-high"))
    await gm.page.get_by_label("Count of Ogre").fill("2")
    await gm.button("Hide Ogre").click()
    await gm.page.get_by_label("Side of Ogre").fill("Hill folk")

    await gm.button("Paste").click()
    await gm.page.keyboard.insert_text("3 Vermin AC 9, HD 1, D 1-3, MV 60', ML 5\nRat HD 1/2")
    await gm.button("Add to the encounter").click()
    await expect(gm.dialog).to_contain_text("Left out: line 2, Rat")
    assert await gm.faults() == []
    await member(gm, "Vermin").locator(".member-words").click()
    await fill(gm.dialog, {"name": "Dire vole", "hit_points": "many"})
    await gm.button("Apply").click()
    await expect(gm.dialog).to_contain_text("hit_points is a whole number")
    assert await gm.faults() == []
    await fill(gm.dialog, {"hit_points": 7})
    await gm.button("Apply").click()
    await expect(member(gm, "Dire vole")).to_contain_text("Hit points 7")

    await gm.page.get_by_label("Name of the encounter").fill("Hill")
    await gm.page.reload()
    await gm.button("Encounter").click()
    await gm.button("Keep").click()
    await hit(gm, "Hill").locator(".hit-words").click()
    await gm.button("More of Dire vole").click()
    await gm.button("Keep").click()
    await expect(hit(gm, "Hill")).to_contain_text("Ogre × 2, Dire vole × 4")

    await gm.page.keyboard.type("orc")
    await gm.page.keyboard.press("Enter")
    await gm.page.get_by_label("Name of the encounter").fill("hill")
    await gm.button("Keep").click()
    await expect(gm.dialog).to_contain_text("The library has another hill")
    assert await gm.faults() == []
    await gm.button("Cancel").click()
    await gm.page.get_by_label("Search", exact=True).fill("hill")
    await gm.button("Bring in Hill").click()
    await gm.told("Ogre B joins Hill folk, hidden.")


async def test_the_party_and_a_power_are_kept_and_an_entry_is_deleted_only_on_asking(browser, server):
    gm, _ = await as_host(browser, server, "songs-of-loss", device=PHONE)
    await gm.command("add", {"name": "Ylva", "side": "Party", "rank": "character"})
    await open_builder(gm)
    await gm.button("Characters").click()
    await gm.button("Keep this table’s").click()
    await expect(hit(gm, "Ylva")).to_contain_text("Library")

    await gm.button("Powers").click()
    await gm.button("New power").click()
    await fill(gm.dialog, {"name": "Dirge", "damage": "2d6"})
    await gm.button("Keep").click()
    await hit(gm, "Dirge").locator(".hit-words").click()
    await gm.page.get_by_label("Give it to", exact=True).select_option(label="Ylva")
    await gm.told("The GM gives Ylva a new power: Dirge, damage 2d6.")
    await gm.button("Delete").click()
    await expect(gm.dialog).to_contain_text("Delete Dirge? Undo does not bring it back.")
    assert await gm.faults() == []
    await gm.page.locator(".careful").get_by_role("button", name="Delete").click()
    await expect(gm.dialog).to_contain_text("Nothing was found.")


async def test_files_go_in_and_out_and_another_gm_needs_the_grant(browser, server, tmp_path):
    host, links = await as_host(browser, server)
    await open_builder(host)
    await host.button("Library").click()
    (file := tmp_path / "mine.toml").write_text(LIBRARY.replace("morale = 12", "moral = 12"), "utf-16")
    await host.page.get_by_label("Import a file").set_input_files(file)
    await expect(host.dialog).to_contain_text("mine.toml: line 15: creature 2 (Zog)")
    file.write_text(LIBRARY, "utf-16")
    await host.page.get_by_label("Import a file").set_input_files(file)
    await expect(host.dialog).to_contain_text("mine.toml: 5 added.")
    assert b'name = "Zog"' in (await host.download(host.button("Export as a file")))[1]
    assert await host.faults() == []

    other = await browser.open(links["gm"], LAPTOP)
    await open_builder(other)
    await other.page.keyboard.type("zog")
    await expect(other.dialog).to_contain_text("Nothing was found.")
    grant = host.page.get_by_label("Grant it to this table")
    await grant.click()
    await expect(host.dialog).to_contain_text("Every GM here has the library.")
    await other.page.keyboard.press("Enter")
    await other.button("Keep").click()
    await expect(other.dialog).to_contain_text("Zog is kept at this table.")
    await grant.click()
    await expect(host.dialog).to_contain_text("Only you have the library.")
    await other.page.keyboard.type("snori")
    await expect(other.dialog).to_contain_text("Nothing was found.")

    await other.button("Library").click()
    await other.page.get_by_label(re.compile("If you are the host")).fill(server.host_link)
    await other.button("Open my library").click()
    await expect(other.button("Export as a file")).to_be_visible()


async def test_a_row_of_a_kept_demon_lord_table_is_fought_with_a_tap(browser, server):
    gm, _ = await as_host(browser, server, "demon-lord")
    await gm.command("add", {"name": "Ann", "side": "Party", "difficulty": ""})
    await open_builder(gm)
    await gm.button("Encounters").click()
    await gm.button("Keep an encounter table").click()
    await fill(gm.dialog, {"tier": "Novice"})
    await gm.dialog.locator("[type=submit]").click()
    await expect(hit(gm, "Row 7")).to_contain_text("Difficulty 30")
    await gm.button("Fight Row 9").click()
    await gm.told("The GM picks row 9")
    await gm.told("Round 1")


async def test_rows_with_one_sheet_are_kept_and_edited_apart(browser, server):
    gm = await browser.open(server.new_table("", ruleset="classic")["gm"], LAPTOP)
    await open_builder(gm)
    await gm.page.keyboard.type("ogre")
    rows, add = gm.page.locator(".lineup-row"), hit(gm, "Ogre").locator(".hit-words")
    await add.click()
    await gm.button("Hide Ogre").click()
    await add.click()
    await rows.nth(1).get_by_label("Side of Ogre").fill("Allies")
    await add.click()
    await expect(rows).to_have_count(3)

    await rows.nth(2).locator(".member-words").click()
    await fill(gm.dialog, {"name": "Chief"})
    await gm.button("Remove Ogre").first.click()
    await gm.button("Apply").click()
    await expect(gm.page.get_by_label("Side of Chief")).to_have_value("Foes")
    await expect(gm.page.get_by_label("Side of Ogre")).to_have_value("Allies")
    await expect(rows).to_have_count(2)


async def test_with_storage_blocked_the_hosts_key_stays_out_of_a_tables_address(browser, server):
    gm, link = await browser.tab(LAPTOP), server.new_table("", ruleset="classic")["gm"]
    await gm.page.add_init_script("Storage.prototype.setItem = () => { throw new Error('blocked') }")
    await gm.page.goto(link)
    await open_builder(gm)
    await gm.button("Library").click()
    await gm.page.get_by_label(re.compile("If you are the host")).fill(server.host_link)
    await gm.button("Open my library").click()
    await expect(gm.button("Export as a file")).to_be_visible()
    assert gm.page.url == link


async def test_pasting_again_takes_back_only_the_row_that_it_made(browser, server):
    gm = await browser.open(server.new_table("", ruleset="classic")["gm"], LAPTOP)
    await open_builder(gm)
    text, orc = gm.dialog.locator("textarea"), "Orc AC 6, HD 1, D 1-6, MV 120', ML 8"
    paste = gm.button("Add to the encounter")
    await gm.button("Paste").click()
    await text.fill(orc)
    await paste.click()
    await gm.page.get_by_label("Side of Orc").fill("Allies")
    if await text.count():
        await gm.button("Done").click()
    await gm.button("Paste").click()
    await text.fill(f"{orc}\nRat HD 1/2")
    await paste.click()
    await expect(gm.dialog).to_contain_text("Left out: line 2, Rat")
    await text.fill(f"{orc}\nRat AC 9, HD 1, D 1-3, MV 60', ML 5")
    await paste.click()
    await expect(member(gm, "Rat")).to_be_visible()
    sides = await gm.page.get_by_label("Side of Orc").evaluate_all("all => all.map(each => each.value)")
    assert sides == ["Allies", "Foes"]


async def test_one_line_of_any_games_figures_is_pasted_and_not_searched_for(browser, server):
    gm = await browser.open(server.new_table("", ruleset="songs-of-loss")["gm"], LAPTOP)
    await open_builder(gm)
    line = "Dock thug: melee 6, dodge 4, 10 HP, armor 2, club: dmg +3, speed 3"
    await gm.page.locator(":focus").evaluate(
        """(box, line) => {
            const clipboardData = new DataTransfer();
            clipboardData.setData("text", line);
            box.dispatchEvent(new ClipboardEvent("paste", { clipboardData, cancelable: true }));
        }""",
        line,
    )
    await expect(member(gm, "Dock thug")).to_be_visible()
