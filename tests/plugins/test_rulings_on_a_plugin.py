"""The commands that every table has treat a stranger's game as they treat ours."""

import pytest

from affray_protocol.errors import Refused
from tests.support.rehearsing import table_for


def test_effects_and_wounds_stay_out_of_copies_and_the_last_foe_takes_the_fight_along(snowball):
    table = table_for("schoolyard")
    fresh = table.sheet("Big Rolf")
    with pytest.raises(Refused):
        table.command("effect Ida cosy adjusts chill by -2")
    for typed in ("start", "harm Big Rolf 1", "effect Big Rolf wet adjusts warmth by -2", "keep Big Rolf"):
        table.command(typed)
    table.command("remove Big Rolf")
    assert not table.truth.fighting
    table.command('call "Big Rolf"')
    assert table.sheet("Big Rolf") == fresh
