import json
import tomllib
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from affray_protocol.errors import AffrayError
from affray_server.content.scenarios import built_in, find_scenario, read_scenario
from affray_server.content.sheets import filled_in, form, form_values
from affray_server.engine.plugins import rulesets
from affray_server.engine.random_source import SeededRandomSource
from affray_server.offline.table import GAME_MASTER, OfflineTable

DUEL = (Path(__file__).parents[3] / "examples/hugin-and-snori.toml").read_text(encoding="utf-8")
BUILT_IN = [(ruleset.id, name) for ruleset in rulesets() for name in ruleset.scenarios()]


@pytest.mark.parametrize(
    "saved",
    [
        DUEL.encode("utf-8-sig"),
        DUEL.encode("utf-16"),
        DUEL.encode("cp1252"),
        DUEL.replace("\n", "\r\n").encode(),
        DUEL.replace(" = ", "\xa0= ").encode(),
        DUEL.replace("armor_class", "Armor_Class").replace("combatants", "Combatants").encode(),
        DUEL.replace("lost-songs", "Lost Songs").replace("attack = 12", 'ATTACK = "12"').encode(),
        json.dumps(tomllib.loads(DUEL)).encode(),
        f"```toml\n{DUEL}```\n".encode(),
    ],
    ids=[
        "BOM",
        "UTF-16",
        "Windows-1252",
        "CRLF",
        "no-break spaces",
        "letter case",
        "as typed",
        "JSON",
        "fenced",
    ],
)
def test_a_scenario_reads_the_same_however_it_was_saved(tmp_path, saved):
    (file := tmp_path / "duel.toml").write_bytes(saved)
    assert find_scenario(str(file)) == read_scenario(DUEL)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (
            "stomach = 9",
            "stomack = 9",
            'combatant 2 (Snöri): there is no field "stomack". Did you mean "stomach"?',
        ),
        ('side = "Ravens"', 'sied = "Ravens"', 'Did you mean "side"?'),
        ('side = "Ravens"', "", "combatant 1 (Hugin): side is missing."),
        ("attack = 12", "attack = 1.5", 'attack is a whole number from -99 to 999, not "1.5".'),
        ("attack = 12", "attack = true", "attack is a whole number"),
        ("attack = 12", "attack = 12\nAttack = 13", "attack is given twice."),
        ("[5, 10, 6]", "[5, 10]", "health takes 3 values, not 2."),
        ("lost-songs", "lost-song", 'Did you mean "lost-songs"?'),
        ("title", "titel", 'there is no key "titel". Did you mean "title"?'),
        (
            'title = "Hugin and Snöri"',
            '[options]\ndeclare = "seeled"',
            '[options]: declare cannot be "seeled".',
        ),
        ('"Ravens"', "“Ravens”", "line 10, column 8). Use straight quotes"),
        ('rehearsal."Snöri"', "rehearsal.Snöri", "Put a name with accents in quotes"),
        ("dice = [5, 3, 5]", 'dice = "5 3"', "[rehearsal]: Hugin: dice is a list of whole numbers"),
        ("attack = 12", "attack = 12\ncount = 0", "count is a whole number from 1 to 200"),
    ],
)
def test_a_mistake_is_named_with_its_place(old, new, message):
    with pytest.raises(AffrayError) as raised:
        read_scenario(DUEL.replace(old, new, 1))
    assert message in str(raised.value)


def test_an_unknown_built_in_scenario_names_the_nearest():
    with pytest.raises(AffrayError, match='Did you mean "brawl"'):
        find_scenario("brawll")


def test_no_two_games_name_a_scenario_alike():
    assert len({name for _, name in BUILT_IN}) == len(BUILT_IN)


@pytest.mark.parametrize(("ruleset", "name"), BUILT_IN)
def test_every_sheet_comes_back_unchanged_through_its_form(ruleset, name):
    scenario = built_in(name, ruleset)
    for _, sheet in scenario.combatants:
        example = scenario.ruleset.example
        assert filled_in(example, form(example, running=True), form_values(sheet)) == sheet


JUNK = st.recursive(
    st.none()
    | st.booleans()
    | st.integers()
    | st.floats()
    | st.text(max_size=12)
    | st.sampled_from(["1d6", "a, b 2"]),
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(st.text(max_size=6), inner, max_size=3),
    max_leaves=6,
)


@settings(max_examples=400)
@given(st.sampled_from(BUILT_IN), st.data())
@pytest.mark.slow
def test_a_damaged_scenario_opens_or_is_refused_but_never_crashes(which, data):
    ruleset = next(each for each in rulesets() if each.id == which[0])
    plain = tomllib.loads(ruleset.scenarios()[which[1]].read_text(encoding="utf-8"))
    table = data.draw(st.sampled_from([plain, *plain["combatants"]]))
    table[data.draw(st.sampled_from([*table, *ruleset.sheet.shape.__struct_fields__]))] = data.draw(JUNK)
    try:
        scenario = read_scenario(json.dumps(plain))
    except AffrayError:
        return
    assert OfflineTable(scenario, SeededRandomSource(0)).view(GAME_MASTER)["table"].ruleset == ruleset.id


def test_an_export_or_a_games_name_is_told_from_a_scenario():
    with pytest.raises(AffrayError, match="affray import"):
        read_scenario('{"format": "affray", "commits": []}')
    with pytest.raises(AffrayError, match=r"be67 is a game.*drive-by"):
        built_in("be67")
