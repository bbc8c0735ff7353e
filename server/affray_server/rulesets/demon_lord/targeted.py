"""Steps that one fighter aims at another."""

from affray_server.engine import AnyStep, Game
from affray_server.kit.previews import Predictable
from affray_server.rulesets.demon_lord.reach import present

Steps = tuple[AnyStep, ...]


class Targeted(Predictable, frozen=True):
    """What `who` does to `target`, unless the target is dead or gone by then."""

    who: str
    target: str

    def run(self, game: Game) -> None:
        if present(game, self.target):
            self.apply(game)

    def apply(self, game: Game) -> None:
        raise NotImplementedError
