"""Moves: every way in which a table changes.

    entry = decide(Game(ruleset, state, n, viewer, random_source, past), answer_prompt(prompt, answer))

`decide` either returns all that happened, to be stored and then shown, or raises, and nothing has.
"""

from collections.abc import Callable, Sequence
from contextlib import suppress

from affray_protocol.answers import checked
from affray_protocol.errors import AffrayError, Refused
from affray_protocol.fairness import STIR
from affray_protocol.prompts import Action, Answer
from affray_protocol.text import hint
from affray_protocol.views import Role
from affray_server.commands.adventure import begin_adventure
from affray_server.commands.menu import commands_of
from affray_server.commands.seats import FIRST_GM, sit_down
from affray_server.content.scenarios import Scenario
from affray_server.engine.agenda import run_agenda, submit
from affray_server.engine.autopilot import answer_by_bot, due_for_autopilot
from affray_server.engine.command import Command, ruling
from affray_server.engine.declarations import refuse_if_stale
from affray_server.engine.events import Entry
from affray_server.engine.fog import lay_out
from affray_server.engine.game import Game
from affray_server.engine.kinds import FIGHT, TITLE, Fight
from affray_server.engine.prompts import (
    PROMPT,
    actor_name,
    actors_viewer,
    default_answer,
    find_prompt,
    player_of,
    vetted,
)
from affray_server.engine.questions import Question
from affray_server.engine.reader import Sight
from affray_server.engine.seeds import commit_to_seed, renew_seed_if_due, stir
from affray_server.engine.transaction import PastNeeded
from affray_server.engine.undo import record_undo_point

Move = Callable[[Game], None]


class RuleFailure(AffrayError):
    """A ruleset has a bug. Its text may hold anything, so it is for the GM alone."""


class rules_running:
    """Turns whatever a ruleset raises by mistake into a `RuleFailure`."""

    def __enter__(self) -> None:
        pass

    def __exit__(self, _: object, error: BaseException | None, __: object) -> None:
        if isinstance(error, Exception) and not isinstance(error, AffrayError | PastNeeded):
            raise RuleFailure(f"The rules failed, and nothing has changed: {error!r}") from error


def decide(game: Game, move: Move) -> Entry:
    with rules_running():
        move(game)
        renew_seed_if_due(game)
        record_undo_point(game)
    return Entry(game.by.seat, tuple(game.events), tuple(game.rolls))


def open_table(scenario: Scenario) -> Move:
    def move(game: Game) -> None:
        game.marks_undo = False
        options = game.ruleset.options.set(scenario.options)
        game.record("table.opened", TITLE.set(scenario.title), FIGHT.set(Fight()), options)
        commit_to_seed(game)
        sit_down(game, FIRST_GM, "GM", "gm")
        lay_out(game, scenario.field)
        for entry, sheet in scenario.combatants:
            entry.add_to_roster(game, sheet)
        lay_out(game, scenario.field)  # which walls show depends on where the fighters are
        if scenario.scenes:
            begin_adventure(game, scenario.scenes)
        run_agenda(game)

    return move


def take_seat(seat: str, name: str, role: Role) -> Move:
    return lambda game: sit_down(game, seat, name, role)


def answer_prompt(prompt: str, answer: Answer, message: str = "", replaces: Sequence[str] = ()) -> Move:
    def move(game: Game) -> None:
        sight = game.sight(game.by)
        asked = find_prompt(sight, prompt)
        if asked.mode == "sealed":
            refuse_if_stale(sight, asked.question.actor, replaces)
        legal, actor = vetted(sight, asked.question, answer), asked.question.actor
        if game.by.role == "gm" and player_of(game, actor):
            text = f"The GM answers for {actor_name(game, asked.question)}."
            ruling(game, "prompt.overruled", text, about=[actor])
        submit(game, prompt, asked, legal, message)

    return move


def run_command(answer: Answer) -> Move:
    if answer.action == STIR:
        return lambda game: stir(game, answer)

    def move(game: Game) -> None:
        command, legal = vetted_command(game.sight(game.by), answer)
        if command.preview_only:
            raise Refused(f"{command.label} changes nothing. Ask for its preview instead.")
        command.run(game, legal)
        run_agenda(game)

    return move


def time_out(prompt: str, draft: Answer | None = None) -> Move:
    """Takes the player's draft or else the default. Nobody else can tell which."""

    def move(game: Game) -> None:
        if not (asked := game.get(PROMPT, prompt)) or not asked.awaited:
            raise Refused("It was answered in time.")
        question = asked.question
        ruling(
            game, "prompt.skipped", f"Time is up for {actor_name(game, question)}.", about=[question.actor]
        )
        # As the player, so that it is sealed like any answer of theirs.
        timer, game.by = game.by, actors_viewer(game, question.actor)
        legal = draft and _if_it_counts(game.sight(game.by), question, draft)
        submit(game, prompt, asked, legal or default_answer(game, question))
        game.by = timer

    return move


def _if_it_counts(sight: Sight, question: Question, draft: Answer) -> Answer | None:
    """An action that asks "are you sure?" is never taken unasked."""
    offered = question.offer(sight).actions
    if any(each.id == draft.action and not (each.confirm or each.preview_only) for each in offered):
        with suppress(Refused):
            return vetted(sight, question, draft)
    return None


def play_bot(game: Game) -> None:
    """The bot answers once, for the first who is awaited and left to it."""
    if not (due := due_for_autopilot(game)):
        raise Refused("The bot has nothing to answer.")
    game.marks_undo = False  # it would only answer again at once
    answer_by_bot(game, *due[0])


def may_use(sight: Sight, command: Command) -> bool:
    return sight.belongs_to(command.open_to) and bool(sight.seat)


def on_offer(sight: Sight, answer: Answer) -> tuple[Command, Action]:
    commands = commands_of(sight.ruleset)
    command = commands.get(answer.action)
    if command is None:
        usable = [id for id, each in commands.items() if may_use(sight, each)]
        raise Refused(f"There is no such command. {hint(answer.action, usable)}")
    if not may_use(sight, command):
        whose = "players" if sight.is_gm else "players and GMs" if not sight.seat else "the GM"
        raise Refused(f'"{command.label}" is for {whose}.')
    if reason := command.barred(sight):
        raise Refused(reason)
    return command, command.action(sight)


def prefilled(sight: Sight, command: Command, action: Action, draft: Answer) -> Answer:
    if not command.prefill:
        return draft
    first = action.fields[0]
    given = {first.id: draft.values[first.id]} if first.id in draft.values else {}
    chosen = checked([Action(action.id, action.label, (first,), action.disabled)], Answer(action.id, given))
    return command.fill(sight, Answer(action.id, draft.values | chosen.values))


def vetted_command(sight: Sight, answer: Answer) -> tuple[Command, Answer]:
    command, action = on_offer(sight, answer)
    if answer.guard and answer.guard != (action.guard or command.guard(sight)):
        raise Refused("Play has moved on since that was sent, so nothing was done.")
    return command, command.vet(action, prefilled(sight, command, action, answer))
