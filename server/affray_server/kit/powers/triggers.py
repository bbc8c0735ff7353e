"""What takes no action: the riders of a hit, and the powers that say `when` they work."""

from collections.abc import Iterable

from affray_protocol.text import fold
from affray_server.engine import COMBATANT, GM, Game, Kind, Life, Purpose, Reader, Step
from affray_server.kit import conditions, effects
from affray_server.kit.powers import ongoing
from affray_server.kit.powers.areas import in_aura
from affray_server.kit.powers.entry import Power, Riders, When
from affray_server.kit.powers.resolver import Land, UsePower, is_under, passes_over
from affray_server.kit.powers.rules import Use, rules_of
from affray_server.kit.rounds import EndIfDecided, round_of

# By user: the name of each power that works once, with a foe whom it has tried.
TRIED = Kind("powers.tried", tuple[tuple[str, str], ...], audience=GM, life=Life.FIGHT)


def ride(
    game: Game, who: str, weapon: Riders, name: str, target: str, *, die: int = 0, harmless: bool = False
) -> None:
    """Call it after a weapon has hit. `name` is the weapon's, and `die` the d20 that hit, if one did."""
    if power := weapon.rider(name):
        if power.holds and not harmless:
            ongoing.spare_this_round(game, who, name, target)
        more = Purpose(f"Whether {name} does more", to=[target], after="A hit.")
        high = not weapon.natural or (die or game.roll(who, 20, more)) >= weapon.natural
        if high and not passes_over(game, power, target):
            game.then(Land(Use(who, power, (target,))))
    after_hit(game, who, target)


def after_hit(game: Game, who: str, target: str) -> None:
    """For a hit that has no riders."""
    sides: tuple[tuple[str, When, str], ...] = ((who, "striking", target), (target, "struck", who))
    for user, when, other in sides:
        game.then(*(Trigger(user, power.name, (other,)) for power in _triggered(game, user, when)))


def at_round_start(game: Game) -> None:
    if round_of(game) % 2 == 0 and conditions.LAGGING in rules_of(game).conditions:
        for each in game.fighters():
            if any(
                fold(under.name) == conditions.SLOWED for under in game.get(effects.EFFECTS, each.id) or ()
            ):
                effects.begin(game, each.id, effects.Effect(conditions.LAGGING, "round-end"))
    steps = [
        Trigger(each.id, power.name)
        for each in game.fighters()
        for power in _triggered(game, each.id, "each round", "once")
    ]
    if steps:
        game.then(*steps, EndIfDecided())


def rename(game: Game, who: str, old: str, new: str) -> None:
    """A power that gets a new name in a fight keeps whom it has tried, and whom it holds."""
    if tried := game.get(TRIED, who):
        renamed = tuple((new if name == old else name, foe) for name, foe in tried)
        game.record("power.renamed", TRIED.put(who, renamed))
    ongoing.rename(game, who, old, new)


class Trigger(Step, frozen=True, tag="trigger-power"):
    who: str
    power: str
    targets: tuple[str, ...] = ()  # with none, its foes

    def run(self, game: Game) -> None:
        who, rules = self.who, rules_of(game)
        if not game.combatant(who) or not game.active(who) or game.hidden(who):
            return
        sheet = game.need(rules.sheet, who)
        power = next((each for each in rules.entries(sheet) if each.name == self.power and each.when), None)
        if not power or sheet.uses_left(power) == 0:
            return
        if power.when != "struck" and conditions.helpless(game, who):
            return
        if power.together > 1 and not _completes_a_band(game, who, power.together):
            return
        if targets := self._targets(game, power):
            if power.when == "once":
                tried = (*(game.get(TRIED, who) or ()), *((power.name, each) for each in targets))
                game.record("power.tried", TRIED.put(who, tried))
            game.then(UsePower(rules.new_use(game, who, power, tuple(targets), False)))

    def _targets(self, game: Game, power: Power) -> list[str]:
        tried = game.get(TRIED, self.who) or ()
        if power.on_self:
            return [] if (power.name, self.who) in tried else [self.who]
        if self.targets:
            return [each for each in self.targets if game.combatant(each) and game.active(each)]
        fresh = [
            each.id
            for each in game.foes(self.who)
            if (power.name, each.id) not in tried
            and not passes_over(game, power, each.id)
            and in_aura(game, self.who, power, each.id)
            and (power.damage or not is_under(game, power, each.id))
        ]
        return fresh[: power.most_targets]


def _completes_a_band(reader: Reader, who: str, size: int) -> bool:
    """Of twenty-five bats that work in tens, the tenth and the twentieth do."""
    own = reader.need(COMBATANT, who)
    kin = [
        each.id
        for each in reader.fighters()
        if (each.side, each.breed, each.hidden) == (own.side, own.breed, False)
    ]
    return (kin.index(who) + 1) % size == 0


def _triggered(reader: Reader, who: str, *moments: When) -> Iterable[Power]:
    rules = rules_of(reader)
    sheet = reader.get(rules.sheet, who)
    return [each for each in rules.entries(sheet) if each.when in moments] if sheet else ()
