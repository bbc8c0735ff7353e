"""One command's changes to a table, kept as events on top of the state that it began with.

If a rule raises, the transaction is thrown away and nothing has happened.
"""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from msgspec.structs import replace

from affray_protocol.views import Cue, Line, Tone
from affray_server.engine.audiences import EVERYONE, GM, PLAYERS, SPECTATORS, Audience, Viewer
from affray_server.engine.events import AddressedLine, Event, Roll
from affray_server.engine.facts import NO_FACTS, Change, State, apply
from affray_server.engine.kinds import COMBATANT, GLIMPSE
from affray_server.engine.memo import Memo
from affray_server.engine.modifiers import rebased
from affray_server.engine.random_source import RandomSource
from affray_server.engine.reader import Reader, SheetFact, SheetRules, Sight
from affray_server.engine.step_dice import StepDice


class PastNeeded(Exception):
    """The engine reads no store. Whoever called it fetches the state after commit `n`, and calls again."""

    def __init__(self, n: int) -> None:
        self.n = n


class Transaction(Reader):
    def __init__(
        self,
        ruleset: SheetRules[Any],
        state: State,
        n: int,
        by: Viewer,
        random_source: RandomSource,
        past: Mapping[int, State],
    ) -> None:
        """`state` is the table after commit `n`, and `by` is who sent the command."""
        super().__init__(ruleset, state)
        self.n, self.by, self.random_source, self._past = n, by, random_source, past
        self.events: list[Event] = []
        self.rolls: list[Roll] = []
        self.marks_undo = True  # else undoing the command before takes this one along
        self.revealed_secret = False  # set by itself when a fact's audience grows
        self.dice = StepDice()
        self._memo, self._memo_state = Memo(), state

    @property
    def state(self) -> State:
        return self._state

    def reuse(self, memo: Memo) -> None:
        """Takes values that were computed from the state as it is."""
        self._memo, self._memo_state = memo, self._state

    def sight(self, viewer: Viewer) -> Sight:
        if self._memo_state is not self._state:
            self.reuse(Memo())
        return Sight(self.ruleset, self._state, viewer, self._memo)

    def record(self, name: str, /, *changes: Change, **figures: Any) -> None:
        """Something happened that needs no line in the log."""
        if changes or figures:
            self._add_event(name, changes, figures, None)

    def tell(
        self,
        name: str,
        text: str,
        /,
        *changes: Change,
        to: Audience,
        about: Iterable[str],
        detail: str = "",
        gm_detail: str = "",
        tone: Tone = "",
        cue: Cue | None = None,
        **figures: Any,
    ) -> None:
        """Something happened, and `to` is told, except those who cannot see everybody that it is `about`.

        `detail` is the sum behind the line. The GM gets `gm_detail` in its place, if there is one.
        The line is also about whomever its `cue` names.
        """
        about, combatants = tuple(about), self._state.get(COMBATANT.name, NO_FACTS)
        named = (*about, cue.actor, *cue.targets) if cue else about
        audiences = dict.fromkeys([to, *(combatants[who].audience for who in named if who in combatants)])
        audiences.pop(EVERYONE, None)
        line = Line(
            self.dice.marked(text, about),
            detail,
            tone,
            private=any(not each >= SPECTATORS for each in audiences),
            cue=cue,
        )
        if gm_detail in ("", detail):
            self._add_event(name, changes, figures, AddressedLine(line, tuple(audiences)))
        else:
            self._add_event(
                name, changes, figures, AddressedLine(replace(line, detail=gm_detail), (*audiences, GM))
            )
            self._add_event("line.retold", (), {}, AddressedLine(line, (*audiences, PLAYERS | SPECTATORS)))

    def recall(self, n: int) -> State:
        if n not in self._past:
            raise PastNeeded(n)
        return self._past[n]

    def append_event(self, event: Event) -> None:
        """Takes an event exactly as it is, with nothing derived from it."""
        self._state = apply(self._state, event.changes)
        self.events.append(event)

    def set_base_sheet(self, name: str, who: str, base: Any) -> None:
        """Records a sheet as it is without its modifiers. A sheet that is `put` has the values in force."""
        self._add_if_changed(name, self._sheet_changes(who, base), {}, None)

    def _add_event(
        self, name: str, changes: Iterable[Change], figures: dict[str, Any], line: AddressedLine | None
    ) -> None:
        last = {(each.kind, each.subject): each for each in self._expand_sheets(changes)}
        self._add_if_changed(name, last.values(), figures, line)

    def _add_if_changed(
        self, name: str, changes: Iterable[Change], figures: dict[str, Any], line: AddressedLine | None
    ) -> None:
        """Leaves out what changes nothing."""
        state, news = self._state, []
        for change in changes:
            old, new = state.get(change.kind, NO_FACTS).get(change.subject), change.fact
            if old != new:
                news.append(change)
                if old and new and old.audience is not new.audience and _widens(old.audience, new.audience):
                    self.revealed_secret = True
        if news or figures or line:
            self.append_event(Event(name, tuple(news), figures, line))

    def _expand_sheets(self, changes: Iterable[Change]) -> Iterator[Change]:
        """Replaces each sheet, which has the values in force, with its base values and its public facts."""
        sheet = self.ruleset.sheet.name
        for change in changes:
            if change.kind == sheet and change.fact:
                who, written = change.subject, change.fact.value
                modifiers = self.modifiers(who)
                base = rebased(self.base_sheet(who), modifiers, written) if modifiers else written
                yield from self._sheet_changes(who, base)
            else:
                yield change

    def _sheet_changes(self, who: str, base: Any) -> tuple[Change, ...]:
        """A sheet never changes without what is public of it."""
        ruleset, sheet = self.ruleset, self._in_force(base, who)
        portrait = ruleset.portrait(sheet)
        shown = self.options.monster_numbers if portrait.npc else "all"
        fact = SheetFact(base, EVERYONE if shown == "all" else ruleset.sheet.audience_for(who))
        fact.in_force, fact.portrait = sheet, portrait
        return (
            Change(ruleset.sheet.name, who, fact),
            GLIMPSE.put(who, ruleset.glimpse(portrait, bands=shown != "none")),
            *ruleset.outward(self, who, sheet),
        )


def _widens(old: Audience, new: Audience) -> bool:
    return old != EVERYONE and not new <= old
