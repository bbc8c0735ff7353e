"""An imported table: whether its log holds together, and how play takes up again.

Its seats come without links. Each player's waits, with their characters, until they ask for it.
"""

from typing import Any

from msgspec.structs import replace

from affray_server.commands.moves import Move, rules_running
from affray_server.commands.seats import FIRST_GM, SEAT_REQUEST
from affray_server.engine.agenda import run_agenda
from affray_server.engine.audiences import ANY_GM, ONLOOKER
from affray_server.engine.command import ruling
from affray_server.engine.declarations import LOCKED, STANCE, unlocked
from affray_server.engine.events import Entry
from affray_server.engine.facts import NO_FACTS, Kind, State
from affray_server.engine.game import Game
from affray_server.engine.kinds import COMBATANT, CONTROL, FIGHT, GLIMPSE, SEAT, TITLE
from affray_server.engine.prompts import PROMPT
from affray_server.engine.reader import Reader
from affray_server.engine.ruleset import Ruleset
from affray_server.engine.seeds import abandon_seeds, commit_to_seed
from affray_server.engine.undo import MARK, REDO, REWOUND
from affray_server.views.projection import Projection


def check_commit(ruleset: Ruleset[Any], n: int, entry: Entry, state: State) -> None:
    """Raises ValueError if commit `n` leaves a state that undo or a replay could not come back to."""
    table = Reader(ruleset, state)
    public = table.sight(ONLOOKER)
    essentials: tuple[Kind[Any], ...] = TITLE, FIGHT, ruleset.options
    for kind in essentials:
        if public.get(kind) is None:
            raise ValueError(f"the table has no {kind.name} that everybody sees")
    if not (gm := public.get(SEAT, FIRST_GM)) or gm.role != "gm":
        raise ValueError("the table has no GM")
    if not table.all(SEAT).keys() >= set(table.all(CONTROL).values()):
        raise ValueError("a combatant is played by a seat that is not there")
    combatants, sheets, glimpses = (
        state.get(kind.name, NO_FACTS) for kind in (COMBATANT, ruleset.sheet, GLIMPSE)
    )
    if any(
        who != fact.value.id or who not in sheets or who not in glimpses for who, fact in combatants.items()
    ):
        raise ValueError("a combatant has lost its sheet")
    if not 0 <= table.need(FIGHT).number <= n:
        raise ValueError("it counts more fights than there can have been")
    mark = table.get(MARK)
    rewinds = (each.figures.get("commit") for each in entry.events if each.name == REWOUND)
    earlier = [*rewinds, *(table.get(REDO) or ()), *([mark.before] if mark else [])]
    if not all(type(each) is int and 0 < each < n for each in earlier):
        raise ValueError("undo leads to a commit that is not before it")
    for roll in entry.rolls:
        if not 1 <= roll.face <= roll.sides:
            raise ValueError(f"a d{roll.sides} of {roll.stream} shows {roll.face}")


def check_views(ruleset: Ruleset[Any], state: State) -> None:
    """Raises `RuleFailure` unless the table can be drawn for everybody."""
    table = Reader(ruleset, state)
    with rules_running():
        for viewer in (ONLOOKER, *map(table.viewer_at, table.all(SEAT))):
            Projection(ruleset, state, viewer, strict=True)


def resume_import(*, edited: bool) -> Move:
    def move(game: Game) -> None:
        game.marks_undo = False
        other_gms = [id for id, each in game.all(SEAT).items() if each.role == "gm" and id != FIRST_GM]
        ruling(
            game,
            "table.imported",
            f"The table was imported{' from a file whose checksum was removed' if edited else ''}.",
            *map(SEAT.drop, other_gms),
            *map(SEAT_REQUEST.drop, game.all(SEAT_REQUEST)),
        )
        abandon_seeds(game)
        commit_to_seed(game)
        _ask_again(game)
        run_agenda(game)

    return move


def _ask_again(game: Game) -> None:
    """An export has no standing declaration but the GM's: any other is a stand-in, or missing."""
    sealed = game.all(LOCKED).keys() - game.sight(ANY_GM).all(LOCKED).keys()
    reopened = [STANCE.put(who, replace(game.need(STANCE, who), state="open")) for who in sorted(sealed)]
    game.record("declarations.reopened", *unlocked(sorted(sealed)), *reopened)
    asked = (each.question.actor for each in game.all(PROMPT).values() if each.mode == "sealed")
    if any(not game.hidden(who) for who in asked):
        ruling(game, "declarations.reopened", "Whoever had sealed a declaration is asked for it again.")
