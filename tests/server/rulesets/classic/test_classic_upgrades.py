"""A fight that the first release stored in the middle of a spell."""

from pathlib import Path

from affray_server.history.codec import LogDecoder
from tests.support.rehearsing import table_for

# Ann has typed the 5 of her Dart, 1d6+1d4 at Orc. Then Bo, 9 down, heals 2, and Imp deals 3 to Bo.
STORED = Path(__file__).parents[3] / "fixtures" / "format-1" / "spell-typed.snapshot"


def test_the_spell_being_rolled_and_those_declared_all_land():
    table = table_for("barrow")
    table.states[len(table.entries)] = LogDecoder.from_snapshot(table.ruleset, STORED.read_bytes()).state
    table.answer("Ann", "rolled 4")
    assert [table.sheet(name).hit_points_lost for name in ("Orc", "Bo", "Ann")] == [9, 10, 0]
    assert not any(table.sheet(name).spells_left for name in ("Ann", "Bo", "Imp"))
