"""Fights on real phones' screens, over connections that fail."""

import re
from urllib.parse import urlsplit

from playwright.async_api import expect

from tests.support.browser import LAN_NAME, PHONE, play_on
from tests.support.proxy import Proxy


def on_the_lan(link):
    return link.replace(urlsplit(link).hostname, LAN_NAME, 1)


async def test_a_whole_fight_on_a_lan_with_a_restart(browser, server, links):
    links = {role: on_the_lan(link) for role, link in links.items()}
    gm, watcher = await browser.open(links["gm"]), await browser.open(links["watch"], PHONE)
    ann = await browser.join(links["players"], "Ann", plays="Hugin", color_scheme="dark")
    bo = await browser.join(links["players"], "Bo", plays="Snöri")
    everybody = (gm, ann, bo, watcher)
    assert await ann.page.evaluate("isSecureContext") is False
    await expect(gm.button("2/2 players online")).to_be_visible()

    await gm.command("start")
    await gm.command("hold")
    await ann.take_suggestion(ann.prompt("Hugin"))
    await expect(bo.page.locator(".declaration.locked")).to_have_text("HuginLocked in")
    drafted = await bo.suggest(bo.prompt("Snöri"))
    await expect(drafted.locator(".foreseen").first).to_be_visible()
    draft = await drafted.locator(".slots").all_inner_texts()
    for tab in everybody:
        assert await tab.faults() == []

    server.kill()
    for tab in everybody:
        await expect(tab.page.get_by_role("alert")).to_contain_text("You are offline")
    server.start()
    for tab in everybody:
        await tab.online()
    await expect(ann.prompt("Hugin")).to_contain_text("Locked")
    assert await drafted.locator(".slots").all_inner_texts() == draft
    await bo.send(drafted)
    await gm.command("resume")

    await play_on(everybody[:3])
    await expect(gm.page.locator(".status.over")).to_be_visible()
    outcome = await gm.status.locator("h2").text_content()
    for tab in everybody:
        await expect(tab.status.locator("h2")).to_have_text(outcome)
    blows = await watcher.page.locator(".tone-blow").all_text_contents()
    assert blows
    assert await ann.page.locator(".tone-blow").all_text_contents() == blows


async def test_a_phone_cut_off_in_mid_declaration(browser, server, links):
    async with Proxy(server.url) as network:
        gm = await browser.open(links["gm"])
        ann = await browser.join(network.reroute(links["players"]), "Ann", plays="Hugin")
        await gm.command("start")
        await gm.command("accept")
        await expect(ann.page).to_have_title(re.compile("Your turn"))
        prompt = await ann.suggest()
        draft = await prompt.locator(".slots").all_inner_texts()
        await gm.say("Take your time.")
        await ann.told("Take your time.")
        await ann.page.reload()
        await expect(prompt).to_be_visible()
        assert await prompt.locator(".slots").all_inner_texts() == draft

        network.freeze()  # the socket still looks open, as on a phone that has slept
        await ann.page.evaluate("document.dispatchEvent(new Event('visibilitychange'))")
        await expect(ann.page.get_by_role("alert")).to_contain_text("You are offline")
        for _ in range(3):
            await prompt.locator("[type=submit]").tap()
        await expect(prompt).to_contain_text("It will be sent, once")
        await expect(gm.page.locator(".round")).to_have_text("Round 1")

        address, answers = ann.page.url, []
        await ann.page.goto("about:blank")
        network.thaw()
        network.cut()
        ann.page.on("websocket", lambda socket: socket.on("framesent", answers.append))
        await ann.page.goto(address)
        await expect(ann.page.locator(".round")).to_have_text("Round 2")
        assert sum(b"\xa4type\xa6answer" in frame for frame in answers) == 1
        await expect(ann.page.get_by_role("alert")).to_have_count(0)


async def test_a_command_whose_reply_is_lost_applies_once(browser, server, links):
    async with Proxy(server.url) as network:
        gm = await browser.open(network.reroute(links["gm"]))
        await gm.online()
        sent = []
        gm.page.on("websocket", lambda socket: socket.on("framesent", sent.append))
        network.lose_reply_to(b"\x82")  # how a binary frame begins; the rest is masked
        await gm.say("Once only.")
        await expect(gm.page.locator(".chat-line input")).to_have_value("")
        assert sum(b"Once only." in frame for frame in sent) == 1  # again, on the second socket
        await expect(gm.lines.filter(has_text="Once only.")).to_have_count(1)
