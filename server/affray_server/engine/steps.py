"""Steps and questions: what is yet to happen, as data.

A rule never waits inside a function. It names the steps that come next, and they are stored with the state.
So an interrupt is one more step on top of the rest, it can nest, and it survives a restart.
"""

from collections.abc import Iterator, Sequence
from random import Random
from typing import TYPE_CHECKING, ClassVar, NamedTuple

from msgspec import Struct

from affray_protocol.prompts import Action, Answer
from affray_protocol.requests import Suggestion
from affray_server.engine.reader import Reader, Sight

if TYPE_CHECKING:
    from affray_server.engine.game import Game

THE_GM = ""  # the actor of a question to the GM
_SEAT = "seat:"


class _Stored:
    """msgspec would read a field annotated `Step` as that very class. It hands this one to our hook."""

    __slots__ = ()


class Step(Struct, _Stored, frozen=True, tag_field="step"):
    """Subclass it with a stored name: `class Bleed(Step, frozen=True, tag="my-game.bleed")`.

    The GM may have changed anything since the step was planned, so `run` checks what it relies on.
    """

    def run(self, game: "Game") -> None:
        raise NotImplementedError


class Offer(NamedTuple):
    title: str
    actions: Sequence[Action]
    default: Answer  # always legal, and harmless: a skip or a timer takes it
    text: str = ""


class Question(Step, frozen=True):
    """A step that waits for somebody. Its fields must hold nothing that its actor may not know.

    `offer`, `check`, `suggest` and `describe` get one viewer's facts, and so cannot leak.
    """

    actor: str  # a combatant's id, THE_GM, or `to_seat(id)`

    # Play never waits for a hidden fighter. It takes the default, unless the question lingers: stays open on
    # the side, for as long as it stands, so that the GM can spring it.
    lingers: ClassVar[bool] = False
    topic: ClassVar[str] = ""  # names the standing answer, if any, that settles it unasked

    def stands(self, game: Reader) -> bool:
        """Whether it is still worth asking. This is checked again after every command."""
        return not is_combatant(self.actor) or game.active(self.actor)

    def speaker(self, reader: Reader) -> str:
        """What to call the actor, if it answers for more than itself: "Goblin × 12". Everybody sees this."""
        return ""

    def offer(self, sight: Sight) -> Offer:
        raise NotImplementedError

    def check(self, sight: Sight, answer: Answer) -> None:
        """Raises `Refused`, with the rule that is broken. The answer already fits the offer."""

    def preview(self, sight: Sight, answer: Answer) -> Sequence[str]:
        """What a legal answer would do."""
        return ()

    def suggest(self, sight: Sight, rng: Random) -> Suggestion:
        """The bot."""
        return Suggestion(self.offer(sight).default)

    def describe(self, sight: Sight, answer: Answer) -> str:
        """A declaration in words. It is drawn for onlookers too, who may not see the actor's sheet."""
        return answer.action

    def gives_away(self, sight: Sight, answer: Answer) -> bool:
        """Whether a hidden fighter steps into the open by answering so."""
        return answer.action != self.offer(sight).default.action

    def resolve(self, game: "Game", answer: Answer) -> None:
        """Carries the answer out; a declaration, at its reveal. Whoever it names may be gone by now."""
        raise NotImplementedError


# The annotations for a step's field that holds another step.
if TYPE_CHECKING:
    AnyStep = Step
    AnyQuestion = Question
else:
    AnyStep = AnyQuestion = _Stored


def to_seat(seat: str) -> str:
    """The actor of a question to a player who may have no combatant yet."""
    return _SEAT + seat


def seat_asked(actor: str) -> str:
    return actor.removeprefix(_SEAT) if actor.startswith(_SEAT) else ""


def is_combatant(actor: str) -> bool:
    return actor != THE_GM and not actor.startswith(_SEAT)


_by_name: dict[object, type[Step]] = {}


def step_named(name: str) -> type[Step]:
    if name not in _by_name:
        _by_name.update((step.__struct_config__.tag, step) for step in _descendants(Step))
    return _by_name[name]


def _descendants(base: type[Step]) -> Iterator[type[Step]]:
    for step in base.__subclasses__():
        yield step
        yield from _descendants(step)
