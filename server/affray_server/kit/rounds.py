"""Games that are played in rounds."""

from collections.abc import Sequence
from random import Random
from typing import Any, ClassVar, TypeVar

from msgspec import Struct
from msgspec.structs import replace

from affray_protocol.prompts import Action, Answer
from affray_protocol.requests import Suggestion
from affray_protocol.views import Card, Order, Phase
from affray_server.engine import (
    EVERYONE,
    Command,
    Game,
    Kind,
    Life,
    Manner,
    Offer,
    Question,
    Reader,
    Ruleset,
    Sight,
    Step,
    WayOut,
    end_fight,
    end_if_decided,
    set_unseen,
)
from affray_server.engine.declarations import PAST
from affray_server.engine.field import measures_movement, open_layout
from affray_server.engine.kinds import COMBATANT, FIGHT
from affray_server.engine.roster import party_sides
from affray_server.kit import effects, portraits
from affray_server.kit.conditions import wake
from affray_server.kit.effect_commands import AddEffect, LiftEffect

S = TypeVar("S", bound=Struct)

ROUND = Kind("round", int, audience=EVERYONE, life=Life.FIGHT)
STAGE = Kind("stage", str, audience=EVERYONE, life=Life.FIGHT)  # the part of the round, in words

SEARCH_ROUNDS = 40
IDLE_ROUNDS = 3  # with no foe in sight, the GM is asked this often whether to go on
FIGHT_ON, DRAW = Action("continue", "Fight on"), Action("draw", "Call it a draw")


def round_of(reader: Reader) -> int:
    return reader.get(ROUND) or 0


def begin_round(game: Game) -> int:
    number = round_of(game) + 1
    began = ROUND.set(number), STAGE.drop(), PAST.set(True)
    game.tell("round.began", f"Round {number}", *began, to=EVERYONE, about=(), tone="heading")
    return number


def set_stage(game: Game, title: str) -> None:
    """Everybody sees it: never name a stage that only a hidden fighter would bring about."""
    game.record("round.stage", STAGE.set(title))


def begin_declaring(game: Game, manner: Manner) -> None:
    set_stage(game, "Declaring, slowest first" if manner == "ordered" else "Declaring in secret")


def back_from_flight(reader: Reader, who: str, sheet: S) -> S:
    """Characters and their allies who fled are back. So are those who surrendered, if their side won."""
    status, side = getattr(sheet, "status", ""), reader.need(COMBATANT, who).side
    ours = side in party_sides(reader) or not reader.portrait(who).npc
    free = status == "fled" or (status == "surrendered" and reader.need(FIGHT).winner == side)
    return replace(sheet, status="fighting") if ours and free else sheet


class NewRound(Step, frozen=True):
    """Begins a round, unless the fight is decided. A subclass gives the `plan`."""

    stage: ClassVar[str] = ""  # the one that the round begins in
    lapsing: ClassVar[Sequence[Kind[Any]]] = ()  # the facts that hold for one round

    def run(self, game: Game) -> None:
        if end_if_decided(game):
            return
        begin_round(game)
        if self.stage:
            set_stage(game, self.stage)
        game.record("round.cleared", *(kind.drop(each) for kind in self.lapsing for each in game.all(kind)))
        if isinstance(game.ruleset, RoundGame):
            game.ruleset.round_beginning(game)
        self.plan(game)

    def plan(self, game: Game) -> None:
        """Plans the round's steps. The last of them leads to the next round."""
        raise NotImplementedError


class EndRound(Step, frozen=True):
    """Ends the round for each fighter, and then counts timed effects down."""

    def run(self, game: Game) -> None:
        for each in game.fighters():
            self.end_for(game, each.id)
        if isinstance(game.ruleset, RoundGame):
            game.ruleset.round_ending(game)
        effects.tick(game, "round-end")
        if isinstance(game.ruleset, RoundGame):
            game.then(*game.ruleset.at_round_end)
        self.afterwards(game)

    def end_for(self, game: Game, who: str) -> None:
        """The place for the turn of a fighter who had none to pass all the same."""

    def afterwards(self, game: Game) -> None:
        """The place to plan the next round."""


class EndIfDecided(Step, frozen=True):
    """Plan it after all the harm of one deed or ruling, so that two sides who fall together draw."""

    def run(self, game: Game) -> None:
        end_if_decided(game)


def may_recover(reader: Reader, who: str) -> bool:
    """Whether it is under an effect that runs out as rounds pass."""
    return any(each.until == "round-end" for each in effects.on(reader, who))


