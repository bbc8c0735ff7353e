"""What a deed can do to somebody: damage, healing, an effect, a boon, a push."""

from collections.abc import Iterable, Sequence
from math import floor

from msgspec.structs import replace

from affray_protocol.text import counted, listed
from affray_protocol.views import Cue
from affray_server.dice import odds
from affray_server.engine import EVERYONE, Game, Purpose, Reader
from affray_server.kit import effects, positions, powers
from affray_server.kit.appearances import has_public_sheet, if_public
from affray_server.kit.telling import Sum, announce
from affray_server.rulesets.demon_lord import marks
from affray_server.rulesets.demon_lord.afflictions import afflict, lasting, loosen_grabs
from affray_server.rulesets.demon_lord.entries import HEALING_RATES, Weapon, boons_in_words
from affray_server.rulesets.demon_lord.fortune import Throw
from affray_server.rulesets.demon_lord.marks import SHIFTED, Mark
from affray_server.rulesets.demon_lord.sheet import OPTIONS, SHEET
from affray_server.rulesets.demon_lord.targeted import Steps, Targeted
from affray_server.rulesets.demon_lord.wounds import heal, wound


class Hurt(Throw, frozen=True, tag="demon-lord.hurt"):
    type: str | None = None  # a weapon's, which may be empty. Other damage passes all defences.

    def predict(self, reader: Reader) -> Iterable[str]:
        name, taken = reader.name(self.target), self._taken(reader)
        damage = " ".join(filter(None, [" + ".join(self.dice), self.type, "damage"]))
        immune = taken is powers.Taken.NONE
        yield f"{name} is immune to it." if immune else f"{name} takes {damage}{taken.value}."

    def mean(self, reader: Reader) -> float:
        if (taken := self._taken(reader)) in (powers.Taken.HALF, powers.Taken.GRAZE):
            return powers.mean_taken(reader.get(SHEET, self.target), self.type or "", " + ".join(self.dice))
        return taken.roughly(sum(max(odds.mean(each), 0) for each in self.dice))

    def _taken(self, reader: Reader) -> powers.Taken:
        sheet = reader.get(SHEET, self.target)
        return powers.Taken.ALL if self.type is None else powers.how_taken(sheet, self.type)

    def purpose(self) -> Purpose:
        return Purpose("Damage", to=[self.target], after="" if self.type is None else "A hit.")

    def land(self, game: Game, total: int, working: str) -> None:
        if self.type is not None:
            total = powers.weapon_damage(game, self.target, total, self.type)
        announce(
            game,
            "demon-lord.damage-taken",
            f"{game.name(self.target)} takes {total} damage.",
            self.target,
            sums=[Sum(working, [self.who])],
            tone="blow",
            cue=Cue("damage", (self.target,), amount=total),
            damage=total,
        )
        wound(game, self.target, total, self.who)


def with_dice(steps: Steps, extra: Sequence[str]) -> Steps:
    """The steps of a hit, with more dice in its damage."""
    for place, step in enumerate(steps):
        if isinstance(step, Hurt):
            return *steps[:place], replace(step, dice=(*step.dice, *extra)), *steps[place + 1 :]
    return steps


class Ride(Targeted, frozen=True, tag="demon-lord.ride"):
    """What follows a weapon's hit, such as its poison."""

    weapon: Weapon

    def predict(self, reader: Reader) -> Iterable[str]:
        rider = self.weapon.riders.rider(self.weapon.name)
        return powers.preview_use(reader, powers.Use(self.who, rider, (self.target,))) if rider else ()

    def apply(self, game: Game) -> None:
        powers.ride(game, self.who, self.weapon.riders, self.weapon.name, self.target)


class Mend(Throw, frozen=True, tag="demon-lord.mend"):
    rate: str = ""  # in place of dice

    def predict(self, reader: Reader) -> Iterable[str]:
        amount = self.rate.replace("rate", "their healing rate") or f"{' + '.join(self.dice)} damage"
        yield f"{reader.name(self.target)} heals {amount}."

    def purpose(self) -> Purpose:
        return Purpose("Healing", to=[self.target])

    def land(self, game: Game, total: int, working: str) -> None:
        sheet = game.need(SHEET, self.target)
        if self.rate:
            total = floor(sheet.healing_rate * HEALING_RATES[self.rate])
        total = min(total, sheet.damage)
        told = has_public_sheet(game, self.target)  # else the amount would give its Health away
        game.tell(
            "demon-lord.healed",
            f"{game.name(self.target)} heals{f' {total} damage' if told else ''}.",
            to=EVERYONE,
            about=[self.target],
            detail=if_public(game, self.who, working),
            gm_detail=working if told else f"{total} damage",
            cue=Cue("heal", (self.target,), amount=total if told else 0),
            who=self.target,
            healed=total,
        )
        heal(game, self.target, total)


