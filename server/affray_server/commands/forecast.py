"""Asking for a forecast at the table.

These commands change nothing and are never stored. Whoever serves the table carries them out, and adds the
panels to the state as transient facts.
"""

from collections.abc import Sequence
from typing import Any

from affray_protocol.errors import Refused
from affray_protocol.prompts import Answer, Choice, Field, Number, Text
from affray_protocol.requests import Previewed
from affray_server.commands.library import LIBRARY, library_options, scenario_of
from affray_server.commands.lineups import Lineup, lineup_preview
from affray_server.content.scenarios import RosterEntry, Scenario
from affray_server.engine.command import Command
from affray_server.engine.field import BARE, layout_of
from affray_server.engine.game import Game
from affray_server.engine.kinds import FORECAST, GLIMPSE, TITLE, Combatant
from affray_server.engine.plugins import ruleset_named
from affray_server.engine.reader import Reader, Sight
from affray_server.engine.roster import MAX_NAME, is_monster

USUAL_FIGHTS, MAX_FIGHTS = 200, 2_000
MAX_SEED = 999_999


class _LiveOnly(Command):
    group = "Campaign"

    def run(self, game: Game, answer: Answer) -> None:
        raise Refused("Forecasts need a table on a running server. For a file, use `affray forecast`.")


class AskForecast(_LiveOnly):
    id, label = "forecast", "Forecast a fight"
    hint = "Bots play the fight many times, with the current wounds. Only the GM sees the result."

    def fields(self, sight: Sight) -> Sequence[Field]:
        against = "The encounter that the party fights. Leave it empty to use everybody now at the table."
        encounters = library_options(sight, "encounter")
        return [
            *([Choice("what", "Encounter", encounters, optional=True, hint=against)] if encounters else []),
            Number("fights", "Fights", 1, MAX_FIGHTS, value=USUAL_FIGHTS),
            Text(
                "fair",
                "Fair count of",
                MAX_NAME,
                True,
                hint="Name a creature to find how many of them make a fair fight.",
            ),
            Number(
                "seed",
                "Seed",
                0,
                MAX_SEED,
                optional=True,
                hint="Give an earlier forecast's seed to repeat it.",
            ),
        ]

    def scenario(self, reader: Reader, answer: Answer) -> Scenario:
        """A fresh fight, with everybody's wounds, and the modifiers that would last through it."""
        field = layout_of(reader)
        if key := answer.text("what"):
            encounter = scenario_of(reader, kept := reader.need(LIBRARY, key))
            title, lineup = kept.name, party_lineup(reader) + encounter.combatants
            field = field if encounter.field == BARE else encounter.field
        else:
            title, lineup = reader.need(TITLE), [_entry(reader, each) for each in reader.fighters()]
        return Scenario(ruleset_named(reader.ruleset.id), title, "", reader.options, lineup, {}, field)

    def preview(self, sight: Sight, answer: Answer) -> Previewed:
        return lineup_preview(self.scenario(sight, answer).combatants)


class DismissForecast(_LiveOnly):
    id, label = "dismiss", "Dismiss the forecast"
    hint = "Removes the forecast, and stops it if it is still running."

    def barred(self, sight: Sight) -> str:
        return "" if sight.all(FORECAST) else "There is no forecast to dismiss."


def party_lineup(reader: Reader) -> Lineup:
    """The characters, and whoever is on a side with one."""
    sides = {
        each.side for each in reader.combatants() if not each.benched and not is_monster(reader, each.id)
    }
    return [_entry(reader, each) for each in reader.fighters() if each.side in sides]


def _entry(reader: Reader, combatant: Combatant) -> tuple[RosterEntry, Any]:
    # Monsters go by their kind, so that those that act as a group still do.
    name = combatant.breed if reader.need(GLIMPSE, combatant.id).npc else combatant.name
    return RosterEntry(name, combatant.side), reader.ruleset.between_fights(reader, combatant.id)


ASK, DISMISS = COMMANDS = (AskForecast(), DismissForecast())
