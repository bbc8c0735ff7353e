"""Lines whose every part counts: all the attacks, all the damage, the printed XP, and the rest as notes."""

import pytest

from affray_server.statlines import Field, correct, parse

BEAST = (
    "Att 2 × claw (1d3), goat: 1 × butt (2d4), cat: 1 × bite (1d10), serpent: 1 × bite (3d4), THAC0 12 [+7]"
)
CREEPER = (
    "Grave Creeper AC 6 [13], HD 2* (9hp), Att 2 × claw (1d3 + paralysis), 1 × bite (1d3 + paralysis),"
    " THAC0 18 [+1], MV 90' (30'), SV D12 W13 P14 B15 S16 (2), ML 9, XP 25"
)


def entry_with(words):
    (entry,) = parse(f"Thing: AC 5, HD 4, MV 120' (40'), ML 8, {words}").entries
    return entry


@pytest.mark.parametrize(
    ("words", "blows"),
    [
        (BEAST, "1d3 1d3 2d4 1d10 3d4"),
        ("Att 2 × claw (1d3); Lion head: bite (1d10)", "1d3 1d3 1d10"),
        ("Att goat: 1 × butt (2d4), cat: 2 × claw (1d3)", "2d4 1d3 1d3"),
        ("#AT 2 claws, goat: 2 horns, D 1d3/1d3/1d4/1d4", "1d3 1d3 1d4 1d4"),
        ("#AT 2 claws/1 bite, D claw: 1d3, bite: 1d8", "1d3 1d3 1d8"),
        ("#AT 1, D 1d6, Spells: 2 first level", "1d6"),
        ("#AT 2 kicks and +1 lance, D 1d6/1d6/1d6+1", "1d6 1d6 1d6+1"),
        ("#AT 2 kicks and a +2 lance, D 1d6/1d6/1d6+2", "1d6 1d6 1d6+2"),
        ("Att 1 × bite (1d4), +3 sword (1d8+3)", "1d4 1d8+3"),
        ("#AT 1 bite, +2 to hit, D 1d4", "1d4"),
        ("Att 1 × horn/kick (2d4)", "2d4"),
        ("Att 2 × claw/fist/kick (1d4), 1 × bite/gore (1d8)", "1d4 1d4 1d8"),
        ("Att 1 horn / kick (2d4)", "2d4"),
        ("Att 1 × bite (1d6). Goat head: 1 × butt (1d4)", "1d6 1d4"),
        ("Att 1 × bite (1d6), tails - 2 × sting (1d4)", "1d6 1d4 1d4"),
        ("Att 2 × claw (1d4), 1 × bite (2d6 × 2)", "1d4 1d4 2d6*2"),
        ("Att 1 × bite (1d4 + 1d6 poison, save negates)", "1d4"),
        ("#AT 2, D 1d6+1d4/1d8", "1d6+1d4 1d8"),
        ("#AT 2 kicks and magic +2 lance, D 1d6/1d6/1d6+2", "1d6 1d6 1d6+2"),
        ("Att 2 claws/bite (1d4)", "None None 1d4"),
        ("Att 1 × bite (1d6 × 10)", "1d6*10"),
        ("Att bite 1d6 x 10", "1d6*10"),
        ("#AT 1, D 3d10x10", "3d10*10"),
        ("#AT 1, D (1d4+1) × 10", "(1d4+1)*10"),
        ("#AT 1, D 10 × 1d6", "1d6*10"),
        ("#AT 1, D 1d8 x 2", "1d8*2"),
        ("#AT 1, D 1d8 x2 on a charge", "1d8"),
        ("#AT 10, D 1d4 x10", "1d4 " * 10),
        ("Att 1 × blow (3d10 + 1d10 heat)", "3d10+1d10"),
        ("#AT 1, D 1d8 slashing plus 1-6 fire", "1d8+1d6"),
        ("#AT 1, D 1d8 + 1-6 cold", "1d8+1d6"),
        ("Att 1 × bite (1d4 + 2d4 turns of sleep)", "1d4"),
        ("Att 1 × bite (1d4 + 1d6 acid per round)", "1d4"),
        ("Att 1 × butt (1d6 + 10' knockback)", "1d6"),
        ("#AT 2 claws + hug, D 1d4/1d4 + 2d8", "1d4 1d4"),
        ("Att 1 × touch (paralysis for 2d4 turns)", "None"),
        ("#AT sword or longbow x2, D 1d8 or 1d6", "1d6 1d6"),
        ("Att sword (1d8) or longbow (1d6) ×2", "1d6 1d6"),
        ("#AT claw (x2), bite, D 1d3/1d3/1d6", "1d3 1d3 1d6"),
        ("#AT claws (2), bite, D 1d3/1d3/1d6", "1d3 1d3 1d6"),
    ],
)
def test_every_blow_and_all_its_damage(words, blows):
    assert [str(attack.damage) for attack in entry_with(words).attacks] == blows.split()