def is_idle(reader: Reader) -> bool:
    """Whether this round calls for a `Lull` because no foe is in sight, and so nobody can win."""
    if round_of(reader) % IDLE_ROUNDS:
        return False
    return len({each.side for each in reader.fighters() if not each.hidden}) == 1


def may_be_searching(reader: Reader) -> bool:
    """Whether bots should fight on without a blow: among walls, it takes a while to find a foe."""
    layout = open_layout(reader)
    walled = bool(layout.walls or layout.doors) and measures_movement(reader.ruleset)
    return walled and round_of(reader) < SEARCH_ROUNDS


class InFight(Command):
    """A command that is on the menu only while a fight is on."""

    def barred(self, sight: Sight) -> str:
        return "" if sight.fighting else "No fight is on."


class Lull(Question, frozen=True):
    """Asks the GM whether to go on. Without it, a fight in which nobody can act would run on for ever."""

    def cause(self, sight: Sight) -> str:
        return "Nobody in sight can act"

    def may_change(self, sight: Sight) -> bool:
        """Whether the bot should wait."""
        return True

    def offer(self, sight: Sight) -> Offer:
        cause = "No foe is in sight" if is_idle(sight) else self.cause(sight)
        return Offer(cause, [FIGHT_ON, DRAW], Answer(FIGHT_ON.id))

    def suggest(self, sight: Sight, rng: Random) -> Suggestion:
        if is_idle(sight) and may_be_searching(sight):
            return Suggestion(Answer(FIGHT_ON.id), "A foe may yet be found.")
        if self.may_change(sight) and not is_idle(sight):
            return Suggestion(Answer(FIGHT_ON.id), "Somebody may yet recover.")
        return Suggestion(Answer(DRAW.id), "Waiting will change nothing.")

    def resolve(self, game: Game, answer: Answer) -> None:
        if answer.action == DRAW.id:
            end_fight(game)


class RoundGame(Ruleset[S]):
    """A ruleset with rounds and timed effects. It calls `effects.tick` as rounds and turns pass."""

    commands: Sequence[Command] = (AddEffect(), LiftEffect())
    conditions: Sequence[str] = ()  # the effects' names that mean something to its rules
    at_round_end: Sequence[Step] = ()  # `EndRound` plans them
    # An effect adjusts any number but those that play fills in or spends. These name the exceptions.
    adjustable: Sequence[str] = ()
    not_adjustable: Sequence[str] = ()

    def harm(self, game: Game, who: str, amount: int) -> None:
        sheet = game.need(self.sheet, who)
        game.record(
            f"{self.id}.harmed", self.sheet.put(who, self.harmed(sheet, amount)), who=who, damage=amount
        )
        wake(game, who, amount)
        self.revised(game, who, sheet)

    def harmed(self, sheet: S, amount: int) -> S:
        """For `harm`: the sheet after this much damage or, if `amount` is negative, healing."""
        raise NotImplementedError

    def way_out(self, sheet: S) -> WayOut:
        status = getattr(sheet, "status", None)
        return portraits.way_out(status) if isinstance(status, str) else super().way_out(sheet)

    def returning(self, reader: Reader, who: str) -> S:
        return back_from_flight(reader, who, reader.need(self.sheet, who))

    def round_beginning(self, game: Game) -> None:
        """What it plans comes ahead of the round's own steps."""

    def round_ending(self, game: Game) -> None:
        """Called before timed effects are counted down."""

    def between_fights(self, reader: Reader, who: str) -> S:
        sheet: S = effects.between_fights(reader, who)
        return sheet

    def phase(self, sight: Sight) -> Phase:
        return Phase((sight.get(STAGE) or "") if sight.fighting else "", round_of(sight))

    def order(self, sight: Sight) -> Order | None:
        return self.turn_order(sight) if sight.fighting else None

    def turn_order(self, sight: Sight) -> Order | None:
        """The `order` while a fight is on."""
        return None

    def card(self, sight: Sight, card: Card) -> Card:
        tags = effects.tags(sight, card.id)
        return replace(card, tags=card.tags + tags) if tags else card

    def rested(self, game: Game, who: str) -> None:
        effects.end_with_rest(game, who)

    def ended(self, game: Game) -> None:
        for each in game.combatants():
            if each.unseen:
                set_unseen(game, each.id, False)
        effects.end_with_fight(game)
