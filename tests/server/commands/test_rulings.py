"""The GM's damage, healing, rests and modifiers do what the log says, in every game."""

import pytest
from msgspec.structs import replace

from affray_protocol.codec import decode_from_server, encode
from affray_protocol.errors import Refused
from affray_protocol.messages import Reply
from affray_protocol.prompts import Answer
from affray_protocol.requests import Preview, Previewed
from affray_server.commands import previews
from affray_server.commands.menu import commands_of
from affray_server.engine import WarningLine
from affray_server.engine.audiences import ONLOOKER
from affray_server.engine.prompts import PROMPT
from affray_server.engine.sheet_fields import sheet_fields
from affray_server.offline.table import GAME_MASTER
from tests.support.every_game import GAMES, NUMBER, skirmish
from tests.support.rehearsing import told

every_game = pytest.mark.parametrize("game", GAMES)
with_death = pytest.mark.parametrize("game", [game for game in GAMES if game != "songs-of-loss"])


def health(table, name):
    meter = table.truth.portrait(table.id_of(name)).meters[0]
    return meter.value, meter.max


@with_death
@pytest.mark.parametrize("ruling", ["rest Ann", "harm Ann 3"])
def test_the_dead_neither_rest_nor_suffer(game, ruling):
    table = skirmish(game, "harm Ann 999")
    before = table.sheet("Ann"), told(table, ONLOOKER)
    table.command(ruling)
    assert (table.sheet("Ann"), told(table, ONLOOKER)) == before
    assert told(table, GAME_MASTER)[-1].startswith("Ann is beyond")


@pytest.mark.parametrize("game", ["lost-songs", "demon-lord"])
def test_where_healing_raises_nobody_the_dead_are_not_healed_until_the_gm_raises_them(game):
    table = skirmish(game, "harm Ann 999")
    before = table.sheet("Ann"), told(table, ONLOOKER)
    table.command("heal Ann 9999")
    assert (table.sheet("Ann"), told(table, ONLOOKER)) == before


@every_game
def test_who_is_put_back_in_the_fight_stays_up(game):
    table = skirmish(game, "harm Ann 999", "set Ann status fighting")
    assert (table.sheet("Ann").status, health(table, "Ann")[0]) == ("fighting", 1)


@every_game
def test_the_log_gives_the_healing_that_took_place(game):
    table = skirmish(game, "harm Ann 2", "heal Ann 5", "heal Ann 5")
    assert [line for line in told(table, ONLOOKER) if "heals" in line] == ["The GM heals Ann by 2."]


@every_game
def test_no_effect_adjusts_what_play_changes(game):
    table = skirmish(game)
    effect = next(action for action in table.menu(GAME_MASTER) if action.id == "effect")
    offered = {option.id for field in effect.fields if field.id == "adjusts" for option in field.options}
    running = {name for name, field in sheet_fields(table.ruleset.sheet.shape).items() if field.running}
    assert offered & {*running, "position", "fortune"} <= {"boons", "ongoing_damage"}


def test_a_curse_on_hit_points_neither_overfills_the_meter_nor_raises_the_dead_as_it_ends():
    table = skirmish("classic")
    with pytest.raises(Refused, match="to -2, and the least is 1"):
        table.command("effect Ann curse adjusts hit_points by -10")
    for typed in ("effect Ann ward adjusts hit_points by 9", "effect Ann curse adjusts hit_points by -10"):
        table.command(typed)
    for typed in ("lift Ann ward", "lift Ann curse"):
        table.command(typed)
    assert (table.sheet("Ann").status, health(table, "Ann")) == ("dead", (8, 8))


def test_a_penalty_stops_at_0_and_gives_the_base_value_back():
    table = skirmish("demon-lord")
    for typed in (
        "set Ann speed 10",
        "effect Ann haste adjusts speed by 5",
        "effect Ann mud adjusts speed by -15",
    ):
        table.command(typed)
    speeds = []
    for typed in ("lift Ann haste", "harm Ann 1", "set Ann speed 12", "lift Ann mud"):
        table.command(typed)
        speeds.append(table.sheet("Ann").speed)
    assert speeds == [0, 0, 0, 12]


def test_no_open_effect_waits_for_a_hidden_fighters_turn():
    with pytest.raises(Refused, match="give it away"):
        skirmish("classic", "add Ghoul hidden", "effect Ann marked whose Ghoul")


def test_an_effects_rounds_are_never_ignored():
    with pytest.raises(Refused, match="does not count rounds"):
        skirmish("classic", "effect Ann marked until lifted rounds 3")


@pytest.mark.parametrize("game", ["lost-songs", "be67"])
@pytest.mark.parametrize("ruling", ["remove Bo", "undo"])
def test_a_player_whose_character_is_gone_can_make_another(game, ruling):
    table = skirmish(game, "add Bo")
    player = table.sit("Pat")
    for typed in ("hand Bo Pat", ruling):
        table.command(typed)
    table.command("make Cy", player)
    assert [asked.question.actor for asked in table.truth.all(PROMPT).values()] == [f"seat:{player.seat}"]


def test_in_lost_songs_damage_to_the_fallen_goes_on_costing_grit():
    table = skirmish("lost-songs", "harm Ann 22", "harm Ann 3")
    assert table.sheet("Ann").grit == 16 - 2 - 3
    table.command("harm Ann 11")
    assert table.sheet("Ann").status == "dead"


@pytest.mark.parametrize("ruling", ["drain Ann grit 1", "check Ann grit 20"])
def test_in_lost_songs_nothing_more_is_asked_of_the_dead(ruling):
    with pytest.raises(Refused):
        skirmish("lost-songs", "harm Ann 999", ruling)


def test_in_songs_of_loss_the_fallen_get_their_weapons_back_too():
    table = skirmish("songs-of-loss", "start", "set Ann dropped sabre", "harm Ann 99", "heal Ann 5")
    assert table.sheet("Ann").dropped == ()


@pytest.mark.parametrize("game", GAMES)
def test_everybody_rests_once_but_fallen_monsters_stay_down(game):
    table = skirmish(game, "add Wolf", "harm Ann and Wolf 1", "harm Orc 10000")
    table.command("rest everybody and Ann")
    assert [line.text for line in table.log(GAME_MASTER) if "rest" in line.text] == [
        "Ann rests.",
        "Wolf rests.",
    ]
    assert table.truth.portrait(table.id_of("Orc")).out


@every_game
def test_editing_a_figure_that_fells_nobody_does_not_end_a_fight_before_its_round_does(game):
    table = skirmish(game, "start")
    gone = table.truth.ruleset.sheet.put(table.id_of("Orc"), replace(table.sheet("Orc"), status="fled"))
    table.play(GAME_MASTER, lambda rules: rules.record("fled in mid-round", gone))
    table.command(f"set Orc {NUMBER[game]} {getattr(table.sheet('Orc'), NUMBER[game]) + 1}")
    assert table.truth.fighting


def test_a_commands_preview_lists_its_warnings_and_can_be_sent(monkeypatch):
    table = skirmish("classic")
    warned = Previewed(("Ann rests.", WarningLine("Wolves are near.")))
    monkeypatch.setattr(type(commands_of(table.truth.ruleset)["start"]), "preview", lambda *_: warned)
    found = previews.preview(table.truth.sight(GAME_MASTER), Preview(Answer("start")))
    assert decode_from_server(encode(Reply("1", found))).body.warnings == ("Wolves are near.",)
