"""A table that already holds dice which could not be typed plays on."""

import pytest

from affray_protocol.errors import Refused
from affray_server import dice
from affray_server.content.scenario_writer import write_scenario
from affray_server.content.scenarios import read_scenario
from affray_server.engine.random_source import SeededRandomSource
from affray_server.offline.forecast.worker import play_fight
from affray_server.offline.table import OfflineTable

LOOSE = "1d8 or 1d10 in two hands"
SHEETS = {
    "classic": f'hit_points = 20\nweapons = [{{ name = "Sword", damage = "{LOOSE}" }}]',
    "demon-lord": f'health = 20\ndefense = 10\nweapons = [{{ name = "Sword", damage = "{LOOSE}" }}]',
}


@pytest.mark.parametrize("ruleset", SHEETS)
def test_they_are_refused_in_a_new_file_but_kept_called_forecast_and_fought(ruleset):
    cast = (f'[[combatants]]\nname = "{name}"\nside = "{name}"\n{SHEETS[ruleset]}\n' for name in ("Ax", "Bo"))
    file = f'ruleset = "{ruleset}"\n' + "".join(cast)
    with pytest.raises(Refused, match="one at a time"):
        read_scenario(file)
    with dice.as_stored():
        scenario = read_scenario(file)
    written = write_scenario(scenario.ruleset, scenario.combatants)
    assert all(play_fight(written, 1, number).finished for number in range(2))
    table = OfflineTable(scenario, SeededRandomSource(1))
    for typed in ("keep Ax", "call Ax", "start"):
        table.command(typed)
    table.play_out()
    assert not table.truth.fighting
    assert [table.sheet(each.name).weapons[0].damage for each in table.truth.combatants()] == [LOOSE] * 3
