"""The echo, and each row of the Critical Countdown."""

import pytest

from affray_protocol.errors import AffrayError, Refused
from affray_server.engine import ONLOOKER
from affray_server.engine.random_source import SeededRandomSource
from affray_server.kit import effects
from affray_server.kit.entries import changed
from affray_server.kit.rounds import round_of
from affray_server.offline.forecast.fight import BotFight
from affray_server.rulesets.classic.dying import Succumb
from tests.support.classic import ANN_FIRST, ORC_FIRST, ann, conditions, fight, heard, orc

CRITICAL = [20, 12]


def maimed(*severity, rounds=1, victim=None, later=()):
    """Ann strikes first with a critical hit, and then waits. `later` are the GM's dice after this round's."""
    attacker = ann(CRITICAL, ["attack"] + ["pass"] * (rounds - 1))
    gm = [*ANN_FIRST, *severity, *(later or ANN_FIRST * (rounds - 1))]
    return fight(attacker, victim or orc([1] * rounds, ["attack"] * rounds), gm=gm)


def slain(*severity, answers=(), dice=(), later=(), **sheet):
    """Ann kills the first of two foes with a critical hit."""
    attacker = ann([*CRITICAL, *dice], ["attack at Orc", *answers], **sheet)
    return fight(attacker, orc(), orc(name="Orc chief"), gm=[*ANN_FIRST, *severity, *later])


def swings(table):
    return sum(line.startswith(("Orc misses", "Orc hits")) for line in heard(table))


def asked(table, name):
    return type(table.prompt_of(name)[1].question).__name__


@pytest.mark.parametrize("face", [1, 11])
def test_a_natural_20_always_hits_for_the_most_and_costs_endurance(face):
    table = fight(ann([20, face], weapons=["Flail, damage 2d4+1"]), orc(armor_class=-20, con=18))
    assert (table.sheet("Orc").hit_points_lost, table.sheet("Orc").endurance_lost) == (9, face)


def test_row_1_leaves_no_endurance():
    table = maimed(1, victim=orc([14], ["attack"]))
    assert (table.sheet("Orc").endurance_left, table.sheet("Orc").status) == (0, "fighting")
    assert "Orc misses Ann." in heard(table)


def test_row_2_blinds():
    table = maimed(2, 2, rounds=3, victim=orc([17, 17, 17, 1], ["attack"] * 3))
    assert [line for line in heard(table) if line.startswith(("Orc mi", "Orc hi"))] == [
        "Orc misses Ann.",
        "Orc misses Ann.",
        "Orc hits Ann for 1.",
    ]


@pytest.mark.parametrize(
    ("dice", "text"),
    [
        ([3, 3], "Orc panics, and runs or begs for 3 rounds."),
        ([4, 3], "Orc falls, and can only scream for 3 rounds."),
        ([5, 3, 2], "Orc is thrown 2 metres, and lies stunned for 3 rounds."),
    ],
    ids=["row 3", "row 4", "row 5"],
)
def test_rows_3_to_5_cost_the_victim_its_actions(dice, text):
    table = maimed(*dice, rounds=2)
    assert text in heard(table)
    with pytest.raises(AffrayError, match="not being asked"):
        table.prompt_of("Orc")
    assert (swings(maimed(*dice, rounds=3)), swings(maimed(*dice, rounds=4))) == (0, 1)


@pytest.mark.parametrize(("row", "least"), [(3, 11), (4, 9)])
def test_the_panicked_and_the_helpless_are_easier_to_hit(row, least):
    for die, lost in ((least - 1, 8), (least, 9)):
        table = fight(ann([*CRITICAL, die, 1], ["attack"] * 2), orc(), gm=[*ANN_FIRST, row, 3, *ANN_FIRST])
        assert table.sheet("Orc").hit_points_lost == lost


def test_the_rounds_start_with_the_next_for_one_who_has_acted():
    table = fight(ann(CRITICAL), orc(), gm=[*ORC_FIRST, 4, 1])
    assert (round_of(table.truth), conditions(table, "Orc")) == (2, {"in agony": 1})


def test_row_6_bleeds_out_with_a_morale_check_each_round():
    table = maimed(6, 1, 2, rounds=3, later=[4, 4, *ANN_FIRST, 4, 4, *ANN_FIRST])
    assert heard(table).count("Morale, at the loss of blood: Orc stands fast.") == 2
    assert (table.sheet("Orc").status, swings(table), table.sheet("Ann").xp) == ("dead", 3, 10)
    assert "Morale, at the loss of blood: Orc flees." in heard(maimed(6, 1, 2, later=[4, 5]))


def test_row_7_fights_on_and_dies():
    assert maimed(7, 3, rounds=2).sheet("Orc").status == "fighting"
    table = maimed(7, 3, rounds=3)
    assert (table.sheet("Orc").status, swings(table)) == ("dead", 3)


@pytest.mark.parametrize(("d10", "damage"), [(1, 0), (2, 5)])
def test_row_8_may_cast_but_not_fight_and_may_trip(d10, damage):
    table = maimed(8, 2, rounds=2, victim=orc([d10], ["attack", "cast at Ann"], spells=["Curse, damage 5"]))
    assert (swings(table), table.sheet("Ann").hit_points_lost, table.sheet("Orc").status) == (
        0,
        damage,
        "dead",
    )
    with pytest.raises(Refused, match="You are gutted"):
        maimed(8, 5).answer("Orc", "attack")


def test_row_9_stays_down_until_the_gm_heals_it():
    table = maimed(9)
    assert (table.sheet("Orc").status, swings(table), table.truth.fighting) == ("down", 0, False)
    table.command("heal Orc 1")
    assert table.sheet("Orc").status == "fighting"


