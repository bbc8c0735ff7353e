"""The moves of the checks on powers: using one, interrupting one, and forking a twin with other secrets."""

from contextlib import suppress
from copy import copy, deepcopy
from random import Random

from affray_protocol.errors import Refused
from affray_protocol.prompts import Answer
from affray_server.commands import moves
from affray_server.content.sheets import revised
from affray_server.engine.game import AGENDA
from affray_server.engine.kinds import GLIMPSE
from affray_server.engine.turns import Together
from affray_server.kit.powers import PowerGame, Use
from affray_server.offline.probing import uses
from affray_server.offline.recording import RecordingTable
from affray_server.offline.sample_powers import other_secrets
from affray_server.offline.table import GAME_MASTER, OfflineTable


def use_a_power(table: RecordingTable, rng: Random) -> bool:
    """Whether somebody could."""
    for id, asked in table.due():
        by = table.answerer(asked)
        if answers := list(uses(asked.question.offer(table.truth.sight(by)).actions, rng)):
            with suppress(Refused):
                table.play(by, moves.answer_prompt(id, rng.choice(answers)))
                return True
    return False


def power_under_way(table: OfflineTable) -> Use | None:
    steps = table.truth.get(AGENDA) or ()
    waiting = (
        each for step in steps for each in (step.questions() if isinstance(step, Together) else [step])
    )
    return next((use for step in waiting if isinstance(use := getattr(step, "use", None), Use)), None)


def interrupt(table: OfflineTable, use: Use, rng: Random) -> None:
    who = rng.choice([use.who, rng.choice(use.targets or [use.who])])
    rulings = [Answer(each, {"who": who}) for each in ("remove", "remove", "hide", "bench")]
    rulings += [Answer("harm", {"who": who, "amount": 999}), Answer("undo")]
    with suppress(Refused):
        table.play(GAME_MASTER, moves.run_command(rng.choice(rulings)))


def with_other_secrets(table: RecordingTable, rng: Random) -> RecordingTable:
    """A copy of the table as it stands, with about half of each NPC's secrets changed."""
    game, ruleset = table.game(GAME_MASTER), table.ruleset
    assert isinstance(ruleset, PowerGame)
    for each in game.combatants():
        if game.need(GLIMPSE, each.id).npc:
            sheet = game.base_sheet(each.id)
            for field, value in other_secrets(ruleset, sheet):
                with suppress(Refused):
                    sheet = revised(sheet, {field: value}) if rng.random() < 0.5 else sheet
            game.set_base_sheet("sheet.revised", each.id, sheet)
    twin = copy(table)
    twin.entries, twin.random_source = list(table.entries), deepcopy(table.random_source)
    twin.states = table.states | {len(table.entries): game.state}
    return twin


def outcome(table: OfflineTable) -> object:
    """What the last move did, less how it was told. Where twins differ in this, play has shown a secret."""
    entry = table.entries[-1]
    changes = (change for event in entry.events for change in event.changes)
    besides_sheets = [change for change in changes if change.kind != table.ruleset.sheet.name]
    return entry.rolls, [(event.name, event.figures) for event in entry.events], besides_sheets
