import pytest

from affray_protocol.errors import Refused
from affray_server.engine.audiences import ONLOOKER
from affray_server.kit import effects
from affray_server.offline.table import GAME_MASTER
from tests.support.rehearsing import table_for, told


def duel(*commands):
    table = table_for("duel")
    for typed in ("options declare sealed", "start", *commands):
        table.command(typed)
    return table


def names(table, viewer=GAME_MASTER):
    return [effect.name for effect in effects.on(table.truth.sight(viewer), table.id_of("Hugin"))]


def test_a_timed_modifier_is_applied_once_and_removed_once_across_a_reload():
    table = duel("effect Hugin blessed adjusts attack by 3 rounds 2", "force")
    table.reload()
    assert (names(table), table.sheet("Hugin").attack) == (["blessed"], 15)
    table.command("force")
    assert (names(table), table.sheet("Hugin").attack) == ([], 12)


def test_the_same_effect_never_stacks():
    table = duel("effect Hugin blessed adjusts attack by 3", "effect Hugin Blessed adjusts attack by 1")
    assert (names(table), table.sheet("Hugin").attack) == (["Blessed"], 13)
    table.command("lift Hugin")
    assert (names(table), table.sheet("Hugin").attack) == ([], 12)


def test_an_effect_ends_with_the_fight_unless_it_lasts_until_lifted():
    table = duel(
        "effect Hugin muddy", "effect Hugin cursed until lifted", "effect Hugin slow rounds 9", "end"
    )
    assert names(table) == ["cursed"]


def test_an_effect_that_waits_for_the_turn_of_somebody_who_is_gone_still_ends():
    table = duel("add Orc side Wolves", "effect Hugin marked whose Orc", "remove Orc", "force")
    assert names(table) == []


def test_a_secret_effect_is_the_gms_alone():
    table = duel("effect Hugin poisoned secret")
    assert (names(table), names(table, ONLOOKER)) == (["poisoned"], [])
    assert "poisoned" not in repr((table.view(ONLOOKER), table.log(ONLOOKER)))
    with pytest.raises(Refused, match="would show"):
        table.command("effect Hugin weak adjusts attack by -1 secret")


def test_the_log_tells_when_an_effect_begins_and_when_it_runs_out():
    table = duel("effect Hugin mud rounds 2", "force", "force")
    assert [line for line in told(table, GAME_MASTER) if "mud" in line] == [
        "Hugin is under the effect “mud” for 2 rounds.",
        "Hugin is no longer under the effect “mud”.",
    ]


def test_effects_end_with_the_fight_without_a_line():
    table = duel("effect Hugin muddy", "effect Snöri dusty", "harm Hugin 99")
    assert names(table) == []
    assert told(table, GAME_MASTER)[-1].startswith("Victory for")


@pytest.mark.parametrize("length", ["rounds 6", "until turn-start", "until turn-end"])
def test_a_rest_ends_what_is_counted_in_rounds_or_turns(length):
    timed = f"effect Hugin blessed adjusts attack by 3 {length}"
    table = duel("end", timed, "effect Hugin cursed until lifted", "effect Hugin ready", "rest Hugin")
    assert (names(table), table.sheet("Hugin").attack) == (["cursed", "ready"], 12)


def test_the_gm_sets_the_base_value_and_an_effect_stays_on_top_of_it():
    table = table_for("toll-bridge")
    name = table.truth.combatants()[0].name
    table.command(f"set {name} armor_class 6")
    table.command(f"effect {name} Shield adjusts armor_class by -2")
    assert table.sheet(name).armor_class == 4
    assert table.state[table.ruleset.sheet.name][table.id_of(name)].value.armor_class == 6
    table.command(f"set {name} armor_class 3")
    table.command(f"harm {name} 1")
    table.command(f"edit {name} hit_points 30")
    table.reload()
    assert table.sheet(name).armor_class == 1
    table.command(f"lift {name} Shield")
    assert table.sheet(name).armor_class == 3
