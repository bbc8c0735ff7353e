"""Steps that can tell beforehand what they would do. A preview reads the very steps that would run."""

from collections.abc import Iterable

from affray_server.engine import AnyStep, Game, Reader, Step
from affray_server.rulesets.demon_lord.reach import present

Steps = tuple[AnyStep, ...]


class Happening(Step, frozen=True):
    def foresee(self, reader: Reader) -> Iterable[str]:
        return ()


class Befalls(Happening, frozen=True):
    """What `who` does to `target`, unless the target is dead or gone by then."""

    who: str
    target: str

    def run(self, game: Game) -> None:
        if present(game, self.target):
            self.befall(game)

    def befall(self, game: Game) -> None:
        raise NotImplementedError


def foresee(reader: Reader, steps: Iterable[Step]) -> list[str]:
    return [line for step in steps if isinstance(step, Happening) for line in step.foresee(reader)]
