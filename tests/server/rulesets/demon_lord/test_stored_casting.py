"""The first release stored this table in mid-spell: Ann's roll for Mire has failed, and she has Fortune.

Mire is `roll will, damage 2d6, effect slowed, concentration, duration 3, uses 2`. The orc's Reek poisons as
each round ends, with `duration 0`.
"""

from pathlib import Path

from affray_server.history.codec import LogDecoder
from tests.support.demon_lord import choose, fight, hero, log, monster, pass_rounds, play, under

STORED = Path(__file__).parents[3] / "fixtures/format-1/demon-lord-casting.snapshot"


def test_a_spell_that_was_stopped_for_fortune_lands_and_can_be_kept_up():
    table = fight(hero(dice=[3, 4]), monster())
    table.states[len(table.entries)] = LogDecoder.from_snapshot(table.ruleset, STORED.read_bytes()).state
    play(table, "Ann: spend")
    assert (table.sheet("Orc").damage, table.sheet("Ann").used) == (7, {"Mire": 1})
    play(choose(pass_rounds(table)), "Ann: concentrate")
    assert "Ann is poisoned this round." in log(table)
    assert under(pass_rounds(table), "Orc") == ["slowed"]
