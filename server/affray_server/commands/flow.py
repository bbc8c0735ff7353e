"""The GM's commands that start, end, hurry and pause play."""

from collections.abc import Sequence

from msgspec.structs import replace

from affray_protocol.errors import Refused
from affray_protocol.prompts import Action, Answer, Choice, Field, Option
from affray_server.engine.actors import seat_asked
from affray_server.engine.agenda import run_agenda, submit
from affray_server.engine.autopilot import answer_by_bot, is_locked, left_to_bot
from affray_server.engine.command import Command, ruling
from affray_server.engine.declarations import HELD, Declarations
from affray_server.engine.fights import end_fight, start_fight
from affray_server.engine.game import Game
from affray_server.engine.kinds import FIGHT, PAUSED
from affray_server.engine.prompts import (
    PROMPT,
    OpenPrompt,
    actor_name,
    default_answer,
    open_prompts,
    player_of,
)
from affray_server.engine.reader import Reader, Sight
from affray_server.engine.roster import is_monster, party_sides, set_benched
from affray_server.engine.typed_dice import TypeDice

NO_FIGHT = "No fight is on."
MAX_ACCEPTED = 400  # answers at one tap


class Start(Command):
    id, label, group = "start", "Start the fight", "Fight"
    next_step = 2

    def barred(self, sight: Sight) -> str:
        if sight.fighting:
            return "The fight is already on."
        if not any(not each.hidden for each in sight.fighters()):
            return "There is nobody to fight. Add a combatant first, or reveal, heal or rest one."
        return ""

    def action(self, sight: Sight) -> Action:
        action = super().action(sight)
        if len({each.side for each in sight.fighters()}) < 2:
            action = replace(action, next_step=0)  # finding a foe comes first
        return replace(action, label="Start the next fight") if sight.need(FIGHT).number else action

    def run(self, game: Game, answer: Answer) -> None:
        self._refuse_over_open_roll(game)
        start_fight(game)
        sides = {each.side for each in game.combatants() if not each.benched}
        standing = {each.side for each in game.fighters()}
        if len(standing) == 1 < len(sides):
            raise Refused(f"Only {standing.pop()} can fight. Add a foe first, or heal or rest the fallen.")

    def _refuse_over_open_roll(self, game: Game) -> None:
        """The fight would bury the roll, and its end would drop it. One for a new character outlasts it."""
        for _, asked in open_prompts(game):
            if isinstance(roll := asked.question, TypeDice) and not seat_asked(roll.actor):
                whose = f"{game.name(roll.actor)}'s" if roll.actor else "your"
                raise Refused(f"First type in {whose} open roll, or let the server roll it.")


class End(Command):
    id, label, group = "end", "End the fight", "Fight"
    confirm = "End the fight now?"

    def barred(self, sight: Sight) -> str:
        return "" if sight.fighting else NO_FIGHT

    def fields(self, sight: Sight) -> Sequence[Field]:
        sides = dict.fromkeys(each.side for each in sight.combatants() if not each.hidden)
        return [Choice("winner", "Winner", tuple(Option(side, side) for side in sides), optional=True)]

    def run(self, game: Game, answer: Answer) -> None:
        winner = answer.text("winner")
        end_fight(game, winner, f"The GM ends the fight{f': victory for {winner}' if winner else ''}.")
        if winner in (party := party_sides(game)):
            # Or the beaten would fight on in the next fight.
            for each in game.fighters():
                if is_monster(game, each.id) and not each.hidden and each.side not in party:
                    set_benched(game, each.id, True)


class Accept(Command):
    id, label, group = "accept", "Take the bot's moves", "Fight"
    next_step = 5
    acts_for_many = True
    hint = "Answers for all of the GM's visible fighters, as the bot suggests."

    def _mine(self, reader: Reader) -> list[tuple[str, OpenPrompt]]:
        return [
            (id, asked)
            for id, asked in open_prompts(reader)
            if asked.mode != "aside" and not player_of(reader, actor := asked.question.actor)
            if not reader.hidden(actor) and not is_locked(reader, asked)
        ]

    def barred(self, sight: Sight) -> str:
        return "" if sight.cached(self._mine) else "None of the GM's fighters has a question to answer."

    def guard(self, sight: Sight) -> str:
        return sight.cached(self._mine)[0][0]

    def action(self, sight: Sight) -> Action:
        action = super().action(sight)
        if all(left_to_bot(sight, asked) for _, asked in sight.cached(self._mine)):
            return replace(action, next_step=0)  # they answer by themselves when their time comes
        return action

    def run(self, game: Game, answer: Answer) -> None:
        shown, round = {id for id, _ in self._mine(game)}, self._round(game)
        # One at a time, so that the faster see what the slower reveal. What follows from them is answered
        # too, but never a new declaration, or anything of the next round.
        for _ in range(MAX_ACCEPTED):
            due = [(id, asked) for id, asked in self._mine(game) if id in shown or _follows(asked)]
            if not due or self._round(game) != round:
                break
            answer_by_bot(game, *due[0])

    def _round(self, game: Game) -> int:
        return game.ruleset.phase(game.sight(game.by)).round


