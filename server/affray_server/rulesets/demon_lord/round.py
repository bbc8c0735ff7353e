"""The round: fast or slow, the four windows, and the end of the round."""

from collections.abc import Sequence
from random import Random

from msgspec.structs import replace

from affray_protocol.prompts import Action, Answer
from affray_protocol.requests import Suggestion
from affray_server.engine import (
    EVERYONE,
    GLIMPSE,
    THE_GM,
    Combatant,
    Game,
    Kind,
    Life,
    Offer,
    Question,
    Reader,
    Sight,
    Step,
    Together,
    declare,
    end_if_decided,
)
from affray_server.engine.kinds import STANDING
from affray_server.kit import effects, rounds
from affray_server.kit.rounds import begin_round, round_of, set_stage
from affray_server.rulesets.demon_lord import bot, marks, powers
from affray_server.rulesets.demon_lord.afflictions import loosen_grabs
from affray_server.rulesets.demon_lord.attempts import Attempt
from affray_server.rulesets.demon_lord.compelling import direction
from affray_server.rulesets.demon_lord.fate import fate_roll
from affray_server.rulesets.demon_lord.fighter import Fighter
from affray_server.rulesets.demon_lord.outcomes import Afflict, Hurt
from affray_server.rulesets.demon_lord.preparing import PREPARED
from affray_server.rulesets.demon_lord.sheet import MINUTE, OPTIONS, SHEET, Power
from affray_server.rulesets.demon_lord.taking_turns import BeginTurn, GoOn, TakeTurn
from affray_server.rulesets.demon_lord.trials import Trial
from affray_server.rulesets.demon_lord.turn import (
    TURN,
    WINDOW,
    WINDOWS,
    Turn,
    amend,
    has_choice,
    helpless,
    is_due,
)
from affray_server.rulesets.demon_lord.wounds import LAST_BLOOD

LAST_ASKED = Kind("demon-lord.last-asked", int, audience=EVERYONE, life=Life.FIGHT)  # for a turn: the round
BOTS_PATIENCE = 3 * MINUTE


class Opening(Step, frozen=True, tag="demon-lord.opening"):
    def run(self, game: Game) -> None:
        for who in (each.id for each in game.fighters()):
            if (sheet := game.need(SHEET, who)).unaware:
                game.record("demon-lord.ambushed", SHEET.put(who, replace(sheet, unaware=False)), who=who)
                trial = Trial(who, "perception", "notice the danger")
                game.then(Attempt(trial, failure=(Afflict(who, who, "surprised", 0),)))
        game.then(NewRound())


class NewRound(Step, frozen=True, tag="demon-lord.new-round"):
    def run(self, game: Game) -> None:
        if end_if_decided(game):
            return
        number = begin_round(game)
        # The incapacitated get a turn too, to take if they are healed in time.
        turns = (TURN.put(each.id, Turn()) for each in game.combatants() if not each.benched)
        game.record("demon-lord.turns-dealt", WINDOW.drop(), *map(TURN.drop, game.all(TURN)), *turns)
        game.then(*(TakeTurn(each.id, number, lurking=True) for each in game.fighters() if each.hidden))
        if game.need(OPTIONS).declare == "sealed":
            set_stage(game, "Fast or slow?")
            choosers = (each.id for each in game.fighters() if not each.hidden and has_choice(game, each.id))
            game.then(declare((ChoosePace(who) for who in choosers if not _habit(game, who)), "sealed"))
        game.then(KeepHabits(), *map(OpenWindow, range(len(WINDOWS))), EndRound())


def _habit(reader: Reader, who: str) -> str:
    return (reader.get(STANDING, who) or {}).get(ChoosePace.topic, "")


class ChoosePace(Question, frozen=True, tag="demon-lord.choose-pace"):
    topic = "pace"

    def stands(self, game: Reader) -> bool:
        turn = game.get(TURN, self.actor)
        return super().stands(game) and turn is not None and turn.pace is None

    def offer(self, sight: Sight) -> Offer:
        actions = [
            Action("fast", "Fast", hint="Go first, with an action or a move."),
            Action("slow", "Slow", hint="Go later, with an action and a move."),
        ]
        return Offer("Fast or slow?", actions, Answer("slow"))

    def suggest(self, sight: Sight, wits: Random) -> Suggestion:
        if bot.wants_fast(Fighter(sight, self.actor)):
            return Suggestion(Answer("fast"), "You can attack from where you stand.")
        return Suggestion(Answer("slow"), "You need to move as well as act.")

    def describe(self, sight: Sight, answer: Answer) -> str:
        return f"a {answer.action} turn"

    def gives_away(self, sight: Sight, answer: Answer) -> bool:
        return False

    def resolve(self, game: Game, answer: Answer) -> None:
        amend(game, self.actor, pace=answer.action)


