"""What prepared encounters, the library, downloads and forecasts carry, in every game."""

import pytest

from affray_protocol.errors import Refused
from affray_protocol.prompts import Answer
from affray_protocol.requests import Preview
from affray_server.commands import files, moves, previews
from affray_server.commands.forecast import ASK
from affray_server.commands.library import LIBRARY
from affray_server.content.scenarios import MAX_SCENARIO, read_scenario
from affray_server.engine.audiences import ONLOOKER
from affray_server.engine.field import Layout, layout_of
from affray_server.engine.fog import lay_out
from affray_server.engine.random_source import SeededRandomSource
from affray_server.offline.table import GAME_MASTER, OfflineTable
from tests.support.every_game import GAMES, NUMBER, skirmish

every_game = pytest.mark.parametrize("game", GAMES)


def preview(table, action, **values):
    return previews.preview(table.truth.sight(GAME_MASTER), Preview(Answer(action, values)))


def undo_warns(table):
    return any(line.startswith("Warning") for line in preview(table, "undo").lines)


def newest(table):
    return table.truth.combatants()[-1]


@every_game
@pytest.mark.parametrize("way", [("prepare Lair copy Ghoul", "bring Lair"), ("keep Ghoul", "call Ghoul")])
def test_a_copy_of_a_hidden_combatant_comes_in_hidden(game, way):
    table = skirmish(game, "add Ghoul hidden", way[0], "remove Ghoul", way[1])
    assert (newest(table).breed, newest(table).hidden) == ("Ghoul", True)
    assert "Ghoul" not in repr((table.view(ONLOOKER), table.log(ONLOOKER)))
    assert not undo_warns(table)


@every_game
@pytest.mark.parametrize(
    "commands",
    [
        ("prepare Lair copy Orc", "bring Lair"),
        ("keep Orc", "call Orc"),
        ("options monster_numbers all",),
        ("options monster_numbers none", "options monster_numbers bands"),
        ("options gm_sees_declarations",),
        ("start", "end", "open"),
    ],
    ids=lambda commands: commands[-1],
)
def test_undoing_what_showed_a_secret_warns(game, commands):
    table = skirmish(game, *commands)
    assert undo_warns(table)
    table.command("harm Ann 1")
    assert not undo_warns(table)


def test_undoing_the_edit_that_opened_a_monsters_sheet_warns():
    assert undo_warns(skirmish("classic", "set Orc morale none"))


@every_game
@pytest.mark.parametrize("typed", ["prepare Lair copy Orc", "keep Orc"])
def test_nothing_kept_is_replaced_unless_the_gm_says_so(game, typed):
    table = skirmish(game, typed, typed, f"set Orc {NUMBER[game]} 7")
    before = table.truth.all(LIBRARY)
    with pytest.raises(Refused, match="choose Replace"):
        table.command(typed)
    table.command(f"{typed} replace")
    assert table.truth.all(LIBRARY).keys() == before.keys()
    assert table.truth.all(LIBRARY) != before


def test_keeping_two_different_creatures_of_one_name_drops_neither():
    table = skirmish("classic", "add Rat count 2", "set Rat 2 hit_points 3")
    with pytest.raises(Refused, match="have different sheets"):
        table.command("keep Rat 1 and Rat 2")


@every_game
@pytest.mark.parametrize(
    ("typed", "side"),
    [("bring Lair", "Orcs"), ("call Rat", "Orcs"), ("bring Lair side Pit", "Pit")],
)
def test_monsters_join_the_other_monsters_unless_given_a_side(game, typed, side):
    ally = "add Mule side Party"
    table = skirmish(
        game, "add Rat side Vermin", "prepare Lair copy Rat", "keep Rat", "remove Rat", ally, typed
    )
    assert (newest(table).breed, newest(table).side) == ("Rat", side)


def test_allies_and_rivals_in_an_encounter_keep_their_sides():
    cast = ("add Rat side Vermin", "add Cat side Cats", "add Mule side Party")
    table = skirmish("classic", *cast, "prepare Lair copy Rat, Cat and Mule", "remove Rat, Cat and Mule")
    table.command("bring Lair")
    assert [each.side for each in table.truth.combatants()[2:]] == ["Orcs", "Cats", "Party"]


def test_only_the_hidden_join_a_side_that_is_all_hidden():
    table = skirmish("classic", "keep Orc", "remove Orc", "add Ghoul side Lurkers hidden", "call Orc hidden")
    assert newest(table).side == "Lurkers"
    table.command("call Orc")
    assert newest(table).side == "Orcs"


@every_game
def test_copies_downloads_and_forecasts_leave_passing_modifiers_behind(game):
    table, field = skirmish(game), NUMBER[game]
    fresh = table.sheet("Orc")
    for typed in ("harm Orc 1", f"effect Orc blessed adjusts {field} by 1 rounds 2"):
        table.command(typed)
    table.command(f"effect Orc gifted adjusts {field} by 2 until lifted")
    (download,) = preview(table, "download").panels[0].downloads
    forecast = ASK.scenario(table.truth, Answer("forecast"))
    saved, foreseen = (each.combatants[-1][1] for each in (read_scenario(download.text), forecast))
    assert (getattr(saved, field), getattr(foreseen, field)) == (
        getattr(fresh, field),
        getattr(fresh, field) + 2,
    )
    assert table.ruleset.portrait(saved).meters[0] == table.truth.portrait(table.id_of("Orc")).meters[0]
    for typed in ("keep Orc", "call Orc"):
        table.command(typed)
    assert table.sheet("Orc 2") == fresh


