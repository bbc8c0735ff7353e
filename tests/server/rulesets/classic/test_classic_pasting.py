"""Hit dice, saves and special attacks from stat lines."""

import pytest

from affray_server.content.sheets import as_text
from affray_server.offline.table import GAME_MASTER
from tests.support.rehearsing import table_for, told


def pasted(text):
    table = table_for("barrow")
    table.command(f"paste Beast AC 6, ML 9, {text}")
    table.sheet("Beast").vet()
    return table


@pytest.mark.parametrize(
    ("text", "hit_dice", "saves"),
    [
        ("HD 6+3*", "6+3", [10, 11, 12, 13, 14]),
        ("HD 1-1", "1-1", [14, 15, 16, 17, 18]),
        ("HD 1/2, Save F1", "1/2", [12, 13, 14, 15, 16]),
        ("HD 2, SV D8 W9 P10 B13 S12 (D1)", "2", [8, 9, 10, 13, 12]),
        ("HD 2, Save As: Fighter 7", "2", [8, 9, 10, 10, 12]),
        ("HD 2, Save MU6", "2", [11, 12, 11, 14, 12]),
        ("HD 2, Save NM", "2", [14, 15, 16, 17, 18]),
        ("HD 4, Save E1", "4", [10, 11, 12, 13, 14]),
    ],
)
def test_hit_dice_and_printed_saves(text, hit_dice, saves):
    sheet = pasted(f"#AT 1, D 1-6, {text}").sheet("Beast")
    assert (sheet.hit_dice, list(sheet.save_targets.values())) == (hit_dice, saves)


@pytest.mark.parametrize(
    ("text", "riders"),
    [
        ("#AT 3, D 1-3/1-3/1-3 + paralysis", ["paralysed, save paralysis"] * 3),
        ("Att 2 × claw (1d4), 1 × bite (1d6 + poison)", [None, None, "poison, dead, save death"]),
        ("#AT 1 bite, D 1-3 + disease", [None]),
    ],
)
def test_certain_riders_play(text, riders):
    weapons = pasted(f"HD 2, {text}").sheet("Beast").weapons
    assert [(rider := each.rider("")) and rider.summary for each in weapons] == riders


def test_the_gm_hears_of_a_rider_that_stays_in_the_notes():
    table = pasted("HD 2, #AT 1 bite, D 1-3 + disease")
    assert "disease" in table.sheet("Beast").notes
    assert any('No rule plays "disease"' in line for line in told(table, GAME_MASTER))


def test_a_breath_regeneration_and_undeath():
    sheet = pasted("HD 6, #AT 1 bite or breath, D 1d8 or 3d6, Save F6, regenerates 3 hp per round").sheet(
        "Beast"
    )
    assert as_text(sheet.powers) == "Breath, damage 3d6, targets all, save breath, half"
    assert ([each.name for each in sheet.weapons], sheet.regenerates, sheet.undead) == (["bite"], 3, False)
    assert pasted("HD 1, D 1-6\nUndead: It makes no sound.").sheet("Beast").undead