class Afflict(Targeted, frozen=True, tag="demon-lord.afflict"):
    name: str
    rounds: int | None = None
    adjusts: tuple[tuple[str, int], ...] = ()

    def predict(self, reader: Reader) -> Iterable[str]:
        adjusts = listed(f"{name.replace('_', ' ')} {by:+}" for name, by in self.adjusts)
        effect = f"{effects.under(reader, self.name)}{adjusts and f' ({adjusts})'}"
        if (sheet := reader.get(SHEET, self.target)) and sheet.is_immune([self.name]):
            yield f"{reader.name(self.target)} cannot be {effect}."
        else:
            yield f"{reader.name(self.target)} is {effect}{lasting(self.rounds)}."

    def apply(self, game: Game) -> None:
        if game.need(SHEET, self.target).is_immune([self.name]):
            text = f"{game.name(self.target)} cannot be {effects.under(game, self.name)}."
            announce(game, "demon-lord.immune", text, self.target)
        else:
            afflict(game, self.target, self.name, self.rounds, self.who, self.adjusts)


class Lift(Targeted, frozen=True, tag="demon-lord.lift"):
    name: str
    source: str = ""  # whose bout alone it ends

    def predict(self, reader: Reader) -> Iterable[str]:
        yield f"{reader.name(self.target)} is no longer {self.name}."

    def apply(self, game: Game) -> None:
        effects.lift(game, self.target, self.name, self.source)


class Grant(Targeted, frozen=True, tag="demon-lord.grant"):
    reason: str
    boons: int

    def predict(self, reader: Reader) -> Iterable[str]:
        yield f"{reader.name(self.target)}'s next roll this round has {boons_in_words(self.boons)}."

    def apply(self, game: Game) -> None:
        edge = marks.with_edge(game, self.target, self.reason, self.boons)
        (text,) = self.predict(game)
        announce(game, "demon-lord.granted", text, self.target, edge)


class Announce(Targeted, frozen=True, tag="demon-lord.announce"):
    """A line about `target`, which may leave a mark on it."""

    news: str
    mark: Mark | None = None

    def apply(self, game: Game) -> None:
        marked = [marks.with_mark(game, self.target, self.mark)] if self.mark else []
        text = f"{game.name(self.target)} {self.news}."
        announce(game, "demon-lord.announced", text, self.target, *marked)


class Shift(Targeted, frozen=True, tag="demon-lord.shift"):
    def predict(self, reader: Reader) -> Iterable[str]:
        yield f"{reader.name(self.target)} gets no free attack on {reader.name(self.who)} this round."

    def apply(self, game: Game) -> None:
        if game.active(self.who):
            shifted = SHIFTED.put(self.who, (*(game.get(SHIFTED, self.who) or ()), self.target))
            (text,) = self.predict(game)
            announce(game, "demon-lord.shifted", text, self.who, shifted, others=[self.target])


class Push(Targeted, frozen=True, tag="demon-lord.push"):
    """Nobody moves willingly, so nobody is offered a free attack."""

    yards: int
    follow: bool = False

    def predict(self, reader: Reader) -> Iterable[str]:
        yards = self.yards
        if reader.need(OPTIONS).ranges:
            yards = positions.length(positions.pushed(reader, self.target, self.who, yards))
        stopped = ", as far as there is room" * (yards < self.yards)
        follows = f", and {reader.name(self.who)} follows" * self.follow
        yield f"{reader.name(self.target)} is pushed back {counted(yards, 'yard')}{stopped}{follows}."

    def apply(self, game: Game) -> None:
        who, target, moves = self.who, self.target, []
        if not game.active(who):
            return
        if game.need(OPTIONS).ranges:
            path = positions.venture(game, target, lambda: positions.pushed(game, target, who, self.yards))
            moves = [positions.moved(game, target, path[-1])]
            if self.follow:
                moves.append(positions.moved(game, who, positions.alongside(game, who, path[0], path[-1])))
        (text,) = self.predict(game)
        announce(game, "demon-lord.pushed", text, who, *moves, others=[target], yards=self.yards)
        loosen_grabs(game)
