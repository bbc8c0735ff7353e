from collections import deque

import pytest

from affray_protocol.errors import AffrayError
from affray_protocol.views import Prompt, pieces
from affray_server.content.sheets import as_text
from affray_server.offline.table import GAME_MASTER
from affray_server.rulesets.lost_songs.conversion import base_attack, health, questions, to_monster
from affray_server.statlines import Field, HitDice, Size, parse
from tests.support.lost_songs import ann, camp, log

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


@pytest.mark.parametrize(
    ("words", "dice", "special"),
    [
        ("#AT 1 bite, D 1d6 + poison", 2, "Poison, damage 3d6, type poison, save stomach, touch"),
        ("#AT 1 bite or breath 3d6", 2, "Breath, damage 3d6, targets all, save finesse, half, uses 3"),
        ("#AT 1 bite/1 gaze, D 1d10/petrification", 3, "Gaze, save withstand, effect petrified"),
        ("Att 2 × claw (1d4), 1 × song (charm)", 4, "Song, save magic, effect charmed, duration 1d4"),
        ("#AT 1, D 1d6 + rust", 2, "Rust, note Rust., touch"),
    ],
)
def test_a_pasted_special_attack_is_a_drop_die_action(words, dice, special):
    table = camp(ann())
    table.command(f'paste size medium text "Beast: AC 5, HD 3, hp 9, MV 120, ML 8, {words}"')
    assert (table.sheet("Beast").combat_dice, as_text(table.sheet("Beast").specials)) == (dice, special)


def pasted_and_begun(damage):
    table = camp(ann([5, 4, 3] * 3))
    table.random_source.dice["Beast"] = deque([4, 1] * 3)
    table.command(f'paste size medium text "Beast: AC 5, HD 3, hp 9, MV 60, ML 8, #AT 1, D {damage}"')
    table.command("start")
    return table


def test_the_bot_uses_a_pasted_rider_and_it_can_be_countered():
    table = pasted_and_begun("1d3 + paralysis")
    table.let_bot_answer(*table.prompt_of("Beast"))
    table.answer("Ann", "counter 4")
    assert "Ann counters Beast's special 4." in log(table)


def test_a_special_that_is_not_understood_puts_its_text_to_the_gm():
    table = pasted_and_begun("1d3 + swallow on a 20")
    table.answer("Beast", "special 4")
    table.answer("Ann", "pass")
    (prompt,) = pieces(table.view(GAME_MASTER), Prompt)
    assert (prompt.title, prompt.text) == ("Beast: Swallow", "Swallow on a 20. It is aimed at Ann.")
