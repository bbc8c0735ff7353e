"""The log: events that hold outcomes, and the one fold that turns them into state."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from affray_protocol.views import Line
from affray_server.engine.audiences import Audience, Viewer
from affray_server.engine.facts import Change, State, apply


class AddressedLine(NamedTuple):
    """A line of the log, for those who are in every one of its audiences."""

    line: Line
    audiences: tuple[Audience, ...]

    def reaches(self, viewer: Viewer) -> bool:
        return all(map(viewer.sees, self.audiences))


class Event(NamedTuple):
    name: str  # what happened, such as "lost-songs.attack-hit"
    changes: tuple[Change, ...]
    figures: dict[str, Any]
    log_line: AddressedLine | None


class Roll(NamedTuple):
    stream: str  # whose dice
    number: int  # its place in that stream, from 0; -1 for a die that was rolled by hand and typed in
    sides: int
    face: int


class Entry(NamedTuple):
    """All that one command did. It is stored whole or not at all."""

    by: str  # a seat's id; empty for the table itself
    events: tuple[Event, ...]
    rolls: tuple[Roll, ...]

    @property
    def log_lines(self) -> list[AddressedLine]:
        return [event.log_line for event in self.events if event.log_line]


def fold(state: State, entries: Iterable[Entry]) -> State:
    """Replays entries. No rule runs, so a rule that is mended later never rewrites an old fight."""
    return apply(state, (change for entry in entries for event in entry.events for change in event.changes))


def lines_for(viewer: Viewer, lines: Iterable[AddressedLine]) -> list[Line]:
    return [each.line for each in lines if not each.audiences or each.reaches(viewer)]