def test_a_copy_of_a_cursed_monster_has_all_its_health():
    curse = "effect Ogre curse adjusts health by -10"
    assert (
        skirmish("demon-lord", "add Ogre health 26", curse, "keep Ogre", "call Ogre").sheet("Ogre 2").health
        == 26
    )


def test_a_copy_of_a_dead_caster_keeps_its_magic_and_none_of_its_losses():
    table = skirmish(
        "lost-songs", "set Orc wits 14", "set Orc mana 9", "set Orc spells Embers", "set Orc armor 3"
    )
    fresh = table.sheet("Orc")
    for typed in ("drain Orc wits 2", "harm Orc 99", "keep Orc", "call Orc"):
        table.command(typed)
    assert table.sheet("Orc 2") == fresh


def labels(table):
    return [(each.name, each.breed, each.hidden, each.benched) for each in table.truth.combatants()]


def uploaded(game, downloads):
    table = skirmish(game, "remove Ann Orc")
    for each in downloads:
        table.play(GAME_MASTER, moves.run_command(Answer("upload", {"file": each.text})))
    return table


def test_a_download_keeps_who_is_benched_and_who_is_of_one_kind():
    added = "add Goblin count 3", "add Ghoul count 2 hidden", 'add "Agent 47"'
    table = skirmish("classic", *added, "remove Goblin 1", "bench Goblin 3")
    (download,) = preview(table, "download").panels[0].downloads
    opened = OfflineTable(read_scenario(download.text), SeededRandomSource(1))
    for other in (opened, uploaded("classic", [download])):
        assert labels(other) == labels(table)
        other.command("add Goblin")
        assert newest(other).name == "Goblin 4"
    twice = uploaded("classic", [download] * 2)
    goblins = [name for name, breed, *_ in labels(twice) if breed == "Goblin"]
    assert goblins == ["Goblin 2", "Goblin 3", "Goblin 4", "Goblin 5"]


def test_a_table_too_large_for_one_upload_comes_in_several_files():
    table = skirmish("classic")
    scribes = {"name": "Scribe", "count": 190, "notes": "書" * 3_000}
    table.play(GAME_MASTER, moves.run_command(Answer("add", scribes)))
    downloads = preview(table, "download").panels[0].downloads
    assert max(len(each.text.encode()) for each in downloads) <= MAX_SCENARIO
    assert len({each.name for each in downloads}) == len(downloads)
    other = uploaded("classic", downloads)
    assert labels(other) == labels(table)
    assert other.sheet("Scribe 190") == table.sheet("Scribe 190")


def test_rivals_in_a_later_file_of_a_download_keep_their_side():
    table = skirmish("classic")
    for side, count in (("Orcs", 38), ("Wolves", 40)):
        pack = {
            "name": f"One of the {side}",
            "side": side,
            "count": count,
            "morale": 8,
            "notes": "書" * 3_000,
        }
        table.play(GAME_MASTER, moves.run_command(Answer("add", pack)))
    other = uploaded("classic", preview(table, "download").panels[0].downloads)
    assert [each.side for each in other.truth.combatants()] == [
        each.side for each in table.truth.combatants()
    ]


def in_a_cave(walls, **sheet):
    """With a lurker whom only a covered place hides."""
    table = skirmish("classic", "remove Ann Orc")
    table.play(GAME_MASTER, moves.run_command(Answer("add", {"name": "Lurker"} | sheet)))
    cave = Layout(tuple(tuple((x + 100.25, y + 100.75) for y in range(100)) for x in range(walls)))
    table.play(GAME_MASTER, lambda game: lay_out(game, cave))
    table.command("add-place at 0,0 size 4,4 name Den hidden")
    table.command("place Lurker Den")
    return table


def test_a_field_too_large_for_a_file_is_left_out_aloud(monkeypatch):
    monkeypatch.setattr(files, "MAX_SCENARIO", 5_000)
    table = in_a_cave(3)
    (panel,) = preview(table, "download").panels
    assert "The field is left out" in panel.text
    assert max(len(each.text) for each in panel.downloads) <= 5_000
    assert labels(uploaded("classic", panel.downloads)) == [("Lurker", "Lurker", True, False)]


def test_a_field_that_leaves_no_room_for_a_sheet_gets_a_file_of_its_own(monkeypatch):
    monkeypatch.setattr(files, "MAX_SCENARIO", 5_000)
    table = in_a_cave(2, notes="x" * 2_000)
    downloads = preview(table, "download").panels[0].downloads
    assert max(len(each.text) for each in downloads) <= 5_000
    other = uploaded("classic", downloads)
    assert (labels(other), layout_of(other.truth)) == (labels(table), layout_of(table.truth))
