"""Taps and drags fill in the answers that words would give."""

import pytest

from affray_protocol.errors import Refused
from affray_protocol.prompts import Answer
from affray_protocol.requests import Gesture
from affray_protocol.views import Token, pieces
from affray_server.commands import moves, previews
from affray_server.engine.audiences import ONLOOKER
from affray_server.engine.field import open_layout
from tests.support.every_game import GAMES
from tests.support.on_the_field import (
    GATED,
    MOVING_GAMES,
    ROOMS,
    ann,
    begun,
    covered,
    did,
    gesture,
    names,
    orc,
    story,
    where,
)

each_game = pytest.mark.parametrize("game", GAMES)
each_moving_game = pytest.mark.parametrize("game", MOVING_GAMES)


def token(table, name, viewer=ONLOOKER):
    return next(each for each in pieces(table.view(viewer), Token) if each.who == table.id_of(name))


@each_game
def test_a_whole_fight_is_won_by_tapping_the_foe(game):
    table = begun(game, GATED, ann([0, 3]), orc([12, 3]))
    for _ in range(150):
        if not table.truth.fighting:
            break
        reply = gesture(table, "tap", who="Orc")
        assert reply.text and (reply.answer or game == "demon-lord"), reply
        did(table, reply.answer or "end")
    assert "Victory for Party." in story(table)


@each_game
def test_a_second_tap_changes_the_target(game):
    table = begun(game, None, ann([0, 0]), orc([1, 0]), orc([0, 1], "Imp"))
    first = gesture(table, "tap", who="Orc")
    second = gesture(table, "tap", who="Imp", draft=first.answer)
    assert [names(table, each.marks.targets) for each in (first, second)] == [["Orc"], ["Imp"]]
    assert first.answer.action == second.answer.action


@each_game
def test_a_tap_on_the_ground_or_a_friend_asks_for_more(game):
    table = begun(game, None, ann([0, 0]), ann([0, 1], name="Bo"), orc([1, 0]))
    for reply in (gesture(table, "tap", (7, 7)), gesture(table, "tap", who="Bo")):
        assert reply.answer is None and reply.text


@each_moving_game
def test_a_drag_gives_the_path_and_the_reach_and_moves_there(game):
    table = begun(game, GATED, ann([4, 8]), orc([-9, 0]))
    held = gesture(table, "drag", (4, 8), who="Ann")
    assert held.answer is None and held.marks.reach
    reply = gesture(table, "drag", (6, 8.5))
    assert reply.marks.reach and len(reply.marks.path) > 2 and reply.marks.path[-1] == (6, 8.5)
    assert where(did(table, reply.answer)) == (6, 8.5)


def test_a_drag_shows_the_free_attacks_and_keeps_a_retreat_that_was_picked():
    table = begun("demon-lord", None, ann(0), orc(1))
    assert names(table, gesture(table, "drag", (-4, 1)).marks.threats) == ["Orc"]
    safe = gesture(table, "drag", (-4, 1), draft=Answer("retreat"))
    assert (safe.answer.action, safe.marks.threats) == ("retreat", ())


def test_in_lost_songs_a_drag_and_a_tap_share_the_dice():
    table = begun("lost-songs", None, ann(0, combat_dice=7), orc([2, 1]))
    drag = gesture(table, "drag", (2, 0))
    both = gesture(table, "tap", who="Orc", draft=drag.answer)
    assert {"go", "attack", "damage"} <= {each.slot for each in both.answer.placed("dice")}
    assert "move" not in {each.slot for each in both.answer.placed("dice")} and both.marks.path[-1] == (2, 0)


def test_in_lost_songs_a_tap_on_a_foe_far_from_the_spot_gives_up_the_spot():
    table = begun("lost-songs", None, ann(0, combat_dice=7), orc(-2))
    tap = gesture(table, "tap", who="Orc", draft=gesture(table, "drag", (2, 0)).answer)
    assert tap.marks.path == ((0, 0), (-1, 0))


@each_moving_game
def test_a_tap_on_a_door_opens_it_from_beside_it(game):
    assert gesture(begun(game, GATED, ann([0, 0]), orc([9, 0])), "tap", (5, 0)).answer is None
    table = begun(game, GATED, ann([4, 0]), orc([9, 0]))
    assert open_layout(did(table, gesture(table, "tap", (5, 0.2)).answer).truth).doors[0].open


@each_game
def test_a_gesture_learns_nothing_of_what_is_covered(game):
    more = covered(ROOMS) | {"walls": [*ROOMS["walls"], [[11, 12], [19, 12]]]}
    cast = ann([15.5, 9]), orc([2, 2], "Imp")
    tables = begun(game, covered(ROOMS), *cast), begun(game, more, *cast, orc([15.5, 11]))
    hidden = tables[1].id_of("Orc")
    replies = []
    for table in tables:
        player = table.sit("Ann")
        asks = [Gesture(table.prompt_of("Ann")[0], does, (15.5, 14), hidden) for does in ("tap", "drag")]
        replies.append([previews.gesture(table.truth.sight(player), ask) for ask in asks])
    assert replies[0] == replies[1]


@pytest.mark.parametrize("at", [(float("nan"), 0), (float("inf"), 0), (0, 1e9)])
def test_a_gesture_off_the_plane_is_refused(at):
    with pytest.raises(Refused, match="is a point"):
        gesture(begun("demon-lord", None, ann(0), orc(1)), "drag", at)


@each_game
def test_a_deed_or_a_declaration_is_drawn_as_an_arrow(game):
    table = begun(game, None, ann([0, 0]), orc([1, 0]))
    player = table.sit("Ann")
    table.play(
        player, moves.answer_prompt(table.prompt_of("Ann")[0], gesture(table, "tap", who="Orc").answer)
    )
    changes = (change for event in table.entries[-1].events for change in event.changes)
    drawn = [arrow for c in changes if c.kind == "drawing" and c.fact for arrow in c.fact.value.arrows]
    assert table.id_of("Orc") in [arrow.to for arrow in (*drawn, *token(table, "Ann", player).arrows)]
