import asyncio
import math
import os
import signal
import socket
from pathlib import Path

import pytest
from msgspec.structs import replace

from affray_protocol.errors import AffrayError, Refused
from affray_server.content.scenario_writer import write_scenario
from affray_server.content.scenarios import RosterEntry, built_in, empty_scenario
from affray_server.engine import WayOut
from affray_server.engine.kinds import FIGHT
from affray_server.engine.plugins import rulesets
from affray_server.engine.random_source import SeededRandomSource
from affray_server.offline.forecast import fight
from affray_server.offline.forecast.fight import BotFight, Fate, Outcome, starting_state
from affray_server.offline.forecast.forecaster import Forecaster, fairest_count
from affray_server.offline.forecast.matchup import sides_of, vetted_matchup, with_count
from affray_server.offline.forecast.pool import worker_pool
from affray_server.offline.forecast.report import figures, panels
from affray_server.offline.forecast.tally import Share, Tally, Who
from affray_server.offline.forecast.worker import play_fight
from affray_server.offline.table import OfflineTable
from affray_server.rulesets.lost_songs.round import EndRound
from tests.support.workers import eventually, is_alive, needs_proc, workers_of

BUILT_IN = [name for ruleset in rulesets() for name in ruleset.scenarios()]
DUEL = built_in("duel")
HUGIN, SNORI = DUEL.combatants


class InProcess:
    """A pool that needs no time to start, and that sees what a test has patched."""

    async def play(self, scenario, seed, fights, take):
        for number in range(fights):
            take(play_fight(scenario, seed, number))


async def forecast(scenario, fights, fair=""):
    return await Forecaster(
        vetted_matchup(scenario, fights, 1, fair), InProcess(), lambda *_: None
    ).forecast()


def lineup(*combatants):
    return DUEL._replace(combatants=list(combatants))


def with_entry(entry, **fields):
    return replace(entry[0], **fields), entry[1]


def wounded(entry, **sheet):
    return entry[0], replace(entry[1], **sheet)


@pytest.mark.parametrize("name", BUILT_IN)
def test_the_short_path_fights_the_very_fight_that_a_whole_table_would(name):
    scenario = built_in(name)
    table = OfflineTable(scenario, SeededRandomSource(7))
    table.states[1] = state = starting_state(scenario)
    table.command("start")
    table.play_out()
    short = BotFight(scenario.ruleset, state, SeededRandomSource(7))
    assert short.play_out().winner == table.truth.need(FIGHT).winner
    assert short.all(scenario.ruleset.sheet) == table.truth.all(scenario.ruleset.sheet)


@pytest.mark.parametrize("ruleset", rulesets(), ids=lambda ruleset: ruleset.id)
@pytest.mark.slow
async def test_mirrored_sides_are_even(ruleset):
    twins = [(RosterEntry(side, side), ruleset.example) for side in ("Left", "Right")]
    tally = (await forecast(empty_scenario(ruleset)._replace(combatants=twins), 100)).tally
    left, right = tally.wins.values()
    assert left + right >= 50
    assert abs(left - right) <= 3 * math.sqrt(left + right)  # standard deviations


@pytest.mark.parametrize("name", BUILT_IN)
@pytest.mark.slow
def test_every_built_in_scenario_is_worth_playing(name):
    scenario = built_in(name)
    tally, state = Tally(sides_of(scenario)), starting_state(scenario)
    # The favourite must fail three times in 40 fights, which one that wins 98% of them seldom does.
    while tally.fights < 12 or tally.fights - max(tally.wins.values()) < 3:
        assert tally.fights < 40, tally.wins
        tally.add(BotFight(scenario.ruleset, state, SeededRandomSource(tally.fights)).play_out())
    assert not tally.unfinished
    assert tally.draws < tally.fights / 2
    assert tally.mean_rounds > 1.5


