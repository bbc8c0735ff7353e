"""Rolling a trial, and going on by how it came out; and the same, predicted."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import NamedTuple

from msgspec.structs import replace

from affray_protocol.views import Cue
from affray_server import dice
from affray_server.dice import odds
from affray_server.engine import Game, Purpose, Reader, Step
from affray_server.kit.previews import Predictable, against_yardsticks, predict
from affray_server.kit.telling import Sum, announce, dice_if_public
from affray_server.rulesets.demon_lord import trials
from affray_server.rulesets.demon_lord.entries import Entry, boons_in_words
from affray_server.rulesets.demon_lord.fortune import RaiseBoon, SpendFortune, has_fortune
from affray_server.rulesets.demon_lord.marks import NEXT_ROLL, take_mark
from affray_server.rulesets.demon_lord.outcomes import Hurt, with_dice
from affray_server.rulesets.demon_lord.reach import present
from affray_server.rulesets.demon_lord.sheet import SHEET
from affray_server.rulesets.demon_lord.talents import SpendTalents, limited
from affray_server.rulesets.demon_lord.targeted import Steps
from affray_server.rulesets.demon_lord.trials import Trial

YARDSTICKS = (10, 13, 16)  # to give the odds against, where the real target number is a secret


class Attempt(Predictable, frozen=True, tag="demon-lord.attempt"):
    trial: Trial
    success: Steps = ()
    failure: Steps = ()
    twenty_plus: Steps = ()  # in place of `success`
    unrolled: Steps = ()  # if the roller or the target is gone by then

    def run(self, game: Game) -> None:
        trial = self.trial
        able = present(game, trial.who) if trial.resisting else game.active(trial.who)
        if not able or (trial.target and not present(game, trial.target)):
            game.then(*self.unrolled)
            return
        if affliction := trials.doomed_by(game, trial):
            text = f"{game.name(trial.who)} is {affliction}, and fails to {trial.what}."
            announce(game, "demon-lord.challenge-failed", text, trial.who, others=[trial.target])
            game.then(*self.failure)
            return
        attempt, spent = self._with_talents(game)
        attempt._make(game)
        SpendTalents(trial.who, spent).run(game)

    def _with_talents(self, reader: Reader) -> tuple["Attempt", tuple[str, ...]]:
        """With talents' extra damage in its hits, and the limited talents that the roll itself spends."""
        trial = self.trial
        if not reader.get(SHEET, trial.who) or not (talents := trials.talents_on(reader, trial)):
            return self, ()
        spent = limited(each for each in talents if each.boons or each.name == trial.talent)
        if trial.kind != "weapon":
            return self, spent
        favoured = sum(trials.edges_of(reader, trial).values()) > 0
        talents = [each for each in talents if favoured or not each.needs_boon]

        def harder(steps: Steps, extra: list[tuple[Entry, str]]) -> Steps:
            if not (extra := [(talent, roll) for talent, roll in extra if roll]):
                return steps
            by_hit = tuple(name for name in limited(talent for talent, _ in extra) if name not in spent)
            return SpendTalents(trial.who, by_hit), *with_dice(steps, [roll for _, roll in extra])

        on_hit = [(each, each.damage) for each in talents]
        on_great = [(each, each.twenty_plus) for each in talents if each.twenty_plus]
        great = self.twenty_plus or (self.success if on_great else ())
        great = great and harder(great, on_hit + on_great)
        return replace(self, success=harder(self.success, on_hit), twenty_plus=great), spent

    def _make(self, game: Game) -> None:
        trial = self.trial
        number = trials.target_number(game, trial) or 0
        rolled = _roll(game, trial, number)
        _announce_roll(game, trial, rolled, number, great=self._is_great(rolled.total, number))
        game.then(*self._sequel(game, rolled.total, rolled.boon, number))

    def _is_great(self, total: int, number: int) -> bool:
        return bool(self.twenty_plus) and total >= trials.twenty_plus_at(number)

    def _sequel(self, reader: Reader, total: int, boon: int, number: int) -> Steps:
        """Fortune is offered where it would change the outcome, and nowhere else."""
        who, fortunate = self.trial.who, has_fortune(reader, self.trial.who)
        if total < number:
            chance = SpendFortune(who, who), SecondChance(who, self.success, self.failure)
            return chance if fortunate else self.failure
        if self._is_great(total, number):
            return self.twenty_plus
        if fortunate and boon and self._is_great(total - boon + 6, number):
            return RaiseBoon(who, who, boon), SecondChance(who, self.twenty_plus, self.success)
        return self.success

    def predict(self, reader: Reader) -> Iterator[str]:
        return self._with_talents(reader)[0]._prospects(reader)

    def _prospects(self, reader: Reader) -> Iterator[str]:
        trial = self.trial
        if affliction := trials.doomed_by(reader, trial):
            yield f"{reader.name(trial.who)} is {affliction}, and fails to {trial.what}."
        elif reader.get(SHEET, trial.who):
            yield from self._odds(reader)
        else:
            yield f"{reader.name(trial.who)} rolls {trial.attribute.title()} to {trial.what}."
        cases = {"On a hit" if trial.against else "On a success": self.success, "On a failure": self.failure}
        for case, steps in (cases | {"On 20+": self.twenty_plus}).items():
            if lines := predict(reader, steps):
                yield f"{case}: {' '.join(lines)}"

    def _odds(self, reader: Reader) -> Iterator[str]:
        trial, number = self.trial, trials.target_number(reader, self.trial)
        edges = trials.edges_of(reader, trial)
        modifier, net = reader.need(SHEET, trial.who).modifier(trial.attribute), sum(edges.values())
        roll, spoken = trials.notation(modifier, net), trials.notation(modifier, net, joiner=" with ")
        against = f"{trial.against.title()} {'' if number is None else number}".strip()
        yield f"{trial.attribute.title()} {spoken} against {against}{_because(edges)}."
        if not reader.options.odds:
            return
        with suppress(dice.DiceError):
            if number is None:
                chances = against_yardsticks(reader, roll, YARDSTICKS)
                mean = _mean_damage(reader, self.success)
                if chances:
                    yield f"{chances}{f'; a hit averages {mean:.1f} damage' if mean else ''}."
                return
            succeeds = odds.chance(roll, number)
            great = odds.chance(roll, trials.twenty_plus_at(number)) if self.twenty_plus else 0
            cases = (
                (great, self.twenty_plus),
                (succeeds - great, self.success),
                (1 - succeeds, self.failure),
            )
            mean = sum(share * _mean_damage(reader, steps) for share, steps in cases)
            expected = f", {mean:.1f} damage expected" if mean else ""
            yield f"{odds.percent(succeeds)} to {'hit' if trial.against else trial.what}{expected}."


