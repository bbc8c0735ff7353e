import textwrap
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from affray_protocol.errors import Refused
from affray_protocol.prompts import Answer
from affray_protocol.requests import Preview
from affray_server.commands import moves, previews
from affray_server.engine import ONLOOKER
from affray_server.offline.table import GAME_MASTER
from affray_server.rulesets.songs_of_loss.henchmen import READY_MADE
from affray_server.rulesets.songs_of_loss.pastes import read_paste
from affray_server.rulesets.songs_of_loss.sheet import Sheet, Weapon
from tests.support.rehearsing import table_for

GANGSTER = (
    "Low level gangster (lower henchman): melee 6, dodge 4, shooting 5, 10 HP, armor 6, "
    "sabre: dmg +5, speed 3. small pistol: dmg +5, speed 10"
)
ORDINATORI = (
    "Ordinatori (higher henchman) : melee 6, dodge 5, shooting 6 (speciality: rifle), 10 HP, armor 7, "
    "short sword: dmg +4, speed 3. rifle: dmg +7, speed 10"
)
BOTH = f"{GANGSTER}\n{ORDINATORI}"
THUG = "Thug: melee 6, dodge 4, armor 2, club: dmg +3, speed 3"
EXAMPLE = Path(__file__).parents[4] / "examples" / "henchmen.txt"


def read(text):
    pasted = read_paste(text)
    assert pasted.problems == []
    return [(each.name, each.number, each.sheet) for each in pasted.henchmen]


def preview(table, text):
    return previews.preview(table.truth.sight(GAME_MASTER), Preview(Answer("paste", {"text": text})))


def paste(table, text, **more):
    table.play(GAME_MASTER, moves.run_command(Answer("paste", {"text": text, **more})))


def test_the_games_two_henchmen_read_as_printed_and_are_the_ready_made_ones():
    sabre, sword = Weapon("sabre", 5, 3), Weapon("short sword", 4, 3)
    pistol, rifle = Weapon("small pistol", 5, 10, "gun", 10, 20), Weapon("rifle", 7, 10, "gun", 30, 60)
    both = {"rank": "henchman", "melee": 6, "health": (10,)}
    gangster = Sheet(dodge=4, shooting=5, armor=6, weapons=(sabre, pistol), **both)
    ordinatori = Sheet(dodge=5, shooting=6, speciality="rifle", armor=7, weapons=(sword, rifle), **both)
    assert read(BOTH) == [("Low level gangster", 1, gangster), ("Ordinatori", 1, ordinatori)]
    assert [each.sheet for each in READY_MADE.values()] == [gangster, ordinatori]


def test_the_gm_adds_ready_made_henchmen():
    table = table_for("point-of-honour")
    table.command("henchmen ordinatori 2 side Law position 30")
    table.command("henchmen gangster hidden")
    assert (table.sheet("Ordinatori 2").armor, table.sheet("Ordinatori 1").position) == (7, 30)
    table.command("henchmen ordinatori 1 side Law position 3,-4 hidden")
    assert table.sheet(table.truth.combatants()[-1].name).position == (3, -4)
    assert table.sheet("Gangster").armor == 6
    assert "Gangster" not in repr((table.view(ONLOOKER), table.log(ONLOOKER)))


@pytest.mark.parametrize(
    "text",
    [
        BOTH.replace("\n", "\r\n\r\n"),
        BOTH.replace("\n", "\r"),
        "\ufeff" + BOTH.replace(" ", "\xa0"),
        f"Two henchmen:\n\n{GANGSTER}\n\nAnd a better one.\n{ORDINATORI}\n\nThe end",
        f"- {GANGSTER}\n• {ORDINATORI}",
        f"1. {GANGSTER}\n2. {ORDINATORI}",
        f"> {GANGSTER}.\n> {ORDINATORI}.",
        f'"{GANGSTER}"\n"{ORDINATORI}"',
        BOTH.replace("Ordinatori", "**Ordinatori**").replace("melee", "<b>Melee</b>"),
        BOTH.replace(", ", "\t"),
        BOTH.replace(", ", ","),
        BOTH.replace(", ", " | "),
        BOTH.replace(", ", "; "),
        BOTH.replace(", ", "\n"),
        BOTH.replace(": melee", "\nmelee"),
        BOTH.replace(": melee", " – melee"),
        BOTH.replace("10 HP", "HP: 10").replace("armor", "Armour =").replace("dmg +", "damage 1d10 + "),
        BOTH.replace("melee", "mêlée")
        .replace("dodge", "esquive")
        .replace("HP", "PV")
        .replace("dmg", "dégâts"),
        BOTH.replace("melee 6, dodge 4", "dodge 4, melee 6"),
        BOTH.replace("sabre: dmg +5, speed 3.", "sabre (speed 3, dmg +5) and"),
    ],
)
def test_lines_read_the_same_however_they_were_pasted(text):
    assert read(text) == read(BOTH)


