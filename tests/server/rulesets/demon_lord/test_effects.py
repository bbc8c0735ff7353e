"""What afflictions forbid, how long effects last, and talents, spells and items as entries on a sheet."""

import pytest

from affray_protocol.errors import Refused
from tests.support.demon_lord import (
    awaited,
    choose,
    fight,
    foreseen,
    hero,
    log,
    monster,
    offer,
    pass_rounds,
    play,
    seeded,
    under,
    why_not,
)


def afflicted(affliction, orc_at=0):
    return choose(fight(hero(), monster(position=orc_at), before=[f"afflict Ann {affliction}"]))


def test_the_slowed_take_slow_turns_at_half_speed_even_after_choosing_fast():
    table = choose(fight(hero(), hero("Bo"), monster(position=30)), Ann="fast", Bo="fast")
    assert awaited(play(table, "afflict Ann slowed")) == ["Bo"]
    assert play(table, "Bo: end", "Ann: move").sheet("Ann").position == 5


def test_the_dazed_may_only_move_and_the_immobilized_only_act():
    table = afflicted("dazed")
    assert (why_not(table, "Ann", "attack"), why_not(table, "Ann", "move")) == ("You are dazed.", "")
    table = afflicted("immobilized")
    assert [why_not(table, "Ann", each) for each in ("attack", "move", "rush")] == [
        "",
        *["You are immobilized."] * 2,
    ]


def test_the_blinded_move_2_yards_at_most():
    assert play(afflicted("blinded", 30), "Ann: move").sheet("Ann").position == 2


def test_standing_takes_the_move():
    table = play(afflicted("prone"), "Ann: stand")
    assert (under(table, "Ann"), why_not(table, "Ann", "move")) == ([], "You have used your move.")


@pytest.mark.parametrize("affliction", ["surprised", "stunned", "unconscious", "asleep"])
def test_the_helpless_lose_their_turn_and_fail_challenges(affliction):
    table = play(afflicted(affliction), "challenge Ann will")
    assert awaited(table) == ["Orc"]
    assert log(table)[-1] == f"Ann is {affliction}, and fails to meet a challenge of Will."


@pytest.mark.parametrize("affliction", ["defenseless", "unconscious", "asleep"])
def test_the_defenseless_have_defense_5_and_damage_wakes_a_sleeper(affliction):
    dice = [4, 1, 1] if affliction == "asleep" else [5, 1]  # a sleeper is prone, which gives a boon
    table = fight(hero(dice=dice), monster(defense=18), before=[f"afflict Orc {affliction}"])
    play(choose(table), "Ann: attack")
    assert (table.sheet("Orc").damage, under(table, "Orc")) == (
        1,
        ["prone" if affliction == "asleep" else affliction],
    )


def test_surprise_lasts_round_1_on_a_failed_perception_challenge():
    table = fight(hero(unaware=True, dice=[9]), hero("Bo", unaware=True, perception=11, dice=[9]), monster())
    assert awaited(table) == ["Bo", "Orc"]
    assert awaited(pass_rounds(table)) == ["Ann", "Bo", "Orc"]


def test_the_charmed_cannot_attack_the_source():
    table = choose(fight(hero(), monster(), monster("Ogre"), before=["afflict Ann charmed by Orc"]))
    with pytest.raises(Refused, match="charmed"):
        table.answer("Ann", "attack at Orc")
    assert "Ogre takes" in foreseen(table, "Ann", "attack")


def test_a_secret_note_changes_no_choice():
    table = choose(fight(hero(), monster()))
    before = offer(table, "Ann")
    assert offer(play(table, "effect Ann dazed secret"), "Ann") == before


def test_for_1_round_lasts_to_the_end_of_the_next_and_never_cuts_a_longer_bout_short():
    table = play(
        fight(hero(), monster()), "afflict Ann Orc poisoned rounds 1", "afflict Orc poisoned rounds 0"
    )
    assert under(pass_rounds(table), "Ann") == under(table, "Orc") == ["poisoned"]
    assert under(pass_rounds(table), "Ann") == under(table, "Orc") == []


def test_a_spell_rolls_against_an_attribute_and_runs_out():
    ember = "Ember, roll will, against agility, damage 2d6, effect fatigued, duration 1, uses 1"
    table = choose(fight(hero(will=12, spells=[ember], dice=[11, 3, 4]), monster(agility=13)))
    play(table, "Ann: cast Ember at Orc")
    assert (table.sheet("Orc").damage, under(table, "Orc")) == (7, ["fatigued"])
    assert why_not(choose(pass_rounds(table)), "Ann", "cast") == "No uses are left."


@pytest.mark.parametrize(("face", "damage"), [(9, 3), (10, 0)])
def test_a_spell_may_be_resisted(face, damage):
    table = choose(fight(hero(spells=["Dirge, resist will, damage 3"]), monster(dice=[face])))
    assert play(table, "Ann: cast").sheet("Orc").damage == damage


@pytest.mark.parametrize(("healing", "left"), [("rate", 10), ("half rate", 13), ("1d6", 11), ("99", 0)])
def test_an_item_heals_dice_or_a_healing_rate(healing, left):
    ann = hero(items=[f"Salve, target ally, range melee, healing {healing}"], dice=[4])
    table = choose(fight(ann, hero("Bo", damage=15), hero("Cy", position=-2), monster()))
    with pytest.raises(Refused, match="2 yards away"):
        table.answer("Ann", "use Salve at Cy")
    assert play(table, "Ann: use Salve at Bo").sheet("Bo").damage == left


def test_concentration_keeps_an_effect_up_a_round_at_a_time_and_no_longer_than_its_duration():
    table = choose(fight(hero(spells=["Mire, effect slowed, concentration, duration 2"]), monster()))
    play(choose(pass_rounds(play(table, "Ann: cast"))), "Ann: concentrate")
    assert under(choose(pass_rounds(table)), "Orc") == ["slowed"]
    assert "concentrate" not in [action.id for action in offer(table, "Ann").actions]
    assert under(pass_rounds(table), "Orc") == []


@pytest.mark.parametrize(
    ("sheet", "problem"),
    [
        ({"weapons": ["Axe, damage 2d"]}, "Axe's damage"),
        ({"weapons": ["Axe", "axe"]}, "two entries are called"),
        ({"spells": ["Mend, target ally, healing lots"]}, "Mend's healing"),
        ({"spells": ["Mend, target ally, roll will"]}, 'against "challenge"'),
        ({"size": "huge"}, "size cannot be"),
    ],
)
def test_a_bad_sheet_is_refused_with_the_cause(sheet, problem):
    with pytest.raises(Refused, match=problem):
        seeded(hero(**sheet))
