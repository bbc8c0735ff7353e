"""Reading a state: all of it, as steps do, or one viewer's part, as everything else does."""

from collections.abc import Mapping
from operator import attrgetter
from typing import TYPE_CHECKING, Any, TypeVar

from affray_server.engine import audiences
from affray_server.engine.audiences import EVERYONE, Audience, Viewer
from affray_server.engine.facts import NO_FACTS, Fact, Kind, State
from affray_server.engine.kinds import COMBATANT, CONTROL, FIGHT, GLIMPSE, SEAT, Combatant, Options, Portrait

if TYPE_CHECKING:
    from affray_server.engine.ruleset import Ruleset

T = TypeVar("T")
EVERY = "*"  # stands for all the subjects of a kind
_joined = attrgetter("joined")


class Portrayed(Fact):
    """A sheet that keeps the portrait that was made for its glimpse, so that its card needs no other."""

    portrait: Portrait


class Reader:
    """The whole truth. A rule that takes a `Reader` serves steps and previews alike."""

    def __init__(self, ruleset: "Ruleset[Any]", state: State) -> None:
        self.ruleset = ruleset
        self._state = state

    def get(self, kind: Kind[T], subject: str = "") -> T | None:
        fact = self._state.get(kind.name, NO_FACTS).get(subject)
        value: T | None = fact.value if fact else None
        return value

    def all(self, kind: Kind[T]) -> Mapping[str, T]:
        """By subject, in no order that a rule may rely on."""
        return {subject: fact.value for subject, fact in self._state.get(kind.name, NO_FACTS).items()}

    def need(self, kind: Kind[T], subject: str = "") -> T:
        value = self.get(kind, subject)
        if value is None:
            raise LookupError(f"There is no {kind.name} to be seen for {subject!r}.")
        return value

    @property
    def options(self) -> Options:
        options: Options = self.need(self.ruleset.options)
        return options

    @property
    def fighting(self) -> bool:
        return self.need(FIGHT).status == "fighting"

    def combatant(self, who: str) -> Combatant | None:
        return self.get(COMBATANT, who)

    def combatants(self) -> list[Combatant]:
        """In the order of joining; the fallen and the benched too."""
        return sorted(self.all(COMBATANT).values(), key=_joined)

    def portrait(self, who: str) -> Portrait:
        """Of its sheet or, failing that, what everybody sees of it."""
        sheet = self.get(self.ruleset.sheet, who)
        if sheet is None:
            return self.need(GLIMPSE, who)
        fact = self._state[self.ruleset.sheet.name][who]
        return fact.portrait if type(fact) is Portrayed else self.ruleset.portrait(sheet)

    def name(self, who: str) -> str:
        combatant = self.combatant(who)
        return combatant.name if combatant else "somebody"

    def active(self, who: str) -> bool:
        """Whether it is at the table and still in the fight."""
        combatant = self.combatant(who)
        return combatant is not None and not combatant.benched and not self.need(GLIMPSE, who).out

    def hidden(self, who: str) -> bool:
        combatant = self.combatant(who)
        return combatant is not None and combatant.hidden

    def fighters(self) -> list[Combatant]:
        """Those still in the fight, hidden ones included."""
        return [
            each for each in self.combatants() if not each.benched and not self.need(GLIMPSE, each.id).out
        ]

    def foes(self, who: str) -> list[Combatant]:
        """The fighters of other sides that `who` knows of. Not even the GM may aim at a hidden one."""
        own = self.need(COMBATANT, who).side
        return [each for each in self.fighters() if each.side != own and not each.hidden and not each.unseen]

    def allies(self, who: str) -> list[Combatant]:
        own = self.need(COMBATANT, who).side
        return [each for each in self.fighters() if each.side == own and each.id != who and not each.hidden]

    def viewer_at(self, seat: str) -> Viewer:
        """What a seat may see, given whom it plays."""
        participant = self.need(SEAT, seat)
        viewer = audiences.plain_viewer(participant.role, seat)
        groups = viewer.groups
        for who, played_by in self.all(CONTROL).items():
            if played_by == seat and (combatant := self.combatant(who)):
                groups |= audiences.controller(who) | audiences.side(combatant.side)
        return viewer._replace(groups=groups)

    def sight(self, viewer: Viewer) -> "Sight":
        return Sight(self.ruleset, self._state, viewer)


class Sight(Reader):
    """One viewer's facts. What is drawn from these alone cannot leak.

    It notes what was read, and which audiences mattered. So a piece is drawn again only when something that
    it read has changed, and is shared among all the viewers for whom it would come out the same.
    """

    def __init__(self, ruleset: "Ruleset[Any]", state: State, viewer: Viewer) -> None:
        self.ruleset = ruleset
        self._state = state
        self._viewer = viewer
        self._combatants = state.get(COMBATANT.name, NO_FACTS)
        self.reads: set[tuple[str, str]] = set()
        self.consulted: dict[Audience, bool] = {}
        self._known: dict[tuple[str, str], Any] = {}  # rules ask the same again and again
        self._roster: list[Combatant] | None = None

    def get(self, kind: Kind[T], subject: str = "") -> T | None:
        if (read := (kind.name, subject)) in self._known:
            known: T | None = self._known[read]
            return known
        self.reads.add(read)
        fact = self._state.get(kind.name, NO_FACTS).get(subject)
        value: T | None = None
        if fact and (fact.audience is EVERYONE or self.within(fact.audience)):
            value = fact.value
            if subject:
                self.reads.add((COMBATANT.name, subject))
                about = self._combatants.get(subject)
                if about and not (about.audience is EVERYONE or self.within(about.audience)):
                    value = None
        self._known[read] = value
        return value

    def combatants(self) -> list[Combatant]:
        if self._roster is None:
            self._roster = super().combatants()
        return self._roster.copy()

    def all(self, kind: Kind[T]) -> Mapping[str, T]:
        """By the same rule as `get`. Both spell it out, since nothing runs more often."""
        self.reads.update(((kind.name, EVERY), (COMBATANT.name, EVERY)))
        return {
            subject: value
            for subject, (value, audience) in self._state.get(kind.name, NO_FACTS).items()
            if (audience is EVERYONE or self.within(audience))
            and (
                not (about := self._combatants.get(subject))
                or about.audience is EVERYONE
                or self.within(about.audience)
            )
        }

    def within(self, audience: Audience) -> bool:
        seen = self.consulted[audience] = self._viewer.sees(audience)
        return seen

    def sight(self, viewer: Viewer) -> "Sight":
        raise TypeError("One viewer cannot borrow another's eyes.")

    @property
    def is_gm(self) -> bool:
        return self.belongs_to(audiences.GM)

    @property
    def seat(self) -> str:
        self.belongs_to(audiences.seat(self._viewer.seat))
        return self._viewer.seat

    def belongs_to(self, audience: Audience) -> bool:
        """Whether the viewer itself is in the audience, whoever may be looking over its shoulder."""
        worn = self.consulted[audience] = not self._viewer.groups.isdisjoint(audience)
        return worn

    def controls(self, who: str) -> bool:
        """Whether this viewer plays `who`. The GM plays whomever no seat does."""
        return self.belongs_to(audiences.controller(who)) if self.get(CONTROL, who) else self.is_gm
