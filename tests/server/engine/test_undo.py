from random import Random

import msgspec
import pytest

from affray_protocol.errors import Refused
from affray_protocol.prompts import Answer
from affray_protocol.requests import Preview
from affray_server.commands import previews
from affray_server.content.scenarios import built_in
from affray_server.engine import WarningLine
from affray_server.engine.audiences import ONLOOKER
from affray_server.engine.declarations import LOCKED, SEAL
from affray_server.engine.facts import game_facts
from affray_server.engine.plugins import rulesets
from affray_server.engine.prompts import PROMPT
from affray_server.engine.random_source import SeededRandomSource
from affray_server.offline.table import GAME_MASTER, OfflineTable
from tests.support.every_game import skirmish
from tests.support.fair import audited, export_of, fair_table
from tests.support.rehearsing import table_for, told


def facts(table):
    """Reopened prompts get new ids, so they are compared by their first."""
    prompts = {asked.origin: asked for asked in table.truth.all(PROMPT).values()}
    return {**game_facts(table.state), PROMPT.name: prompts}


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("ruleset", rulesets(), ids=lambda ruleset: ruleset.id)
def test_undoing_k_steps_gives_exactly_the_earlier_game_facts_and_redo_the_later(ruleset, seed):
    rng = Random(seed)
    table = OfflineTable(
        built_in(rng.choice(list(ruleset.scenarios())), ruleset.id), SeededRandomSource(seed)
    )
    trail = [facts(table)]
    table.command("start")
    for _ in range(4):
        trail.append(facts(table))
        for _ in range(rng.randint(1, 25)):
            if table.truth.fighting:
                table.let_bot_answer(*table.due()[0])
                trail.append(facts(table))
        steps = rng.randint(1, len(trail) - 2)
        table.command(f"undo {steps}")
        assert facts(table) == trail[-1 - steps]
        redone = rng.randint(0, steps)
        for step in range(redone):
            table.command("redo")
            assert facts(table) == trail[step - steps]
        del trail[len(trail) - 1 - steps + redone :]


def test_the_dead_rise_when_the_gm_undoes_far_enough():
    table = table_for("brawl")
    table.command("start")
    before = facts(table)
    table.command("harm Orm 99")
    assert table.sheet("Orm").status == "dead"
    table.command("accept")
    table.command("undo 2")
    assert facts(table) == before


def test_a_reopened_prompt_has_a_new_id_and_one_that_stayed_open_keeps_its_own():
    table = table_for("duel")
    table.command("start")
    first = set(table.truth.all(PROMPT))
    table.command("harm Hugin 1")
    table.command("undo")
    assert set(table.truth.all(PROMPT)) == first
    table.command("force")
    table.command("force")
    table.command("undo 2")
    assert set(table.truth.all(PROMPT)).isdisjoint(first)


def test_seats_stay_outside_undo_and_there_is_an_end_to_it():
    table = table_for("duel")
    table.command("start")
    table.sit("Hugin")
    table.command("undo 50")
    assert not table.truth.fighting
    assert table.view(ONLOOKER)[f"card/{table.id_of('Hugin')}"].player == "Hugin"
    with pytest.raises(Refused, match="nothing to undo"):
        table.command("undo")


def test_dice_that_are_rolled_again_are_new_ones_and_marked():
    table = table_for("duel")
    table.command("start")
    first = table.entries[-1].rolls
    table.command("undo")
    table.command("start")
    assert set(first).isdisjoint(table.entries[-1].rolls)
    rolls = [text for text in told(table, ONLOOKER) if " rolls " in text]
    assert [text.endswith("(rolled again)") for text in rolls] == [False, False, True, True]


def test_only_those_who_saw_the_undone_part_are_told():
    table = table_for("duel")
    player = table.sit("Hugin")
    table.command("harm Hugin 2")
    table.command("add Ghoul hidden")
    before = told(table, player), told(table, ONLOOKER)
    table.command("undo")
    table.command("redo")
    assert (told(table, player), told(table, ONLOOKER)) == before
    table.command("undo 2")
    assert told(table, player)[-1] == "The GM takes play back to before: The GM deals 2 damage to Hugin."


def test_only_a_warning_line_is_sent_as_a_warning(monkeypatch):
    table = table_for("duel")
    table.command("start")
    lines = ["Warning Bell is hit.", WarningLine("Ann is in the blast.")]
    monkeypatch.setattr(type(table.prompt_of("Hugin")[1].question), "preview", lambda *_: lines)
    sent = msgspec.to_builtins(table.preview("Hugin", "pass"))
    assert (sent["lines"], sent["warnings"]) == (tuple(lines), ("Ann is in the blast.",))


def test_the_gm_is_warned_when_a_secret_has_been_revealed():
    def warned(steps):
        preview = previews.preview(table.truth.sight(GAME_MASTER), Preview(Answer("undo", {"steps": steps})))
        assert preview.warnings == preview.lines[1:]
        return bool(preview.warnings)

    table = table_for("duel")
    table.command("start")
    assert not warned(1)
    table.command("force")
    table.command("harm Hugin 1")
    assert (warned(1), warned(2)) == (False, True)


def test_a_new_step_ends_what_could_be_redone():
    table = table_for("duel")
    for typed in ("harm Hugin 1", "undo", "harm Hugin 2"):
        table.command(typed)
    with pytest.raises(Refused, match="nothing to redo"):
        table.command("redo")


@pytest.mark.parametrize(("who", "warns"), [("Ghoul", True), ("Orc", True), ("Ann", False)])
def test_undo_warns_once_a_player_has_been_handed_a_secret(who, warns):
    table = skirmish("classic")
    table.sit("Bo")
    for typed in ("add Ghoul hidden", f"hand {who} Bo"):
        table.command(typed)
    preview = previews.preview(table.truth.sight(GAME_MASTER), Preview(Answer("undo")))
    assert "Ghoul joins" in preview.lines[0]
    assert bool(preview.warnings) == warns


def test_a_change_of_mind_outlasts_the_undoing_of_another_step():
    table = fair_table()
    table.sit("Hugin")
    for typed in ("options declare sealed", "start"):
        table.command(typed)
    table.answer("Hugin", "pass")
    table.command("harm Snöri 1")
    table.let_bot_answer(*table.prompt_of("Hugin"))
    latest = table.truth.all(LOCKED), table.truth.all(SEAL)
    assert latest[0][table.id_of("Hugin")].answer.action == "declare"
    for typed in ("undo", "redo", "undo"):
        table.command(typed)
        assert (table.truth.all(LOCKED), table.truth.all(SEAL)) == latest
    table.command("force")
    assert audited(export_of(table)).ok
    table.command("undo 2")
    assert not table.truth.all(LOCKED)
