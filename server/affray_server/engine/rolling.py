"""Drawing dice: from the roller's own stream, or from what was rolled by hand and typed in."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import TYPE_CHECKING

from msgspec import Struct
from msgspec.structs import replace

from affray_protocol.fairness import BY_HAND as BY_HAND
from affray_protocol.fairness import derived_face
from affray_server.engine.events import Roll
from affray_server.engine.kinds import CONTROL, DRAWN, SEAT
from affray_server.engine.rerolls import count_roll
from affray_server.engine.seeds import COMMITMENT, SEED, stirred
from affray_server.engine.steps import is_combatant, seat_asked

if TYPE_CHECKING:
    from affray_server.engine.game import Game

GM_STREAM = "GM"
HIDDEN_GM_STREAM = f"{GM_STREAM} (hidden)"  # rolls up hidden monsters
DICE_DRAWN = "dice.drawn"


class Throw(Struct, frozen=True):
    """One answer to a request for dice."""

    who: str
    sides: int
    faces: tuple[int, ...]
    by_hand: bool  # else the server was asked to roll them
    about: tuple[str, ...] | None = None  # whom the line that tells of them is about, once that is known

    @property
    def shape(self) -> tuple[str, int, int]:
        return self.who, len(self.faces), self.sides


class DiceWanted(Exception):
    """The step is taken back, and runs again once these dice have been typed in."""

    def __init__(self, who: str, count: int, sides: int) -> None:
        self.who, self.count, self.sides = who, count, sides


class ThrowMisplaced(Exception):
    """A ruling has changed the step, and the throw at this place would serve another roll than its own."""

    def __init__(self, place: int) -> None:
        self.place = place


class StepDice:
    """The dice of one run of a step, or of a command outside any step."""

    def __init__(
        self, step: str = "", throws: tuple[Throw, ...] = (), unordered: tuple[Throw, ...] = ()
    ) -> None:
        self.step = step  # its stored name
        self.throws, self.unordered = list(throws), list(unordered)
        self.used = self._told = 0  # of the throws
        self.again: dict[str, bool] = {}  # by each kind of roll that was made: whether it had been undone
        self.marks: set[str] = set()  # for the next line
        self.roller: str | None = None  # whose marks they are
        self.secret = False

    def take(self, who: str, count: int, sides: int) -> list[Throw]:
        """What was typed for this roll, if anything."""
        if len(singles := [each for each in self.unordered if each.shape == (who, 1, sides)]) >= count:
            for each in singles[:count]:
                self.unordered.remove(each)
            return singles[:count]
        if (
            self.secret
            or self.used == len(self.throws)
            or self.throws[self.used].shape != (who, count, sides)
        ):
            return []
        self.used += 1
        return [self.throws[self.used - 1]]

    def marked(self, text: str, about: tuple[str, ...]) -> str:
        """The text of a line, with the marks of the dice that it tells of."""
        for place in range(self._told, self.used):
            if self.throws[place].about not in (None, about):
                raise ThrowMisplaced(place)
            self.throws[place] = replace(self.throws[place], about=about)
        self._told, marks, self.marks = self.used, self.marks, set()
        return f"{text} ({', '.join(sorted(marks))})" if marks else text

    def check_leftovers(self) -> None:
        """If one of two like rolls has dropped out, there is no telling which."""
        spare = {each.shape for each in self.throws[self.used :]}
        for place, throw in enumerate(self.throws[: self.used]):
            if throw.shape in spare:
                raise ThrowMisplaced(place)

    @contextmanager
    def in_secret(self) -> Iterator[None]:
        """The server rolls, since a wait would betray the roll, and the next open line keeps its marks."""
        outside = self.secret, self.marks, self.roller, self._told
        self.secret, self.marks, self._told = True, set(), self.used
        yield
        self.secret, self.marks, self.roller, self._told = outside


def stream_of(game: "Game", who: str) -> str:
    combatant = game.combatant(who)
    return combatant.stream if combatant else GM_STREAM


def roll_dice(game: "Game", who: str, count: int, sides: int) -> list[int]:
    if count <= 0:
        return []
    dice, stream = game.dice, stream_of(game, who)
    if dice.roller not in (None, who):
        dice.marks.clear()
    dice.roller = who
    if throws := dice.take(who, count, sides):
        faces = [face for throw in throws for face in throw.faces]
        if by_hand := [face for throw in throws if throw.by_hand for face in throw.faces]:
            game.rolls += [Roll(stream, BY_HAND, sides, face) for face in by_hand]
            dice.marks.add("physical dice")
    elif _by_hand(game, who):
        raise DiceWanted(who, count, sides)
    else:
        faces = draw(game, stream, count, sides)
    if (roll := f"{stream}/{dice.step}/d{sides}") not in dice.again:
        dice.again[roll] = count_roll(game, roll)
    if dice.again[roll]:
        dice.marks.add("rolled again")
    return faces


def draw(game: "Game", stream: str, count: int, sides: int, *, private: bool = False) -> list[int]:
    """The next dice of a stream. Undo never winds a stream back, so nobody can learn a roll and retake it.

    Private dice also take a veil that is never published, or the seed would give them away.
    """
    first, face, figures = game.get(DRAWN, stream) or 0, game.random_source.face, {}
    if commitment := game.get(COMMITMENT):
        if private:
            figures["veil"] = game.random_source.secret(f"veil/{stream}")
        face = partial(derived_face, game.need(SEED, commitment), stirred(game) + figures.get("veil", ""))
    rolls = [Roll(stream, n, sides, face(stream, n, sides)) for n in range(first, first + count)]
    game.rolls += rolls
    game.record(DICE_DRAWN, DRAWN.put(stream, first + count), **figures)
    return [roll.face for roll in rolls]


def _by_hand(game: "Game", who: str) -> bool:
    # Only a step can be taken back and run again; and waiting for a hidden fighter would betray it.
    physical = game.options.physical_dice
    if physical == "nobody" or not game.dice.step or game.dice.secret or game.hidden(who):
        return False
    if seat := seat_asked(who):
        return game.get(SEAT, seat) is not None
    if is_combatant(who) and game.combatant(who) is None:
        return False
    return physical == "everybody" or game.get(CONTROL, who) is not None
