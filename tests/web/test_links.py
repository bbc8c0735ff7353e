"""Getting to a table, and back to it, with no secret on show."""

import asyncio
import gzip
from urllib.parse import urlsplit

import pytest
from playwright.async_api import expect

from affray_protocol.client import Client
from affray_protocol.links import Link
from tests.support.browser import FIRST_LOAD, LAN_NAME, PHONE, STREAM, upload
from tests.support.pictures import backdrop, plain
from tests.support.server import affray, order

SCENARIO = """ruleset = "lost-songs"
title = "Þórr’s hall"
"""


async def test_a_file_that_is_not_unicode_is_warned_of(browser, server):
    host = await browser.open(server.host_link, PHONE)
    saved = {"name": "hall.toml", "mimeType": "text/plain", "buffer": SCENARIO.encode("cp1252")}
    warning = host.page.get_by_role("status").filter(has_text="is not Unicode")
    await host.page.get_by_label("Use a scenario file").set_input_files(saved)
    await expect(warning).to_contain_text("The file")
    await host.page.get_by_label("Use a scenario file").set_input_files(saved | {"buffer": SCENARIO.encode()})
    await expect(warning).to_have_count(0)

    export = affray("export", server.new_table()["gm"], "-", encoding="utf-8").stdout
    await host.page.get_by_label("Choose an export").set_input_files(
        saved | {"buffer": export.encode("cp1252")}
    )
    await expect(warning).to_contain_text("The export")
    assert await host.faults() == []
    await host.button("Go to the table").click()
    await expect(host.button("Invite")).to_be_visible()


async def test_a_scenario_that_names_a_map_is_opened_with_it(browser, server):
    host = await browser.open(server.host_link, PHONE)
    scenario = f'{SCENARIO}[field]\nmap = "hall.png"\n'.encode()
    await host.page.get_by_label("Use a scenario file").set_input_files(upload("hall.toml", scenario))
    await expect(host.page.get_by_label("hall.toml")).to_be_checked()
    await host.button("Open the table").click()
    await expect(host.page.get_by_role("alert")).to_contain_text('"hall.png", was not sent')
    await host.page.get_by_label("Add its map").set_input_files(upload("hall.png", plain()))
    assert await host.faults() == []
    await host.button("Open the table").click()
    await host.online()
    await host.button("Invite").click()
    async with Client(await host.shown_link("Players"), name="Ann") as ann:
        assert backdrop(ann)


async def test_from_the_hosts_link_to_an_invitation(browser, server):
    gm, bodies = await browser.tab(PHONE), []
    gm.page.on("response", bodies.append)
    await gm.page.goto(str(server.host_link).replace("127.0.0.1", LAN_NAME), wait_until="networkidle")
    await expect(gm.button("Open the table")).to_be_visible()
    assert {urlsplit(response.url).hostname for response in bodies} == {LAN_NAME}
    assert sum([len(gzip.compress(await response.body())) for response in bodies]) <= FIRST_LOAD
    assert "#" not in gm.page.url
    await gm.page.get_by_text("Title and options").click()
    assert await gm.faults() == []

    saved = {"name": "hall.toml", "mimeType": "text/plain", "buffer": SCENARIO.encode("utf-16")}
    await gm.page.get_by_label("Use a scenario file").set_input_files(saved)
    await expect(gm.page.get_by_label("hall.toml")).to_be_checked()
    await gm.button("Open the table").click()
    await expect(gm.page.locator("h1")).to_have_text("Þórr’s hall")

    await gm.button("Invite").click()
    await gm.button("Copy link").first.click()
    await expect(gm.button("Copied")).to_be_visible()
    unasked = gm.page.url + await gm.page.content()
    players = await gm.shown_link("Players")
    assert Link.parse(players).secret not in unasked
    await expect(gm.page.get_by_role("img", name="QR code")).to_be_visible()
    assert await gm.faults() == []
    await gm.page.keyboard.press("Escape")
    await gm.show("log")
    await gm.page.locator(".chat-line input").press("ControlOrMeta+v")
    await expect(gm.page.locator(".chat-line input")).to_have_value(players)

    await gm.page.get_by_role("link", name="my tables").click()
    await gm.button("Enter as GM").click()
    await expect(gm.button("Invite")).to_be_visible()


async def test_one_browser_is_gm_and_player_at_once(browser, server):
    links = server.new_table("barrow", ruleset="classic")
    gm = await browser.open(links["gm"])
    await gm.online()
    async with Client(links["players"], name="Bo"):
        ann = await browser.open(links["players"], beside=gm)
        await ann.give_name("bo")
        await expect(ann.page.get_by_role("alert")).to_contain_text("is taken")
    assert await ann.faults() == []
    await ann.give_name("Ann")
    await ann.online()
    await ann.command("make", {"name": "Aslaug"})
    await ann.take_suggestion(ann.page.locator(".prompt"))

    again = await browser.open(links["players"], beside=gm)
    for tab, who in ((gm, "GM"), (ann, "Ann"), (again, "Ann")):
        await tab.online()
        await tab.page.reload()
        await expect(tab.page.locator("header h1 + p")).to_contain_text(who)
        assert "#" not in tab.page.url
    await expect(again.card("Aslaug")).to_contain_text("you")

    bare = await browser.open(gm.page.url, beside=gm)
    await expect(bare.page.get_by_role("button")).to_have_count(2)
    stranger = await browser.open(gm.page.url)
    await expect(stranger.page.locator("h1")).to_have_text("This link is incomplete")
    await stranger.page.get_by_role("link", name="Affray").click()
    await expect(stranger.page.locator("main")).to_contain_text("affray serve")
    assert await stranger.faults() == []


