"""What a game gives the engine."""

import sys
from collections.abc import Iterable, Mapping, Sequence
from importlib.resources import files
from importlib.resources.abc import Traversable
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from msgspec import Struct
from msgspec.structs import replace

from affray_protocol.prompts import Option
from affray_protocol.shape import defaults_of
from affray_protocol.views import Board, Card, Meter, Order, Panel, Phase
from affray_server.engine.facts import Change, Kind
from affray_server.engine.game import Game
from affray_server.engine.kinds import Portrait
from affray_server.engine.reader import Reader, Sight
from affray_server.engine.sheet_fields import sheet_fields
from affray_server.engine.steps import Step

if TYPE_CHECKING:
    from affray_server.engine.command import Command

S = TypeVar("S", bound=Struct)


class Ruleset(Generic[S]):
    """Subclass it, and name an instance in the entry point group `affray.rulesets`.

    `portrait`, `harm`, `rest` and `opening` must be given; the rest is there to be overridden.
    """

    id: str
    name: str
    about: str  # one sentence, for the home page
    sheet: Kind[S]  # with `keepers` as its audience: the engine opens a character's to everybody
    example: S  # fills in the form for a new combatant
    monster_marks: Mapping[str, int | str] = {}  # by field: what makes the example an NPC, for `add`
    options: Kind[Any]  # of a subclass of `Options`
    commands: Sequence["Command"] = ()  # one with a built-in command's id takes its place
    standing_answers: Mapping[str, Sequence[Option]] = {}  # by a question's topic; the ids are its actions'
    flagship: bool = False  # listed first, and played where no game is named
    showcase: str = ""  # the scenario that `affray demo` plays, if not the first
    lesson: Traversable | None = None  # a guided first fight's scenario; the learner is its first combatant

    def scenarios(self) -> dict[str, Traversable]:
        """The built-in scenarios by name: the TOML files in a folder `scenarios` beside the ruleset."""
        package = sys.modules[type(self).__module__].__package__
        folder = files(package) / "scenarios" if package else None
        found = folder.iterdir() if folder and folder.is_dir() else ()
        by_name = {file.name.removesuffix(".toml"): file for file in found if file.name.endswith(".toml")}
        return dict(sorted(by_name.items(), key=lambda entry: (entry[0] != self.showcase, entry[0])))

    # Sheets

    def portrait(self, sheet: S) -> Portrait:
        """The sheet for those who may see all of it. Its tags, and its meters' states, are public."""
        raise NotImplementedError

    def glimpse(self, portrait: Portrait, *, bands: bool) -> Portrait:
        """What everybody sees of it."""
        meters = tuple(
            [Meter(each.label, state=each.state, alarm=each.alarm) for each in portrait.meters[:1]]
        )
        return Portrait(meters if bands else (), tags=portrait.tags, npc=portrait.npc, out=portrait.out)

    def outward(self, reader: Reader, who: str, sheet: S) -> Iterable[Change]:
        """Further facts that follow from a sheet, such as a public position. Called on its every change."""
        return ()

    def muster(self, game: Game, sheet: S, count: int) -> Sequence[S]:
        """The sheets of `count` of a kind: the place to roll hit points, or to make one unit of many."""
        return [sheet] * count

    def harm(self, game: Game, who: str, amount: int) -> None:
        """The GM deals damage or, if `amount` is negative, heals."""
        raise NotImplementedError

    def rest(self, sheet: S) -> S:
        """The sheet after a full rest between fights."""
        raise NotImplementedError

    def cannot_rest(self, reader: Reader, who: str) -> str:
        """Why a rest passes over a living combatant, if so: a sentence for the GM."""
        return ""

    def rested(self, game: Game, who: str) -> None:
        """A combatant has rested: end whatever is not on its sheet and does not last so long."""

    def as_new(self, sheet: S) -> S:
        """The sheet for a copy of its bearer: without what play has filled in, such as wounds."""
        fields, defaults = sheet_fields(type(sheet)), defaults_of(type(sheet))
        running = (name for name, field in fields.items() if field.running and not field.required)
        return replace(sheet, **{name: defaults[name] for name in running})

    def unmodified(self, reader: Reader, who: str, *, keep_lasting: bool = False) -> S:
        """A sheet without effects' modifiers, except perhaps those that will last through the next fight."""
        return reader.need(self.sheet, who)

    def returning(self, reader: Reader, who: str) -> S:
        """The sheet with which a combatant that is out comes to the next fight."""
        return reader.need(self.sheet, who)

    # The fight

    def opening(self) -> Step:
        raise NotImplementedError

    def joined(self, game: Game, who: str) -> None:
        """A combatant has come to the table, perhaps in mid-round."""

    def revised(self, game: Game, who: str, before: S) -> None:
        """A sheet was changed from outside the rules: draw the consequences."""

    def leaving(self, game: Game, who: str) -> None:
        """A combatant is about to be removed, with every fact whose subject it is."""

    def ended(self, game: Game) -> None:
        """The fight is over."""

    # Views. The engine draws these again whenever a fact that they read has changed.

    def card(self, sight: Sight, card: Card) -> Card:
        """Adds to a card what its sheet does not hold, such as this round's dice."""
        return card

    def phase(self, sight: Sight) -> Phase:
        """Its title and round. The engine adds who is awaited."""
        return Phase()

    def order(self, sight: Sight) -> Order | None:
        return None

    def board(self, sight: Sight) -> Board | None:
        return None

    def panel(self, sight: Sight) -> Panel | None:
        return None
