"""Games that are played in rounds."""

from collections.abc import Sequence
from typing import TypeVar

from msgspec import Struct
from msgspec.structs import replace

from affray_protocol.views import Card, Phase
from affray_server.engine import EVERYONE, Command, Game, Kind, Life, Reader, Ruleset, Sight
from affray_server.kit import effects
from affray_server.kit.effect_commands import AddEffect, LiftEffect

S = TypeVar("S", bound=Struct)

ROUND = Kind("round", int, audience=EVERYONE, life=Life.FIGHT)
STAGE = Kind("stage", str, audience=EVERYONE, life=Life.FIGHT)  # the part of the round, in words


def round_of(reader: Reader) -> int:
    return reader.get(ROUND) or 0


def begin_round(game: Game) -> int:
    number = round_of(game) + 1
    game.tell("round.began", f"Round {number}", ROUND.set(number), to=EVERYONE, about=(), tone="heading")
    return number


def set_stage(game: Game, title: str) -> None:
    """Everybody sees it: never name a stage that only a hidden fighter would bring about."""
    game.record("round.stage", STAGE.set(title))


class RoundGame(Ruleset[S]):
    """A ruleset with rounds and timed effects. It calls `effects.tick` as rounds and turns pass."""

    commands: Sequence[Command] = (AddEffect(), LiftEffect())
    conditions: Sequence[str] = ()  # the effects' names that mean something to its rules

    def phase(self, sight: Sight) -> Phase:
        return Phase((sight.get(STAGE) or "") if sight.fighting else "", round_of(sight))

    def card(self, sight: Sight, card: Card) -> Card:
        tags = effects.tags(sight, card.id)
        return replace(card, tags=card.tags + tags) if tags else card

    def ended(self, game: Game) -> None:
        effects.end_with_fight(game)
