"""Replays and stories, over sockets."""

import pytest

from affray_protocol.errors import Refused
from affray_protocol.requests import Fights, ListFights, Replay, Replayed, Story, TellStory
from affray_protocol.views import Card, Line, Menu, Prompt, pieces
from affray_server.history.story import story
from tests.support.evening import hosted, let_bots_answer, long_duel
from tests.support.server import order, reply, venue


async def every_step(client, fight=1):
    last = await client.request(Replay(fight), Replayed)
    return [await client.request(Replay(fight, step), Replayed) for step in range(1, last.steps + 1)]


async def story_of(client, fight=1):
    return (await client.request(TellStory(fight), Story)).file.text


def fought(*, secrets):
    """The same fight, with or without things that Hugin and the spectators may not know."""
    table = long_duel()
    _, snori = table.sit("Hugin"), table.sit("Snöri")
    table.command("start")
    if secrets:
        table.command("add Ghoul side Undead hidden")
        table.command("prepare Ambush scenario brawl")
        table.command("whisper GM psst", snori)
        table.command("side psst", snori)
        table.command("roll d20 psst show gm", snori)
        table.command("harm Ghoul 1")
        table.command("undo")
        table.command("remove Ghoul")
    table.command("say good luck", snori)
    let_bots_answer(table, 6)
    table.command("end")
    return table


async def test_a_replay_shows_what_was_seen_live(store):
    table = long_duel()
    hugin = table.sit("Hugin")
    table.command("start")
    seen = [table.view(hugin)]
    for _ in range(8):
        let_bots_answer(table, 1)
        seen.append(table.view(hugin))
    seen = [{key: each for key, each in view.items() if not isinstance(each, Menu | Prompt)} for view in seen]
    async with venue(store) as house:
        client = await house.join((await hosted(house, table))["Hugin"])
        steps = await every_step(client)
        assert [each.view for each in steps] == seen
        added = [line for each in steps for line in each.log[len(each.log) - each.fresh :]]
        assert added[0].text == "The fight begins."
        assert added == table.log(hugin)[-len(added) :]
        await order(client, "say and so on")
        assert (await client.request(Replay(1), Replayed)).log[-1].text == "Hugin: and so on"


async def test_no_step_count_or_line_betrays_a_secret(store):
    async with venue(store) as house:
        plain, haunted = [await hosted(house, fought(secrets=secrets)) for secrets in (False, True)]
        for link in ("Hugin", "watch", "players", "Snöri", "gm"):
            replies = []
            for client in (await house.join(plain[link]), await house.join(haunted[link])):
                fights = await client.request(ListFights(), Fights)
                replies.append((fights, await every_step(client), await story_of(client)))
            assert (replies[0] == replies[1]) == (link not in ("Snöri", "gm"))


async def test_an_opened_fight_shows_a_past_ambush_but_no_private_talk(house):
    table = fought(secrets=True)
    for typed in (
        "undo",
        "add Ghoul side Undead hidden",
        "harm Ghoul 1",
        "end",
        "reveal Ghoul",
        "remove Ghoul",
    ):
        table.command(typed)
    links = await hosted(house, table)
    gm, watcher = await house.join(links["gm"]), await house.join(links["watch"])
    assert "Ghoul" not in repr(await every_step(watcher))
    await order(gm, "open")
    assert (await watcher.request(ListFights(), Fights)).fights[0].opened
    steps = await every_step(watcher)
    assert any(card.name == "Ghoul" for each in steps for card in pieces(each.view, Card))
    everything = repr(steps) + await story_of(watcher)
    assert (await story_of(watcher)).count("Ghoul joins Undead, hidden") == 1  # the other never appeared
    assert "psst" not in everything
    assert "Ambush" not in everything
    assert not any(pieces(each.view, Prompt) or pieces(each.view, Menu) for each in steps)

    await order(gm, "undo 4")  # the fight is on again
    assert "Ghoul" not in repr(await every_step(watcher))


async def test_a_delayed_stream_cannot_replay_its_way_to_the_present(house):
    table = long_duel()
    for typed in ("options stream_delay 600", "start"):
        table.command(typed)
    links = await hosted(house, table)
    gm, watcher = await house.join(links["gm"]), await house.join(links["watch"])
    before = await watcher.request(ListFights(), Fights), await every_step(watcher)
    await reply(gm, "pass")
    for typed in ("say spoiler", "end", "open", "start"):
        await order(gm, typed)
    assert len((await gm.request(ListFights(), Fights)).fights) == 2
    for client in (watcher, await house.join(links["watch"])):
        assert (await client.request(ListFights(), Fights), await every_step(client)) == before
        with pytest.raises(Refused, match="no fight 2"):
            await client.request(Replay(2), Replayed)


async def test_a_story_keeps_to_its_fight_and_leaves_out_what_was_undone(house):
    table = long_duel()
    first = (
        "start",
        "harm Hugin 1",
        "harm Hugin 2",
        "say oops",
        "end",
        "undo 3",
        "redo",
        "harm Hugin 4",
        "end",
    )
    for typed in (*first, "say between", "start", "harm Hugin 5"):
        table.command(typed)
    gm = await house.join((await hosted(house, table))["gm"])
    text = await story_of(gm)
    assert [n for n in (1, 2, 4, 5) if f"deals {n} damage" in text] == [1, 4]
    assert text.count("ends the fight") == 1
    assert "Undone" not in text
    assert "between" not in text
    fights = (await gm.request(ListFights(), Fights)).fights
    assert [(each.number, each.outcome) for each in fights] == [(1, "The GM ends the fight."), (2, "")]


@pytest.mark.parametrize(
    ("typed", "written"),
    [
        ("<img src=x> *a* _b_", r"\<img src=x\> \*a\* \_b\_"),
        ("![x](http://y)", r"!\[x\](http\://y)"),
        ("    1. `code`", r"1\. \`code\`"),
        ("- a\n# b", r"\- a\\n\# b"),
    ],
)
def test_peoples_text_stays_text_in_a_story(typed, written):
    assert story(typed, [Line(typed)]) == f"# {written}\n\n{written}\n"
