"""A round board as a plain table: a row for each sector, and a column for each ring."""

from collections.abc import Sequence
from itertools import groupby

from affray_cli.formatting import die_words
from affray_protocol.text import listed
from affray_protocol.views import Board, Marker, Panel


def board_panel(board: Board) -> Panel:
    rows = tuple(
        (
            sector.label,
            *(
                _markers([m for m in sector.markers if m.ring == ring], occupant=sector.label)
                for ring in range(len(board.rings))
            ),
            "; ".join(filter(None, [sector.note, f"against {listed(sector.foes)}" * bool(sector.foes)])),
        )
        for sector in board.sectors
    )
    heaps = [
        (board.rim_label or "Rim", board.rim),
        (board.centre_label or "Centre", board.centre),
        (board.aside_label or "Aside", board.aside),
    ]
    text = "\n".join(
        f"{label}: {_markers(markers, board.rings if markers is board.rim else ())}"
        for label, markers in heaps
        if markers
    )
    return Panel(board.title, text, ("", *board.rings, ""), rows)


def _markers(markers: Sequence[Marker], rings: Sequence[str] = (), occupant: str = "") -> str:
    """Neighbours that are alike in all but their faces share one note."""

    def note(marker: Marker) -> str:
        ring = rings[marker.ring] if marker.owner and 0 <= marker.ring < len(rings) else ""
        owner = "" if marker.owner == occupant else marker.owner
        notes = ", ".join(filter(None, ["foe" if marker.foe else "", owner, ring]))
        return f" ({notes})" if notes else ""

    return ", ".join(
        " ".join(die_words(each.die) for each in run) + noted for noted, run in groupby(markers, note)
    )
