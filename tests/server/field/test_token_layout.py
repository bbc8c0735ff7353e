"""Tokens lay themselves out, and show what has been declared."""

from itertools import combinations
from math import dist

import pytest

from affray_protocol.field import Backdrop
from affray_server.content.scenarios import built_in
from affray_server.engine.agenda import run_agenda
from affray_server.engine.audiences import ONLOOKER
from affray_server.engine.field import Layout
from affray_server.engine.fog import lay_out
from affray_server.engine.plugins import rulesets
from affray_server.engine.random_source import SeededRandomSource
from affray_server.engine.token_layout import SPOT
from affray_server.offline.table import GAME_MASTER, OfflineTable
from affray_server.views.projection import Projection, ViewCache
from tests.support.every_game import GAMES, skirmish
from tests.support.field import crypt, tokens
from tests.support.wizards import duel

SCENARIOS = [(game.id, name) for game in rulesets() for name in game.scenarios()]


def drawn(table, viewer=ONLOOKER):
    return {name: token.at for name, token in tokens(table.view(viewer)).items()}


def overlaps(table, viewer=GAME_MASTER):
    pairs = combinations(tokens(table.view(viewer)).values(), 2)
    return [(one, other) for one, other in pairs if dist(one.at, other.at) < one.size]


@pytest.mark.parametrize(("game", "name"), SCENARIOS)
def test_no_token_overlaps_another_or_moves_unless_its_fighter_does(game, name):
    table = OfflineTable(built_in(name, game), SeededRandomSource(1))
    table.command("start")
    for _ in range(25):
        before = table.truth.all(SPOT)
        if table.truth.fighting:
            table.let_bot_answer(*table.due()[0])
        for who, spot in table.truth.all(SPOT).items():
            was = before.get(who, spot)
            assert spot.at == was.at or spot.home != was.home or spot.concealed or was.concealed
    assert overlaps(table) == []


@pytest.mark.parametrize("game", ["classic", "demon-lord"])
def test_a_full_table_fits_on_one_spot(game):
    assert overlaps(skirmish(game, "add Rat side Orcs count 198")) == []


def test_without_positions_sides_face_each_other():
    at = drawn(skirmish("classic", "add Bo side Party", "add Rat side Orcs count 2"))
    assert at == {"Ann": (-10, 0), "Bo": (-10, -5), "Orc": (10, 0), "Rat 1": (10, -5), "Rat 2": (10, 5)}


def test_those_without_positions_wait_on_the_picture_and_go_back_when_it_does():
    table = skirmish("classic", "add Rat side Orcs count 12")
    sketched = drawn(table)
    for size in (240, 135), (20, 25), None:
        layout = Layout(backdrop=size and Backdrop("0" * 64, (100, 50), size))
        table.play(GAME_MASTER, lambda game, layout=layout: (lay_out(game, layout), run_agenda(game)))
        at = drawn(table)
        assert len(set(at.values())) == 14 and at["Ann"][0] < at["Orc"][0]
        if size:
            assert all(0 < x - 100 < size[0] and 0 < y - 50 < size[1] for x, y in at.values())
    assert at == sketched


def test_a_plug_in_has_tokens_too():
    assert len(set(drawn(duel({"name": "Ann"}, {"name": "Orc"})).values())) == 2


def test_foes_on_one_spot_stand_rank_to_rank_and_the_rest_at_their_distance():
    table = skirmish("lost-songs", "add Rat side Orcs", "add Imp side Orcs position 9")
    assert drawn(table) == {"Ann": (0, 0), "Orc": (1, 0), "Rat": (1, -1), "Imp": (9, 0)}
    table.command("remove Orc")
    assert drawn(table) == {"Ann": (0, 0), "Rat": (1, -1), "Imp": (9, 0)}


def test_a_crowd_is_not_drawn_through_a_wall():
    table = crypt("demon-lord", "add Rat side Orcs count 9 position -9.5,5.5")
    assert [at for at in drawn(table).values() if at[0] < -10 or at[1] > 6] == []
    assert overlaps(table) == []


@pytest.mark.parametrize("game", GAMES)
def test_a_hidden_fighter_leaves_no_gap(game):
    haunted = skirmish(
        game, "add Shade side Orcs hidden count 3", "add Imp side Imps hidden", "add Rat side Orcs"
    )
    assert drawn(haunted) == drawn(skirmish(game, "add Rat side Orcs"))
    assert overlaps(haunted) == []


def test_a_table_that_was_stored_without_spots_is_drawn_the_same():
    table = skirmish("demon-lord", "add Rat side Orcs count 3")
    before = drawn(table)
    del table.state[SPOT.name]
    assert drawn(table) == before


@pytest.mark.parametrize(("typed", "redrawn"), [("harm Orc 1", []), ("place Orc 4", ["Orc"])])
def test_a_token_is_drawn_again_only_for_what_it_shows(typed, redrawn):
    table = skirmish("demon-lord", "add Rat side Orcs count 3")
    Projection(cache := ViewCache(table.ruleset, table.state), GAME_MASTER)
    table.command(typed)
    stale = [key for key in cache.after(table.state).stale if key.startswith(("token", "field"))]
    assert stale == [f"token/{table.id_of(name)}" for name in redrawn]


def arrows(table, viewer):
    found = tokens(table.view(viewer)).items()
    return {
        name: [(table.truth.name(a.to), a.sealed) for a in token.arrows]
        for name, token in found
        if token.arrows
    }


def test_a_sealed_arrow_is_its_makers_alone_until_the_reveal():
    table = skirmish("classic", "start")
    ann = table.sit("Ann")
    table.answer("Ann", "attack Orc")
    assert arrows(table, ann) == {"Ann": [("Orc", True)]}
    assert arrows(table, GAME_MASTER) == arrows(table, ONLOOKER) == {}
    table.answer("Orc", "attack Ann")
    assert arrows(table, ONLOOKER) == {"Ann": [("Orc", False)], "Orc": [("Ann", False)]}
    table.answer("Ann", "pass")
    assert list(arrows(table, ann)) == ["Orc"]
    table.answer("Orc", "pass")
    assert arrows(table, ONLOOKER) == {}


def test_a_sealed_move_is_a_ghost_for_its_maker_alone():
    table = skirmish("lost-songs", "options declare sealed", "place Orc 9", "start")
    ann, before = table.sit("Ann"), tokens(table.view(ONLOOKER))
    die = table.view(ann)[f"card/{table.id_of('Ann')}"].dice[0].face
    table.answer("Ann", f"go {die} to 0,1")
    assert tokens(table.view(ann))["Ann"].ghost == ((0, 0), (0, 1))
    assert tokens(table.view(ONLOOKER)) == tokens(table.view(GAME_MASTER)) == before


def test_a_group_declares_for_each_of_its_tokens():
    table = OfflineTable(built_in("goblins"), SeededRandomSource(1))
    table.command("options declare sealed")
    table.command("start")
    while not any(sealed for each in arrows(table, GAME_MASTER).values() for _, sealed in each):
        table.let_bot_answer(
            *next(each for each in table.due() if "Goblin" in table.truth.name(each[1].question.actor))
        )
    assert len(arrows(table, GAME_MASTER)) > 1
    assert arrows(table, ONLOOKER) == {}


def test_in_a_game_with_turns_the_latest_deed_has_the_arrow():
    table, seen = skirmish("demon-lord", "start"), set()
    while table.truth.fighting and len(seen) < 3:
        seen.add(tuple(arrows(table, ONLOOKER)))
        table.let_bot_answer(*table.due()[0])
    assert seen == {(), ("Ann",), ("Orc",)}
