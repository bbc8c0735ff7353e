"""On the raw frames: fights that differ only in a secret look the same to everybody else."""

from contextlib import AsyncExitStack

import pytest

from affray_protocol.messages import Reject, Respond
from affray_protocol.prompts import Answer, Placement
from affray_protocol.requests import History, Preview, Suggest, ViewAs
from affray_protocol.views import Card, Declaration, pieces
from tests.support.server import venue
from tests.support.wire import wire


async def frames_of(store, play, **table):
    """What each of GM, Hugin, Snöri and a spectator is sent, before and after `play` says "reveal"."""
    async with venue(store, seed=3) as house, AsyncExitStack() as stack:
        links = await house.new_table("duel", **table)
        seats = {
            "GM": ("gm", ""),
            "Hugin": ("players", "Hugin"),
            "Snöri": ("players", "Snöri"),
            "watch": ("watch", ""),
        }
        wires = {
            who: await stack.enter_async_context(wire(links[role], name))
            for who, (role, name) in seats.items()
        }

        async def sync():
            for each in wires.values():
                await each.sync()

        await sync()
        await play(wires, sync)
        await sync()
        frames = {}
        for who, each in wires.items():
            await each.ask(History())
            async with wire(links[seats[who][0]], seats[who][1]) as reconnected:
                frames[who] = each.plain_frames() + reconnected.plain_frames()
        return frames


def declaring(typed, *, then=()):
    async def play(wires, sync):
        await wires["GM"].command("start")
        await sync()
        assert not isinstance(await wires["Hugin"].answer(typed), Reject)
        await sync()
        await wires["Snöri"].ask(Suggest(wires["Snöri"].prompt().id))
        await wires["Snöri"].ask(Preview(Answer("pass"), wires["Snöri"].prompt().id))
        await wires["GM"].ask(ViewAs(wires["Hugin"].view["you"].seat))
        for who, line in then:
            await (wires[who].command if who == "GM" else wires[who].answer)(line)
            await sync()

    return play


PLANS = ("attack 6 5 at Snöri damage 3", "withdraw 6 at Snöri regain 5")
SEALED = {"options": {"declare": "sealed"}}


@pytest.mark.parametrize(
    "then", [(), [("GM", "undo")], [("GM", "end")]], ids=["locked", "undone", "abandoned"]
)
async def test_a_locked_declaration_shows_to_its_maker_alone(sqlite, then):
    one, other = [await frames_of(sqlite, declaring(plan, then=then), **SEALED) for plan in PLANS]
    assert one["Hugin"] != other["Hugin"]
    for outsider in ("GM", "Snöri", "watch"):
        assert one[outsider] == other[outsider]


async def test_the_reveal_is_where_the_two_fights_part(sqlite):
    one, other = [
        await frames_of(sqlite, declaring(plan, then=[("Snöri", "pass")]), **SEALED) for plan in PLANS
    ]
    for outsider in ("GM", "Snöri", "watch"):
        assert one[outsider] != other[outsider]


async def test_an_option_lets_the_gm_see_locked_declarations_and_the_table_is_told(sqlite):
    options = {"declare": "sealed", "gm_sees_declarations": True}
    one, other = [await frames_of(sqlite, declaring(plan), options=options) for plan in PLANS]
    assert one["GM"] != other["GM"]
    assert one["Snöri"] == other["Snöri"]
    assert one["Snöri"][0]["view"]["table"]["notes"] == ["The GM sees locked declarations."]


@pytest.mark.parametrize("manner", ["ordered", "sealed"])
async def test_a_hidden_fighter_shows_in_no_frame_whatever_the_gm_does_with_it(sqlite, manner):
    def haunted_by(*deeds):
        async def play(wires, sync):
            gm, pending = wires["GM"], list(deeds)
            for step in ("start", "Hugin", "Snöri", "Hugin", "Snöri"):
                for _ in range(2):
                    if pending:
                        assert not isinstance(await gm.command(pending.pop(0)), Reject)
                await (gm.command(step) if step == "start" else wires[step].answer("pass"))
                await sync()

        return play

    deeds = (
        "add Ghoul side Undead hidden morale 7",
        "add Hugin side Ravens hidden count 2",
        "harm Ghoul 3",
        "undo",
        "set Ghoul position 5",
        "effect Ghoul stinking rounds 1",
        "remove Hugin A",
        "add Wight hidden",
    )
    plain, haunted = [
        await frames_of(sqlite, haunted_by(*each), options={"declare": manner}) for each in ((), deeds)
    ]
    assert "Ghoul" in repr(haunted["GM"])
    for outsider in ("Hugin", "Snöri", "watch"):
        assert plain[outsider] == haunted[outsider]


async def test_a_hidden_id_and_an_unknown_id_get_the_same_refusal(house, plug):
    links = await house.new_table("duel")
    gm, hugin = await plug(links["gm"]), await plug(links["players"], "Hugin")
    await gm.command("add Ghoul side Undead hidden")
    await gm.command("start")
    await hugin.sync()
    ghoul = next(card.id for card in pieces(gm.view, Card) if card.hidden)

    def attack(target):
        return Answer("declare", {"dice": (Placement("0", "attack", target), Placement("1", "damage"))})

    async def refusal(prompt, answer):
        return (await hugin.send(Respond(hugin.next_id(), prompt, answer))).reason

    mine = hugin.prompt().id
    assert await refusal(mine, attack(ghoul)) == await refusal(mine, attack("nobodyXX"))
    assert await refusal(gm.prompt("Ghoul").id, Answer("pass")) == await refusal("nothingX", Answer("pass"))


async def test_the_gm_looking_as_a_player_sees_all_but_the_sealed_declaration(house, plug):
    links = await house.new_table("duel", start=True, **SEALED)
    gm, hugin = await plug(links["gm"]), await plug(links["players"], "Hugin")
    await gm.command("add Ghoul hidden")
    await hugin.answer("pass")
    seen = (await gm.ask(ViewAs(hugin.view["you"].seat))).body.view
    differing = {key for key in {*seen, *hugin.view} if seen.get(key) != hugin.view.get(key)}
    assert {key.partition("/")[0] for key in differing} == {"prompt", "declaration"}
    assert [each.text for each in pieces(seen, Declaration)] == ["", ""]