class KeepHabits(Step, frozen=True, tag="demon-lord.keep-habits"):
    """A standing "always fast" or "always slow" shows only once the others have chosen."""

    def run(self, game: Game) -> None:
        for each in game.fighters():
            if (turn := game.get(TURN, each.id)) and not turn.pace and (habit := _habit(game, each.id)):
                amend(game, each.id, pace=habit)


class OpenWindow(Step, frozen=True, tag="demon-lord.open-window"):
    """Runs again after each batch of turns, until nobody is left who is due in it."""

    number: int

    def run(self, game: Game) -> None:
        window = WINDOWS[self.number]
        due = [each for each in game.fighters() if not each.hidden and is_due(game, each.id, window)]
        if not due or end_if_decided(game):
            return
        loosen_grabs(game)
        set_stage(game, window.title)
        game.record("demon-lord.window-opened", WINDOW.set(self.number))
        able = [each for each in due if not helpless(Fighter(game, each.id))]
        if not able:
            game.then(BeginTurn(due[0].id), GoOn(due[0].id), self)
        elif order := next(filter(None, (direction(game, each.id) for each in able)), None):
            game.then(order, self)
        else:
            game.record("demon-lord.turns-offered", LAST_ASKED.set(round_of(game)))
            game.then(Together(tuple(TakeTurn(who, round_of(game)) for who in _first_side(game, able))), self)


def _first_side(game: Game, due: Sequence[Combatant]) -> list[str]:
    """A side picks its own order. Between rival sides in one window, the quicker finger must not decide."""
    sides = list(dict.fromkeys(each.side for each in due))
    first = sides[game.roll(THE_GM, len(sides)) - 1] if len(sides) > 1 else sides[0]
    return [each.id for each in due if each.side == first]


class EndRound(Step, frozen=True, tag="demon-lord.end-round"):
    def run(self, game: Game) -> None:
        set_stage(game, "End of the round")
        for each in game.fighters():
            if not (turn := game.get(TURN, each.id)) or not turn.done:  # a newcomer, or one who lay hidden
                effects.tick(game, "turn-end", each.id)
                if not turn or not turn.begun:
                    effects.tick(game, "turn-start", each.id)
        game.record("demon-lord.turns-over", *map(TURN.drop, game.all(TURN)))
        players_first = sorted(game.combatants(), key=lambda each: game.need(GLIMPSE, each.id).npc)
        game.then(*(RoundEndsFor(each.id) for each in players_first), TimePasses(), NewRound())


class RoundEndsFor(Step, frozen=True, tag="demon-lord.round-ends-for"):
    who: str

    def run(self, game: Game) -> None:
        who = self.who
        if not game.active(who):
            game.then(fate_roll(who))
            return
        sheet = game.need(SHEET, who)
        if sheet.ongoing_damage > 0:
            game.then(Hurt(who, who, (str(sheet.ongoing_damage),)))
        game.then(*(Recur(who, power) for power in powers.ready(sheet, "round-end")))


class Recur(Step, frozen=True, tag="demon-lord.recur"):
    """An end-of-round talent works by itself, on all in range. A hidden fighter's touches nobody else."""

    who: str
    power: Power

    def run(self, game: Game) -> None:
        if not game.active(self.who):
            return
        me, power = Fighter(game, self.who), self.power
        around = [] if game.hidden(me.id) else [each.id for each in me.others if game.active(each.id)]
        targets = [each for each in (me.id, *around) if not powers.cannot_aim(me, power, each)]
        if power.healing and not (power.effect or power.adjusts or power.boons or power.damage):
            targets = [each for each in targets if game.need(SHEET, each).damage]
        if targets:
            game.then(powers.Expend(me.id, me.id, power))
            game.then(*(step for target in targets for step in powers.working(me, power, target)))


class TimePasses(Step, frozen=True, tag="demon-lord.time-passes"):
    def run(self, game: Game) -> None:
        for npc in (False, True):
            bearers = {who for who, glimpse in game.all(GLIMPSE).items() if glimpse.npc == npc}
            effects.tick(game, "round-end", among=bearers.__contains__)
        marks.clear_round(game)
        game.record("demon-lord.round-ended", *map(PREPARED.drop, game.all(PREPARED)))
        quiet = _quiet_rounds(game)
        if game.get(LAST_ASKED) != round_of(game) or (quiet and not quiet % MINUTE):
            game.then(Lull(THE_GM))


def _quiet_rounds(reader: Reader) -> int:
    return round_of(reader) - (reader.get(LAST_BLOOD) or 0)


class Lull(rounds.Lull, frozen=True, tag="demon-lord.lull"):
    def cause(self, sight: Sight) -> str:
        idle = sight.get(LAST_ASKED) != round_of(sight)
        return "Nobody could act this round" if idle else "Nobody has been hurt for a minute"

    def suggest(self, sight: Sight, wits: Random) -> Suggestion:
        if _quiet_rounds(sight) >= BOTS_PATIENCE:
            return Suggestion(Answer("draw"), "Nobody has been hurt for three minutes.")
        return Suggestion(Answer("continue"), "Things may yet change.")
