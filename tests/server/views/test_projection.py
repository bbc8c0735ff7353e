"""What is rendered is reused for as long as the facts that it read stand, and no longer."""

import pytest

from affray_server.commands import moves
from affray_server.commands.combatants import Edit
from affray_server.commands.rulings import Harm
from affray_server.content.scenarios import built_in
from affray_server.engine.random_source import SeededRandomSource
from affray_server.offline.recording import SPECTATOR, RecordingTable
from affray_server.offline.table import GAME_MASTER
from affray_server.rulesets.lost_songs.declaring import Declare
from affray_server.views.projection import Projection, RenderPass


def calls_of(monkeypatch, owner, name):
    real, calls = getattr(owner, name), []

    def counted(self, sight):
        calls.append(self)
        return real(self, sight)

    monkeypatch.setattr(owner, name, counted)
    return calls


@pytest.fixture
def table():
    table = RecordingTable(built_in("goblins", "lost-songs"), SeededRandomSource(1))
    table.sit("Dagmar")
    table.watch_everybody()
    table.command("start")
    return table


def test_one_offer_serves_the_player_the_gm_and_the_check(table, monkeypatch):
    offers = calls_of(monkeypatch, Declare, "offer")
    table.answer("Goblin 1", "assign")
    id, asked = table.prompt_of("Dagmar")
    player = table.answerer(asked)
    assert f"prompt/{id}" in table.watchers[GAME_MASTER.seat].view.keys() & table.watchers[player.seat].view
    game = table.game(player)
    game.reuse(table.watchers[player.seat].projection.offers())
    moves.decide(game, moves.answer_prompt(id, table.watchers[player.seat].view[f"prompt/{id}"].default))
    assert offers.count(asked.question) == 1


def test_a_form_is_kept_when_another_of_its_menu_changes(table, monkeypatch):
    table.command("harm Dagmar 1")
    before = table.state
    table.command("harm Dagmar 1")
    projection = Projection(table.ruleset, before, GAME_MASTER)
    forms = calls_of(monkeypatch, Edit, "fields")
    projection.advance(RenderPass(table.ruleset, before, table.state))
    assert not forms
    assert projection.view == table.view(GAME_MASTER)


@pytest.mark.parametrize("typed", ["hide Goblin 2", "remove Goblin 2", "harm Goblin 2 99", "bench Eirik"])
def test_every_view_follows_a_change_and_its_undoing(table, typed):
    table.answer("Goblin 1", "assign")
    for each in (typed, "undo"):
        table.command(each)
        for watcher in table.watchers.values():
            assert watcher.view == table.view(watcher.viewer)
    assert f"card/{table.id_of('Goblin 2')}" in table.watchers[SPECTATOR].view


def test_a_form_that_failed_comes_back_when_what_it_read_changes(table, monkeypatch):
    fighting = table.state
    table.command("end")
    monkeypatch.setattr(Harm, "barred", lambda self, sight: 1 / (not sight.fighting) and "")
    monkeypatch.setattr("affray_server.views.presenters.groups_of", lambda _: {"Rulings": [Harm()]})
    monkeypatch.setattr("affray_server.views.projection.groups_of", lambda _: {"Rulings": [Harm()]})
    projection = Projection(table.ruleset, fighting, GAME_MASTER)
    assert "failed" in projection.view["menu/Rulings"].title
    projection.advance(RenderPass(table.ruleset, fighting, table.state))
    assert [action.id for action in projection.view["menu/Rulings"].actions] == ["harm"]
