"""A table in memory, played one call at a time."""

from typing import Any

from affray_protocol.errors import AffrayError
from affray_protocol.prompts import Action, Answer
from affray_protocol.requests import Preview, Previewed
from affray_protocol.text import fold, hint
from affray_protocol.typed import read_answer
from affray_protocol.views import Line, View
from affray_server.commands import moves, previews
from affray_server.commands.menu import commands_of
from affray_server.commands.seats import FIRST_GM
from affray_server.content.scenarios import Scenario
from affray_server.engine.audiences import Viewer, plain_viewer
from affray_server.engine.autopilot import unanswered
from affray_server.engine.events import Entry, lines_for
from affray_server.engine.facts import State
from affray_server.engine.game import Game
from affray_server.engine.prompts import OpenPrompt, actors_viewer, bots_suggestion, open_prompts
from affray_server.engine.random_source import RandomSource
from affray_server.engine.reader import Reader
from affray_server.engine.seeds import SeedsNeeded
from affray_server.history.codec import LogDecoder, encode_commit, encode_snapshot
from affray_server.history.dice_log import SeedIndex
from affray_server.views.projection import view_of

GAME_MASTER = plain_viewer("gm", FIRST_GM)
MAX_ANSWERS = 5_000  # in one fight between bots


class OfflineTable:
    def __init__(self, scenario: Scenario, random_source: RandomSource) -> None:
        self.ruleset, self.random_source = scenario.ruleset, random_source
        self.states: dict[int, State] = {0: {}}  # after each commit
        self.entries: list[Entry] = []
        self.play(GAME_MASTER, moves.open_table(scenario))

    @property
    def state(self) -> State:
        return self.states[len(self.entries)]

    @property
    def truth(self) -> Reader:
        return Reader(self.ruleset, self.state)

    def game(self, by: Viewer) -> Game:
        return Game(self.ruleset, self.state, len(self.entries), by, self.random_source, self.states)

    def play(self, by: Viewer, move: moves.Move) -> None:
        try:
            entry = moves.decide(game := self.game(by), move)
        except SeedsNeeded:
            game, index = self.game(by), SeedIndex()
            for n, earlier in enumerate(self.entries, 1):
                index.note(n, earlier)
            game.secret_seeds = index.secret()
            entry = moves.decide(game, move)
        self.keep(entry, game.state)

    def keep(self, entry: Entry, state: State) -> None:
        self.entries.append(entry)
        self.states[len(self.entries)] = state

    def commits(self) -> list[bytes]:
        """Its log, as a store would hold it."""
        return [encode_commit(self.ruleset, entry, self.states[n]) for n, entry in enumerate(self.entries)]

    def reload(self) -> None:
        """Takes its state from a snapshot of it, as a server does after a restart."""
        snapshot = encode_snapshot(self.ruleset, self.state)
        self.states[len(self.entries)] = LogDecoder.from_snapshot(self.ruleset, snapshot).state

    def sit(self, name: str) -> Viewer:
        """Seats a player, who gets the character of that name if there is one."""
        seat = self.random_source.token(f"seat/{name}")
        self.play(plain_viewer("player"), moves.take_seat(seat, name, "player"))
        return self.truth.viewer_at(seat)

    def id_of(self, name: str) -> str:
        by_name = {fold(each.name): each for each in self.truth.combatants()}
        if fold(name) not in by_name:
            raise AffrayError(f'There is no "{name}". {hint(name, (each.name for each in by_name.values()))}')
        return by_name[fold(name)].id

    def sheet(self, name: str) -> Any:
        return self.truth.need(self.ruleset.sheet, self.id_of(name))

    def view(self, viewer: Viewer, after: int = 0) -> View:
        """Now, or `after` an earlier commit."""
        return view_of(self.ruleset, self.states[after] if after else self.state, viewer, strict=True)

    def log(self, viewer: Viewer) -> list[Line]:
        return lines_for(viewer, (told for entry in self.entries for told in entry.log_lines))

    def menu(self, by: Viewer) -> list[Action]:
        """The viewer's commands; those that are barred just now too, with the reason."""
        sight = self.truth.sight(by)
        return [
            Action(each.id, each.label, disabled=reason)
            if (reason := each.barred(sight))
            else each.action(sight)
            for each in commands_of(self.ruleset).values()
            if moves.may_use(sight, each)
        ]

    def command(self, typed: str, by: Viewer = GAME_MASTER) -> None:
        self.play(by, moves.run_command(read_answer(self.menu(by), typed)))

    def answerer(self, asked: OpenPrompt) -> Viewer:
        viewer = actors_viewer(self.truth, asked.question.actor)
        return viewer if viewer.seat else GAME_MASTER

    def read(self, asked: OpenPrompt, typed: str) -> Answer:
        return read_answer(asked.question.offer(self.truth.sight(self.answerer(asked))).actions, typed)

    def prompt_of(self, name: str) -> tuple[str, OpenPrompt]:
        """The open prompt of a combatant, or of "GM"."""
        actor = "" if name == "GM" else self.id_of(name)
        for id, asked in open_prompts(self.truth):
            if asked.question.actor == actor:
                return id, asked
        raise AffrayError(f"{name} is not being asked anything.")

    def answer(self, name: str, typed: str) -> None:
        id, asked = self.prompt_of(name)
        self.play(self.answerer(asked), moves.answer_prompt(id, self.read(asked, typed)))

    def preview(self, name: str, typed: str) -> Previewed:
        id, asked = self.prompt_of(name)
        return previews.preview(self.truth.sight(self.answerer(asked)), Preview(self.read(asked, typed), id))

    def due(self) -> list[tuple[str, OpenPrompt]]:
        """The prompts to answer now. Those that play would not wait for come first, or they would lapse."""
        truth = self.truth
        ready = [
            (id, asked)
            for id, asked in unanswered(truth)
            if asked.awaited or asked.mode != "sealed" or truth.hidden(asked.question.actor)
        ]
        return sorted(ready, key=lambda entry: entry[1].awaited)

    def let_bot_answer(self, id: str, asked: OpenPrompt) -> None:
        by = self.answerer(asked)
        with moves.rules_running():
            suggestion = bots_suggestion(self.truth.sight(by), asked.question, self.random_source)
        self.play(by, moves.answer_prompt(id, suggestion.answer))

    def play_out(self) -> None:
        """Bots fight to the end."""
        for _ in range(MAX_ANSWERS):
            if not self.truth.fighting:
                return
            self.let_bot_answer(*self.due()[0])
        raise AffrayError(f"The fight is still on after {MAX_ANSWERS:,} answers.")
