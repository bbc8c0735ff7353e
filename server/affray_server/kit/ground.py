"""The ground as it counts for a fighter, and where one stands on it."""

from affray_protocol.field import Point
from affray_server.engine import Reader
from affray_server.engine.field import BARE, OPEN_LAYOUT, POSITION, Layout, layout_of
from affray_server.engine.ground import ground_of
from affray_server.engine.token_layout import drawn_at
from affray_server.geometry.ground import Ground
from affray_server.geometry.points import ORIGIN


def layout_for(reader: Reader, who: str, other: str = "") -> Layout:
    """Among those in sight only what is uncovered counts, so that nothing they try tells of the rest."""
    layout = reader.get(OPEN_LAYOUT)
    if layout is None:
        return BARE
    return layout_of(reader) if reader.hidden(who) or (other and reader.hidden(other)) else layout


def ground_for(reader: Reader, who: str, other: str = "") -> Ground:
    return ground_of(reader, layout_for(reader, who, other))


def point_of(reader: Reader, who: str) -> Point:
    """One that has been given no position stands where its token is drawn."""
    return reader.get(POSITION, who) or drawn_at(reader, who) or ORIGIN
