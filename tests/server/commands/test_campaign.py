"""Prepared encounters, the library, sheets as files, and the recap."""

import pytest
from msgspec.structs import replace

from affray_protocol.errors import Refused
from affray_protocol.prompts import Answer
from affray_protocol.requests import Preview
from affray_server import textfiles
from affray_server.commands import library, moves, previews
from affray_server.content.scenario_writer import write_scenario
from affray_server.content.scenarios import RosterEntry, built_in, empty_scenario, read_scenario
from affray_server.engine.audiences import ONLOOKER
from affray_server.engine.plugins import rulesets
from affray_server.engine.random_source import SeededRandomSource
from affray_server.offline.recording import RecordingTable
from affray_server.offline.table import GAME_MASTER, OfflineTable
from tests.support.evening import let_bots_answer
from tests.support.rehearsing import table_for, told

SCENARIOS = [(game.id, name) for game in rulesets() for name in game.scenarios()]


def send(table, action, by=GAME_MASTER, **values):
    table.play(by, moves.run_command(Answer(action, values)))


def download(table, by=GAME_MASTER, **values):
    (panel,) = previews.preview(table.truth.sight(by), Preview(Answer("download", values))).panels
    return panel.downloads[0]


def cast(table):
    truth = table.truth
    return [(c.name, c.side, c.hidden, truth.need(table.ruleset.sheet, c.id)) for c in truth.combatants()]


def names(table):
    return [each.name for each in table.truth.combatants()]


@pytest.mark.parametrize(("ruleset", "scenario"), SCENARIOS)
def test_a_played_table_reads_back_exactly_and_can_be_prepared(ruleset, scenario):
    table = OfflineTable(built_in(scenario, ruleset), SeededRandomSource(3))
    table.command("start")
    let_bots_answer(table, 25)
    text = download(table).text
    assert read_scenario(text).options == table.truth.options
    empty = OfflineTable(empty_scenario(table.ruleset), SeededRandomSource(4))
    send(empty, "upload", file=text)
    assert cast(empty) == cast(table)

    last = table.truth.combatants()[-1]
    send(table, "keep", who=(last.id,))
    send(table, "prepare", name="Again", copy=(last.id,), scenario=scenario)
    for typed in (f'call "{last.breed}"', "bring again"):
        before = len(names(table))
        table.command(typed)
        assert len(names(table)) > before


@pytest.mark.parametrize(
    "name", ["Snöri's <axe>", 'a "b" \\ c', "no\xa0break\ufeff\x7f\x1b[0m", "🐺 # [[x]]"]
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_any_name_survives_a_file(name, encoding):
    ruleset = built_in("duel").ruleset
    combatants = [(RosterEntry(name, name, hidden=True), replace(ruleset.example, scars=(name, "a, b")))]
    saved = write_scenario(ruleset, combatants, name).replace("\n", "\r\n").encode(encoding)
    scenario = read_scenario(textfiles.decode(saved).text)
    assert (scenario.title, scenario.combatants) == (name, combatants)


def test_preparation_shows_to_nobody_but_the_gm():
    table, twin = (table_for("duel", table=RecordingTable) for _ in range(2))
    for each in (table, twin):
        each.sit("Hugin")
        each.watch_everybody()
    for typed in (
        "prepare Toll scenario brawl",
        "keep Snöri",
        "bring Toll hidden",
        "call Snöri 2 hidden",
        "forget Toll",
    ):
        table.command(typed)
    assert names(table) == ["Hugin", "Snöri", "Hrolf", "Ketil", "Asa", "Snöri A", "Snöri B"]
    for name, watcher in table.watchers.items():
        assert (watcher.sent == twin.watchers[name].sent) == (name != GAME_MASTER.seat)


def test_the_library_gives_fresh_creatures_and_outlasts_an_undo():
    table = table_for("brawl")
    table.command("harm Ketil 5")
    table.command("keep Ketil")
    table.command("undo")
    table.command("call Ketil 2 side Bandits")
    assert [(name, side, sheet.health_lost) for name, side, _, sheet in cast(table)[-2:]] == [
        ("Ketil 2", "Bandits", 0),
        ("Ketil 3", "Bandits", 0),
    ]


def test_a_full_library_refuses_more_but_takes_a_replacement(monkeypatch):
    monkeypatch.setattr(library, "MAX_LIBRARY_ENTRIES", 1)
    table = table_for("brawl")
    table.command("keep Ketil")
    table.command("set Ketil attack 1")
    table.command("keep Ketil replace")
    with pytest.raises(Refused, match="Remove some with"):
        table.command("keep Asa")


def test_clearing_up_takes_only_fallen_monsters():
    table = table_for("brawl")
    for name in ("Orm", "Ketil"):
        table.command(f"set {name} status dead")
    table.command("clear")
    assert names(table) == ["Gudrun", "Orm", "Ylva", "Hrolf", "Asa"]


def test_a_player_takes_only_their_own_sheet_to_another_table():
    old, new = table_for("brawl"), table_for("duel")
    orm = old.sit("Orm")
    old.command("harm Orm 3")
    with pytest.raises(Refused, match="not one of the choices"):
        download(old, orm, who=(old.id_of("Hrolf"),))
    file = download(old, orm)
    assert file.name == "orm.toml"

    ann = new.sit("Ann")
    with pytest.raises(Refused, match="one character, and this file has 6"):
        send(new, "upload", ann, file=download(old).text)
    send(new, "upload", ann, file=file.text)
    assert new.sheet("Orm") == old.sheet("Orm")
    assert new.view(new.truth.viewer_at(ann.seat))["you"].controls == (new.id_of("Orm"),)


@pytest.mark.parametrize(
    ("file", "cause"),
    [
        ("[[combatants]", "neither TOML nor JSON"),
        ('title = "x"', "no combatant"),
        ('ruleset = "chess"', "not installed"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(file, cause):
    with pytest.raises(Refused, match=cause):
        send(table_for("duel"), "prepare", name="Next", file=file)


def test_a_late_joiner_gets_a_private_recap_of_what_they_may_see():
    table = table_for("duel")
    table.command("add Ghoul side Undead hidden")
    table.command("start")
    table.command("harm Snöri 14")
    recap = told(table, table.sit("Hugin"))[-4:]
    assert recap[0] == "So far: fight 1 is in round 1."
    assert recap[1].startswith("Ravens: Hugin")
    assert recap[2].startswith("Wolves: Snöri (seriously wounded")
    assert recap[3].startswith("Waiting for ")
    assert not set(recap) & {*told(table, ONLOOKER), *told(table, GAME_MASTER)}
