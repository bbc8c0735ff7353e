"""Runs the agenda, a stack of steps, until one of them has to wait for somebody."""

from collections.abc import Sequence

from affray_protocol.prompts import Answer
from affray_server.engine.actors import seat_asked
from affray_server.engine.declarations import lock
from affray_server.engine.drawings import deed_drawings
from affray_server.engine.field import LAYOUT, OPEN_LAYOUT, POSITION
from affray_server.engine.fog import follow_fighters
from affray_server.engine.game import AGENDA, Game, Step
from affray_server.engine.kinds import COMBATANT
from affray_server.engine.prompts import (
    AWAITED,
    PROMPT,
    OpenPrompt,
    PromptRequest,
    WaitingStep,
    reconcile,
)
from affray_server.engine.questions import Question
from affray_server.engine.token_layout import arrange_tokens
from affray_server.engine.turns import Resolve, Together, step_out_if_due
from affray_server.engine.typed_dice import Rolling, run_step

MAX_STEPS = 10_000  # in one go; a round of a hundred fighters takes a tenth of that
_SHAPING_THE_FIELD = POSITION.name, COMBATANT.name, OPEN_LAYOUT.name


def submit(game: Game, id: str, asked: OpenPrompt, answer: Answer, message: str = "") -> None:
    """Takes a legal answer to an open prompt, and plays on."""
    question = asked.question
    if asked.mode == "sealed":
        lock(game, question, answer, message)
    else:
        if asked.mode == "turn" and isinstance(waiting := game.agenda[-1], Together):
            game.agenda[-1] = waiting.without(question)
        if asked.mode == "lingering":
            step_out_if_due(game, question, answer)
        game.record("prompt.answered", PROMPT.drop(id), *deed_drawings(game, question, answer))
        game.then(Resolve(question, answer))
    run_agenda(game)


def run_agenda(game: Game) -> None:
    wanted = _run_until_waiting(game)
    if _field_changed(game):  # only at the end, or a hidden fighter's turn could change the outcome
        arrange_tokens(game)
        game.field_as_of = game.state
    if wanted or PROMPT.name in game.state or AWAITED.name in game.state:
        reconcile(game, wanted)
    if (agenda := tuple(game.agenda)) != (game.get(AGENDA) or ()):
        game.record("agenda.changed", AGENDA.set(agenda) if agenda else AGENDA.drop())


def is_planned(game: Game, kind: type[Step]) -> bool:
    """Whether such a step is on the agenda, even if it is waiting for its dice."""
    return any(isinstance(step.waiting if isinstance(step, Rolling) else step, kind) for step in game.agenda)


def abandon_agenda(game: Game) -> None:
    """Drops all that the fight has planned. A player who is rolling up a character carries on."""
    rolling = [step for step in game.agenda if isinstance(step, Rolling)]
    game.agenda.clear()
    game.planned.clear()
    for step in rolling:
        if step.asked and seat_asked(step.asked.actor):
            game.agenda.append(step)
        else:
            step.cut_short(game)


def _run_until_waiting(game: Game) -> Sequence[PromptRequest]:
    for _ in range(MAX_STEPS):
        game.agenda.extend(reversed(game.planned))
        game.planned.clear()
        if not game.agenda:
            _follow_fighters(game)
            return ()
        step = game.agenda.pop()
        if isinstance(step, Question):
            step = Together((step,))
        if not isinstance(step, WaitingStep):
            run_step(game, step)
            continue
        _follow_fighters(game)
        if wanted := step.advance(game):
            game.agenda.append(step)
            return wanted
    raise RuntimeError(f"The rules took {MAX_STEPS:,} steps without asking anybody anything.")


def _follow_fighters(game: Game) -> None:
    if LAYOUT.name in game.state and _field_changed(game):
        follow_fighters(game)


def _field_changed(game: Game) -> bool:
    """Fog and tokens follow the fighters, whichever rule or ruling has moved them."""
    now, then = game.state.get, game.field_as_of.get
    return any(now(kind) is not then(kind) for kind in _SHAPING_THE_FIELD)
