import pytest

from affray_protocol.errors import Refused
from affray_protocol.views import Card, pieces
from affray_server.content.scenarios import empty_scenario
from affray_server.engine.audiences import ONLOOKER
from affray_server.engine.plugins import rulesets
from affray_server.engine.random_source import SeededRandomSource
from affray_server.engine.roster import MAX_COMBATANTS, add_to_roster
from affray_server.offline.table import GAME_MASTER, OfflineTable
from tests.support.rehearsing import table_for, told


def after(*commands):
    table = table_for("duel")
    for typed in commands:
        table.command(typed)
    return table


def names(table, viewer=ONLOOKER):
    return [each.name for each in table.truth.sight(viewer).combatants()][2:]


def card(table, name, viewer=ONLOOKER):
    return next(each for each in pieces(table.view(viewer), Card) if each.name == name)


def test_labels_stay_unique_and_nobodys_changes():
    table = after("add Goblin count 3", "remove Goblin 2", "add goblin")
    assert names(table) == ["Goblin 1", "Goblin 3", "goblin 4"]


def test_no_gap_in_the_labels_betrays_a_hidden_one():
    table = after("add Goblin hidden", "add Goblin", "add Goblin count 2 hidden", "add Goblin")
    assert names(table) == ["Goblin", "Goblin 2"]
    assert names(table, GAME_MASTER) == ["Goblin A", "Goblin", "Goblin B", "Goblin C", "Goblin 2"]
    table.command("reveal Goblin C")
    assert told(table, ONLOOKER)[-1] == "Goblin 3 appears."


def test_one_that_is_hidden_and_revealed_again_keeps_its_label():
    table = after("add Goblin count 3", "hide Goblin 2")
    assert names(table) == ["Goblin 1", "Goblin 3"]
    table.command("reveal Goblin 2")
    assert names(table) == ["Goblin 1", "Goblin 2", "Goblin 3"]


def test_wounds_carry_over_to_the_next_fight_until_a_rest():
    table = after("start", "harm Hugin and Snöri 3", "heal Snöri 1", "end", "start")
    assert (table.sheet("Hugin").health_lost, table.sheet("Snöri").health_lost) == (3, 2)
    with pytest.raises(Refused, match="during a fight"):
        table.command("rest Hugin")
    table.command("end")
    table.command("rest Hugin")
    assert (table.sheet("Hugin").health_lost, table.sheet("Snöri").health_lost) == (0, 2)


@pytest.mark.parametrize(
    ("shown", "meters"), [("bands", [(None, "wounded")]), ("all", [(12, "wounded")]), ("none", [])]
)
def test_the_gm_chooses_how_much_of_a_monster_shows(shown, meters):
    table = after(
        "add Troll morale 9 health 4 10 6", "harm Troll 8", f"options timer 5 monster_numbers {shown}"
    )
    assert [(each.value, each.state) for each in card(table, "Troll").meters[:1]] == meters
    assert card(table, "Troll", GAME_MASTER).meters[0].value == 12


def test_every_ruling_is_logged_but_a_monsters_figures_only_for_the_gm():
    table = after("add Troll morale 9", "set Hugin health_lost 4", "set Troll attack 77")
    assert "The GM sets Hugin's health lost to 4 (was 0)." in told(table, ONLOOKER)
    assert "The GM sets Troll's attack to 77 (was 10)." in told(table, GAME_MASTER)
    assert "77" not in repr(table.log(ONLOOKER))


def test_editing_changes_only_what_was_given():
    before = after().sheet("Snöri")
    table = after("edit Snöri name Sigrid attack 3")
    assert (table.sheet("Sigrid").attack, table.sheet("Sigrid").health) == (3, before.health)


@pytest.mark.parametrize(
    ("typed", "reason"),
    [
        ("set Hugin attack lots", 'attack is a whole number from -99 to 999, not "lots".'),
        ("set Hugin health 1 2", "health takes 3 values, not 2."),
        ("set Hugin status daed", 'status cannot be "daed". Did you mean "dead"?'),
        (
            f"add Rat count {MAX_COMBATANTS}",
            "A table holds 200 combatants at most, and this one has room for 198 more, not 200.",
        ),
    ],
)
def test_a_bad_ruling_is_refused_with_its_cause(typed, reason):
    with pytest.raises(Refused) as raised:
        after(typed)
    assert str(raised.value) == reason


def test_a_player_takes_one_character_and_never_a_monster():
    table = after("add Troll morale 9")
    ann = table.sit("Ann")
    with pytest.raises(Refused):
        table.command("claim Troll", ann)
    table.command("claim Hugin", ann)
    with pytest.raises(Refused, match="a character already"):
        table.command("claim Snöri", table.truth.viewer_at(ann.seat))
    table.command("hand Snöri Ann")
    assert card(table, "Snöri").player == card(table, "Hugin").player == "Ann"


def test_a_new_monster_does_not_join_the_party_unless_told_to():
    table = after("add Troll morale 9", "add Imp morale 5 side Pit", "add Rat morale 2")
    assert [card(table, name).side for name in ("Troll", "Imp", "Rat")] == ["Foes", "Pit", "Pit"]


def test_a_newcomer_is_never_put_on_a_side_that_only_a_hidden_fighter_has():
    table = after("add Ghoul morale 9 side Lurkers hidden", "add Rat morale 2")
    assert card(table, "Rat").side == "Foes"


@pytest.mark.parametrize("ruleset", rulesets(), ids=lambda ruleset: ruleset.id)
def test_what_the_gm_adds_is_a_monster_whose_numbers_are_secret(ruleset):
    table = OfflineTable(empty_scenario(ruleset), SeededRandomSource(1))
    table.command("add Orc count 5 side Orcs")
    assert table.truth.sight(ONLOOKER).all(ruleset.sheet) == {}
    assert {card.npc for card in pieces(table.view(ONLOOKER), Card)} == {True}
    assert table.log(ONLOOKER)[-1].text in ("Orc 1 to Orc 5 join Orcs.", "Orc joins Orcs.")  # or as one unit


@pytest.mark.parametrize(
    ("label", "hidden", "shown"),
    [("Grub", False, "Grub"), ("Grub", True, "Grub"), ("Goblin B", True, "Goblin 1")],
)
def test_one_of_a_kind_is_revealed_by_its_own_name_but_never_by_a_letter(label, hidden, shown):
    table = after()
    sheet = table.ruleset.example
    table.play(
        GAME_MASTER, lambda game: add_to_roster(game, label, "Foes", sheet, hidden=hidden, one_of="Goblin")
    )
    if not hidden:
        table.command(f"hide {label}")
    table.command(f"reveal {label}")
    assert names(table) == [shown]
