"""Reading a state: all of it, as steps do, or one viewer's part, as everything else does."""

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from operator import attrgetter
from typing import Any, Generic, NamedTuple, TypeVar

from msgspec import Struct
from msgspec.structs import replace

from affray_protocol.prompts import Option
from affray_protocol.shape import defaults_of
from affray_protocol.views import Board, Card, Meter, Order, Panel, Phase
from affray_server.engine import audiences
from affray_server.engine.audiences import EVERYONE, Audience, Viewer
from affray_server.engine.facts import NO_FACTS, Change, Fact, Kind, State
from affray_server.engine.kinds import COMBATANT, CONTROL, FIGHT, GLIMPSE, SEAT, Combatant, Options, Portrait
from affray_server.engine.memo import EVERY, Computed, Memo, Read
from affray_server.engine.modifiers import MODIFYING, Modifier, with_modifiers
from affray_server.engine.sheet_fields import sheet_fields

T = TypeVar("T")
S = TypeVar("S", bound=Struct)
_joined = attrgetter("joined")


class WayOut(NamedTuple):
    """How a combatant left the fight."""

    word: str = "out"
    down: bool = True  # False if it left on its own feet


class SheetRules(Generic[S]):
    """The part of a `Ruleset` that changes nothing: what its sheets are, and how its table is shown."""

    id: str
    name: str
    sheet: Kind[S]  # with `keepers` as its audience: the engine opens a character's to everybody
    example: S  # fills in the form for a new combatant
    monster_marks: Mapping[str, int | str] = {}  # by field: what makes the example an NPC, for `add`
    options: Kind[Any]  # of a subclass of `Options`
    unit: str = ""  # of distance on the field: "yd"
    cell: float = 1.0  # the side of a grid square, and so the size of a token, until the GM changes it
    standing_answers: Mapping[str, Sequence[Option]] = {}  # by a question's topic; the ids are its actions'

    # Sheets

    def portrait(self, sheet: S) -> Portrait:
        """The sheet for those who may see all of it. Its tags, and its meters' states, are public."""
        raise NotImplementedError

    def way_out(self, sheet: S) -> WayOut:
        """Asked only of a sheet whose portrait is `out`. A forecast counts by it."""
        return WayOut()

    def glimpse(self, portrait: Portrait, *, bands: bool) -> Portrait:
        """What everybody sees of it."""
        meters = tuple(
            [Meter(each.label, state=each.state, alarm=each.alarm) for each in portrait.meters[:1]]
        )
        return Portrait(meters if bands else (), tags=portrait.tags, npc=portrait.npc, out=portrait.out)

    def outward(self, reader: "Reader", who: str, sheet: S) -> Iterable[Change]:
        """Further facts that follow from a sheet, such as a public position. Called on its every change."""
        return ()

    def rest(self, sheet: S) -> S:
        """The sheet after a full rest between fights."""
        raise NotImplementedError

    def cannot_rest(self, reader: "Reader", who: str) -> str:
        """Why a rest passes over a living combatant, if so: a sentence for the GM."""
        return ""

    def as_new(self, sheet: S) -> S:
        """The sheet for a copy of its bearer: without what play has filled in, such as wounds."""
        fields, defaults = sheet_fields(type(sheet)), defaults_of(type(sheet))
        running = (name for name, field in fields.items() if field.running and not field.required)
        return replace(sheet, **{name: defaults[name] for name in running})

    def between_fights(self, reader: "Reader", who: str) -> S:
        """A sheet with only those modifiers that will last through the next fight."""
        sheet: S = reader.base_sheet(who)
        return sheet

    def not_automated(self, sheet: S) -> Sequence[str]:
        """The names of what it can do that only a GM can rule on, and that a forecast so leaves out."""
        return ()

    def returning(self, reader: "Reader", who: str) -> S:
        """The sheet with which a combatant that is out comes to the next fight."""
        return reader.need(self.sheet, who)

    # Views. The engine draws these again whenever a fact that they read has changed.

    def card(self, sight: "Sight", card: Card) -> Card:
        """Adds to a card what its sheet does not hold, such as this round's dice."""
        return card

    def phase(self, sight: "Sight") -> Phase:
        """Its title and round. The engine adds who is awaited."""
        return Phase()

    def order(self, sight: "Sight") -> Order | None:
        return None

    def board(self, sight: "Sight") -> Board | None:
        return None

    def panel(self, sight: "Sight") -> Panel | None:
        return None


class SheetFact(Fact):
    """A sheet that keeps the portrait that was made for its glimpse, so that its card needs no other."""

    in_force: Any  # the sheet with the modifiers that it had then
    portrait: Portrait


