"""Answers and undos that cross with something else, and drafts when the timer runs out."""

import asyncio

import pytest

from affray_protocol.client import Client
from affray_protocol.errors import Refused
from affray_protocol.links import Link
from affray_protocol.prompts import Answer
from affray_protocol.requests import Preview, Previewed
from affray_protocol.views import Declaration, pieces
from tests.support.proxy import Proxy
from tests.support.server import card, order, reply, venue

PASS = Answer("pass")


@pytest.fixture
async def unseeded(sqlite):
    async with venue(sqlite) as house:
        yield house


def prompt_of(client, name="Hugin"):
    return next(each for each in client.prompts if each.name == name)


async def sealed(house, **options):
    links = await house.new_table(options={"declare": "sealed"} | options)
    gm, hugin = await house.join(links["gm"]), await house.join(links["players"], "Hugin")
    await order(gm, "start")
    await hugin.until(lambda: hugin.prompts)
    return links, gm, hugin, (await hugin.suggest(prompt_of(hugin).id)).answer


@pytest.mark.parametrize("late", ["second device", "gm"])
@pytest.mark.parametrize("locked_before", [False, True])
async def test_an_answer_given_offline_does_not_replace_a_newer_one(unseeded, late, locked_before):
    links, _, hugin, newer = await sealed(unseeded)
    id = prompt_of(hugin).id
    if locked_before:
        await hugin.answer(id, Answer("declare"))
    link = links["gm"] if late == "gm" else str(Link.parse(links["players"])._replace(secret=hugin.seat))
    async with Proxy(unseeded.url) as network, Client(network.reroute(link)) as away:
        network.freeze()
        network.cut()
        await away.until(lambda: not away.online)
        stale = asyncio.create_task(away.answer(id, PASS))
        await hugin.answer(id, newer)
        network.thaw()
        network.cut()
        with pytest.raises(Refused, match="Another answer was locked in"):
            await stale
        assert prompt_of(hugin).answer.placed("dice") == newer.placed("dice")
        await away.answer(id, PASS)  # now that it has been seen, it may be replaced
    await hugin.until(lambda: prompt_of(hugin).answer == PASS)


async def test_where_no_commitment_shows_a_change_of_mind_nothing_else_does(house):
    _, gm, hugin, first = await sealed(house)
    await hugin.answer(prompt_of(hugin).id, first)
    await gm.until(lambda: prompt_of(gm).locked)
    seq = gm.mirror.seq
    await hugin.answer(prompt_of(hugin).id, PASS)
    await gm.preview("", Answer("undo"))
    assert gm.mirror.seq == seq


async def test_a_client_may_replace_its_own_answer_before_that_is_acknowledged(house):
    _, _, hugin, first = await sealed(house)
    id = prompt_of(hugin).id
    await asyncio.gather(hugin.answer(id, first), hugin.answer(id, PASS))
    assert prompt_of(hugin).answer == PASS


async def test_an_undo_takes_back_only_the_step_that_its_preview_named(house):
    _, gm, hugin, answer = await sealed(house)
    await order(gm, "harm Snöri 3")
    mine = await gm.preview("", Answer("undo"))
    assert mine.lines == ("Undoes: The GM deals 3 damage to Snöri.",)
    await hugin.answer(prompt_of(hugin).id, answer)
    with pytest.raises(Refused, match="Play has moved on"):
        await gm.command(Answer("undo", guard=mine.guard))
    theirs = await gm.preview("", Answer("undo"))
    assert theirs.lines == ("Undoes: an answer from Hugin",)
    await order(gm, "say Talk is no step.")
    await gm.command(Answer("undo", guard=theirs.guard))
    assert not prompt_of(gm).locked
    assert card(gm, "Snöri").meters[0].value == 14


async def test_a_preview_names_its_warnings_and_keeps_them_among_its_lines(house):
    _, _, hugin, _ = await sealed(house)
    previewed = await hugin.preview(prompt_of(hugin).id, Answer("declare"))
    assert previewed.warnings == ("Warning: no die is placed.",) == previewed.lines[:1]


async def run_out(gm, hugin):
    await order(gm, "options timer 1")
    for each in (gm, hugin):
        await each.until(lambda each=each: prompt_of(each).locked)


async def test_a_legal_draft_counts_when_time_is_up_and_stays_sealed(house):
    _, gm, hugin, draft = await sealed(house, timer=600)
    frames = []
    gm.listeners.append(frames.append)
    await hugin.request(Preview(draft, prompt_of(hugin).id, keep=True), Previewed)
    await gm.preview("", Answer("undo"))
    assert [frame.__struct_config__.tag for frame in frames] == ["reply"]
    await run_out(gm, hugin)
    assert prompt_of(hugin).answer.placed("dice") == draft.placed("dice") != []
    assert prompt_of(gm).answer is None
    assert not any(each.text for each in pieces(gm.view, Declaration))
    await reply(gm, "pass", "Snöri")
    assert "Hugin declares: pass" not in [line.text for line in gm.log]


async def test_the_default_is_taken_unless_the_players_own_latest_draft_is_legal(house):
    _, gm, hugin, draft = await sealed(house, timer=600)
    id = prompt_of(hugin).id
    await hugin.request(Preview(draft, id, keep=True), Previewed)
    with pytest.raises(Refused):
        await hugin.request(Preview(Answer("declare", {"dice": 3}), id, keep=True), Previewed)
    await hugin.preview(id, draft)
    await gm.request(Preview(draft, id, keep=True), Previewed)
    await run_out(gm, hugin)
    assert prompt_of(hugin).answer == PASS
    assert prompt_of(gm).answer is None  # or the GM could tell a draft from the default
