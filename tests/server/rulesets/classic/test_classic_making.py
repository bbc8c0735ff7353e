"""`make`, and the starter list of spells."""

import pytest

from affray_protocol.errors import Refused
from affray_server.commands import moves
from affray_server.content.sheets import read_sheet
from affray_server.engine import ONLOOKER
from affray_server.engine.prompts import open_prompts, player_of
from affray_server.rulesets.classic.sheet import Sheet
from affray_server.rulesets.classic.spellbook import castable, starter_spell
from affray_server.rulesets.classic.tables import CLASSES
from tests.support.classic import ann, conditions, fight, heard, orc
from tests.support.rehearsing import table_for, told

SCORES = [6, 5, 5, 2, 3, 3, 4, 4, 5]  # Strength 16, Dexterity 8, Constitution 13


def made(typed, hit_dice, keep="keep"):
    return fight(
        ann(answers=[]), orc(answers=[]), gm=SCORES + hit_dice, rulings=[f"make Cy class {typed}", keep]
    )


@pytest.mark.parametrize(
    ("typed", "hit_dice", "figures"),
    [
        ("fighter", [5], (6, 3, 0, ())),
        ("fighter 14", [5] * 9, (64, 3, 9, ())),
        ("cleric 1", [5], (6, 3, 0, (0,))),
        ("cleric 6", [2] * 6, (18, 3, 2, (2, 2, 1, 1))),
        ("magic-user 11", [1] * 9, (20, 10, 5, (4, 3, 3, 3, 2, 1))),
        ("thief 5", [4] * 5, (25, 8, 2, ())),
    ],
)
def test_figures_follow_from_class_level_and_dice(typed, hit_dice, figures):
    sheet = made(typed, hit_dice).sheet("Cy")
    assert (sheet.hit_points, sheet.armor_class, sheet.attack_bonus, sheet.all_slots) == figures
    assert [(each.bonus, each.missile) for each in sheet.weapons] == [(2, False), (-1, True)]
    sheet.vet()


def test_the_gm_makes_an_npc_whose_figures_are_secret():
    table = made("cleric 2 side Orcs morale 9", [1, 1], "keep chain")
    assert (table.sheet("Cy").armor_class, table.sheet("Cy").morale) == (6, 9)
    assert not any("Strength" in line for line in told(table, ONLOOKER))


def test_a_player_makes_a_caster_and_plays_it():
    table = table_for("barrow")
    table.command("make Cy class magic-user level 3", by=(player := table.sit("Newcomer")))
    ((id, asked),) = open_prompts(table.truth)
    table.play(player, moves.answer_prompt(id, table.read(asked, "keep")))
    assert player_of(table.truth, table.id_of("Cy")) == player.seat
    assert {"Sleep", "Web"} <= set(table.sheet("Cy").spellbook) and "Fireball" not in table.sheet(
        "Cy"
    ).spellbook


@pytest.mark.parametrize("character_class", CLASSES)
def test_every_starter_spell_is_a_sound_entry_that_needs_no_ruling(character_class):
    for name in castable(character_class, 14):
        spell = starter_spell(name, character_class, 14)
        spell.vet()
        assert spell.automated


@pytest.mark.parametrize(
    ("level", "missile", "fireball"), [(5, "1d6+1", "5d6"), (6, "3d6+3", "6d6"), (11, "5d6+5", "11d6")]
)
def test_damage_follows_the_casters_level(level, missile, fireball):
    sheet = read_sheet(Sheet, {"hit_points": 1, "level": level, "spellbook": "magic missile, Fireball"})
    assert [each.damage for each in sheet.spells_left] == [missile, fireball]


def test_a_misspelt_starter_spell_is_refused():
    with pytest.raises(Refused, match=r'spellbook: .* no "Firebal".*Fireball'):
        read_sheet(Sheet, {"hit_points": 1, "spellbook": ["Firebal"]})


def test_sleep_passes_over_the_strong_and_the_undead():
    foes = orc(hit_dice="4+1"), orc(name="Troll", hit_dice=5), orc(name="Zombie", undead=True)
    table = fight(ann([8, 8], ["cast Sleep at foes"], spellbook=["Sleep"]), *foes)
    assert [each["conditions"] for each in table.sheets()] == [[], ["asleep"], [], []]
    assert "Troll is unaffected by Sleep." in heard(table)


def test_a_personal_spell_is_for_its_caster():
    assert "Shield" in conditions(fight(ann(answers=["cast"], spellbook=["Shield"]), orc()), "Ann")
    with pytest.raises(Refused, match="its caster alone"):
        fight(ann(answers=["cast at Orc"], spellbook=["Shield"]), orc())


def test_a_blessing_adds_to_damage_and_silence_stops_a_spell():
    party = (
        ann(answers=["cast at Bo"], spellbook=["Bless"]),
        ann(answers=["cast at Orc"], name="Cy", spellbook=["Silence"]),
    )
    bo, foe = ann([13, 3], ["attack"], name="Bo"), orc([1], ["cast at Ann"], spells=["Dart, damage 1"])
    table = fight(*party, bo, foe)
    assert table.sheet("Orc").hit_points_lost == 4
    assert "Orc loses the action: silenced." in heard(table)
