"""The GM's console."""

import asyncio

import pytest
from playwright.async_api import expect

from affray_protocol.client import Client
from affray_protocol.prompts import Answer
from affray_server.history.event_log import RECENT_LINES
from tests.support.browser import PHONE, fill
from tests.support.crowds import crowded_table
from tests.support.every_game import GAMES
from tests.support.on_the_field import ann, orc, scenario_text
from tests.support.server import order
from tests.web.test_field import MATCHES

ODD_NAME = "Snöri's <axe> [red]x"
LAPTOP = {"viewport": {"width": 1366, "height": 768}}


@pytest.mark.parametrize("by", ["touch", "keyboard"])
@pytest.mark.parametrize("game", GAMES)
async def test_a_whole_fight_is_run(browser, server, game, by):
    hero, foe = MATCHES[game]
    links = server.new_table("", file=scenario_text(game, None, ann(0, **hero), orc(1, **foe)))
    device, theme = (PHONE, "light") if by == "touch" else (LAPTOP, "dark")
    gm = await browser.open(links["gm"], device, color_scheme=theme)

    async def use(control, key):
        if by == "keyboard":
            return await gm.page.keyboard.press(key)
        await gm.page.wait_for_timeout(450)  # or the page takes it for the rest of a double tap
        return await control.tap()

    await expect(gm.console.main).to_have_text("Start the fight")
    await use(gm.console.main, "n")
    over = gm.page.locator(".status.over")
    await expect(gm.due).to_be_visible()
    assert await gm.faults() == []
    async with asyncio.timeout(200):
        while not await over.count():
            prompt = gm.page.locator(f'[data-prompt="{await gm.due.get_attribute("data-prompt")}"]')
            await use(prompt.get_by_role("button", name="Suggest"), "s")
            await expect(prompt.locator(".why")).to_be_visible()
            await use(gm.console.main, "n")
            await expect(prompt.and_(gm.due)).to_have_count(0)
            await expect(gm.due.or_(over).first).to_be_visible()
    await expect(gm.status).to_contain_text("Victory for Party.")
    assert await gm.faults() == []


@pytest.mark.parametrize("game", GAMES)
async def test_four_characters_and_twelve_monsters_fit_on_a_laptop(browser, server, game):
    gm = await browser.open((await crowded_table(server, game))["gm"], LAPTOP)
    await gm.command("start")
    await expect(gm.due).to_be_visible()
    rows = gm.page.locator(".fighter")
    await expect(rows).to_have_count(16)
    parts = [gm.console.main, gm.due.locator("[type=submit]"), gm.page.locator(".stage-view"), gm.lines.last]
    for part in (*await rows.all(), *parts):
        await expect(part).to_be_in_viewport(ratio=0.95)


async def test_the_roster_puts_each_fighter_under_the_turn_that_it_shares(browser, server):
    link = server.new_table("goblins")["gm"]
    gm = await browser.open(link, LAPTOP)
    await gm.command("start")
    await gm.take_suggestion()  # how many face each character
    heading = gm.page.locator(".roster-heading", has_text="Goblin × 12")
    await expect(heading).to_contain_text("12 of 12 standing")
    async with Client(link) as terminal:
        await order(terminal, "harm Goblin 3 99")
    await expect(heading).to_contain_text("11 of 12 standing")

    file = scenario_text("classic", None, ann(0), orc(1), orc(2, "Imp"))
    gm = await browser.open(server.new_table("", file=file)["gm"], LAPTOP)
    await gm.command("start")
    sides = gm.page.locator(".roster-heading", has_text="yet to roll")
    await expect(sides).to_contain_text(["1 of 1 standing", "2 of 2 standing"])


