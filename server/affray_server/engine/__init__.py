"""The engine: pure functions from a state and a command to events. It knows no game, and has no I/O, clock
or randomness of its own. These are the names that a ruleset needs.
"""

from affray_protocol.errors import Refused
from affray_server.engine.actors import THE_GM, to_seat
from affray_server.engine.audiences import (
    EVERYONE,
    GM,
    NOBODY,
    ONLOOKER,
    PLAYERS,
    Audience,
    controller,
    keepers,
    side,
)
from affray_server.engine.command import Command, options_for, ruling, who_field
from affray_server.engine.declarations import STANCE, Manner, declare, reorder_declarations
from affray_server.engine.facts import Change, Kind, Life
from affray_server.engine.fights import end_fight, end_if_decided
from affray_server.engine.game import AnyStep, Game, Step
from affray_server.engine.kinds import COMBATANT, GLIMPSE, Combatant, Options, Portrait
from affray_server.engine.prompts import AWAITED, ask_aside
from affray_server.engine.questions import AnyQuestion, Drawing, Offer, Question, WarningLine
from affray_server.engine.reader import Reader, Sight, WayOut
from affray_server.engine.roster import add_to_roster, reveal, set_unseen, sheet_audience
from affray_server.engine.ruleset import Ruleset, Upgrade
from affray_server.engine.sheet_fields import RUNNING, Between
from affray_server.engine.step_dice import Purpose
from affray_server.engine.turns import Together

__all__ = [
    "AWAITED",
    "COMBATANT",
    "EVERYONE",
    "GLIMPSE",
    "GM",
    "NOBODY",
    "ONLOOKER",
    "PLAYERS",
    "RUNNING",
    "STANCE",
    "THE_GM",
    "AnyQuestion",
    "AnyStep",
    "Audience",
    "Between",
    "Change",
    "Combatant",
    "Command",
    "Drawing",
    "Game",
    "Kind",
    "Life",
    "Manner",
    "Offer",
    "Options",
    "Portrait",
    "Purpose",
    "Question",
    "Reader",
    "Refused",
    "Ruleset",
    "Sight",
    "Step",
    "Together",
    "Upgrade",
    "WarningLine",
    "WayOut",
    "add_to_roster",
    "ask_aside",
    "controller",
    "declare",
    "end_fight",
    "end_if_decided",
    "keepers",
    "options_for",
    "reorder_declarations",
    "reveal",
    "ruling",
    "set_unseen",
    "sheet_audience",
    "side",
    "to_seat",
    "who_field",
]
