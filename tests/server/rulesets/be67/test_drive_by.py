"""The rules' own example of combat, with its own dice."""

from pathlib import Path

import pytest

from affray_server.content.scenarios import built_in, find_scenario
from affray_server.engine import ONLOOKER
from affray_server.offline.rehearsal import Rehearsal
from tests.support.be67 import lines_with, log, said

EXAMPLE = Path(__file__).parents[4] / "examples" / "drive-by.toml"


@pytest.fixture(scope="module")
def table():
    return Rehearsal(find_scenario(str(EXAMPLE))).run()


def test_the_example_is_the_built_in_scenario():
    assert find_scenario(str(EXAMPLE))._replace(rehearsal={}) == built_in("drive-by", "be67")


def test_tokens_are_2_3_3_and_4_and_the_surprised_gang_has_none(table):
    assert said(table, " gets ") == [
        "Joel gets 2 Tokens and 3 Vehicle Tokens.",
        "Violet gets 3 Tokens and 1 Vehicle Token.",
        "Jamal gets 3 Tokens.",
        "Sam gets 4 Tokens.",
    ]
    assert [line.split()[0] for line in said(table, "declares")] == ["Joel", "Violet", "Jamal", "Sam"]


def test_everything_happens_in_the_example_s_order(table):
    story = [
        "Jamal fails a save versus Supernatural to see it coming.",
        "Jamal makes a save versus Supernatural to spot the hidden danger.",
        "Biker gang is surprised: no Tokens and no action.",
        "Sam counters 2 of Jamal's AC, which leaves none.",
        "Sam holds back, for one more Token next round.",
        "Jamal uses 1 Movement.",
        "Jamal casts Evil eye at Violet.",
        "Violet makes a save versus Supernatural: 21 against 15.",
        "Joel fails a driving test: 24 against 30.",
        "The GM gives Violet's action −3.",
        "Violet attacks Jamal (pistol): 41, a critical hit, severity 18.",
        "Violet rolls 7d8 for 35 damage to Jamal.",
        "Jamal is dead.",
        "That leaves 14 Environmental Damage.",
        "Violet gains 70 XP, double for the lesson.",
        "Violet has time for a victory dance, and +1d6 on the next initiative.",
        "Biker gang checks morale at −4, and flees.",
        "Victory for Crew.",
    ]
    assert [line for line in log(table, ONLOOKER) if line in story] == story
    assert not said(table, "Dead Man's Ten")


def test_the_sums(table):
    assert lines_with(table, "Violet makes a save")[0].detail == "d20: 18 + 3 Aid = 21, against 15"
    assert lines_with(table, "driving test")[0].detail.startswith("d20: 3 + 13 Dex + 4 driving + 4 Aid = 24")
    assert lines_with(table, "Violet attacks")[0].detail == (
        "d20: 20 + 12 echo + 8 echo + 3 Dex − 3 modifier + 1 Aid = 41, against 10 for AC 9"
    )


def test_what_violet_has_to_show_for_it(table):
    violet = table.sheet("Violet")
    assert (violet.xp, violet.edges, violet.nickname) == (70, ("street gangs",), "Voodoo Chill")
    assert violet.awards == {"Instant Kill": 1, "Cinematics": 1}
    assert said(table, "Violet tells it: The bar's window")
    assert said(table, "Violet takes a bonus attack: One more round")
    assert [(each["status"], each["funk_spent"]) for each in table.sheets()] == [
        *[("fighting", 0)] * 3,
        ("dead", 0),
        ("fled", 0),
    ]
    assert not table.stopped


def test_sam_shows_nowhere_between_the_start_and_his_shout(table):
    seen = log(table, ONLOOKER)
    assert not [line for line in seen[seen.index("Round 1") : seen.index("Sam appears.")] if "Sam" in line]
