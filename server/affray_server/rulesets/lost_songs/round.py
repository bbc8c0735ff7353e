"""The round: roll, declare, drop dice, blows, and what comes of them."""

from collections.abc import Sequence

from msgspec.structs import replace

from affray_protocol.prompts import Action, Answer, Field, Number
from affray_protocol.text import counted
from affray_server.engine import (
    EVERYONE,
    THE_GM,
    Command,
    Game,
    Offer,
    Question,
    Reader,
    Refused,
    Sight,
    Step,
    ask_aside,
    declare,
    end_fight,
    end_if_decided,
    reorder_declarations,
    ruling,
    who_field,
)
from affray_server.kit import effects
from affray_server.kit.rounds import begin_round, set_stage
from affray_server.rulesets.lost_songs import figures
from affray_server.rulesets.lost_songs.aftermath import Reckon, take_note
from affray_server.rulesets.lost_songs.blows import Blows
from affray_server.rulesets.lost_songs.declaring import Declare
from affray_server.rulesets.lost_songs.drop_dice import WITHDRAWN, DropDice
from affray_server.rulesets.lost_songs.helping import GiveDice
from affray_server.rulesets.lost_songs.plan import PLAN, QUIET, QUIET_ROUNDS, UNATTENDED_ROUNDS, target_of
from affray_server.rulesets.lost_songs.pool import BOUND, CARRIED, POOL, dice_to_roll, pool_of, roll_faces
from affray_server.rulesets.lost_songs.reach import initiative
from affray_server.rulesets.lost_songs.sheet import OPTIONS, SHEET


class Opening(Step, frozen=True, tag="lost-songs.opening"):
    def run(self, game: Game) -> None:
        for each in game.combatants():
            take_note(game, each.id)
        game.then(*(Reckon(each.id) for each in game.fighters()), NewRound())


class NewRound(Step, frozen=True, tag="lost-songs.new-round"):
    def run(self, game: Game) -> None:
        if end_if_decided(game):
            return
        begin_round(game)
        game.record(
            "lost-songs.cleared",
            *(kind.drop(each.id) for kind in (POOL, PLAN, WITHDRAWN) for each in game.combatants()),
            *(
                change
                for who, sheet in game.all(SHEET).items()
                for change in figures.outward(game, who, sheet)
            ),
        )
        rolls = (RollPool(each.id) for each in game.fighters())
        game.then(*rolls, Declaring(), DropDice(), GiveDice(), Blows(), EndRound())


class RollPool(Step, frozen=True, tag="lost-songs.roll-pool"):
    who: str

    def run(self, game: Game) -> None:
        if not game.active(who := self.who):
            return
        sheet, bound = game.need(SHEET, who), bool(game.get(BOUND, who))
        count = dice_to_roll(sheet.combat_dice, exhausted=sheet.exhausted, bound=bound)
        lost_a_die = count < dice_to_roll(sheet.combat_dice, exhausted=sheet.exhausted, bound=False)
        faces = roll_faces(count, lambda dice: game.roll_many(who, dice, 6))
        pool = pool_of(faces, game.get(CARRIED, who) or (), bound=lost_a_die)
        notes = {
            "exhausted: a die fewer": sheet.exhausted,
            "bound: a die fewer": lost_a_die,
            f"sixes add {counted(len(faces) - count, 'die', 'dice')}": len(faces) > count,
            "ones are discarded": pool.discarded,
        }
        game.tell(
            "lost-songs.pool-rolled",
            f"{game.name(who)} rolls {' '.join(map(str, faces))}: initiative {pool.initiative}.",
            POOL.put(who, pool),
            CARRIED.drop(who),
            BOUND.drop(who),
            to=EVERYONE,
            about=[who],
            detail="; ".join(note for note, holds in notes.items() if holds),
            tone="roll",
            who=who,
            faces=faces,
        )


class Declaring(Step, frozen=True, tag="lost-songs.declaring"):
    def run(self, game: Game) -> None:
        manner = game.need(OPTIONS).declare
        set_stage(game, "Declaring, slowest first" if manner == "ordered" else "Declaring in secret")
        for each in game.fighters():  # all act at once, so everybody's turn is now
            effects.tick(game, "turn-start", each.id)
        ready = (each.id for each in game.fighters() if (pool := game.get(POOL, each.id)) and pool.dice)
        game.then(declare(map(Declare, ready), manner, lambda who: initiative(game, who)))


class EndRound(Step, frozen=True, tag="lost-songs.end-round"):
    def run(self, game: Game) -> None:
        game.then(*(Reckon(each.id) for each in game.fighters()), TimePasses(), NewRound())


class TimePasses(Step, frozen=True, tag="lost-songs.time-passes"):
    def run(self, game: Game) -> None:
        for each in game.fighters():
            effects.tick(game, "turn-end", each.id)
        effects.tick(game, "round-end")
        quiet = 0 if any(map(target_of, game.all(PLAN).values())) else (game.get(QUIET) or 0) + 1
        game.record("lost-songs.round-ended", QUIET.set(quiet))
        if quiet == QUIET_ROUNDS:
            ask_aside(game, CallItOff(THE_GM))
        elif quiet >= UNATTENDED_ROUNDS:
            end_fight(game)


class CallItOff(Question, frozen=True, tag="lost-songs.call-it-off"):
    """Play goes on while the GM thinks it over."""

    def stands(self, game: Reader) -> bool:
        return game.fighting and (game.get(QUIET) or 0) >= QUIET_ROUNDS

    def offer(self, sight: Sight) -> Offer:
        actions = [Action("draw", "Call it a draw"), Action("continue", "Fight on")]
        return Offer("Nobody has attacked for three rounds", actions, Answer("draw"))

    def resolve(self, game: Game, answer: Answer) -> None:
        if answer.action == "draw":
            end_fight(game)
        else:
            game.record("lost-songs.fought-on", QUIET.set(0))


class Reorder(Command):
    id, label, group = "reorder", "Set initiative", "Rulings"

    def barred(self, sight: Sight) -> str:
        return "" if sight.fighting else "No fight is on."

    def fields(self, sight: Sight) -> Sequence[Field]:
        return [who_field(sight.combatants()), Number("initiative", "Initiative", 0, 200)]

    def run(self, game: Game, answer: Answer) -> None:
        who, value = answer.text("who"), answer.number("initiative")
        if (pool := game.get(POOL, who)) is None:
            raise Refused(f"{game.name(who)} has not rolled this round.")
        text = f"The GM sets {game.name(who)}'s initiative to {value}."
        ruling(
            game, "lost-songs.reordered", text, POOL.put(who, replace(pool, initiative=value)), about=[who]
        )
        reorder_declarations(game, game.need(OPTIONS).declare, lambda each: initiative(game, each))
