"""A fatal wound's end."""

from affray_server.engine import THE_GM, Game, Reader, Step
from affray_server.kit import dying, effects
from affray_server.rulesets.classic.wounds import die


def is_dying(reader: Reader, who: str) -> bool:
    return any(isinstance(effect.then, Succumb) for effect in effects.on(reader, who))


class Succumb(Step, frozen=True, tag="classic.succumb"):
    who: str
    killer: str

    def run(self, game: Game) -> None:
        Aid(THE_GM, self.who, self.killer).time_is_up(game)


class Aid(dying.Aid, frozen=True, tag="classic.aid"):
    killer: str

    def die(self, game: Game) -> None:
        """The line names no cause, since the cause may be a secret."""
        die(game, self.who, f"{game.name(self.who)} sinks down, and dies.", killer=self.killer)
