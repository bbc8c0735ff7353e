"""Every kind of piece and field, shown by a puppet so that no one game's choices limit what is tried."""

import re

import pytest
from msgspec.structs import replace
from playwright.async_api import expect

from affray_protocol import views
from affray_protocol.answers import checked
from affray_protocol.prompts import Placement
from tests.support.browser import DESK, PHONE, STREAM, fill
from tests.web.exhibits import POOL, PROMPT, Puppet, everything


@pytest.fixture
def exhibit(browser, server):
    async def show(device=DESK, role="player", query="", **settings):
        puppet, tab = Puppet(everything(role)), await browser.tab(device, **settings)
        await puppet.attach(tab.page)
        await tab.page.goto(f"{server.url}/t/any{query}#secret")
        await tab.online()
        return tab, puppet

    return show


def in_hand(tab, item):
    return tab.page.locator(f".hand [data-item={item}]")


def slot(tab, name):
    return tab.page.locator(f"[data-drop={name}]")


async def sent(tab, puppet):
    """Sends the draft, and returns it as the server would read it."""
    puppet.answered.clear()
    await tab.due.locator("[type=submit]").click()
    await puppet.answered.wait()
    return checked(PROMPT.actions, puppet.received[-1].answer)


async def test_every_piece_is_accessible_in_both_themes(exhibit):
    for device, theme in ((PHONE, "light"), (DESK, "dark")):
        tab, _ = await exhibit(device, color_scheme=theme)
        await tab.page.get_by_text("As a table").click()
        await expect(tab.page.get_by_role("row", name="Hugin")).to_contain_text("Goblin 4, Goblin 5")
        await slot(tab, "attack").get_by_role("button").click()
        assert await tab.faults() == []
        await tab.page.get_by_label("Cast").check()
        assert await tab.faults() == []

    await expect(tab.page.locator(".board > svg .marker")).to_have_count(4 * 10 + 2 + 3)
    await expect(tab.page.locator(".group")).to_contain_text("11 of 12 standing")
    await expect(tab.page.get_by_role("timer")).to_contain_text("1:23")
    await tab.page.locator(".log").get_by_text("Snöri hits").click()
    await expect(tab.page.get_by_text("25 against 18", exact=False).last).to_be_visible()
    async with tab.page.expect_download() as saving:
        await tab.button("Save odds.csv").click()
    assert (await (await saving.value).path()).read_text() == "side,wins\nWolves,640\n"


async def test_the_overlay_is_transparent_and_fits_the_canvas(exhibit):
    tab, _ = await exhibit(STREAM, "spectator", "?overlay")
    for part in ("html", "body", "#app", ".overlay"):
        await expect(tab.page.locator(part)).to_have_css("background-color", "rgba(0, 0, 0, 0)")
        await expect(tab.page.locator(part)).to_have_css("background-image", "none")
    for part in await tab.page.locator(".card, .order, .board > svg, .line").all():
        await expect(part).to_be_in_viewport(ratio=0.99)
    await expect(tab.page.locator(".line").first).to_have_css("font-size", "24px")
    assert await tab.faults() == []


async def test_dice_are_placed_by_tapping_dragging_and_keyboard(exhibit):
    tab, puppet = await exhibit()
    await in_hand(tab, "a").click()
    await in_hand(tab, "c").click()
    await slot(tab, "attack").click()
    await tab.page.get_by_label("Attack: target").select_option("Goblin 7")
    await in_hand(tab, "b").drag_to(slot(tab, "delay"))
    await expect(slot(tab, "delay")).to_contain_text("1/1")

    await in_hand(tab, "d").press("Space")
    await slot(tab, "delay").locator(".slot-name").press("Enter")  # it is full, so the 3 makes room
    await in_hand(tab, "b").drag_to(slot(tab, "counter"))  # which is closed
    await slot(tab, "attack").locator("[data-item=c]").press("Enter")
    await expect(in_hand(tab, "c")).to_be_focused()
    await in_hand(tab, "c").drag_to(slot(tab, "bind"))  # where a carried die may not go
    await in_hand(tab, "t").drag_to(slot(tab, "attack"))

    assert set((await sent(tab, puppet)).placed("dice")) == {
        Placement("a", "attack", "Goblin 7"),
        Placement("t", "attack", "Goblin 7"),
        Placement("d", "delay"),
    }


async def test_a_draft_outlives_changing_options_but_never_changes_its_target(exhibit):
    tab, puppet = await exhibit()
    await slot(tab, "attack").click()
    await slot(tab, "defend").click()
    attack, *others = POOL.slots
    pool = replace(POOL, slots=(replace(attack, targets=attack.targets[1:]), *others))
    declare = replace(PROMPT.actions[0], fields=(pool,))
    puppet.patch(set={"prompt/p1": replace(PROMPT, actions=(declare,))})

    await expect(tab.page.get_by_label("Attack: target")).to_have_value("")
    await tab.page.get_by_label("Attack: target").select_option("Goblin 2")
    placed = (await sent(tab, puppet)).placed("dice")
    assert placed == [Placement("a", "attack", "Goblin 2"), Placement("b", "defend")]


async def test_fields_are_sent_as_the_server_reads_them(exhibit):
    tab, puppet = await exhibit()
    await tab.page.get_by_label("Cast").check()
    await fill(tab.due, {"at": "Goblin 3", "boons": ["Aid", "High ground"], "mana": " −4", "force": True})
    # NUL and half an emoji would each make the server hang up.
    paste = "box => { box.value = 'a\\0b\\ud83d\\n🪓'; box.dispatchEvent(new Event('input')) }"
    await tab.page.get_by_label("Words").evaluate(paste)
    assert (await sent(tab, puppet)).values == {
        "spell": "fog",
        "at": "Goblin 3",
        "boons": ("aid", "high"),
        "mana": -4,
        "force": True,
        "words": "ab\ufffd\n🪓",
    }

    await tab.page.get_by_label("Flee").check()
    await tab.button("Lock in").click()
    await expect(tab.due).to_contain_text("Leave your friends?")
    assert len(puppet.received) == 1
    assert (await sent(tab, puppet)).action == "flee"


async def test_cards_turn_over_even_when_the_reveal_ends_the_round(exhibit):
    tab, puppet = await exhibit()
    card = tab.page.locator(".declaration", has_text="Brynhild")
    await expect(card).not_to_have_class(re.compile("face-up"))
    await tab.page.clock.install()
    await tab.page.clock.pause_at("2100-01-01")
    next_round = views.Declaration("Brynhild", "Brynhild", "thinking", previous="Soaks with 5")
    puppet.patch(set={"declaration/Brynhild": next_round, "trouble": views.Trouble("The database is away.")})
    await expect(card).to_have_class(re.compile("face-up"))
    await expect(card.locator(".card-front")).to_contain_text("Soaks with 5")
    await expect(tab.page.get_by_role("alert")).to_have_text("The database is away.")
    await tab.page.clock.run_for(5000)
    await expect(card).not_to_have_class(re.compile("face-up"))


async def test_a_missing_patch_brings_a_fresh_snapshot(exhibit):
    tab, puppet = await exhibit()
    puppet.view["phase"] = views.Phase("Blows", 4)
    puppet.seq += 1
    puppet.patch()
    await expect(tab.status).to_contain_text("Blows")
