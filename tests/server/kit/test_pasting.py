"""The paste box, through the classic game."""

from pathlib import Path

import pytest

from affray_protocol.errors import Refused
from affray_protocol.prompts import Answer
from affray_protocol.requests import Preview
from affray_server.commands import moves, previews
from affray_server.content.scenarios import built_in
from affray_server.engine import ONLOOKER
from affray_server.engine.random_source import SeededRandomSource
from affray_server.offline.recording import SPECTATOR, RecordingTable
from affray_server.offline.table import GAME_MASTER
from tests.support.rehearsing import told

ORCS = "3 Orc AC 6, HD 1, hp 4, 6, #AT 1, D 1-6, MV 120', ML 8"
BEAR = "Bear AC 6, HD 4, #AT 2 claws/1 bite, D 1-3/1-3/1-6, MV 120', THAC0 15"
RATS = "2d6 Rat HD 1/2, D 1-3"
MIXED = "\r\n".join([ORCS, "Then the door slams.", RATS, BEAR])


@pytest.fixture
def table():
    return RecordingTable(built_in("barrow", "classic"), SeededRandomSource(1))


def paste(table, text, **values):
    before = len(table.truth.combatants())
    table.play(GAME_MASTER, moves.run_command(Answer("paste", {"text": text, **values})))
    return {each.name: table.sheet(each.name) for each in table.truth.combatants()[before:]}


def preview(table, text, **values):
    return previews.preview(
        table.truth.sight(GAME_MASTER), Preview(Answer("paste", {"text": text, **values}))
    )


def test_the_preview_shows_what_was_read_assumed_missing_and_not_read(table):
    previewed = preview(table, MIXED)
    rows = {panel.title: panel.rows for panel in previewed.panels}
    assert previewed.lines == ("Adds 2 kinds of monster. Leaves out 2 lines.",)
    assert rows["Ready"][0] == (
        "1",
        "Orc × 3",
        "AC 6, HD 1, hp 4/6, #AT 1, D 1d6, MV 120', ML 8",
        "AC 6, +0 with attack 1d6; morale 8",
    )
    assert ("4", "Bear", "The line gives no morale, so it is assumed to be 7.") in rows["Assumed"]
    assert ("4", "Bear", "Taken as usual: 75 XP by hit dice, Con 10.") in rows["Assumed"]
    assert [(*row[:2], row[2][:31]) for row in rows["Missing"]] == [
        ("3", "Rat", "The line gives no armour class.")
    ]
    assert [row[:2] for row in rows["Not read"]] == [("2", "Then the door slams.")]


def test_the_complete_join_and_the_gm_alone_hears_of_the_rest(table):
    added = paste(table, MIXED, side="Cave")
    assert list(added) == ["Orc 1", "Orc 2", "Orc 3", "Bear"]
    assert [added[f"Orc {n}"].hit_points for n in (1, 2)] == [4, 6]
    assert [roll.sides for roll in table.entries[-1].rolls] == [8] * 5
    assert added["Bear"].hit_points == sum(roll.face for roll in table.entries[-1].rolls[1:])
    bear = added["Bear"]
    assert (bear.attack_bonus, [each.damage for each in bear.blows("")]) == (4, ["1d3", "1d3", "1d6"])
    assert sum(line.startswith("Left out: line") for line in told(table, GAME_MASTER)) == 2
    assert told(table, ONLOOKER)[-4:] == [f"{name} joins Cave." for name in added]


def test_a_count_in_dice_is_rolled_on_the_gms_stream(table):
    added = paste(table, RATS, corrections="AC 9")
    rolls = table.entries[-1].rolls
    assert (len(added), {roll.stream for roll in rolls}) == (rolls[0].face + rolls[1].face, {"GM"})


def test_hidden_monsters_shift_nothing_that_others_see(table):
    twin = RecordingTable(built_in("barrow", "classic"), SeededRandomSource(1))
    for each in (table, twin):
        each.watch_everybody()
    assert len(paste(twin, RATS, corrections="AC 9", hidden=True)) > 1
    for each in (table, twin):
        paste(each, BEAR)
        each.command("start")
        each.command("accept")
    assert any(line.startswith("Initiative") for line in told(table, ONLOOKER))
    assert table.watchers[SPECTATOR].sent == twin.watchers[SPECTATOR].sent


