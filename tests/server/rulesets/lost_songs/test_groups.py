from collections import Counter
from pathlib import Path

import pytest

from affray_protocol.views import Board, Order, piece
from affray_server.content.scenarios import find_scenario
from affray_server.engine import ONLOOKER
from affray_server.offline.rehearsal import Rehearsal
from affray_server.offline.table import GAME_MASTER
from tests.support.lost_songs import (
    GOBLIN,
    ann,
    asked,
    begun,
    camp,
    cy,
    detail,
    fighter,
    goblins,
    log,
    refusal,
)
from tests.support.rehearsing import table_for

FAST, SLOW = [5, 4, 3], [2, 3, 1]
LINE = "12 Goblins: AC 6, HD 1-1, hp 3 each, #AT 1, D 1-6, MV 90' (30'), ML 7"


def board(table):
    return piece(table.view(ONLOOKER), Board)


def besetting(table):
    return {sector.label: [name.split()[1] for name in sector.foes] for sector in board(table).sectors}


def test_a_monsters_initiative_is_fixed_and_a_group_is_one_entry():
    table = begun(ann(FAST), goblins(3, [2, 2], [5, 5], [1, 1]))
    turns = piece(table.view(ONLOOKER), Order).turns
    assert [(turn.label, turn.value) for turn in turns] == [("Goblin × 3", 9), ("Ann", 12)]
    assert sorted(asked(table)) == ["Ann", "Goblin × 3"]


def test_creatures_are_assigned_slowest_character_first_and_before_they_roll():
    table = begun(ann(FAST), cy(SLOW), goblins(5, *[[2, 3]] * 5))
    _, prompt = table.prompt_of("Goblin 1")
    (action,) = prompt.question.offer(table.truth.sight(GAME_MASTER)).actions
    assert [(field.label, field.value) for field in action.fields] == [("Cy", 3), ("Ann", 2)]
    assert not any("Goblin × 5 roll" in line for line in log(table))
    assert refusal(table.answer, "Goblin 1", "assign Ann 4") == "That makes 7, and the group has 5."
    table.answer("Goblin 1", "assign Cy 1 Ann 3")
    assert besetting(table) == {"Ann": ["2", "4", "5"], "Cy": ["1"]}


def test_creatures_keep_their_foe_from_round_to_round():
    table = begun(ann([*FAST, *SLOW]), cy([*SLOW, *FAST]), goblins(3, *[[1, 1]] * 3))
    table.answer("Goblin 1", "assign")
    before = besetting(table)
    table.answer("Cy", "pass")
    table.answer("Ann", "pass")
    assert "Round 2" in log(table)
    assert besetting(table) == before == {"Ann": ["3"], "Cy": ["1", "2"]}


def test_the_suggestion_pools_dice_until_a_blow_lands_and_help_needs_no_further_answer():
    table = begun(ann(FAST), goblins(3, [5, 4], [3, 1], [1, 1]))
    table.sit("Ann")
    assert table.preview("Goblin 1", "suggested").lines == (
        "Goblin 1 and 1 helper at Ann: 15 against 15, 3 damage.",
        "1 idle.",
    )
    table.answer("Goblin 1", "suggested")
    assert log(table)[-2:] == [
        "Goblin × 3 declares: 3 against Ann",
        "Goblin 1: attack 5 4 at Ann; Goblin 2: help 3 to Goblin 1.",
    ]
    unknown = "Goblin 1, with the help pledged, attacks for 3, with ? + 9 against your 15."
    assert table.preview("Ann", "pass").lines[0] == unknown
    table.answer("Ann", "pass")
    assert "Goblin 1, helped by Goblin 2, adds damage 3." in log(table)
    assert table.sheet("Ann").health_lost == 3


def test_from_the_second_round_a_player_sees_what_the_pledged_help_will_do():
    table = begun(ann(FAST * 2), goblins(2, [1, 1, 5, 4], [1, 1, 3, 1]))
    table.sit("Ann")
    table.answer("Ann", "pass")
    table.answer("Goblin 1", "suggested")
    expected = "Goblin 1, with the help pledged, attacks with 15 against your 15, and hits for 3."
    assert expected in table.preview("Ann", "pass").lines


def test_those_who_cannot_hit_carry_their_dice():
    table = begun(ann(FAST, armor_class=40), goblins(2, [5, 4], [3, 1]))
    table.answer("Goblin 1", "suggested")
    assert [marker.die.face for marker in board(table).centre] == [5, 4, 3]