@pytest.mark.parametrize(("rounds", "status"), [(1, "down"), (2, "dead")])
def test_row_10_which_only_the_gm_can_deal_goes_down_and_dies(rounds, status):
    others = ann(answers=["pass"] * rounds), orc(name="Wolf", answers=["pass"] * rounds, morale=12)
    table = fight(*others, orc(answers=[]), gm=[2, *ANN_FIRST, 1, 1, *ANN_FIRST], rulings=["critical Orc 10"])
    assert table.sheet("Orc").status == status


def test_row_11_kills_and_no_more():
    table = slain(10, 1, later=[1, 1])
    assert (table.sheet("Orc").status, round_of(table.truth)) == ("dead", 2)
    table.command("end")
    assert table.sheet("Ann").xp == 10


def test_row_12_gives_a_bonus_attack():
    table = slain(10, 2, answers=["attack"], dice=[19, 3], later=[1, 1])
    assert table.sheet("Orc chief").hit_points_lost == 3
    assert not any("at that blow" in line for line in heard(table))


def test_row_13_also_shakes_every_foe():
    table = slain(10, 3, answers=["pass"], later=[4, 5])
    assert heard(table)[-3:] == [
        "Morale, at that blow: Orc chief flees.",
        "Victory for Party.",
        "Ann earns 20 XP.",
    ]


def test_row_14_also_has_the_blow_described():
    table = slain(10, 4, answers=["describe Clean through.", "pass"], later=[4, 5])
    assert "Ann tells how Orc died: Clean through." in heard(table)
    assert (table.sheet("Ann").xp, table.sheet("Orc chief").status) == (20, "fled")


def test_row_15_also_doubles_the_xp():
    table = slain(10, 5)
    table.command("end")
    sheet = table.sheet("Ann")
    assert (sheet.xp, sheet.insights) == (20, ())


def test_row_16_also_gives_4_in_the_next_fight_with_that_kind_alone():
    table = slain(10, 6, answers=["pass", "attack"], dice=[9, 9, 1, 9], later=[1, 1, 1, 1, *ANN_FIRST * 2])
    assert (table.sheet("Ann").insights, table.sheet("Orc chief").hit_points_lost) == (("Orc",), 0)
    for _ in range(2):
        table.command("end")
        table.command("start")
        table.answer("Ann", "attack")
        table.answer("Orc chief", "pass")
    blows = [line for line in heard(table) if line.startswith(("Ann hits Orc chief", "Ann misses"))]
    assert blows == ["Ann misses Orc chief.", "Ann hits Orc chief for 1.", "Ann misses Orc chief."]


def test_row_17_keeps_the_4_and_gives_a_nickname():
    table = slain(10, 7, answers=['describe "Ouch." nickname Orcbane', "attack"], dice=[9, 2], later=[4, 5])
    sheet = table.sheet("Ann")
    assert (sheet.banes, sheet.nickname, sheet.xp, sheet.fame) == (("Orc",), "Orcbane", 30, 0)
    assert table.sheet("Orc chief").hit_points_lost == 2


@pytest.mark.parametrize("echoes", [[3], [6, 4]])
def test_row_18_is_the_top_and_its_d6_goes_to_fame(echoes):
    table = slain(10, 8, *echoes)
    assert (table.sheet("Ann").fame, table.sheet("Ann").banes) == (echoes[0], ("Orc",))
    assert asked(table, "Ann") == "BonusAttack"


def test_the_last_foes_death_can_be_described_after_the_fight():
    table = fight(ann(CRITICAL, ["attack", "describe In two."]), orc(), gm=[*ANN_FIRST, 10, 4])
    assert heard(table)[-3:] == ["Victory for Party.", "Ann earns 10 XP.", "Ann tells how Orc died: In two."]


def test_a_second_wound_buys_no_time():
    table = fight(ann(answers=[]), orc(answers=[]), gm=[2, 9], rulings=["critical Orc 8"] * 2)
    assert conditions(table, "Orc") == {"gutted": 2}


def test_a_healing_spell_stops_the_bleeding_and_the_fights_end_does_not():
    rulings = ["critical Ann 7", "critical Orc 7"]
    table = fight(
        ann(answers=["cast"], spells=["Mend, heals 1"]), orc(), gm=[6, 6, *ANN_FIRST], rulings=rulings
    )
    table.command("end")
    table.answer("GM", "dies")
    assert (table.sheet("Ann").status, table.sheet("Orc").status) == ("fighting", "dead")
    assert not any("bleed" in line for line in heard(table))
    assert not table.due()


def test_the_gm_may_let_aid_reach_the_dying_unseen():
    doomed = fight(ann(answers=[]), orc(answers=[]), gm=[6], rulings=["critical Ann 7", "harm Orc 30"])
    sound = fight(ann(answers=[]), orc(answers=[]), rulings=["harm Orc 30"])
    assert doomed.view(ONLOOKER) == sound.view(ONLOOKER)
    doomed.answer("GM", "aided")
    assert (doomed.sheet("Ann").status, conditions(doomed, "Ann"), heard(doomed)) == (
        "fighting",
        {},
        heard(sound),
    )


def test_a_forecast_counts_the_dying_as_dead():
    table = fight(ann(answers=[]), orc(answers=[]))
    table.command("end")
    bots = BotFight(table.ruleset, table.state, SeededRandomSource(1))
    ann_id = table.id_of("Ann")
    effects.begin(bots, ann_id, effects.Effect("bleeding inside", "round-end", 99, then=Succumb(ann_id, "")))
    bots.record("", changed(bots, table.id_of("Orc"), hit_points=1, attack_bonus=-20, morale=12))
    assert bots.play_out().fates[0].status == "dead"