def test_lines_read_the_same_wherever_a_page_wrapped_them():
    for width in range(40, 150):
        assert read("\n".join(textwrap.fill(line, width) for line in (GANGSTER, ORDINATORI))) == read(BOTH), (
            width
        )


@pytest.mark.parametrize("head", ["3 Thug", "Thug x3", "Thug (3)", "3× Thug", "three Thug"])
def test_a_count_may_stand_by_the_name(head):
    assert read(THUG.replace("Thug", head))[0][:2] == ("Thug", 3)


def test_shields_courage_ranges_and_negative_figures_are_read():
    *_, (name, _, sheet) = read(EXAMPLE.read_text("utf-8"))
    assert (name, sheet.courage, sheet.shield_parry, sheet.shield_reduction) == ("Épéiste", 5, 1, 1)
    ((_, _, sheet),) = read(
        "Kid: melee 2, dodge 5, shooting 4, no armor, stone: dmg −1, speed 2, range 5/15 m"
    )
    assert (sheet.armor, sheet.weapons) == (0, (Weapon("stone", -1, 2, "missile", 5, 15),))


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("dodge 4, ", "", "Thug has no dodge"),
        ("armor 2, ", "", 'Thug has no armour. Write "armour 0"'),
        ("club", "pistol", "Thug has no shooting"),
        ("dodge", "dogde", '"dogde 4" cannot be read'),
        ("melee", "mele", "Is a label misspelt"),
        ("armor", "armro", '"armro 2, club" cannot be read'),
        ("dodge 4", "dodge 4.5", '"dodge 4.5" cannot be read'),
        ("dmg +3", "dmg 2d6", "dmg 2d6"),
        (", speed 3", "", '"club" has no speed'),
        ("speed 3", "speed 0", "speed is a whole number from 1 to 30"),
        ("speed 3", "speed 3, speed 4", "speed is given twice"),
        ("club: ", "", "needs a weapon's name"),
        ("speed 3", "speed 3, poisoned", '"poisoned" cannot be read'),
        ("Thug: ", "", "needs a name"),
        ("Thug", "2d6 Thug", "the count is a number"),
    ],
)
def test_a_bad_line_is_named_with_its_cause_and_its_neighbours_are_still_read(old, new, cause):
    pasted = read_paste(f"{GANGSTER}\n\n{THUG.replace(old, new)}\n{ORDINATORI}")
    (problem,) = pasted.problems
    assert problem.startswith("Line 3: ")
    assert cause in problem
    assert [(each.name, each.number, each.sheet) for each in pasted.henchmen] == read(BOTH)


def test_the_preview_shows_what_was_read_assumed_and_skipped():
    previewed = preview(table_for("point-of-honour"), f"Room 4\n2 {GANGSTER}\nRat: melee 2")
    assert previewed.lines == (
        'Line 3: Rat has no dodge or armour. Write "dodge 0" if that is meant.',
        'Line 1 has no figures, and is skipped: "Room 4"',
    )
    ((*figures, arms, assumed),) = previewed.panels[0].rows
    assert figures == ["Low level gangster", "2", "6", "4", "5", "10", "6"]
    assert arms == "sabre (damage +5, speed 3); small pistol (damage +5, speed 10, gun, 10/20 m)"
    assert assumed == "The small pistol has ranges of 10 and 20 m."


def test_a_paste_adds_all_or_none():
    table = table_for("point-of-honour")
    with pytest.raises(Refused, match=r"Nobody was added\. Line 2"):
        paste(table, f"2 {THUG}\nRat: melee 2")
    with pytest.raises(Refused, match="room for 198 more, not 300"):
        paste(table, f"150 {THUG}\n150 {THUG}")
    paste(table, f"2 {THUG}", side="Gang")
    assert [(each.name, each.side) for each in table.truth.combatants()[2:]] == [
        ("Thug 1", "Gang"),
        ("Thug 2", "Gang"),
    ]


SCRAPS = st.sampled_from(
    [*BOTH.split(), "\n", "range", "blast", "parry", "/", "-", "9" * 30, "²", "٣", "İ", "x3"]
)


@st.composite
def damaged(draw):
    start = draw(st.integers(0, len(BOTH)))
    return BOTH[:start] + draw(st.text(max_size=6) | SCRAPS) + BOTH[start + draw(st.integers(0, 12)) :]


@settings(max_examples=400)
@given(st.text() | st.lists(SCRAPS, max_size=40).map(" ".join) | damaged())
def test_any_text_gives_henchmen_or_a_cause_and_never_a_crash(text):
    pasted = read_paste(text)
    assert pasted.henchmen or pasted.problems
    assert all(each.name and each.sheet.rank == "henchman" for each in pasted.henchmen)
