import re
from statistics import fmean

import pytest

from affray_server.commands import moves
from affray_server.engine.prompts import bots_suggestion
from affray_server.engine.random_source import SeededRandomSource
from affray_server.offline.table import GAME_MASTER
from tests.support.songs_of_loss import GRENADE, HIT, ann, awaited, bo, fight, fighter, figures, offer, thug

PLAYS = 1_000


def test_previewed_odds_agree_with_seeded_play():
    table = fight(ann(melee=14), bo(melee=11, armor=7, shield_parry=2, shield_reduction=3))
    typed = "attack at Bo damage 1"
    test, blow, _ = table.preview("Ann", typed).lines
    hits, lands = (int(re.search(r"(\d+)%", line)[1]) / 100 for line in (test, blow))
    expected = float(re.search(r"([\d.]+) damage expected", blow)[1])

    start, plays = len(table.entries), []
    for seed in range(PLAYS):
        table.random_source = SeededRandomSource(seed)
        table.answer("Ann", typed)
        if awaited(table) == ["Bo"]:
            table.play(GAME_MASTER, moves.answer_prompt(table.prompt_of("Bo")[0], offer(table, "Bo").default))
        dealt = bool(figures(table, "damage-dealt"))
        plays.append((bool(figures(table, "attack-hit")), dealt, table.sheet("Bo").health_lost))
        del table.entries[start:]
    hit, landed, damage = map(fmean, zip(*plays, strict=True))
    assert (hits, lands) == (0.5, 0.3)
    assert (hit, landed) == pytest.approx((hits, lands), abs=0.04)
    assert damage == pytest.approx(expected, abs=0.3)


@pytest.mark.parametrize(
    ("melee", "chance"), [(-6, 0), (-5, 1), (4, 10), (6, 20), (13, 90), (15, 91), (24, 100)]
)
def test_the_chance_counts_the_die_that_is_rolled_again(melee, chance):
    assert (
        fight(ann(melee=melee), bo()).preview("Ann", "attack").lines[0].endswith(f": {chance}% to succeed.")
    )


def test_a_players_preview_and_suggestion_tell_nothing_of_an_npcs_sheet():
    seen = []
    for secret in ({"armor": 0, "melee": 1}, {"armor": 12, "melee": 19}):
        table = fight(ann(), bo(rank="npc", **secret))
        player = table.sit("Ann")
        _, asked = table.prompt_of("Ann")
        suggestion = bots_suggestion(table.truth.sight(player), asked.question, table.random_source)
        seen.append((table.preview("Ann", "attack").lines, suggestion))
    assert seen[0] == seen[1]
    assert seen[0][0][1] == "1d10 + 5 sabre to Bo: 10.5 on average, before armour."


def test_a_defence_is_previewed_with_what_its_failure_would_cost():
    table = fight(ann(HIT, answers=["attack"]), bo(armor=2, shield_parry=2, shield_reduction=3))
    assert table.preview("Bo", "parry").lines == (
        "d10 + 10 melee + 2 shield, against 15: 80% to succeed.",
        "If it lands: 1d10 + 5 sabre − 2 armour − 3 shield, 5.5 on average.",
        "Costs 1 point, leaving 4.",
    )


def test_a_table_without_odds_gets_the_sums_alone():
    assert fight(ann(), bo(), options={"odds": False}).preview("Ann", "attack").lines == (
        "d10 + 10 melee, against 15.",
        "1d10 + 5 sabre to Bo.",
        "Costs 3 points, leaving 10.",
    )


def test_a_thrower_is_warned_of_friends_in_the_blast():
    table = fight(ann(weapons=[GRENADE]), bo(position=9), fighter("Cy", "Party", 4, position=8))
    assert "The blast also catches Cy." in table.preview("Ann", "attack").lines


@pytest.mark.parametrize(
    "cast",
    [
        (ann(armor=60), bo(armor=60, rank="npc")),
        (ann(weapons=[]), thug("Cy", weapons=[], position=60)),
        (ann(weapons=[GRENADE]), bo(weapons=[GRENADE], position=12)),
        (ann(dropped=["sabre"], health_lost=20), bo(health_lost=20)),
    ],
    ids=["in thick armour", "unarmed and far apart", "with grenades alone", "all but dead"],
)
def test_bots_finish_an_awkward_fight(cast):
    table = fight(*cast)
    table.sit("Ann")
    table.random_source = SeededRandomSource(1)
    table.play_out()
    assert figures(table, "fell") or figures(table, "henchman-felled")
