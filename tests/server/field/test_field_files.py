"""`[field]` in scenarios, downloads and prepared encounters."""

import pytest

from affray_protocol.errors import Refused
from affray_protocol.prompts import Answer
from affray_protocol.requests import Preview
from affray_server.commands import moves, previews
from affray_server.content.scenario_writer import write_scenario
from affray_server.content.scenarios import read_scenario
from affray_server.engine.audiences import ONLOOKER
from affray_server.engine.events import fold
from affray_server.engine.random_source import SeededRandomSource
from affray_server.history.codec import LogDecoder
from affray_server.offline.forecast.fight import starting_state
from affray_server.offline.table import GAME_MASTER, OfflineTable
from tests.support.every_game import GAMES, skirmish
from tests.support.field import crypt, crypt_file, names, tokens


def scene(table):
    views = table.view(GAME_MASTER), table.view(ONLOOKER)
    return [
        (view["field"], sorted((each.spot, each.place) for each in tokens(view).values())) for view in views
    ]


def in_a_place(game, place):
    scenario = read_scenario(crypt_file(game))
    entry, sheet = scenario.combatants[0]
    return write_scenario(
        scenario.ruleset, [(type(entry)("Ghoul", "Orcs", place=place), sheet)], field=scenario.field
    )


@pytest.mark.parametrize("game", GAMES)
def test_a_combatant_stands_in_the_place_that_its_entry_names(game):
    table = OfflineTable(read_scenario(in_a_place(game, "Altar")), SeededRandomSource(1))
    assert [(each.spot, each.place) for each in tokens(table.view(GAME_MASTER)).values()] == [
        ((20, 0), "Altar")
    ]
    assert tokens(table.view(ONLOOKER)) == {}
    with pytest.raises(Refused, match=r'combatant 1 \(Ghoul\): there is no place "Alter".*Altar'):
        read_scenario(in_a_place(game, "Alter"))


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        ("wall = []", 'no key "wall".*walls'),
        ("walls = 3", "walls is a list"),
        ("walls = [[0, 0], [5, 0]]", "wall 1: A wall is a list of points"),
        ("walls = [[[0, 0], [1, 1]], [[0, 0], [nan, 1]]]", "wall 2: Each corner is a point"),
        ("doors = [{ from = [0, 0] }]", "door 1: to is missing"),
        ("doors = [{ from = [0, 0], to = [0, 1], open = 7 }]", "true or false"),
        ('places = [{ at = [0, 0], size = [1, 1], cover = "halve" }]', "place 1: cover cannot be.*half"),
        ("places = [{ at = [0, 0], size = [1, -1] }]", "both above 0"),
        ("places = [{ at = [0, 0], size = [1, 1] }, { at = [0, 0], size = [2, 2] }]", "already a place"),
        ("cell = 0", "above 0"),
    ],
)
def test_a_mistake_in_a_field_is_named(line, reason):
    with pytest.raises(Refused, match=rf"\[field\]: .*{reason}"):
        read_scenario(f'ruleset = "classic"\n[field]\n{line}')


@pytest.mark.parametrize("game", GAMES)
def test_a_download_opens_as_the_table_was_fog_and_all(game):
    table = crypt(game, "place Ann 2.5,-3", "door Grate")
    (panel,) = previews.preview(table.truth.sight(GAME_MASTER), Preview(Answer("download"))).panels
    again = OfflineTable(read_scenario(panel.downloads[0].text), SeededRandomSource(1))
    assert scene(again) == scene(table)
    again.command("door Gate")
    assert "Ghoul" in tokens(again.view(ONLOOKER))


def test_a_players_download_has_no_field():
    ann = (table := crypt("classic")).sit("Ann")
    (panel,) = previews.preview(table.truth.sight(ann), Preview(Answer("download"))).panels
    assert "field" not in panel.downloads[0].text


@pytest.mark.parametrize("game", GAMES)
def test_an_encounter_is_kept_with_its_field(game):
    table = crypt(game, "remove Orc A")
    before = scene(table)
    for typed in (
        "prepare Tomb copy Ghoul and Orc field",
        "remove Ghoul and Orc",
        "clear-field",
        "bring Tomb",
    ):
        table.command(typed)
    assert scene(table) == before
    table.command("uncover Crypt")
    assert "Ghoul" in tokens(table.view(ONLOOKER))


@pytest.mark.parametrize(("field", "doors"), [(True, ["Gate"]), (False, [])])
def test_an_upload_brings_its_field_unless_told_not_to(field, doors):
    table, answer = skirmish("classic"), Answer("upload", {"file": crypt_file("classic"), "field": field})
    warnings = previews.preview(table.truth.sight(GAME_MASTER), Preview(answer)).warnings
    assert warnings == ("Its field has 4 walls, 3 doors and 2 places. It replaces the table's.",) * field
    table.play(GAME_MASTER, moves.run_command(answer))
    assert names(table.view(ONLOOKER)["field"].doors) == doors


def test_a_forecast_is_fought_with_nothing_covered():
    state = starting_state(read_scenario(crypt_file("demon-lord")))
    assert [fact.value.hidden for fact in state["combatant"].values()] == [False] * 4


def test_the_field_comes_back_from_a_snapshot_and_from_the_log():
    table = crypt("lost-songs", "prepare Tomb field", "start", "door Grate")
    before, decoder = scene(table), LogDecoder(table.ruleset)
    table.reload()
    assert scene(table) == before
    assert fold({}, map(decoder.decode, table.commits()))["layout"] == table.state["layout"]
