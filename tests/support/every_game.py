"""The same small table in each game."""

from msgspec.structs import replace

from affray_server.content.scenarios import RosterEntry, empty_scenario
from affray_server.engine.plugins import ruleset_named
from affray_server.engine.random_source import SeededRandomSource
from affray_server.offline.table import OfflineTable

# A number on each game's sheet that an effect may adjust.
NUMBER = {
    "lost-songs": "attack",
    "songs-of-loss": "melee",
    "classic": "attack_bonus",
    "be67": "attack",
    "demon-lord": "defense",
}
GAMES = list(NUMBER)


def skirmish(game, *commands):
    """The character Ann, of Party, and the monster Orc, of Orcs."""
    ruleset = ruleset_named(game)
    monster = replace(ruleset.example, **ruleset.monster_marks)
    cast = [(RosterEntry("Ann", "Party"), ruleset.example), (RosterEntry("Orc", "Orcs"), monster)]
    table = OfflineTable(empty_scenario(ruleset)._replace(combatants=cast), SeededRandomSource(1))
    for typed in commands:
        table.command(typed)
    return table