def test_the_two_shots_are_the_bows():
    attacks = entry_with("#AT sword or longbow x2, D 1d8 or 1d6").attacks
    assert [attack.name for attack in attacks] == ["longbow"] * 2


def test_hit_dice_before_their_label_are_no_count():
    (hound,) = parse("Ash hound, 3 HD, AC 6, bite 1d8, MV 120', ML 8").entries
    assert (hound.name, hound.count, hound.hit_dice.dice) == ("Ash hound", 1, 3)


def test_a_bonus_beside_an_attack_is_no_count():
    (rat,) = parse(
        "Cellar Rat: Init +4; Atk bite +2 melee (1d4+1 plus disease); AC 13; HD 1d6+2; hp 5;"
        " MV 30' or climb 20'; Act 1d20; SP disease; SV Fort +4, Ref +2, Will -1; AL N."
    ).entries
    assert (rat.name, rat.armor_class, rat.attack_bonus) == ("Cellar Rat", 7, 2)
    assert [attack.damage for attack in rat.attacks] == ["1d4+1"]
    assert "SP disease" in rat.notes


@pytest.mark.parametrize("words", ["Att 1 × bite (1d4 + 2d6 if it holds on)", "#AT 1, D 1d6/1d6"])
def test_dice_that_are_not_dealt_are_owned_up_to(words):
    assert Field.DAMAGE in dict(entry_with(words).assumed)


def test_a_special_does_not_swallow_the_next_monster():
    text = "Asp: AC 6, HD 1\nSwift: Always first\nGiant Rat\nAC 9, HD 1\nBat: AC 9\nHD 1, D 1d2"
    assert [entry.name for entry in parse(text).entries] == ["Asp", "Giant Rat", "Bat"]


@pytest.mark.parametrize(
    ("words", "xp"),
    [
        *[
            (f"XP {figure}", 1600)
            for figure in ("1,600", "1.600", "1 600", "1600 each", "1600 (chief 2,000)")
        ],
        ("650 XP", 650),
        ("X.P. 650", 650),
        ("CL/XP 5/240", 240),
        ("Level/XP Value: III/65", 65),
        ("XP 0", 0),
        ("XP varies", None),
        ("AL N", None),
    ],
)
def test_a_printed_xp(words, xp):
    entry = entry_with(f"D 1d6, {words}")
    assert (entry.xp, entry.questions, entry.attacks[0].damage) == (xp, {}, "1d6")


@pytest.mark.parametrize(
    ("text", "notes"),
    [
        (
            CREEPER,
            "Att 2 × claw (1d3 + paralysis), 1 × bite (1d3 + paralysis), SV D12 W13 P14 B15 S16 (2)",
        ),
        ("Orc: AC 6, HD 1, hp 4 each, #AT 1, D 1d6, MV 120', ML 8, XP 10", ""),
        ("Orc: AC 6, HD 1, SA stench, ML 8. Hates the sun.", "SA stench, ML 8. Hates the sun."),
        (
            "Orc\nA brute who lives under the hill, and hates us.\nAC 6, HD 1",
            "A brute who lives under the hill, and hates us.",
        ),
        (
            "Asp: AC 6, HD 1\n▶ Venom: Save or die in\n1d6 turns.\nSwift: Always first.\nRat: AC 9, HD 1",
            "▶ Venom: Save or die in 1d6 turns.\nSwift: Always first.",
        ),
        (
            "Name,AC,HD,Damage,Save As,Lair,Notes\nAsp,6,1,1d4 + venom,F1,3,Swift.",
            "Damage: 1d4 + venom\nSave As: F1\nLair: 3\nSwift.",
        ),
    ],
)
def test_what_is_no_figure_is_kept_as_notes(text, notes):
    bestiary = parse(text)
    assert (bestiary.entries[0].notes, bestiary.unread) == (notes, ())


def test_notes_too_long_for_a_sheet_are_asked_about_and_never_cut():
    (entry,) = parse(f"Name,AC,HD,Notes\nAsp,6,1,{'Hiss. ' * 2000}").entries
    assert "10,000 characters" in entry.questions[Field.NOTES]
    assert correct(entry, {"notes": "It hisses."}).notes == "It hisses."