async def test_several_are_harmed_healed_hidden_and_handed_over_by_keyboard(browser, server):
    file = scenario_text("classic", None, ann(0), orc(1), orc(2, "Imp"))
    links = server.new_table("", file=file)
    gm, bo = await browser.open(links["gm"]), await browser.join(links["players"], "Bo")
    await gm.told("Bo sits down.")

    async def press(*keys):
        for key in keys:
            await gm.page.keyboard.press(key)

    async def both_show(text):
        for name in ("Orc", "Imp"):
            await expect(gm.card(name)).to_contain_text(text)

    await press("j", "j", "Shift+j", "5", "Enter")
    await both_show("3 / 8")
    await expect(gm.page.get_by_label("Amount")).to_have_value("")
    await press("2", "Shift+Enter")
    await both_show("5 / 8")
    await expect(gm.card("Ann")).to_contain_text("8 / 8")
    await press("v")
    await both_show("hidden")
    await expect(bo.card("Orc")).to_have_count(0)
    await press("v")
    await expect(bo.card("Orc")).to_have_count(1)
    await press("g")
    await fill(gm.dialog, {"to": "Bo"})
    await gm.press(gm.dialog.locator("[type=submit]"))
    await both_show("Bo")


async def test_the_palette_finds_commands_and_takes_typed_ones(browser, links):
    gm = await browser.open(links["gm"])
    await gm.online()
    await gm.console.type("harm snori 4")
    await gm.told("4 damage to Snöri")

    await gm.console.type("harm Nobody 4")
    await expect(gm.dialog.locator(".refusal")).to_contain_text("Nobody")
    await expect(gm.console.box).to_have_value("harm Nobody 4")
    await gm.page.keyboard.press("Escape")
    await expect(gm.lines.filter(has_text="damage")).to_have_count(1)

    await gm.console.type("summon ghoul 4")
    await expect(gm.dialog.get_by_label("Search", exact=True)).to_have_value("4 ghoul")
    await expect(gm.dialog.get_by_label("Search", exact=True)).to_be_focused()
    await gm.page.keyboard.press("Enter")
    await gm.press(gm.button("Bring in 4"))
    await expect(gm.card("Ghoul 4")).to_be_visible()

    await gm.page.keyboard.press("/")
    await gm.page.keyboard.type("overlay")
    await expect(gm.console.entries.first).to_contain_text("Invite")
    assert await gm.faults() == []
    await gm.page.keyboard.press("Enter")
    await expect(gm.dialog.get_by_role("region", name="Players")).to_be_visible()


async def test_the_palette_never_sends_what_an_earlier_line_meant(browser, links):
    gm = await browser.tab()
    await gm.page.add_init_script("""window.WebSocket = class extends WebSocket {
        constructor(...given) {
            super(...given);
            this.addEventListener("message", () => window.beforeFrame?.());
        }
    }""")
    await gm.page.goto(links["gm"])
    await gm.online()
    await gm.page.keyboard.press("Control+k")
    # The last digit and Enter come just as the server's reading of the shorter line does.
    await gm.console.box.evaluate("""box => {
        window.beforeFrame = () => {
            window.beforeFrame = null;
            box.value = "harm snori 12";
            box.dispatchEvent(new Event("input"));
            setTimeout(() => box.form.requestSubmit());
        };
    }""")
    await gm.console.box.fill("harm snori 1")
    await gm.told("damage to Snöri")
    assert "deals 12 damage" in await gm.lines.filter(has_text="damage to Snöri").first.text_content()


async def test_a_forecast_in_mid_fight_comes_into_view_and_names_a_group_once(browser, server):
    gm = await browser.open(server.new_table("goblins", start=True)["gm"], LAPTOP)
    await gm.choose("forecast")
    await fill(gm.dialog, {"fights": 10})
    await expect(gm.dialog.locator(".preview")).to_contain_text("Goblin")
    assert (await gm.dialog.locator(".preview").text_content()).count("Goblin") == 1
    await gm.dialog.locator("[type=submit]").click()
    await expect(gm.page.locator(".scene-other .panel").first).to_be_in_viewport()


