import pytest

from affray_protocol.errors import Refused
from affray_protocol.prompts import Answer
from affray_protocol.requests import Preview, Suggest
from affray_protocol.spelling import spell_answer
from affray_protocol.typed import read_answer
from affray_server.commands import moves, previews
from affray_server.commands.menu import commands_of
from affray_server.content.scenarios import built_in
from affray_server.engine import ONLOOKER
from affray_server.engine.plugins import rulesets
from affray_server.engine.random_source import SeededRandomSource
from affray_server.kit.powers import PowerGame
from affray_server.offline.table import GAME_MASTER, OfflineTable
from tests.support.wizards import duel

GAMES = [each for each in rulesets() if isinstance(each, PowerGame)]


@pytest.fixture
def table():
    table = OfflineTable(built_in("toll-bridge"), SeededRandomSource(1))
    table.command("power Berta new spell Blaze damage 5d6 type fire save spells half targets all level 3")
    return table


def suggested(table, who, **values):
    draft = Answer("power", {"who": who, **values})
    return previews.suggest(table.truth.sight(GAME_MASTER), Suggest(draft=draft), table.random_source)


def previewed(table, typed):
    answer = read_answer(table.menu(GAME_MASTER), typed)
    return previews.preview(table.truth.sight(GAME_MASTER), Preview(answer)).lines


def test_an_entry_is_added_changed_in_part_and_removed(table):
    table.command("power Berta blaze damage 6d6 level none name Inferno")
    (spell,) = table.sheet("Berta").spells
    assert (spell.name, spell.damage, spell.save, spell.half) == ("Inferno", "6d6", "spells", True)
    assert spell.level is None
    table.command("power Berta Inferno remove")
    assert table.sheet("Berta").spells == ()
    assert [line.text for line in table.log(ONLOOKER)[-2:]] == [
        "The GM changes Berta's spell Blaze to: "
        "Inferno, damage 6d6, type fire, targets all, save spells, half.",
        "The GM removes Berta's spell Inferno.",
    ]


def test_the_second_entry_of_a_name_has_a_number(table):
    for damage in ("1d3", "1d4"):
        table.command(f"power Berta new weapon Claw damage {damage}")
    table.command('power Berta "Claw 2" save paralysis effect paralysed')
    claws = [(each.damage, each.effect) for each in table.sheet("Berta").weapons[-2:]]
    assert claws == [("1d3", ""), ("1d4", "paralysed")]


def test_the_form_narrows_to_the_entry_and_starts_from_its_values(table):
    berta = table.id_of("Berta")
    _, entry = suggested(table, berta).fields
    assert [each.id for each in entry.options][-4:] == ["Blaze", "new weapon", "new spell", "new power"]
    spell, weapon = (suggested(table, berta, entry=each) for each in ("Blaze", "new weapon"))
    assert (spell.answer.text("damage"), spell.answer.number("level")) == ("5d6", 3)
    assert {"level", "remove"} <= {each.id for each in spell.fields} - {each.id for each in weapon.fields}
    assert weapon.answer.text("damage") == "1d6"


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        ("Blaze damage lots", "Blaze's damage"),
        ("Blaze save spels", 'save: there is no save "spels". Did you mean "spells"'),
        ("Blaze level 12", "level is a whole number from 1 to 9"),
        ("Blaze bonus 2", 'A spell has no field "bonus". Its fields are name, damage'),
        ("Blaze", "changes nothing"),
        ("Blaez damage 1", 'Did you mean "Blaze"'),
        ("", "choose .*Blaze, new weapon, new spell or new power"),
        ("new spell damage 1", "Name may not be empty"),
        ("new spell remove", "on the sheet"),
    ],
)
def test_a_bad_value_names_the_field_and_the_fix(table, typed, cause):
    with pytest.raises(Refused, match=cause):
        table.command(f"power Berta {typed}")


def test_the_preview_says_what_the_rules_will_not_do(table):
    assert "a label only" in previewed(table, "power Berta Blaze effect singed")[1]
    assert previewed(table, "power Berta Blaze effect Paralyzed")[1:] == ()
    assert "the GM rules" in previewed(table, "power Berta new power Wish")[1]


def test_a_player_changes_only_their_own_character_and_only_between_fights():
    table = duel({"name": "Ann"}, {"name": "Bo"}, {"name": "Orc"})
    seat = table.sit("Ann").seat
    for typed in ("hand Orc Ann", "start"):
        table.command(typed)
    ann = table.truth.viewer_at(seat)
    with pytest.raises(Refused, match="only the GM"):
        table.command("power Ann new power Dart damage 1", ann)
    table.command("end")
    for other in ("Bo", "Orc"):
        answer = Answer("power", {"who": table.id_of(other), "entry": "new power Dart"})
        with pytest.raises(Refused, match="not one of the choices"):
            table.play(ann, moves.run_command(answer))
    table.command("power Ann new power Dart damage 1", ann)
    table.command("power Orc new power Gaze effect held")
    assert table.log(ONLOOKER)[-1].text == "Ann gives Ann a new power: Dart, damage 1."


def test_a_new_name_gives_no_use_back():
    table = duel({"name": "Ann", "powers": ["Dart, damage 1, uses 2"], "used": {"Dart": 1}})
    table.command("power Ann Dart name Pin")
    assert table.sheet("Ann").used == {"Pin": 1}
    table.command("power Ann Pin remove")
    assert table.sheet("Ann").used == {}


def test_a_new_name_gives_no_classic_casting_back(table):
    table.command("set Berta spells_cast Blaze")
    table.command("power Berta Blaze name Flare")
    assert table.sheet("Berta").spell("Flare") is None


def test_a_new_name_gives_no_be67_casting_back():
    table = OfflineTable(built_in("snake-temple"), SeededRandomSource(1))
    who = next(each.name for each in table.truth.combatants() if table.sheet(each.name).spells)
    sheet = table.sheet(who)
    spell = sheet.spell_powers[0]
    assert sheet.after_using(spell).after_renaming(spell.name, "Flare").spells_cast == {"Flare": 1}


def test_the_menu_reads_no_sheet(table):
    sight = table.truth.sight(GAME_MASTER)
    reads = sight.computed(commands_of(table.ruleset)["power"].action(sight)).reads
    assert {kind for kind, _ in reads} == {"combatant"}


@pytest.mark.parametrize("ruleset", GAMES, ids=lambda each: each.id)
def test_every_built_in_entry_goes_through_the_form_and_the_typed_line_unchanged(ruleset):
    for name in ruleset.scenarios():
        table = OfflineTable(built_in(name, ruleset.id), SeededRandomSource(1))
        menu = [commands_of(ruleset)["power"].action(table.truth.sight(GAME_MASTER))]
        for who in {each.breed: each.id for each in table.truth.combatants()}.values():
            for option in filter(lambda each: each.hint, suggested(table, who).fields[1].options):
                typed = spell_answer(menu, suggested(table, who, entry=option.id).answer)
                with pytest.raises(Refused, match="changes nothing"):
                    table.play(GAME_MASTER, moves.run_command(read_answer(menu, typed)))
