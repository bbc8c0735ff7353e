"""The d20, with its echo and Aid; and the saves and skill tests that are made with it."""

from contextlib import nullcontext
from typing import NamedTuple

from affray_server import dice
from affray_server.engine import AnyStep, Game, Purpose, Step
from affray_server.kit.appearances import has_public_sheet
from affray_server.kit.sums import Term, spelled
from affray_server.kit.telling import announce
from affray_server.rulesets.be67.arithmetic import AID_DIE
from affray_server.rulesets.be67.funk import Funded, offer_funk
from affray_server.rulesets.be67.plan import Roll, take
from affray_server.rulesets.be67.sheet import SCORES, SHEET

USUAL_DIFFICULTY = 25


class D20(NamedTuple):
    faces: list[int]  # the d20, then its echoes
    total: int
    working: str


def roll_d20(game: Game, who: str, roll: Roll, terms: list[Term], purpose: Purpose) -> D20:
    roller = game.roller(who, purpose)

    def die(sides: int) -> int:
        # An attack's echo is its severity, which may be the secret row.
        secret = roll == "attack" and sides < 20 and not has_public_sheet(game, who)
        with game.dice.veiled() if secret else nullcontext():
            return roller(sides)

    faces = dice.echo(20, die)
    aid = game.roll_many(
        who, take(game, who, "aid", roll), AID_DIE, purpose._replace(after="Aid adds to the d20.")
    )
    parts = [*((face, "echo") for face in faces[1:]), *terms, *((face, "Aid") for face in aid)]
    total, added = faces[0] + sum(number for number, _ in parts), spelled(parts)
    return D20(faces, total, f"d20: {faces[0]}{added}{f' = {total}' if added else ''}")


def d20_with_aid(aid: int) -> str:
    return f"d20 echo + {aid}d{AID_DIE}" if aid else "d20 echo"


class Save(Step, frozen=True, tag="be67.save"):
    who: str
    versus: str
    modifier: int = 0
    failure: AnyStep | None = None
    purpose: str = ""  # "to see it coming"
    success: AnyStep | None = None

    def run(self, game: Game) -> None:
        if sheet := game.get(SHEET, self.who):
            what = " ".join(filter(None, ["save", self.versus and f"versus {self.versus}", self.purpose]))
            needed = sheet.save_versus(self.versus)
            purpose = Purpose(f"A {what}", needs=needed, secret_of=self.who)
            rolled = roll_d20(game, self.who, "save", [(self.modifier, "modifier")], purpose)
            _try(game, "save", self.who, what, rolled, needed, self.failure, self.success)
        elif self.success:  # others may be waiting to save
            game.then(self.success)


class SkillTest(Step, frozen=True, tag="be67.skill-test"):
    who: str
    skill: str
    score: str
    difficulty: int
    modifier: int = 0
    failure: AnyStep | None = None

    def run(self, game: Game) -> None:
        if sheet := game.get(SHEET, self.who):
            score, skill = SCORES[self.score], self.skill
            terms = [
                (getattr(sheet, self.score), score),
                (sheet.skill(skill), skill),
                (self.modifier, "modifier"),
            ]
            what = f"{skill or score} test"
            purpose = Purpose(what, needs=self.difficulty, secret_of=self.who)
            rolled = roll_d20(game, self.who, "test", terms, purpose)
            _try(game, "test", self.who, what, rolled, self.difficulty, self.failure)


def _try(
    game: Game,
    roll: Roll,
    who: str,
    what: str,
    rolled: D20,
    needed: int,
    failure: Step | None,
    success: Step | None = None,
) -> None:
    gap, shown = max(needed - rolled.total, 0), has_public_sheet(game, who)
    working = f"{rolled.working}, against {needed}"
    figures = f": {rolled.total} against {needed}" if shown else ""
    announce(
        game,
        f"be67.{roll}-rolled",
        f"{game.name(who)} {'fails' if gap else 'makes'} a {what}{figures}.",
        who,
        sums=working,
        tone="roll",
        total=rolled.total,
        needed=needed,
    )
    occasion = f"{game.name(who)}'s {roll} {f'is {gap} short' if gap else 'succeeds'}"
    outcome = Outcome(who, roll, gap, failure, success)
    offer_funk(game, who, occasion, outcome, setback=gap > 0, grave=True, gap=gap)


class Outcome(Funded, frozen=True, tag="be67.outcome"):
    who: str
    roll: str
    gap: int
    failure: AnyStep | None
    success: AnyStep | None = None

    def run(self, game: Game) -> None:
        in_doubt = bool(self.gap and game.combatant(self.who))
        failed = in_doubt and self.funk < self.gap
        if in_doubt and self.funk:
            text = f"With Funk, {game.name(self.who)} {'still fails' if failed else 'makes'} the {self.roll}."
            announce(game, "be67.roll-funked", text, self.who, made=not failed)
        if following := self.failure if failed else self.success:
            game.then(following)
