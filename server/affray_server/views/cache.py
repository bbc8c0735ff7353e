"""Drawn pieces, filed under the facts that they read, so that a change leads straight to what it spoils."""

from collections.abc import Iterable

from msgspec import Struct

from affray_protocol.views import Piece
from affray_server.engine.audiences import Audience

Read = tuple[str, str]  # a kind of fact, and a subject


class Rendered(Struct, gc=False):
    piece: Piece | None
    reads: set[Read]
    consulted: dict[Audience, bool]


NOTHING = Rendered(None, set(), {})


class ViewCache:
    __slots__ = ("pieces", "readers")

    def __init__(self, pieces: Iterable[tuple[str, Rendered]]) -> None:
        self.pieces: dict[str, Rendered] = {}  # by key
        self.readers: dict[Read, list[str]] = {}
        for key, drawn in pieces:
            self.swap(key, drawn)

    def stale(self, changed: Iterable[Read]) -> set[str]:
        return set().union(*filter(None, map(self.readers.get, changed)))

    def swap(self, key: str, new: Rendered) -> Rendered:
        """Puts a piece in the place of another, which it returns."""
        old, self.pieces[key] = self.pieces.get(key, NOTHING), new
        if old.reads != new.reads:
            for read in old.reads - new.reads:
                self.readers[read].remove(key)
                if not self.readers[read]:
                    del self.readers[read]
            for read in new.reads - old.reads:
                self.readers.setdefault(read, []).append(key)
        return old

    def take(self, key: str) -> Rendered:
        old = self.swap(key, NOTHING)
        del self.pieces[key]
        return old
