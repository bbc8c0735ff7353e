"""Corners in which a hidden fighter could show, and which random twins seldom reach."""

import pytest

from affray_protocol.prompts import Answer
from affray_server.commands import moves
from affray_server.content.scenarios import built_in
from affray_server.engine.audiences import ONLOOKER
from affray_server.engine.plugins import rulesets
from affray_server.engine.random_source import SeededRandomSource
from affray_server.offline.table import GAME_MASTER, OfflineTable


def rule(table, action, **values):
    table.play(GAME_MASTER, moves.run_command(Answer(action, values)))


def public(table):
    return table.view(ONLOOKER), table.log(ONLOOKER)


@pytest.mark.parametrize("ruleset", rulesets(), ids=lambda each: each.id)
def test_harm_to_a_hidden_fighter_never_ends_the_fight(ruleset):
    table = OfflineTable(built_in(next(iter(ruleset.scenarios())), ruleset.id), SeededRandomSource(1))
    table.command("start")
    cast = [each for each in table.truth.combatants() if not each.hidden]
    foes = [each for each in cast if each.side != cast[0].side]
    rule(table, "add", name="Straggler", side=foes[0].side)
    rule(table, "harm", who=tuple(each.id for each in foes), amount=10_000)
    table.command("hide Straggler")
    assert table.truth.fighting
    before = public(table)
    for ruling in ("harm Straggler 1", "heal Straggler 1", "harm Straggler 10000"):
        table.command(ruling)
        assert public(table) == before


def test_a_hidden_fighter_shares_its_dice_with_nobody():
    """Or undoing its roll would put "rolled again" on the other's next."""
    table = OfflineTable(built_in("duel"), SeededRandomSource(1))
    for ruling in ("add Ghoul hidden count 2", "reveal Ghoul A", "add Ghoul hidden", "hide Hugin"):
        table.command(ruling)
    rule(table, "edit", who=table.id_of("Hugin"), name="Shadow")
    table.command("add Hugin")
    streams = [each.stream for each in table.truth.combatants()]
    assert len(set(streams)) == len(streams) == 6
