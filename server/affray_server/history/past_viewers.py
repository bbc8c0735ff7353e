"""A seat as it was at an earlier commit, so that it reads only the lines that it could read then."""

from collections.abc import Iterable

from affray_server.engine import audiences
from affray_server.engine.audiences import Viewer, plain_viewer
from affray_server.engine.events import AddressedLine
from affray_server.engine.facts import NO_FACTS, State
from affray_server.engine.kinds import COMBATANT, CONTROL

_FROM_CONTROL = (*audiences.controller(""), *audiences.side(""))  # how those badges begin


def depends_on_control(viewer: Viewer, told: Iterable[AddressedLine]) -> bool:
    """Whether it matters to any of these lines whom the viewer played."""
    if viewer.role != "player" or not viewer.seat:
        return False
    gates = (gate for each in told for gate in each.audiences)
    return any(badge.startswith(_FROM_CONTROL) for gate in gates for badge in gate)


def as_it_was(viewer: Viewer, state: State) -> Viewer:
    groups, combatants = plain_viewer(viewer.role, viewer.seat).groups, state.get(COMBATANT.name, NO_FACTS)
    for who, control in state.get(CONTROL.name, NO_FACTS).items():
        if control.value == viewer.seat and who in combatants:
            groups |= audiences.controller(who) | audiences.side(combatants[who].value.side)
    return viewer._replace(groups=groups)