async def test_the_gm_adds_hides_edits_and_undoes_on_a_phone(browser, links):
    gm = await browser.open(links["gm"], PHONE, color_scheme="dark")
    ann = await browser.join(links["players"], "<b>Ann</b>", plays="Hugin")

    await gm.choose("add")
    await fill(gm.dialog, {"name": ODD_NAME, "hidden": True, "count": "1.5"})
    await gm.dialog.locator("[type=submit]").click()
    await expect(gm.dialog.get_by_role("alert")).to_contain_text("Count is a whole number")
    assert await gm.faults() == []
    await fill(gm.dialog, {"count": 1})
    await gm.dialog.locator("[type=submit]").click()
    await expect(gm.card(ODD_NAME)).to_contain_text("hidden")

    await gm.button("1/1 players online").click()
    assert await gm.faults() == []
    await gm.button("See as <b>Ann</b>").click()
    await expect(gm.card("Hugin")).to_contain_text("you")
    assert "axe" not in await gm.page.locator("main").text_content()
    assert "axe" not in await ann.page.content()
    await gm.button("Back to my view").click()

    await gm.command("reveal", on=ODD_NAME)
    await ann.show("fighters")
    await expect(ann.card(ODD_NAME)).to_be_visible()

    await gm.choose("edit", on="Hugin")
    await expect(gm.dialog.locator("[data-field=armor_class] input")).to_have_value("16")
    await fill(gm.dialog, {"who": "Snöri"})
    await expect(gm.dialog.locator("[data-field=armor_class] input")).to_have_value("19")
    await gm.page.keyboard.press("Escape")

    await gm.command("harm", {"amount": 46}, on="Hugin")
    await expect(ann.card("Hugin")).to_contain_text("seriously wounded")
    await gm.command("undo")
    await expect(ann.card("Hugin")).not_to_contain_text("seriously wounded")
    await gm.console.select("Hugin")
    await gm.button("Sheet").click()
    assert await gm.faults() == []


async def test_the_gm_answers_for_a_player_and_is_warned_before_undoing_a_reveal(browser, links):
    gm = await browser.open(links["gm"])
    async with Client(links["players"], name="Hugin"):
        await gm.told("Hugin sits down.")
        await gm.command("start")
        await gm.command("accept")
        await expect(gm.prompt("Hugin")).to_contain_text("Waiting for Hugin")
        await gm.take_suggestion(gm.prompt("Hugin"))
    await expect(gm.page.locator(".round")).to_have_text("Round 2")
    await gm.choose("undo")
    await expect(gm.dialog).to_contain_text("Warning")
    await gm.dialog.locator("[type=submit]").click()
    await expect(gm.page.locator(".round")).to_have_text("Round 1")


async def test_the_page_leads_the_gm_into_a_fight_and_on_to_the_next(browser, links):
    gm = await browser.open(links["gm"])
    await expect(gm.console.main).to_have_text("Start the fight")
    await gm.console.main.click()
    await gm.command("harm", {"amount": 46}, on="Hugin")
    await gm.command("end", {})
    await gm.page.get_by_role("region", name="After the fight").get_by_role("button", name="Rest").click()
    await gm.dialog.get_by_role("checkbox", name="Everybody").check()
    await gm.dialog.locator("[type=submit]").click()
    await expect(gm.card("Hugin")).to_contain_text("65 / 65")
    assert await gm.faults() == []


async def test_a_double_tap_on_start_does_not_take_the_bots_moves(browser, links):
    gm = await browser.open(links["gm"], PHONE)
    await gm.command("start")
    await gm.page.locator(".run [data-command=accept]").dispatch_event("click", {"detail": 2})
    await gm.say("Ready?")
    await gm.told("Ready?")
    await expect(gm.page.locator(".round")).to_have_text("Round 1")
    await gm.command("accept")
    await expect(gm.page.locator(".round")).to_have_text("Round 2")


async def test_talk_and_older_lines(browser, links):
    numbers = [f"{number}." for number in range(RECENT_LINES + 5)]
    async with Client(links["gm"]) as chatterer:
        await asyncio.gather(*(chatterer.command(Answer("say", {"text": f"line {n}"})) for n in numbers))
    ann = await browser.join(links["players"], "Ann")
    watcher = await browser.open(links["watch"])

    await ann.show("log")
    await ann.page.get_by_label("Way to talk").select_option("whisper")
    await ann.say("I am a spy.")
    await expect(ann.lines.filter(has_text="I am a spy.").get_by_label("Private")).to_be_visible()
    await ann.page.get_by_label("Way to talk").select_option("say")
    await ann.say("/r 7d1")
    await watcher.told("7d1")

    await watcher.button("Earlier lines").click()
    await expect(watcher.button("Earlier lines")).to_have_count(0)
    told = await watcher.lines.all_text_contents()
    assert [text.split()[-1] for text in told if "line " in text] == numbers
    assert "spy" not in "".join(told)
