import pytest

from affray_protocol.errors import AffrayError
from affray_server.rulesets.lost_songs.conversion import base_attack, health, questions, to_monster
from affray_server.statlines import Field, HitDice, Size, parse

GOBLIN = "Goblin: AC 6, HD 1-1, MV 90' (30'), #AT 1 weapon, D by weapon, ML 7"


def entry(line):
    (only,) = parse(line).entries
    return only


def test_the_goblin():
    goblin = to_monster(entry(GOBLIN), Size.SMALL)
    assert (goblin.attack, goblin.armor_class, goblin.combat_dice, goblin.assumed) == (6, 18, 2, ())


def test_the_blink_dog():
    dog = entry("Blink Dog: AC 5, HD 4*, MV 120' (40'), #AT 1 bite, D 1d6, ML 6")
    assert to_monster(dog, Size.MEDIUM).initiative == 12


def test_smaller_is_harder_to_hit():
    assert [to_monster(entry(GOBLIN), size).armor_class for size in Size] == [18, 16, 14]


@pytest.mark.parametrize(("dice", "modifier", "attack"), [(0, 0, 6), (4, 0, 10), (4, 3, 11), (3, -2, 7)])
def test_base_attack(dice, modifier, attack):
    assert base_attack(HitDice(dice, modifier, "")) == attack


def test_hit_points_get_a_buffer_and_a_last_band():
    assert (health(4), health(0)) == ((4, 6, 6), (1, 6, 6))


def test_size_is_asked_for_unless_the_line_has_one():
    assert list(questions(entry(GOBLIN))) == [Field.SIZE]
    assert to_monster(entry(GOBLIN + ", SZ S")).armor_class == 18


def test_a_chosen_size_overrides_the_lines_own_aloud():
    goblin = to_monster(entry(GOBLIN + ", SZ S"), Size.BIG)
    assert goblin.armor_class == 14
    assert "the line says small" in goblin.assumed[0]


def test_no_movement_is_never_taken_as_zero():
    with pytest.raises(AffrayError, match="Line 1, Orc: The line gives no movement"):
        to_monster(entry("Orc: AC 6, HD 1, #AT 1"), Size.MEDIUM)