@pytest.mark.parametrize(
    "corrections",
    [
        "Rat: AC 8, hp 2, 3, count 2; Bear: skip; orcs: SKIP",
        "1: skip\nline 4: skip\n3: armour class: 8\nhit points = 2,3; count two",
        "all: count 2; AC: 8; hp 2/3; 1: skip; 4: skip",
    ],
)
def test_corrections_as_people_type_them(table, corrections):
    added = paste(table, MIXED, corrections=corrections)
    assert {name: (each.armor_class, each.hit_points) for name, each in added.items()} == {
        "Rat 1": (8, 2),
        "Rat 2": (8, 3),
    }


def test_count_dialect_and_a_games_own_field(table):
    added = paste(table, "Ghoul AC 13, HD 2, D 1d4", count=2, dialect="ascending", tireless=True)
    assert [(each.armor_class, each.tireless) for each in added.values()] == [(6, True)] * 2
    assert paste(table, BEAR, corrections="name Bruin, THAC0 12")["Bruin"].attack_bonus == 7


@pytest.mark.parametrize(
    ("text", "values", "cause"),
    [
        (RATS, {}, "No monster is complete. Line 1, Rat: The line gives no armour class"),
        ("# only a comment", {}, "There is no monster to add"),
        (ORCS, {"corrections": "Ork: AC 5"}, 'no such monster or line. Did you mean "?Orc'),
        (ORCS, {"corrections": "Orc: colour green"}, "give a field and its value"),
        (ORCS, {"corrections": "dialect gurps"}, "There is no dialect"),
        (ORCS, {"corrections": "AC soft"}, '"soft" cannot be read as armour class'),
        (f"{BEAR}\n{ORCS}", {"count": 100}, "room for 195 more, not 200"),
        (ORCS * 1000, {}, "50,?000"),
    ],
    ids=range(8),
)
def test_a_refusal_names_its_cause_and_adds_nobody(table, text, values, cause):
    with pytest.raises(Refused, match=cause):
        paste(table, text, **values)
    assert len(table.truth.combatants()) == 5


def test_a_page_of_prose_gives_a_short_report(table):
    panels = preview(table, f"{ORCS}\n\n" + "Nothing here.\n\n" * 500).panels
    assert (len(panels[-1].rows), panels[-1].rows[-1][2]) == (101, "400 more.")


def test_the_example_stat_lines_can_be_fought(table):
    assert paste(table, (Path(__file__).parents[3] / "examples/statlines.txt").read_text("utf-8"), count=1)
    table.command("start")
    table.play_out()
    assert not table.truth.fighting


def test_a_paste_and_its_corrections_fit_on_one_typed_line(table):
    table.command('paste "Rat HD 1/2, D 1-3" corrections Rat: AC 8')
    assert table.sheet("Rat").armor_class == 8


def test_the_preview_says_what_is_kept_as_a_note(table):
    previewed = preview(table, f"{ORCS}\nAsp AC 6, HD 1, #AT 1 bite, D 1-3 + disease\nSwift: Always first.")
    assert previewed.lines == ("Adds 2 kinds of monster. Keeps notes on the sheet for 1 kind.",)
    assert next(panel.rows for panel in previewed.panels if panel.title == "Kept as notes") == (
        ("2", "Asp", 'No rule plays "disease".'),
        ("2", "Asp", "Notes: #AT 1 bite, D 1-3 + disease Swift: Always first."),
    )


def test_a_correction_reaches_one_of_the_monsters_that_share_a_line(table):
    added = paste(
        table, "Drone Queen Grub\nAC 7 4 9\nHD 1 6 1\nDAMAGE 1d4", corrections="Queen: AC 2; Grub: skip"
    )
    assert {name: each.armor_class for name, each in added.items()} == {"Drone": 7, "Queen": 2}
