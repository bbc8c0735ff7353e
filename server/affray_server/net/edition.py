"""One move's patches. Those who are due the same get the same, which is packed once."""

from typing import NamedTuple

from affray_protocol.codec import PatchBody
from affray_protocol.edits import Edit, edits_between
from affray_protocol.messages import Ack
from affray_protocol.views import Clock, Line, Piece, View
from affray_server.engine.audiences import Viewer
from affray_server.engine.events import AddressedLine, lines_for
from affray_server.net.connection import Connection
from affray_server.views.projection import RenderPass, ViewDiff


class Receipt(NamedTuple):
    """Who is owed an acknowledgement, and for what."""

    connection: Connection
    id: str
    slow: bool = False  # deciding it may take long


class Edition:
    def __init__(
        self, render: RenderPass, n: int, told: list[AddressedLine], receipt: Receipt | None = None
    ) -> None:
        """It leads to commit `n`."""
        self.render, self.n, self._told = render, n, told
        self.owed: Connection | None  # until a patch has carried the acknowledgement
        self.owed, self._ack = (receipt.connection, receipt.id) if receipt else (None, "")
        self._public_lines = None if any(each.audiences for each in told) else [each.line for each in told]
        self._packed: list[tuple[tuple[ViewDiff, list[Line], bool], PatchBody]] = []
        self._edits: dict[tuple[int, int], list[Edit]] = {}  # by the ids of two pieces that `_packed` holds

    def lines_for(self, viewer: Viewer) -> list[Line]:
        return lines_for(viewer, self._told) if self._public_lines is None else self._public_lines

    def take_ack(self) -> str:
        """For the patch that will carry it."""
        self.owed = None
        return self._ack

    def settle(self) -> None:
        """Acknowledges by itself, if no patch was due to do so."""
        if self.owed:
            self.owed.send(Ack(self.take_ack()))

    def body(self, diff: ViewDiff, lines: list[Line], as_edits: bool) -> PatchBody:
        wanted = diff, lines, as_edits
        for known, body in self._packed:
            if known == wanted:
                return body
        whole: View = {}
        edits: dict[str, list[Edit]] = {}
        for key, piece in diff.fresh.items():
            old = diff.was.get(key)
            # A client's clock has run on from the one that was drawn, so it goes whole.
            if as_edits and old and type(old) is type(piece) and type(piece) is not Clock:
                edits[key] = self._edits_between(old, piece)
            else:
                whole[key] = piece
        self._packed.append((wanted, body := PatchBody(whole, diff.dropped, lines, edits)))
        return body

    def _edits_between(self, old: Piece, new: Piece) -> list[Edit]:
        if (pair := (id(old), id(new))) not in self._edits:
            self._edits[pair] = edits_between(old, new)
        return self._edits[pair]
