from dataclasses import asdict

import pytest

from affray_server.statlines import parse, specials_of

PARALYSIS = {"name": "Paralysis", "save": "paralysis", "effect": "paralysed"}
POISON = {"name": "Poison", "type": "poison", "save": "death"}
BREATH = {"name": "Breath", "damage": "3d6", "save": "breath", "half": True, "targets": "all"}
GAZE = {"name": "Gaze", "save": "paralysis", "effect": "petrified"}


def specials(words):
    (entry,) = parse(f"Beast: AC 6, HD 2, MV 90', {words}").entries
    return specials_of(entry)


@pytest.mark.parametrize(
    ("words", "read"),
    [
        ("#AT 2 claws/1 bite, D 1d3/1d3/1d3 + paralysis", PARALYSIS | {"rides_on": ("claw", "bite")}),
        ("Att 2 × claw (1d3), 1 × bite (1d3 + paralysis)", PARALYSIS | {"rides_on": ("bite",)}),
        ("#AT 8 tentacles, D paralysis", PARALYSIS | {"rides_on": ("tentacle",)}),
        ("#AT 1 bite, D 1-6 + special, SA paralysis", PARALYSIS | {"rides_on": ("bite",)}),
        (
            "#AT 1 bite, D 1d4 + paralysis for 2d4 rounds",
            PARALYSIS | {"rides_on": ("bite",), "duration": "2d4"},
        ),
        ("#AT 2 claws/1 sting, D 1d8/1d8/1d4 + poison", POISON | {"rides_on": ("sting",), "effect": "dead"}),
        (
            "#AT 1 bite + poison, D 1d6\nVenom: Save or die.",
            POISON | {"rides_on": ("bite",), "effect": "dead"},
        ),
        ("#AT 1 bite, D 1d6 + poison 2d6", POISON | {"rides_on": ("bite",), "damage": "2d6"}),
        ("#AT 1 sting, D 1d6 + poison sting", POISON | {"rides_on": ("sting",), "effect": "dead"}),
        ("#AT 2 claws, D 1-3 all plus paralysis", PARALYSIS | {"rides_on": ("claw",)}),
        ("#AT 1 bite or breath 3d6", BREATH),
        ("#AT 1 bite or 1 breath, D 1d6 or 3d6", BREATH),
        ("#AT 1 bite or 1 breath, D 1d6 bite, 3d6 breath", BREATH),
        ("#AT 1, D 1d6, SA fire breath 3d6 (3/day)", BREATH | {"type": "fire", "uses": 3}),
        ("#AT 1, D 1d6, Special: breath 3d6, immune to sleep", BREATH),
        ("#AT 1 bite, 1 gaze, D 1d10/petrification", GAZE),
        ("Att 1 × bite (1d10), 1 × gaze (petrification)", GAZE),
        ("Att 2 × claw (1d4), 1 × song (charm)", {"name": "Song", "save": "spells", "effect": "charmed"}),
    ],
)
def test_what_is_understood_whole_has_an_outcome(words, read):
    (special,) = specials(words)
    assert special.certain
    assert {field: value for field, value in asdict(special).items() if value and field != "text"} == read


@pytest.mark.parametrize(
    ("words", "name", "text"),
    [
        ("Att [2 × claw (1d4), 1 × bite (3d8)] or breath", "Breath", "breath"),
        ("#AT 1, D 1d4 + poison (save at +2)", "Poison", "poison (save at +2)"),
        ("#AT 1, D 1d4 + poison, ML 8\nPoison: Sick for ten days.", "Poison", "poison: Sick for ten days."),
        ("#AT 1, D 1d8 + 1d6 acid per round", "Acid", "1d6 acid per round"),
        ("#AT 1 touch, D energy drain", "Energy drain", "energy drain"),
        ("#AT 2 claws + hug, D 1d4/1d4 + 2d8", "Hug", "hug"),
        ("#AT 1, D 1d6, SA swallow whole", "Swallow whole", "swallow whole"),
    ],
)
def test_any_other_keeps_its_text(words, name, text):
    assert [(each.name, each.text, each.certain) for each in specials(words)] == [(name, text, False)]


@pytest.mark.parametrize(
    "words",
    [
        "#AT 1 weapon, D 1d6 or by weapon + 1",
        "#AT 1, D 3d10 + 1d10 heat",
        "#AT 1 bite/1 hoof, D 1 point bite/1d4 hoof",
        "#AT 1 magic sword +1, D 1d8+1, SA nil",
        "#AT 2 claws and 1 bite, D 1d4 and 1d6",
        "#AT 1, D 1d6, Special: regenerates, immune to charm",
    ],
)
def test_plain_blows_and_defences_are_none(words):
    assert specials(words) == ()
