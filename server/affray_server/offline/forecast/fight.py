"""One fight between bots, by the shortest path through the real rules.

It is a single `Game` from the first round to the last, which keeps no log and no history and draws no view.
"""

from collections.abc import Iterable
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from affray_protocol.answers import checked
from affray_server.commands import moves
from affray_server.content.scenarios import Scenario
from affray_server.engine.agenda import run_agenda, submit
from affray_server.engine.facts import Change, State, apply
from affray_server.engine.fights import start_fight
from affray_server.engine.game import Game
from affray_server.engine.kinds import FIGHT, GLIMPSE, Combatant
from affray_server.engine.prompts import OpenPrompt, bots_suggestion, open_prompts
from affray_server.engine.random_source import RandomSource, SeededRandomSource
from affray_server.engine.reader import WayOut
from affray_server.engine.ruleset import Ruleset
from affray_server.offline.table import GAME_MASTER, OfflineTable

ANSWERS_EACH = 500  # for each fighter, after which a fight is given up as endless
STILL_FIGHTING = WayOut("", down=False)


class Fate(Struct, frozen=True, array_like=True):
    name: str  # monsters of one kind share theirs
    side: str
    npc: bool
    down: bool  # at any time, though it may have been helped up again
    status: str  # at the end, in the ruleset's word; empty if it was still fighting


class Outcome(Struct, frozen=True, array_like=True):
    finished: bool
    winner: str
    rounds: int
    fates: tuple[Fate, ...]


def starting_state(scenario: Scenario) -> State:
    """The table just before the fight, with no physical dice and nobody hidden, since only bots play."""
    in_the_open = scenario._replace(
        options=replace(scenario.options, physical_dice="nobody"),
        combatants=[(replace(entry, hidden=False), sheet) for entry, sheet in scenario.combatants],
        field=replace(scenario.field, places=tuple(replace(p, hidden=False) for p in scenario.field.places)),
    )
    return OfflineTable(in_the_open, SeededRandomSource(0)).state


class BotFight(Game):
    def __init__(self, ruleset: Ruleset[Any], state: State, random_source: RandomSource) -> None:
        super().__init__(ruleset, state, 0, GAME_MASTER, random_source, {})
        self._downed: set[str] = set()

    def play_out(self) -> Outcome:
        fighters = self.fighters()
        with moves.rules_running():
            start_fight(self)
            run_agenda(self)
            for _ in range(ANSWERS_EACH * len(fighters)):
                if not self.fighting or not (due := self._due()):
                    break
                self._answer(*due)
            for id, asked in open_prompts(self):
                if asked.question.decides_fate:
                    self._answer(id, asked)
            rounds = self.ruleset.phase(self.sight(self.by)).round
            return Outcome(
                not self.fighting, self.need(FIGHT).winner, rounds, tuple(map(self._fate, fighters))
            )

    def record(self, name: str, /, *changes: Change, **_: Any) -> None:
        if changes:
            self._change(changes)

    def tell(self, name: str, text: str, /, *changes: Change, **_: Any) -> None:
        if changes:
            self._change(changes)

    def _change(self, changes: Iterable[Change]) -> None:
        whole, sheet = list(self._expand_sheets(changes)), self.ruleset.sheet.name
        self._state = apply(self._state, whole)
        touched = (each.subject for each in whole if each.kind == sheet and each.fact)
        self._downed.update(who for who in touched if self._way_out(who).down)

    def _way_out(self, who: str) -> WayOut:
        out = self.need(GLIMPSE, who).out
        return self.ruleset.way_out(self.need(self.ruleset.sheet, who)) if out else STILL_FIGHTING

    def _due(self) -> tuple[str, OpenPrompt] | None:
        """Optional questions come first, or they would lapse. A sealed answer waits until it is awaited."""
        ready = ((id, asked) for id, asked in open_prompts(self) if asked.awaited or asked.mode != "sealed")
        return min(ready, key=lambda entry: entry[1].awaited, default=None)

    def _answer(self, id: str, asked: OpenPrompt) -> None:
        """The bot is trusted to keep the rules. The offer only fills in what it left blank."""
        sight, question = self.sight(self.by), asked.question
        answer = bots_suggestion(sight, question, self.random_source).answer
        submit(self, id, asked, checked(question.offer(sight).actions, answer))

    def _fate(self, fighter: Combatant) -> Fate:
        sheet = self.get(self.ruleset.sheet, fighter.id)
        npc = sheet is None or self.ruleset.portrait(sheet).npc
        status = "gone" if sheet is None else self._way_out(fighter.id).word
        return Fate(
            fighter.breed if npc else fighter.name, fighter.side, npc, fighter.id in self._downed, status
        )