def test_the_gm_changes_one_creature_and_the_rest_stay_as_suggested():
    table = begun(ann(FAST), goblins(3, [4, 4], [5, 5], [3, 3]))
    assert refusal(table.answer, "Goblin 1", "change Goblin 2 damage 5") == (
        "Goblin 2: 1 damage die needs 1 attack die."
    )
    suggested = table.preview("Goblin 1", "suggested").lines
    assert table.preview("Goblin 1", "change").lines == suggested
    table.answer("Goblin 1", "change Goblin 2 defend 5 5")
    assert "Goblin 2: defend 5 5;" in log(table)[-1]
    assert log(table)[-1].startswith("Goblin 1: attack 4 at Ann, damage 4;")


def test_only_creatures_on_one_target_co_operate():
    table = begun(ann(FAST), cy(FAST), goblins(4, *[[5, 4]] * 4))
    table.answer("Goblin 1", "assign")
    _, prompt = table.prompt_of("Goblin 1")
    _, change, _ = prompt.question.offer(table.truth.sight(GAME_MASTER)).actions
    helps = [[mate.label for mate in field.slots[-1].targets] for field in change.fields]
    assert helps == [["Goblin 2"], ["Goblin 1"], ["Goblin 4"], ["Goblin 3"]]


def test_a_group_does_not_answer_what_is_revealed_with_it():
    table = begun(ann([5, 4, 1]), goblins(2, [5, 5], [1, 1]))
    table.answer("Ann", "defend 5 4")
    table.answer("Goblin 1", "suggested")
    assert "Goblin 1 misses Ann." in log(table)


@pytest.mark.parametrize("ruling", ["remove Goblin 1", "hide Goblin 1", "harm Goblin 1 99", "bench Goblin 1"])
def test_the_group_acts_whatever_becomes_of_its_first_creature(ruling):
    table = begun(ann(FAST), goblins(3, [2, 2], [5, 5], [2, 1]))
    table.command(ruling)
    table.answer("Ann", "pass")
    table.command("accept")
    assert "Goblin 2 hits Ann for 10." in log(table)


def test_a_hidden_group_is_one_question_that_holds_nothing_up_and_springs_as_one():
    fighters = (
        ann(FAST * 2),
        fighter("Bo", "Wolves", [1] * 6),
        goblins(2, [5, 5] * 2, [5, 5] * 2, hidden=True),
    )
    table = begun(*fighters)
    assert board(table) is None
    table.answer("Ann", "pass")
    assert "Round 2" in log(table)
    assert not any("Goblin" in line for line in log(table, ONLOOKER))
    table.answer("Goblin A", "suggested")
    table.answer("Ann", "pass")
    assert {"Goblin 1 appears.", "Goblin 2 appears."} <= set(log(table, ONLOOKER))
    assert table.sheet("Ann").health_lost == 20


def test_each_creature_checks_morale_beyond_its_hit_points_and_six():
    table = begun(ann(FAST), goblins(2, [1, 1, 6, 6], [1, 1, 6, 6]))
    table.command("harm Goblin 1 9")
    table.command("harm Goblin 2 10")
    assert [table.sheet(f"Goblin {n}").status for n in (1, 2)] == ["fighting", "fled"]


def test_the_gm_reorders_a_whole_group():
    table = begun(ann(FAST), goblins(2, [2, 3], [2, 3]))
    table.command("reorder Goblin 2 20")
    assert [turn.label for turn in piece(table.view(ONLOOKER), Order).turns] == ["Ann", "Goblin × 2"]


def test_environment_dice_are_rolled_once_like_a_pool():
    table = begun(ann(FAST), goblins(2, [1, 1], [1, 1]), environment=3, gm_dice=[6, 1, 4, 3])
    table.answer("Ann", "pass")
    assert [marker.die.face for marker in board(table).rim] == [6, 4, 3]
    assert sum("environment lends" in line for line in log(table)) == 1


def test_an_environment_die_serves_one_matching_creature_a_round_and_makes_no_double():
    table = begun(ann(FAST * 2), goblins(3, [5, 4] * 2, [4, 1] * 2, [3, 2]), environment=2, gm_dice=[4, 1])
    claim = "change Goblin 1 attack 5 4 damage environment Goblin 3 none Goblin 2 defend 4"
    assert refusal(table.answer, "Goblin 1", f"{claim} environment") == (
        "Goblin 1 and Goblin 2 want an environment 4, and each die serves one creature."
    )
    assert "means nothing here" in refusal(table.answer, "Goblin 1", "change Goblin 3 defend 3 environment")
    table.answer("Goblin 1", claim)
    assert [(marker.owner, marker.ring) for marker in board(table).rim] == [("Goblin 1", 3)]
    table.answer("Ann", "pass")
    assert detail(table, "Goblin 1 hits") == "attack 6 + 5 + 4 = 15 against 15; damage 4"
    assert [marker.owner for marker in board(table).rim] == [""]