async def test_wounds_tell_and_the_hidden_fight_in_the_open_without_real_dice():
    scenario = lineup(wounded(HUGIN, health_lost=14, endurance_lost=15), with_entry(SNORI, hidden=True))
    scenario = scenario._replace(options=replace(DUEL.options, physical_dice="everybody"))
    tally = (await forecast(scenario, 30)).tally
    assert tally.wins["Wolves"] > 2 * tally.wins["Ravens"]
    assert tally.risk(Who("Hugin", "Ravens", False)) > tally.risk(Who("Snöri", "Wolves", False))


async def test_running_away_is_not_going_down():
    coward = with_entry(wounded(SNORI, morale=2), count=3)
    made = figures(await forecast(lineup(wounded(HUGIN, combat_dice=8, attack=20), coward), 20))
    _, cowards = made["combatants"]
    left = sum(share for way, share in cowards["ends"].items() if way in ("fled", "surrendered"))
    assert (cowards["name"], cowards["count"]) == ("Snöri", 3)
    assert left > 0
    assert cowards["down"] == pytest.approx(sum(cowards["ends"].values()) - left)


async def test_the_ruleset_says_how_a_combatant_is_out(monkeypatch):
    monkeypatch.setattr(type(DUEL.ruleset), "way_out", lambda *_: WayOut("called home", down=False))
    combatants = figures(await forecast(DUEL, 5))["combatants"]
    assert {word for each in combatants for word in each["ends"]} == {"called home"}
    assert [each["down"] for each in combatants] == [0, 0]


@pytest.mark.parametrize(
    ("share", "interval"),
    [(Share(50, 100), (0.4038, 0.5962)), (Share(0, 10), (0, 0.2775)), (Share(10, 10), (0.7225, 1))],
)
def test_intervals_are_wilsons(share, interval):
    assert share.interval == pytest.approx(interval, abs=1e-4)


async def test_a_rare_result_is_not_rounded_away_and_an_endless_fight_is_no_draw():
    made = await forecast(DUEL, 1)
    tally, fates = Tally(["Ravens", "Wolves"]), (Fate("Hugin", "Ravens", False, False, ""),)
    for number in range(998):
        tally.add(Outcome(True, "Ravens", 1 + number % 40, fates))
    tally.add(Outcome(True, "Wolves", 1, fates))
    tally.add(Outcome(False, "", 900, fates))
    chances, _, length = panels(made._replace(tally=tally))
    assert [row[:2] for row in chances.rows] == [
        ("Victory for Ravens", ">99%"),
        ("Victory for Wolves", "<1%"),
        ("Draw", "0%"),
        ("Never ends", "<1%"),
    ]
    assert (length.bars[0].label, length.bars[-1].label) == ("1 to 3 rounds", "40 to 42 rounds")
    assert sum(bar.value for bar in length.bars) == pytest.approx(0.999)


@pytest.mark.parametrize(("even", "found"), [(0.2, 1), (1, 1), (2.6, 3), (11.4, 11), (33, 33), (90, 40)])
async def test_the_search_finds_the_nearest_count_in_few_trials(even, found):
    tried = []

    async def lead(count):
        tried.append(count)
        return math.tanh(count - even)

    assert await fairest_count(lead, 40) == found
    assert len(tried) == len(set(tried)) <= 10


async def test_two_twins_are_a_fair_match_for_two():
    scenario = lineup(with_entry(HUGIN, count=2), with_entry(HUGIN, name="Twin", side="Wolves", count=9))
    made = await forecast(scenario, 25, fair="twi")
    assert (made.search.side, made.search.best) == ("Wolves", 2)
    assert made.tally.headcount(Who("Twin 2", "Wolves", False)) == 1
    assert panels(made)[0].title == "How many of Twin?"


def test_creatures_of_one_name_with_different_sheets_serve_in_turn():
    scenario = lineup(HUGIN, SNORI, wounded(SNORI, attack=3))
    assert [each.count for each, _ in with_count(scenario, "Snöri", 5).combatants] == [1, 3, 2]
    assert with_count(scenario, "Snöri", 1).combatants == [HUGIN, SNORI]


