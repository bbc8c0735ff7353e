"""Tables that the first release stored in the middle of a power."""

from pathlib import Path

from affray_server.history.codec import LogDecoder
from tests.support.lost_songs import ann, begun, bo, card, cy, log

FIXTURES = Path(__file__).parents[3] / "fixtures" / "format-1"


def stored(name):
    table = begun(ann(), cy(), bo())
    snapshot = (FIXTURES / f"lost-songs-{name}.snapshot").read_bytes()
    table.states[len(table.entries)] = LogDecoder.from_snapshot(table.ruleset, snapshot).state
    return table


def test_the_gms_ruling_and_the_powers_behind_it_go_on():
    """Ann's Omen waits for the GM. Cy's Embers follows, and then Bo's club, whose name is 79 letters long."""
    table = stored("ruling")
    table.answer("GM", "damage 2")
    assert [table.sheet(name).health_lost for name in ("Ann", "Cy", "Bo")] == [0, 3, 6]
    assert "Embers on Bo: It smoulders." in log(table)
    assert "Round 2" in log(table)


def test_an_effect_that_was_only_the_word_for_a_condition_disables_nobody():
    table = stored("ruling")
    table.answer("GM", "nothing")
    (club,) = table.sheet("Bo").specials
    assert (club.effect, club.note, card(table, "Cy").tags) == ("", "stunned", ())


def test_forced_mana_goes_on_from_a_save_that_was_being_typed():
    table = stored("forcing")
    table.answer("Cy", "server")  # the older question, whose die is set aside
    table.answer("Cy", "10")
    table.answer("Bo", "10")
    assert [table.sheet(name).health_lost for name in ("Ann", "Cy", "Bo")] == [0, 2, 0]
