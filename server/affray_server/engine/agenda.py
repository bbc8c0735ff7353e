"""Runs the agenda, a stack of steps, until one of them has to wait for somebody."""

from collections.abc import Sequence

from affray_protocol.prompts import Answer
from affray_server.engine.asking import AWAITED, PROMPT, Asked, Gate, Wanted, reconcile
from affray_server.engine.declarations import lock
from affray_server.engine.game import AGENDA, Game
from affray_server.engine.rolling import DiceWanted
from affray_server.engine.steps import Question, Step
from affray_server.engine.turns import Resolve, Together, step_out_if_due
from affray_server.engine.typed_dice import TypeDice

MAX_STEPS = 10_000  # in one go; a round of a hundred fighters takes a tenth of that


def submit(game: Game, id: str, asked: Asked, answer: Answer) -> None:
    """Takes a legal answer to an open prompt, and plays on."""
    question = asked.question
    if asked.mode == "sealed":
        lock(game, question, answer)
    else:
        if asked.mode == "turn":
            gate = game.agenda.pop()
            assert isinstance(gate, Together)
            game.agenda.append(gate.without(question))
        if asked.mode == "lingering":
            step_out_if_due(game, question, answer)
        game.record("prompt.answered", PROMPT.drop(id))
        game.then(Resolve(question, answer))
    run_agenda(game)


def run_agenda(game: Game) -> None:
    wanted = _run_until_waiting(game)
    if wanted or PROMPT.name in game.state or AWAITED.name in game.state:
        reconcile(game, wanted)
    if (agenda := tuple(game.agenda)) != (game.get(AGENDA) or ()):
        game.record("agenda.changed", AGENDA.set(agenda) if agenda else AGENDA.drop())


def _run_until_waiting(game: Game) -> Sequence[Wanted]:
    for _ in range(MAX_STEPS):
        game.agenda.extend(reversed(game.planned))
        game.planned.clear()
        if not game.agenda:
            return ()
        step = game.agenda.pop()
        if isinstance(step, Question):
            step = Together((step,))
        if not isinstance(step, Gate):
            _run(game, step)
        elif wanted := step.advance(game):
            game.agenda.append(step)
            return wanted
    raise RuntimeError(f"The rules took {MAX_STEPS:,} steps without asking anybody anything.")


def _run(game: Game, step: Step) -> None:
    savepoint = game.savepoint() if game.options.physical_dice != "nobody" else None
    game.in_step = True
    try:
        step.run(game)
    except DiceWanted as dice:
        assert savepoint
        game.restore(savepoint)
        game.then(TypeDice(dice.who, dice.count, dice.sides), step)
    finally:
        game.in_step = False
        game.dice_notes.clear()  # a secret roll's note must not land on some later, public line
