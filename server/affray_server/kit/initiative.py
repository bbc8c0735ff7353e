"""Who goes first: declaring in order of initiative, showing that order, and the GM's word on it."""

from collections.abc import Callable, Iterable
from functools import partial

from affray_protocol.views import Order, Turn
from affray_server.engine import Game, Manner, Question, Reader, declare, reorder_declarations
from affray_server.kit.rounds import InFight

Initiative = Callable[[Reader, str], int]  # of a combatant


def ask_to_declare(game: Game, questions: Iterable[Question], initiative: Initiative) -> None:
    """In the manner that the table's option `declare` names: all at once, or the lowest initiative first."""
    game.then(declare(questions, _manner(game), partial(initiative, game)))


def sort_undeclared(game: Game, initiative: Initiative) -> None:
    """After an initiative has changed."""
    reorder_declarations(game, _manner(game), partial(initiative, game))


def _manner(reader: Reader) -> Manner:
    return getattr(reader.options, "declare", "sealed")


def highest_first(title: str, turns: Iterable[Turn]) -> Order:
    return Order(title, tuple(sorted(turns, key=lambda turn: -(turn.value or 0))))


class ReorderCommand(InFight):
    """Every game's `reorder`. What the GM sets is the game's own: a subclass gives `fields` and `run`."""

    id, label, group = "reorder", "Set initiative", "Rulings"
