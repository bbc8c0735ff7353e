"""The talk box: what is meant to be private never goes out in public."""

from playwright.async_api import expect

from tests.support.browser import DESK


async def test_chat_commands_work_whichever_selector_is_on(browser, links):
    ann, bo = [await browser.join(links["players"], name, device=DESK) for name in ("Ann", "Bo Peep")]
    watcher, box = await browser.open(links["watch"]), ann.page.locator(".chat-line input")

    async def say(line, heard):
        await ann.say(line)
        await ann.told(heard)
        await expect(box).to_have_value("")

    await say("/w Bo Peep the idol is fake", "Ann whispers to Bo Peep: the idol is fake")
    await say("/gmroll 2d1", "Ann rolls for the GM: 2d1")
    await say("/r 3d1 secret", "Ann rolls in secret: 3d1")
    await ann.say("/wisper Bo Peep the idol again")
    await expect(ann.page.locator(".chat")).to_contain_text('Did you mean "/whisper"?')
    await expect(box).to_have_value("/wisper Bo Peep the idol again")

    await ann.page.get_by_label("Way to talk").select_option("whisper")
    await say("/w GM nobody is picked", "Ann whispers to GM: nobody is picked")
    await ann.page.get_by_label("To", exact=True).select_option(label="Bo Peep")
    await say("/r 4d1", "Ann rolls to Bo Peep: 4d1")

    await bo.told("4d1")
    await bo.say("/me bows")
    await watcher.told("Bo Peep bows")
    heard = "".join(await watcher.lines.all_text_contents())
    assert not any(word in heard for word in ("idol", "d1", "picked"))


async def test_the_selectors_outlive_a_reload_and_a_replay(browser, links):
    gm = await browser.open(links["gm"])
    ann, _ = [await browser.join(links["players"], name, device=DESK) for name in ("Ann", "Bo")]
    await gm.command("start")
    way, box = ann.page.get_by_label("Way to talk"), ann.page.locator(".chat-line input")

    await way.select_option("whisper")
    await ann.page.get_by_label("To", exact=True).select_option(label="Bo")
    await ann.page.reload()
    await ann.online()
    await ann.say("psst")
    await ann.told("Ann whispers to Bo: psst")

    await way.select_option("roll")
    await ann.page.get_by_label("Show", exact=True).select_option("secret")
    await box.fill("5d1")
    await ann.button("Menu").click()
    await ann.dialog.get_by_role("button", name="Replays").click()
    await ann.button("Replay fight 1").click()
    await expect(box).to_have_count(0)
    await ann.button("Back to the table").click()
    await box.press("Enter")
    await ann.told("Ann rolls in secret: 5d1")