def _follows(asked: OpenPrompt) -> bool:
    return asked.mode == "turn" and not asked.question.for_a_person


class Force(Command):
    id, label, group = "force", "Reveal now", "Fight"
    next_step = 1
    hint = "Anybody who has not declared yet takes the default action."

    def barred(self, sight: Sight) -> str:
        return "" if self.guard(sight) else "No declaration is waiting to be revealed."

    def guard(self, sight: Sight) -> str:
        return next((id for id, asked in open_prompts(sight) if asked.mode == "sealed"), "")

    def run(self, game: Game, answer: Answer) -> None:
        ruling(game, "declarations.forced", "The GM forces the reveal.")
        phase = game.agenda.pop()
        assert isinstance(phase, Declarations)
        phase.advance(game, forced=True)
        run_agenda(game)


class Skip(Command):
    id, label, group = "skip", "Skip", "Fight"
    hint = "Gives the default answer for a fighter whom the table is waiting for."

    def _awaited(self, sight: Sight) -> tuple[Option, ...]:
        awaited = [(id, asked.question) for id, asked in open_prompts(sight) if asked.awaited]
        return tuple(Option(id, actor_name(sight, question)) for id, question in awaited)

    def barred(self, sight: Sight) -> str:
        return "" if sight.cached(self._awaited) else "The table is not waiting for anybody."

    def fields(self, sight: Sight) -> Sequence[Field]:
        options = sight.cached(self._awaited)
        return [Choice("prompt", "Who", options, value=(options[0].id,) if len(options) == 1 else ())]

    def guard(self, sight: Sight) -> str:
        return sight.cached(self._awaited)[0].id

    def run(self, game: Game, answer: Answer) -> None:
        take_default(game, answer.text("prompt"), "The GM skips {}.")


class Hold(Command):
    id, label, group = "hold", "Hold the reveal", "Fight"

    def barred(self, sight: Sight) -> str:
        return NO_FIGHT if not sight.fighting else "The reveal is already held." if sight.get(HELD) else ""

    def run(self, game: Game, answer: Answer) -> None:
        ruling(game, "declarations.held", "The GM holds the reveal.", HELD.set(True))


class Resume(Command):
    id, label, group = "resume", "Release the reveal", "Fight"
    next_step = 4

    def barred(self, sight: Sight) -> str:
        return "" if sight.get(HELD) else "The reveal is not held."

    def run(self, game: Game, answer: Answer) -> None:
        ruling(game, "declarations.released", "The GM releases the reveal.", HELD.drop())


class Pause(Command):
    id, label, group = "pause", "Pause the timer", "Fight"

    def barred(self, sight: Sight) -> str:
        return "" if sight.options.timer and not sight.get(PAUSED) else "No timer is running."

    def run(self, game: Game, answer: Answer) -> None:
        ruling(game, "timer.paused", "The GM pauses the timer.", PAUSED.set(True))


class Unpause(Command):
    id, label, group = "unpause", "Restart the timer", "Fight"

    def barred(self, sight: Sight) -> str:
        return "" if sight.get(PAUSED) else "The timer is not paused."

    def run(self, game: Game, answer: Answer) -> None:
        ruling(game, "timer.resumed", "The GM restarts the timer.", PAUSED.drop())


def take_default(game: Game, prompt: str, wording: str) -> None:
    """`wording` has a {} for the actor's name."""
    asked = game.need(PROMPT, prompt)
    text = wording.format(actor_name(game, asked.question))
    ruling(game, "prompt.skipped", text, about=[asked.question.actor])
    submit(game, prompt, asked, default_answer(game, asked.question))


COMMANDS = (Start(), Accept(), Force(), Skip(), Hold(), Resume(), Pause(), Unpause())