class Reader:
    """The whole truth. A rule that takes a `Reader` serves steps and previews alike."""

    def __init__(self, ruleset: SheetRules[Any], state: State) -> None:
        self.ruleset = ruleset
        self._state = state

    def get(self, kind: Kind[T], subject: str = "") -> T | None:
        if kind.name not in self._state or subject not in (facts := self._state[kind.name]):
            return None
        value: T = facts[subject].value
        if kind is self.ruleset.sheet:
            value = self._in_force(value, subject)
        return value

    def all(self, kind: Kind[T]) -> Mapping[str, T]:
        """By subject, in no order that a rule may rely on."""
        values = {subject: fact.value for subject, fact in self._state.get(kind.name, NO_FACTS).items()}
        return self._all_in_force(values) if kind is self.ruleset.sheet else values

    def need(self, kind: Kind[T], subject: str = "") -> T:
        value = self.get(kind, subject)
        if value is None:
            raise LookupError(f"There is no {kind.name} to be seen for {subject!r}.")
        return value

    def cached(self, compute: Callable[..., T], *given: Hashable) -> T:
        """`compute(self, *given)`. A `Sight` reuses the value for as long as the facts that it read stand.

        So it must depend on nothing else, and nobody may change it.
        """
        return compute(self, *given)

    def modifiers(self, who: str) -> list[Modifier]:
        found: list[Modifier] = []
        for kind, held in MODIFYING.items():
            if value := self.get(kind, who):
                found += held(value)
        return found

    def base_sheet(self, who: str) -> Any:
        """Without its modifiers. `get` and `need` give the values in force."""
        self.need(self.ruleset.sheet, who)  # or this reader may not see it
        return self._state[self.ruleset.sheet.name][who].value

    def _in_force(self, sheet: Any, who: str) -> Any:
        modifiers = self.modifiers(who)
        return with_modifiers(sheet, modifiers) if modifiers else sheet

    def _all_in_force(self, sheets: Mapping[str, Any]) -> Mapping[str, Any]:
        return {who: self._in_force(sheet, who) for who, sheet in sheets.items()}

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
        return list(self.cached(_combatants))

    def portrait(self, who: str) -> Portrait:
        """Of its sheet or, failing that, what everybody sees of it."""
        sheet = self.get(self.ruleset.sheet, who)
        if sheet is None:
            return self.need(GLIMPSE, who)
        fact = self._state[self.ruleset.sheet.name][who]
        return (
            fact.portrait
            if type(fact) is SheetFact and fact.in_force == sheet
            else self.ruleset.portrait(sheet)
        )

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
        return list(self.cached(_fighters))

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


def _combatants(reader: Reader) -> Sequence[Combatant]:
    return sorted(reader.all(COMBATANT).values(), key=_joined)


def _fighters(reader: Reader) -> Sequence[Combatant]:
    glimpses = reader.all(GLIMPSE)
    return [each for each in reader.combatants() if not each.benched and not glimpses[each.id].out]


class Sight(Reader):
    """One viewer's facts. What is rendered from these alone cannot leak.

    It notes what was read, and which audiences mattered. So a piece is rendered again only when something
    that it read has changed, and is shared among all the viewers for whom it would come out the same.
    """

    def __init__(
        self, ruleset: SheetRules[Any], state: State, viewer: Viewer, memo: Memo | None = None
    ) -> None:
        """`memo` holds values of this very state."""
        self.ruleset = ruleset
        self._state = state
        self._viewer = viewer
        self._memo = Memo() if memo is None else memo
        self._combatants = state.get(COMBATANT.name, NO_FACTS)
        self._known: dict[Read, Any] = {}  # rules ask the same again: a third of a render, at 170 fighters
        self._consulted: dict[Audience, bool] = {}
        self._parts: dict[Hashable, Computed] = {}

    def get(self, kind: Kind[T], subject: str = "") -> T | None:
        if (read := (name := kind.name, subject)) in self._known:
            known: T | None = self._known[read]
            return known
        value: T | None = None
        if name in self._state and subject in (facts := self._state[name]):
            fact = facts[subject]
            known_to = self._combatants[subject].audience if subject in self._combatants else EVERYONE
            if (fact.audience is EVERYONE or self.within(fact.audience)) and (
                known_to is EVERYONE or self.within(known_to)
            ):
                value = self._in_force(fact.value, subject) if kind is self.ruleset.sheet else fact.value
        self._known[read] = value
        return value

    def all(self, kind: Kind[T]) -> Mapping[str, T]:
        """By the same rule as `get`. Both spell it out, since nothing runs more often."""
        self._known[kind.name, EVERY] = None
        values = {
            subject: fact.value
            for subject, fact in self._state.get(kind.name, NO_FACTS).items()
            if (fact.audience is EVERYONE or self.within(fact.audience))
            and (
                not (about := self._combatants.get(subject))
                or about.audience is EVERYONE
                or self.within(about.audience)
            )
        }
        return self._all_in_force(values) if kind is self.ruleset.sheet else values

    def cached(self, compute: Callable[..., T], *given: Hashable) -> T:
        key = compute, given
        part = self._parts.get(key) or self._memo.find(key, self._viewer)
        if part is None:
            inner = Sight(self.ruleset, self._state, self._viewer, self._memo)
            try:
                part = inner.computed(compute(inner, *given))
            except Exception:
                self._parts[key, "failed"] = inner.computed(None)  # what it read may yet change, and mend it
                raise
            self._memo.add(key, part)
        self._parts[key] = part
        value: T = part.value
        return value

    def computed(self, value: Any) -> Computed:
        """A value that was computed from this sight, with all that it depends on."""
        reads = set(self._known)
        for part in self._parts.values():
            reads |= part.reads
            self._consulted |= part.consulted
        return Computed(value, reads, self._consulted)

    def within(self, audience: Audience) -> bool:
        seen = self._consulted[audience] = self._viewer.sees(audience)
        return seen

    def sight(self, viewer: Viewer) -> "Sight":
        raise TypeError("A Sight cannot be turned into another viewer's Sight.")

    @property
    def is_gm(self) -> bool:
        return self.belongs_to(audiences.GM)

    @property
    def seat(self) -> str:
        self.belongs_to(audiences.seat(self._viewer.seat))
        return self._viewer.seat

    def belongs_to(self, audience: Audience) -> bool:
        """Whether the viewer itself is in the audience, whoever may be looking over its shoulder."""
        member = self._consulted[audience] = not self._viewer.groups.isdisjoint(audience)
        return member

    def controls(self, who: str) -> bool:
        """Whether this viewer plays `who`. The GM plays whomever no seat does."""
        return self.belongs_to(audiences.controller(who)) if self.get(CONTROL, who) else self.is_gm
