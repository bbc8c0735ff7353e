"""Rewinding. Nothing is erased: a new event carries the changes that lead back to an earlier state.

Each command records an undo point among the game facts, naming the commit before it. Rewinding to that commit
brings back the point before, so the points are a chain of any length that takes no room.
"""

from collections.abc import Sequence
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from affray_server.engine import audiences
from affray_server.engine.audiences import ANY_GM, GM, NOBODY, ONLOOKER, Audience, Viewer
from affray_server.engine.declarations import LOCKED, SEAL
from affray_server.engine.events import Event
from affray_server.engine.facts import (
    KINDS,
    NO_FACTS,
    Change,
    Kind,
    Life,
    State,
    apply,
    differences,
    game_facts,
)
from affray_server.engine.game import AGENDA, Game
from affray_server.engine.kinds import SEAT
from affray_server.engine.prompts import PROMPT, put_prompt
from affray_server.engine.reader import Reader, SheetRules, Sight
from affray_server.engine.rerolls import undone_by_rewind

REWOUND, IMPORTED = "table.rewound", "table.imported"


class UndoPoint(Struct, frozen=True):
    before: int  # the commit to go back to
    depth: int  # how many steps there are to undo
    secret_depth: int  # the depth of the latest step that revealed a secret
    label: str
    public_label: str
    id: str = ""  # for the guard, since `before` would let the GM count others' secret commits


UNDO_POINT = Kind("undo-mark", UndoPoint, audience=GM, life=Life.CAMPAIGN)
UNDOABLE = Kind("undoable", bool, audience=GM, life=Life.CAMPAIGN)  # spares the menu a redraw at every step
REDO = Kind("redo", tuple[int, ...], audience=GM, life=Life.TABLE)  # commits that were undone, latest last
# Undone commits that showed a place which is covered again. Each pair is the one before them, and their last.
Spans = tuple[tuple[int, int], ...]
RETRACTED = Kind("retracted", Spans, audience=GM, life=Life.TABLE)


def retracted_in(state: State) -> Spans:
    fact = state.get(RETRACTED.name, NO_FACTS).get("")
    return fact.value if fact else ()


def record_undo_point(game: Game) -> None:
    """Ends a command. If it changed the game, it can be undone, and what was undone before it cannot."""
    is_a_step, point, undone = _is_a_step(game.events), game.get(UNDO_POINT), game.get(REDO)
    if not (is_a_step or (game.revealed_secret and point)):
        return
    changes = [REDO.drop()] if is_a_step and undone else []
    if is_a_step and game.marks_undo:
        if point is None:
            changes.append(UNDOABLE.set(True))
        depth, secret_depth = (point.depth + 1, point.secret_depth) if point else (1, 0)
        label = _first_line(game.events, ANY_GM) or _answer_from(game)
        point = UndoPoint(
            game.n,
            depth,
            secret_depth,
            label,
            _first_line(game.events, ONLOOKER),
            game.random_source.token("undo-mark"),
        )
    if point:
        changes.append(
            UNDO_POINT.set(replace(point, secret_depth=point.depth) if game.revealed_secret else point)
        )
    game.append_event(Event("table.marked", tuple(changes), {}, None))


def _answer_from(game: Game) -> str:
    participant = game.get(SEAT, game.by.seat)
    return f"an answer from {participant.name}" if participant else "an answer"


def _is_a_step(events: Sequence[Event]) -> bool:
    for event in events:
        if event.name == IMPORTED:
            return False
        for change in event.changes:
            if KINDS[change.kind].life is not Life.TABLE:
                return event.name != REWOUND
    return False


def _first_line(events: Sequence[Event], viewer: Viewer) -> str:
    for event in events:
        if event.log_line and event.log_line.reaches(viewer):
            return event.log_line.line.text
    return ""


def rewind(game: Game, commit: int) -> Audience:
    """Brings back the game facts as they were after `commit`, and returns who can tell the difference."""
    now = game.state
    then = _with_fresh_prompts(game, with_changes_of_mind(game.ruleset, game.recall(commit), now))
    rolls = undone_by_rewind(game, Reader(game.ruleset, then))
    changes = (*differences(game_facts(now), game_facts(then)), *rolls)
    game.append_event(Event(REWOUND, changes, {"commit": commit}, None))
    game.agenda = list(game.get(AGENDA) or ())
    return _witnesses(game, now)


def with_changes_of_mind(ruleset: SheetRules[Any], then: State, now: State) -> State:
    """Answering again is no step that an undo could name, so a standing lock keeps its latest answer."""
    old, new = Reader(ruleset, then), Reader(ruleset, now)
    still_open = {asked.origin for asked in new.all(PROMPT).values() if asked.mode == "sealed"}
    declaring = (asked.question.actor for asked in old.all(PROMPT).values() if asked.origin in still_open)
    latest = [
        Change(kind.name, who, now.get(kind.name, NO_FACTS).get(who))
        for who in declaring
        if old.get(LOCKED, who) and new.get(LOCKED, who)
        for kind in (LOCKED, SEAL)
    ]
    return apply(then, latest)


def _with_fresh_prompts(game: Game, then: State) -> State:
    """A prompt that comes back gets a new id, so that a late tap on the old one cannot land."""
    still_open = {asked.origin: id for id, asked in game.all(PROMPT).items()}
    prompts = Reader(game.ruleset, then).all(PROMPT)
    reopened = [
        put_prompt(
            still_open.get(asked.origin) or game.random_source.token(f"prompt/{asked.question.actor}"), asked
        )
        for asked in prompts.values()
    ]
    return apply(then, [*map(PROMPT.drop, prompts), *reopened])


def _witnesses(game: Game, before: State) -> Audience:
    changed = [(KINDS[kind], subject) for kind, subject, _ in differences(before, game.state)]
    players = [seat for seat, participant in game.all(SEAT).items() if participant.role == "player"]
    viewers = {audiences.SPECTATORS | audiences.PLAYERS: ONLOOKER}
    viewers |= {audiences.seat(seat): game.viewer_at(seat) for seat in players}
    witnesses = NOBODY
    for audience, viewer in viewers.items():
        old, new = Sight(game.ruleset, before, viewer), game.sight(viewer)
        if any(old.get(kind, subject) != new.get(kind, subject) for kind, subject in changed):
            witnesses |= audience
    return witnesses
