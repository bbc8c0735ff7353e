"""Snowball: throw, pack or duck, all in secret. Who has no warmth left goes home."""

from random import Random
from typing import Annotated

from msgspec import Struct
from msgspec.structs import replace

from affray_protocol.prompts import Action, Answer, Choice
from affray_protocol.requests import Suggestion
from affray_protocol.views import Meter, Stat
from affray_server import engine
from affray_server.engine import EVERYONE, RUNNING, Between, Game, Kind, Life, Offer, Portrait, Sight
from affray_server.kit import effects, rounds


class Kid(Struct, frozen=True, kw_only=True):
    warmth: Annotated[int, Between(1, 20)] = 3
    aim: Annotated[int, Between(0, 3, "Added to each throw.")] = 0
    npc: bool = False
    chill: Annotated[int, RUNNING, Between(0, 20)] = 0


KID = Kind("snowball.kid", Kid, audience=engine.keepers, life=Life.CAMPAIGN)
BALLS = Kind("snowball.balls", int, audience=engine.keepers, life=Life.FIGHT)
MOVE = Kind("snowball.move", Answer, audience=EVERYONE, life=Life.FIGHT)


class Round(engine.Step, frozen=True, tag="snowball.round"):
    def run(self, game: Game) -> None:
        if not engine.end_if_decided(game):
            rounds.begin_round(game)
            rounds.set_stage(game, "Choosing in secret")
            game.record("snowball.cleared", *(MOVE.drop(who) for who in game.all(MOVE)))
            kids = [each.id for each in game.fighters()]
            game.then(engine.declare(map(Choose, kids), "sealed"), *map(Throw, kids), TimePasses(), Round())


class TimePasses(engine.Step, frozen=True, tag="snowball.time-passes"):
    def run(self, game: Game) -> None:
        for each in game.fighters():
            effects.tick(game, "turn-start", each.id)
            effects.tick(game, "turn-end", each.id)
        effects.tick(game, "round-end")


class Choose(engine.Question, frozen=True, tag="snowball.choose"):
    def offer(self, sight: Sight) -> Offer:
        balls, foes = sight.get(BALLS, self.actor) or 0, engine.options_for(sight.foes(self.actor))
        why_not = "Pack a snowball first." if not balls else "" if foes else "Nobody is in sight."
        throw = Action("throw", "Throw", (Choice("target", "At", foes),), disabled=why_not)
        actions = [throw, Action("pack", "Pack two"), Action("duck", "Duck")]
        return Offer("Your move", actions, Answer("duck"), f"Snowballs: {balls}")

    def describe(self, sight: Sight, answer: Answer) -> str:
        return f"throw at {sight.name(answer.text('target'))}" if answer.action == "throw" else answer.action

    def suggest(self, sight: Sight, rng: Random) -> Suggestion:
        if sight.get(BALLS, self.actor) and (foes := sight.foes(self.actor)):
            return Suggestion(Answer("throw", {"target": rng.choice(foes).id}), "Your hands are full.")
        return Suggestion(Answer("pack"), "There is nothing else to do.")

    def gives_away(self, sight: Sight, answer: Answer) -> bool:
        return answer.action == "throw"

    def resolve(self, game: Game, answer: Answer) -> None:
        balls = (game.get(BALLS, self.actor) or 0) + {"throw": -1, "pack": 2, "duck": 0}[answer.action]
        game.record("snowball.chosen", MOVE.put(self.actor, answer), BALLS.put(self.actor, balls))


class Throw(engine.Step, frozen=True, tag="snowball.throw"):
    who: str

    def run(self, game: Game) -> None:
        move = game.get(MOVE, self.who)
        if move and game.active(target := move.text("target")):
            needs = 7 if game.get(MOVE, target) == Answer("duck") else 4
            die = game.roll(self.who, 6)
            hit = die + game.need(KID, self.who).aim >= needs
            text = f"{game.name(self.who)} {'hits' if hit else 'misses'} {game.name(target)}."
            game.tell("snowball.thrown", text, to=EVERYONE, about=[self.who, target], detail=f"d6: {die}")
            game.ruleset.harm(game, target, int(hit))


class Thaw(engine.Command):
    id, label, group = "thaw", "Melt all snowballs", "Snowball"

    def run(self, game: Game, answer: Answer) -> None:
        engine.ruling(game, "snowball.thawed", "The sun comes out.", *map(BALLS.drop, game.all(BALLS)))


class Snowball(rounds.RoundGame[Kid]):
    id, name, about = "snowball", "Snowball", "Throw, pack or duck, all in secret."
    sheet, example = KID, Kid()
    options = Kind("snowball.options", engine.Options, audience=EVERYONE, life=Life.CAMPAIGN)
    commands = (*rounds.RoundGame.commands, Thaw())

    def portrait(self, sheet: Kid) -> Portrait:
        left = sheet.warmth - sheet.chill
        meter = Meter("Warmth", left, sheet.warmth, state="cold" if sheet.chill else "warm")
        return Portrait((meter,), (Stat("Aim", f"{sheet.aim:+}"),), npc=sheet.npc, out=left <= 0)

    def harm(self, game: Game, who: str, amount: int) -> None:
        kid = game.need(KID, who)
        chill = min(max(kid.chill + amount, 0), kid.warmth)
        game.record("snowball.chilled", KID.put(who, replace(kid, chill=chill)))

    def rest(self, sheet: Kid) -> Kid:
        return replace(sheet, chill=0)

    def opening(self) -> engine.Step:
        return Round()


RULESET = Snowball()
