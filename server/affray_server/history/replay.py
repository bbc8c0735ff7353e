"""One fight as one link saw it, frame by frame.

A commit makes a frame only if it changed something for that viewer, so no count or gap betrays a secret.
Frames share the pieces that did not change, so all of them are kept, and scrubbing is a look-up.
"""

from bisect import bisect_right
from collections.abc import Callable
from typing import Any, NamedTuple

from msgspec.structs import replace

from affray_protocol.views import Battlefield, Card, Line, Piece, Role, View
from affray_server.engine.audiences import EVERYONE, NOBODY, Viewer, controller, plain_viewer
from affray_server.engine.declarations import SEAL
from affray_server.engine.events import Entry, lines_for
from affray_server.engine.facts import NO_FACTS, State, apply
from affray_server.engine.field import POSITION, covering, layout_of
from affray_server.engine.kinds import COMBATANT, CONTROL, GLIMPSE
from affray_server.engine.prompts import PROMPT
from affray_server.engine.reader import Reader
from affray_server.engine.ruleset import Ruleset
from affray_server.engine.seeds import COMMITMENT, LAST_ARCHIVED, SPENT
from affray_server.engine.token_layout import SPOT
from affray_server.history.event_log import viewer_then
from affray_server.history.fight_index import touches_game
from affray_server.views.projection import Projection, ViewCache

# A replay asks nothing, and a commitment in it would prove nothing but that somebody answered again.
_NOT_SHOWN = PROMPT.name, SEAL.name, COMMITMENT.name, SPENT.name, LAST_ARCHIVED.name


class Frame(NamedTuple):
    n: int  # its commit, which is never sent
    view: View
    lines: tuple[Line, ...]  # those that it added
    in_game: bool  # else it is chat or the like, which no undo takes back


class StillSecret(NamedTuple):
    """What an opened fight keeps back. Its viewers see all other monsters as their keepers would have."""

    concealed: frozenset[str]  # even that they were there
    standing: frozenset[str]  # their sheets and their private lines


def still_secret(table: Reader, concealed: frozenset[str]) -> StillSecret:
    standing = (
        who for who in table.all(COMBATANT) if table.get(CONTROL, who) or not table.need(GLIMPSE, who).out
    )
    return StillSecret(concealed, frozenset(standing))


class FightReplay:
    def __init__(self, ruleset: Ruleset[Any], role: Role, seat: str, opened_but: StillSecret | None) -> None:
        """`opened_but` is None for a fight that is not opened."""
        self._ruleset, self._role, self._seat, self._opened_but = ruleset, role, seat, opened_but
        self.n = 0  # the last commit that was added
        self._frames: list[Frame] = []
        self._projection: Projection | None = None
        self._granted = NOBODY  # the groups that the opening gave in the last frame

    def frames(self, until: int) -> list[Frame]:
        return self._frames[: bisect_right(self._frames, until, key=lambda frame: frame.n)]

    def add(self, n: int, entry: Entry, state: State) -> None:
        """`state` is the table after `entry`, which is commit `n`."""
        table = Reader(self._ruleset, state)
        viewer = reader_of_lines = viewer_then(plain_viewer(self._role, self._seat), table)
        if secret := self._opened_but:
            concealed = secret.concealed | _in_fog(table)
            kept_back = concealed.union(secret.standing, table.all(CONTROL))
            granted = NOBODY.union(*map(controller, table.all(COMBATANT).keys() - kept_back))
            viewer = viewer._replace(groups=viewer.groups | granted)
            lately = self._granted.difference(*map(controller, concealed))  # for the line that removes one
            reader_of_lines = viewer._replace(groups=viewer.groups | lately)
            state, self._granted = _in_sight(state, concealed), granted
        lines, view = tuple(lines_for(reader_of_lines, entry.log_lines)), self._view(viewer, state)
        if self._granted and self._role != "gm":
            view = {key: self._without_notes(each) for key, each in view.items()}
        if lines or not self._frames or view != self._frames[-1].view:
            self._frames.append(Frame(n, view, lines, touches_game(entry)))
        self.n = n

    def _without_notes(self, shown: Piece) -> Piece:
        """Opening a fight shows a monster's sheet, but what the GM wrote of it stays the GM's."""
        opened = isinstance(shown, Card) and shown.notes and controller(shown.id) <= self._granted
        return replace(shown, notes="") if opened else shown

    def _view(self, viewer: Viewer, state: State) -> View:
        # Without a seat it is offered no menu, and without their facts no prompts.
        viewer = viewer._replace(seat="")
        state = {kind: facts for kind, facts in state.items() if kind not in _NOT_SHOWN}
        if self._projection and self._projection.viewer == viewer:
            self._projection.advance(self._projection.cache.after(state))
        else:
            self._projection = Projection(ViewCache(self._ruleset, state), viewer)
        return self._projection.view


def _in_sight(state: State, concealed: frozenset[str]) -> State:
    """Shows where those were hiding who have appeared since."""
    appeared = (
        COMBATANT.put(who, fact.value)
        for who, fact in state.get(COMBATANT.name, NO_FACTS).items()
        if fact.audience is not EVERYONE and who not in concealed
    )
    # Their tokens kept clear of those that are still concealed, so they are laid out again.
    spots = (SPOT.drop(who) for who, fact in state.get(SPOT.name, NO_FACTS).items() if fact.value.concealed)
    return apply(state, [*appeared, *spots])


def _in_fog(table: Reader) -> frozenset[str]:
    """Showing them would show the ground that they stood on, which may be covered yet."""
    layout = layout_of(table)
    return frozenset(who for who, position in table.all(POSITION).items() if covering(layout, position))


def without_undone_reveals(
    frames: list[Frame], table: Reader, standing: Callable[[], set[int]]
) -> list[Frame]:
    """Less the undone frames that show a place which is covered still, or a map as no other frame does."""
    covered = {each.name for each in layout_of(table).places if each.hidden}
    fields = [field if isinstance(field := each.view.get("field"), Battlefield) else None for each in frames]
    pictures = [field.backdrop.picture if field and field.backdrop else "" for field in fields]
    if not (covered or any(pictures)):
        return frames
    stands, undone = standing(), [False]
    for frame in frames:
        undone.append(frame.n not in stands if frame.in_game else undone[-1])
    seen = {"", *(picture for picture, gone in zip(pictures, undone[1:], strict=True) if not gone)}
    return [
        frame
        for frame, field, picture, gone in zip(frames, fields, pictures, undone[1:], strict=True)
        if not (
            gone and field and (picture not in seen or any(each.name in covered for each in field.places))
        )
    ]