async def test_links_are_replaced_and_a_dead_one_says_so(browser, links):
    gm = await browser.open(links["gm"])
    ann = await browser.join(links["players"], "Ann")

    await ann.button("Menu").click()
    assert await ann.faults() == []
    await ann.confirm(ann.button("Move to another device"))
    async with Client(await ann.shown_link("The new link")) as tablet:
        assert tablet.view["you"].name == "Ann"
    await ann.page.reload()
    await ann.online()

    await gm.command("kick", {"seat": "Ann"})
    await expect(ann.page.locator("h1")).to_have_text("This link does not work")
    assert await ann.faults() == []
    await ann.button("Take a new seat").click()
    await ann.give_name("Ann")
    await ann.online()

    await gm.button("Invite").click()
    overlay = await gm.shown_link("Stream overlay")
    await gm.confirm(gm.button("Replace my own link"))
    await gm.shown_link("The new link")
    await gm.online()
    await gm.page.reload()
    await gm.online()

    stream = await browser.open(overlay, STREAM)
    await expect(stream.page.locator(".overlay")).to_contain_text("Hugin")
    await stream.page.goto(links["gm"])
    await expect(stream.page.locator("h1")).to_have_text("This link does not work")


async def test_with_storage_blocked_the_seat_stays_in_the_address(browser, links):
    ann = await browser.tab(PHONE)
    await ann.page.add_init_script("Storage.prototype.setItem = () => { throw new Error('blocked') }")
    await ann.page.goto(links["players"])
    await ann.give_name("Ann")
    await ann.online()
    await ann.page.reload()
    await expect(ann.page.locator("header h1 + p")).to_contain_text("Ann")


async def test_a_player_whose_browser_forgot_the_seat_asks_for_it_at_a_locked_table(browser, links):
    gm = await browser.open(links["gm"], PHONE)
    async with Client(links["players"], name="Ann") as before:
        await order(before, "whisper GM the idol is fake")
    await gm.command("lock")

    ann, stranger = [await browser.open(links["players"], PHONE) for _ in range(2)]
    for tab in (stranger, ann):
        await expect(tab.page.locator("main")).to_contain_text("locked")
        await tab.page.get_by_label("Your name").fill("Ann")
        await tab.button("Ask for my seat").click()
        await expect(tab.page.locator("h1")).to_have_text("Waiting for the GM")
    await ann.page.reload()
    code = (await ann.page.get_by_role("status").filter(has_text="code").text_content())[-5:-1]
    assert "idol" not in await ann.page.content()
    await expect(gm.button("Let in")).to_have_count(2)
    assert await ann.faults() == await gm.faults() == []

    await gm.page.get_by_role("alert").filter(has_text=code).get_by_role("button", name="Let in").click()
    await ann.told("the idol is fake")
    await ann.page.reload()
    await ann.online()
    await gm.button("Decline").click()
    await expect(stranger.page.get_by_role("alert")).to_contain_text("has not let you")


async def test_a_name_that_is_taken_can_be_asked_for_or_changed(browser, links):
    async with Client(links["players"], name="Ann"):
        other = await browser.open(links["players"], PHONE)
    await other.give_name("Ann")
    await other.button("Ask for my seat").click()
    await other.button("Use another name").click()
    await other.give_name("Bo")
    await other.online()


@pytest.mark.parametrize(
    ("role", "place", "button"),
    [("players", "Menu", "Move to another device"), ("gm", "Invite", "Replace my own link")],
)
async def test_a_lost_reply_with_ones_new_link_locks_nobody_out(browser, links, role, place, button):
    lost = asyncio.Event()

    def lose_the_link(page):
        server = page.connect_to_server()
        server.on_message(lambda frame: lost.set() if asked and b"invitations" in frame else page.send(frame))

    tab, asked = await browser.tab(), False
    await tab.page.route_web_socket("**/ws/*", lose_the_link)
    await tab.page.goto(links[role])
    if role == "players":
        await tab.give_name("Ann")
    await tab.button(place).click()
    if role == "gm":
        await expect(tab.button("Copy link").first).to_be_visible()
    asked = True
    await tab.confirm(tab.button(button))
    await lost.wait()
    await tab.page.reload()
    await tab.online()


async def test_a_renamed_table_has_its_new_title_in_the_hosts_list(browser, server, links):
    gm = await browser.open(links["gm"])
    await gm.command("rename", {"title": "Friday’s table"})
    await expect(gm.page.locator("h1")).to_have_text("Friday’s table")
    host = await browser.open(server.host_link)
    await expect(host.page.get_by_role("region", name="My tables")).to_contain_text("Friday’s table")
