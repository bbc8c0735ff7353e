"""What goes on after a power has landed: damage round after round, and holds."""

from msgspec import Struct
from msgspec.structs import replace

from affray_protocol.text import fold
from affray_server.engine import GM, Change, Game, Kind, Life, Reader
from affray_server.kit import conditions, effects
from affray_server.kit.powers.rules import Use, rules_of
from affray_server.kit.rounds import round_of

SWALLOWED = "swallowed"  # the one hold that leaves its user free to take another


class Ongoing(Struct, frozen=True):
    use: Use
    spared_in: int  # a round that ends without its damage

    @property
    def effect(self) -> str:
        return conditions.usual_name(self.use.power.lasting)

    def is_from(self, who: str, name: str) -> bool:
        return self.use.who == who and self.use.power.name == name


ONGOING = Kind("powers.ongoing", tuple[Ongoing, ...], audience=GM, life=Life.FIGHT)  # by victim


def begin(game: Game, use: Use, target: str) -> None:
    """Call it once the power's effect is on the target."""
    power = use.power
    if not game.fighting or not (power.ongoing or power.holds):
        return
    if power.holds and fold(power.effect) != SWALLOWED:
        for other, entries in list(game.all(ONGOING).items()):
            for each in entries:
                if other != target and each.is_from(use.who, power.name):
                    end(game, other, each)
    present = game.get(ONGOING, target) or ()
    if not any(each.is_from(use.who, power.name) for each in present):
        later = power.holds or rules_of(game).has_acted(game, target)
        fresh = Ongoing(replace(use, targets=(target,), saved=(), extra_dice=()), round_of(game) * later)
        game.record("power.goes-on", _put(target, (*present, fresh)))


def spare_this_round(game: Game, who: str, name: str, target: str) -> None:
    """A holder's new hit takes the place of the damage that its hold would deal."""
    present = game.get(ONGOING, target) or ()
    renewed = (
        replace(each, spared_in=round_of(game)) if each.use.power.holds and each.is_from(who, name) else each
        for each in present
    )
    if present:
        game.record("power.goes-on", _put(target, tuple(renewed)))


def end(game: Game, target: str, ongoing: Ongoing) -> None:
    """Its effect goes too, unless another power of the same user keeps that up."""
    rest = tuple(each for each in game.get(ONGOING, target) or () if each.use != ongoing.use)
    game.record("power.ran-out", _put(target, rest))
    kept_up = any((each.use.who, each.effect) == (ongoing.use.who, ongoing.effect) for each in rest)
    if game.combatant(target) and not kept_up:
        effects.lift(game, target, ongoing.effect, source=ongoing.use.who)


def rename(game: Game, who: str, old: str, new: str) -> None:
    def renamed(each: Ongoing) -> Ongoing:
        use = replace(each.use, power=replace(each.use.power, name=new))
        return replace(each, use=use) if each.is_from(who, old) else each

    changes = (_put(target, tuple(map(renamed, entries))) for target, entries in game.all(ONGOING).items())
    game.record("power.renamed", *changes)


def victims(reader: Reader) -> list[str]:
    return list(reader.all(ONGOING))


def _put(target: str, entries: tuple[Ongoing, ...]) -> Change:
    return ONGOING.put(target, entries) if entries else ONGOING.drop(target)
