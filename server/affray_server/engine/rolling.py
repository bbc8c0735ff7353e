"""Drawing dice: from the roller's own stream, or from what was rolled by hand and typed in."""

from functools import partial
from typing import TYPE_CHECKING

from affray_protocol.fairness import BY_HAND as BY_HAND
from affray_protocol.fairness import derived_face
from affray_server.engine.audiences import NOBODY, keepers
from affray_server.engine.events import Roll
from affray_server.engine.facts import Kind, Life
from affray_server.engine.kinds import CONTROL, DRAWN
from affray_server.engine.seeds import COMMITMENT, SEED, stirred

if TYPE_CHECKING:
    from affray_server.engine.game import Game

GM_STREAM = "GM"
DICE_DRAWN = "dice.drawn"

KEPT = Kind("dice-kept", int, audience=NOBODY, life=Life.CAMPAIGN)  # by stream: rolled, and not undone
OWED = Kind("dice-owed", int, audience=NOBODY, life=Life.TABLE)  # by stream: undone, and not yet rolled again
# Sides, face, and whether it really was rolled by hand.
TYPED = Kind("dice-typed", tuple[tuple[int, int, bool], ...], audience=keepers, life=Life.FIGHT)


class DiceWanted(Exception):
    """The step is taken back, and runs again once these dice have been typed in."""

    def __init__(self, who: str, count: int, sides: int) -> None:
        self.who, self.count, self.sides = who, count, sides


def stream_of(game: "Game", who: str) -> str:
    combatant = game.combatant(who)
    return combatant.stream if combatant else GM_STREAM


def roll_dice(game: "Game", who: str, count: int, sides: int) -> list[int]:
    if count <= 0:
        return []
    stream = stream_of(game, who)
    faces = (
        _typed(game, who, stream, count, sides) if _by_hand(game, who) else draw(game, stream, count, sides)
    )
    changes = [KEPT.put(stream, (game.get(KEPT, stream) or 0) + count)]
    if owed := game.get(OWED, stream):
        game.dice_notes.add("rolled again")
        changes.append(OWED.put(stream, owed - count) if owed > count else OWED.drop(stream))
    game.record("dice.kept", *changes)
    return faces


def draw(game: "Game", stream: str, count: int, sides: int, *, private: bool = False) -> list[int]:
    """The next dice of a stream. Undo never winds a stream back, so nobody can learn a roll and retake it.

    Private dice also take a veil that is never published, or the seed would give them away.
    """
    first, face, figures = game.get(DRAWN, stream) or 0, game.chance.face, {}
    if commitment := game.get(COMMITMENT):
        if private:
            figures["veil"] = game.chance.secret(f"veil/{stream}")
        face = partial(derived_face, game.need(SEED, commitment), stirred(game) + figures.get("veil", ""))
    rolls = [Roll(stream, n, sides, face(stream, n, sides)) for n in range(first, first + count)]
    game.rolls += rolls
    game.record(DICE_DRAWN, DRAWN.put(stream, first + count), **figures)
    return [roll.face for roll in rolls]


def _by_hand(game: "Game", who: str) -> bool:
    # Only a step can be taken back and run again; and waiting for a hidden fighter would betray it.
    physical = game.options.physical_dice
    if physical == "nobody" or not game.in_step or game.hidden(who):
        return False
    return physical == "everybody" or game.get(CONTROL, who) is not None


def _typed(game: "Game", who: str, stream: str, count: int, sides: int) -> list[int]:
    waiting = list(game.get(TYPED, who) or ())
    dice = [die for die in waiting if die[0] == sides][:count]
    if len(dice) < count:
        raise DiceWanted(who, count - len(dice), sides)
    for die in dice:
        waiting.remove(die)
        if die[2]:
            game.rolls.append(Roll(stream, BY_HAND, sides, die[1]))
            game.dice_notes.add("physical dice")
    game.record("dice.used", TYPED.put(who, tuple(waiting)) if waiting else TYPED.drop(who))
    return [face for _, face, _ in dice]