class SecondChance(Step, frozen=True, tag="demon-lord.second-chance"):
    who: str
    success: Steps
    failure: Steps

    def run(self, game: Game) -> None:
        game.then(*(self.success if take_mark(game, self.who, "lucky") else self.failure))


def _mean_damage(reader: Reader, steps: Iterable[Step]) -> float:
    return sum(step.mean(reader) for step in steps if isinstance(step, Hurt))


def _because(edges: dict[str, int]) -> str:
    return f" ({trials.reasons(edges)})" if edges else ""


class _Rolled(NamedTuple):
    face: int  # of the d20
    total: int
    boon: int  # the boon die in it, or else 0
    working: str


def _roll(game: Game, trial: Trial, number: int) -> _Rolled:
    """What held for one roll only is used up."""
    who, edges = trial.who, trials.edges_of(game, trial)
    modifier, net = game.need(SHEET, who).modifier(trial.attribute), sum(edges.values())
    if trial.against:
        purpose = Purpose(f"Attack with {trial.what}", [trial.target], needs=number, secret_of=trial.target)
    else:
        purpose = Purpose(f"{trial.attribute.title()}, to {trial.what}", needs=number)
    face = game.roll(who, 20, purpose)
    edge = purpose._replace(what=f"{boons_in_words(net)} on the roll", after=f"The d20 shows {face}.")
    sixes = game.roll_many(who, abs(net), 6, edge)
    swing = max(sixes, default=0) * (1 if net > 0 else -1)
    game.record("demon-lord.edges-used", NEXT_ROLL.drop(who))
    if trial.against:
        take_mark(game, trial.target, "guarded")
    parts = [f"d20 {face}", f"{trial.attribute.title()} {modifier:+}"]
    if net:
        parts.append(f"{boons_in_words(net)} ({', '.join(map(str, sixes))}) {swing:+}")
    total = face + modifier + swing
    return _Rolled(face, total, max(swing, 0), f"{', '.join(parts)} = {total}{_because(edges)}")


def _announce_roll(game: Game, trial: Trial, rolled: _Rolled, number: int, *, great: bool) -> None:
    name, made, cue = game.name(trial.who), rolled.total >= number, None
    if trial.against:
        event = "attack-hit" if made else "attack-missed"
        text = f"{name} {'hits' if made else 'misses'} {game.name(trial.target)} with {trial.what}"
        dice = dice_if_public(game, trial.who, 20, rolled.face)
        cue = Cue("hit" if made else "miss", (trial.target,), trial.who, label="20+" * great, dice=dice)
    else:
        event = "challenge-met" if made else "challenge-failed"
        text = f"{name} {'manages' if made else 'fails'} to {trial.what}"
    against = f", against {f'{trial.against.title()} {number}'.strip()}"
    announce(
        game,
        f"demon-lord.{event}",
        f"{text}{': 20+' * great}.",
        trial.who,
        others=[trial.target],
        sums=[Sum(rolled.working, [trial.who]), Sum(against, [trial.target] if trial.against else [])],
        tone="roll",
        cue=cue,
        target=trial.target,
        total=rolled.total,
    )