async def test_a_group_whose_sheet_fixes_its_number_is_not_searched():
    scenario = built_in("midnight-matinee")
    name = next(entry.name for entry, sheet in scenario.combatants if sheet.is_group)
    with pytest.raises(Refused, match=f"The number of {name} cannot be varied"):
        await forecast(scenario, 5, fair=name)


@pytest.mark.parametrize(
    ("scenario", "fights", "fair", "reason"),
    [
        (lineup(), 10, "", "nobody to fight"),
        (lineup(HUGIN, with_entry(SNORI, side="ravens")), 10, "", 'Only the side "Ravens"'),
        (lineup(HUGIN, wounded(SNORI, status="dead")), 10, "", 'Only the side "Ravens"'),
        (lineup(HUGIN, with_entry(SNORI, count=200)), 10, "", "201 combatants"),
        (lineup(HUGIN, with_entry(SNORI, count=99)), 5001, "", "5,000 fights at most"),
        (DUEL, 10, "Snorri", 'Did you mean "Snöri"'),
        (lineup(HUGIN, with_entry(SNORI, name="Hugin")), 10, "hugin", "fights for Ravens and Wolves"),
    ],
)
def test_what_is_no_fight_is_refused_before_any_work(scenario, fights, fair, reason):
    with pytest.raises(Refused, match=reason):
        vetted_matchup(scenario, fights, fair=fair)


async def test_a_fight_without_end_is_given_up_early(monkeypatch):
    monkeypatch.setattr(fight, "ANSWERS_EACH", 2)
    giants = (wounded(each, health=(500, 10, 6), endurance=(500, 10, 6)) for each in DUEL.combatants)
    with pytest.raises(Refused, match="does not end"):
        await forecast(lineup(*giants), 100_000)


async def test_a_rule_that_raises_is_named_with_its_fight(monkeypatch):
    monkeypatch.setattr(EndRound, "run", lambda *_: 1 / 0)
    with pytest.raises(AffrayError, match=r"lost-songs failed in fight \d+ of seed 1: ZeroDivisionError"):
        await forecast(DUEL, 10)


@needs_proc
async def test_a_workers_error_and_its_death_both_reach_the_parent():
    async with worker_pool(1) as pool:
        with pytest.raises(AffrayError, match="names no game"):
            await pool.play("", 1, 5, print)
        (worker,) = workers_of(os.getpid())
        with pytest.raises(AffrayError, match="A worker of the forecast died"):
            file = write_scenario(DUEL.ruleset, DUEL.combatants)
            await pool.play(file, 1, 100_000, lambda _: is_alive(worker) and os.kill(worker, signal.SIGKILL))


@needs_proc
async def test_a_worker_inherits_no_socket():
    with socket.socket() as held:
        held.set_inheritable(True)
        async with worker_pool(1) as pool:
            await pool.play(write_scenario(DUEL.ruleset, DUEL.combatants), 1, 1, lambda _: None)
            (worker,) = workers_of(os.getpid())
            files = [each.readlink() for each in Path(f"/proc/{worker}/fd").iterdir()]
        assert files and Path(f"/proc/self/fd/{held.fileno()}").readlink() not in files
    assert not is_alive(worker)


@needs_proc
async def test_cancelling_ends_workers_that_have_yet_to_read_a_scenario_larger_than_a_pipe():
    file = write_scenario(DUEL.ruleset, DUEL.combatants) + "#" * 200_000

    async def play():
        async with worker_pool(2) as pool:
            await pool.play(file, 1, 100_000, lambda _: None)

    playing = asyncio.create_task(play())
    workers = await eventually(lambda: workers_of(os.getpid()))
    playing.cancel()
    await asyncio.wait([playing])
    assert playing.cancelled() and not any(map(is_alive, workers))