def test_of_two_monsters_who_lock_one_environment_die_the_second_goes_without():
    ogre, troll = (fighter(name, "Wolves", [4, 5], **GOBLIN) for name in ("Ogre", "Troll"))
    table = begun(ann(FAST), ogre, troll, environment=2, gm_dice=[4, 1])
    for name in ("Ogre", "Troll"):
        table.answer(name, "attack 5 4 damage environment")
    table.answer("Ann", "pass")
    assert table.sheet("Ann").health_lost == 4


def test_characters_get_no_environment_dice():
    table = begun(ann(FAST), goblins(2, [1, 1], [1, 1]), environment=2, gm_dice=[4, 5])
    assert "means nothing here" in refusal(table.answer, "Ann", "defend 4 environment")


def spider(*dice, **special):
    return fighter("Spider", "Wolves", dice, **GOBLIN, specials=[{"name": "Web", **special}])


def test_a_special_attack_does_what_the_sheet_says_unless_countered():
    table = begun(ann(FAST * 2), spider(4, 1, 3, 4, 1, effect="stuck fast", damage="1d4"))
    table.answer("Spider", "special 4")
    table.answer("Ann", "pass")
    told = ["Spider uses Web at Ann.", "Web deals 3 damage to Ann.", "Web on Ann: stuck fast."]
    assert [line for line in log(table, ONLOOKER) if line in told] == told
    table.answer("Spider", "special 4")
    table.answer("Ann", "counter 4")
    assert "Ann counters Spider's special 4." in log(table)
    assert table.sheet("Ann").health_lost == 3


def test_the_gm_gives_the_effect_that_the_sheet_does_not_before_blows_fall():
    table = begun(ann(FAST), spider(4, 1))
    table.answer("Spider", "special 4")
    table.answer("Ann", "attack 5 4 damage 3")
    table.answer("GM", "damage 2")
    assert log(table)[-5:-3] == ["Web deals 2 damage to Ann.", "Ann hits Spider for 3."]


def test_the_mandala_moves_dice_inward_as_they_are_declared():
    table = begun(ann([2, 3, 1]), cy(FAST), goblins(2, [5, 5], [1, 1]))
    table.answer("Goblin 1", "assign")

    def rings():
        return [(m.die.face, board(table).rings[m.ring], m.foe) for m in board(table).sectors[0].markers]

    assert rings() == [(2, "Rolled", False), (3, "Rolled", False), (5, "Rolled", True), (5, "Rolled", True)]
    table.answer("Ann", "defend 3 regain 2")
    table.answer("Goblin 1", "change attack 5 damage 5")
    assert rings() == [(3, "Defence", False), (5, "Attack", True), (5, "Damage", True)]
    assert [(marker.owner, marker.die.note) for marker in board(table).aside] == [("Ann", "regain")]


def test_a_duel_has_no_mandala():
    table = table_for("duel")
    table.command("start")
    assert board(table) is None


def test_pasted_goblins_are_the_sources_goblins():
    table = camp(ann())
    assert "Give the size" in refusal(table.command, f'paste side Wolves text "{LINE}"')
    table.command(f'paste side Wolves size small text "{LINE}"')
    assert len(table.truth.combatants()) == 13
    goblin = table.truth.need(table.ruleset.sheet, table.truth.combatants()[-1].id)
    assert {field: getattr(goblin, field) for field in GOBLIN} == GOBLIN | {"health": (3, 6, 6)}


def test_a_pasted_blink_dog_has_initiative_twelve_and_rolls_its_hit_points():
    table = camp(ann(), gm_dice=[1, 2, 3, 8])
    table.command("""paste size medium text "Blink Dog: AC 5, HD 4, MV 120' (40'), #AT 1, D 1-6, ML 6" """)
    assert (table.sheet("Blink Dog").initiative, table.sheet("Blink Dog").health) == (12, (14, 6, 6))


def test_the_barrow_can_go_either_way():
    outcomes = Counter()
    for seed in range(8):
        table = table_for("goblins", seed)
        table.command("start")
        table.play_out()
        outcomes[log(table)[-1]] += 1
    assert min(outcomes["Victory for Delvers."], outcomes["Victory for Barrow."]) >= 1


def test_a_characters_own_attackers_head_its_list_of_targets():
    table = begun(ann(FAST), cy(SLOW), goblins(4, *[[1, 1]] * 4))
    table.answer("Goblin 1", "assign")
    declare, _ = table.prompt_of("Ann")[1].question.offer(table.truth.sight(GAME_MASTER)).actions
    assert [target.label[-1] for target in declare.fields[0].slots[0].targets] == ["3", "4", "1", "2"]


def test_the_example_comes_out_as_its_header_says():
    table = Rehearsal(find_scenario(str(Path(__file__).parents[4] / "examples" / "goblin-ambush.toml"))).run()
    runa, goblin = table.sheet("Runa"), table.sheet("Goblin 3")
    assert (runa.health_lost, runa.mana_spent, goblin.health_lost, goblin.status) == (7, 2, 10, "fled")
