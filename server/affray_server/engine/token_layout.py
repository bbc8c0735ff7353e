"""Where tokens are drawn. Those that would overlap are fanned out, and sides without positions face off.

A token's spot is chosen when its fighter arrives, and is stored. So it stays put whatever the others do, and
drawing it reads one fact. It is chosen among those whom all its viewers see, so no gap betrays a hidden one.
"""

from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from itertools import count, islice
from math import dist, hypot

from msgspec import Struct

from affray_protocol.field import Point, Points
from affray_server.engine.audiences import EVERYONE
from affray_server.engine.facts import Kind, Life
from affray_server.engine.field import BARE, POSITION, Layout, cell_of, open_layout, place_at
from affray_server.engine.game import Game
from affray_server.engine.ground import ground_of
from affray_server.engine.kinds import CONTROL, Combatant
from affray_server.engine.reader import Reader
from affray_server.geometry.points import rounded

TOKEN_SIZE = 0.9  # of a cell
SPREAD = 10  # cells, either way; there is room for a table's every combatant on one spot
RANK = 5  # tokens to either side of a line's axis, before another rank is begun
CHOICES = 8  # of the nearest free spots, one in the fighter's own place is preferred
HOMES = ((-2, 0), (2, 0), (0, -8), (0, 8))  # in cells: where sides without positions stand


class Spot(Struct, frozen=True):
    at: Point
    home: Point  # the fighter's position, or else its side's part of the sketch
    side: str
    cell: float
    placed: bool = True  # it has a position
    concealed: bool = False
    on: Points = ()  # without a position, it waits on the picture that has this corner and size


SPOT = Kind("token", Spot, audience=EVERYONE, life=Life.CAMPAIGN)


def spot_of(reader: Reader, who: str) -> Spot | None:
    """None for the benched. A table that was stored without spots has them worked out."""
    return reader.get(SPOT, who) or reader.cached(_arranged).get(who)


def drawn_at(reader: Reader, who: str) -> Point | None:
    spot = spot_of(reader, who)
    return spot.at if spot else None


def arrange_tokens(game: Game) -> None:
    old, new = game.all(SPOT), _arranged(game)
    game.record(
        "tokens.arranged",
        *(SPOT.put(who, spot) for who, spot in new.items() if spot is not old.get(who)),
        *(SPOT.drop(who) for who in old if who not in new),
    )


def _arranged(reader: Reader) -> Mapping[str, Spot]:
    layout, stored, positions = open_layout(reader), reader.all(SPOT), reader.all(POSITION)
    cell = cell_of(reader, layout)
    picture = (layout.backdrop.at, layout.backdrop.size) if layout.backdrop else ()
    spots: dict[str, Spot] = {}
    waiting = []
    for each in reader.combatants():
        if each.benched:
            continue
        spot = stored.get(each.id)
        if spot and not spot.concealed and _stands(spot, each, positions.get(each.id), cell, picture):
            spots[each.id] = spot
        else:
            waiting.append(each)
    in_sight = list(spots.values())
    unseen: list[Spot] = []
    hidden: list[Spot] = []
    for each in sorted(waiting, key=lambda each: (each.hidden, each.unseen)):
        others, joins = in_sight, in_sight
        if each.hidden and not reader.get(CONTROL, each.id):
            others, joins = in_sight + unseen + hidden, hidden
        elif each.hidden or each.unseen:
            others = in_sight + [spot for spot in unseen if spot.side == each.side]
            joins = hidden if each.hidden else unseen
        spot, position = stored.get(each.id), positions.get(each.id)
        if not (spot and _stands(spot, each, position, cell, picture) and _is_free(spot.at, others, cell)):
            home, on = position or _home(each.side, others, cell), () if position else picture
            if on:
                at = _free_square(on, home, others, cell)
            else:
                at = _free_spot(reader, layout if position else BARE, home, each.side, spot, others, cell)
            spot = Spot(at, home, each.side, cell, position is not None, each.hidden or each.unseen, on)
        spots[each.id] = spot
        joins.append(spot)
    return spots


def _stands(spot: Spot, combatant: Combatant, position: Point | None, cell: float, picture: Points) -> bool:
    return (
        (spot.home if spot.placed else None) == position
        and (spot.placed or spot.on == picture)
        and spot.side == combatant.side
        and spot.cell == cell
        and spot.concealed == (combatant.hidden or combatant.unseen)
    )


def _is_free(at: Point, others: Sequence[Spot], cell: float) -> bool:
    size = cell * TOKEN_SIZE
    return all(dist(at, each.at) >= size for each in others)


def _home(side: str, others: Sequence[Spot], cell: float) -> Point:
    homes = {each.side: each.home for each in others if not each.placed}
    if side in homes:
        return homes[side]
    free = (rounded(x * cell, y * cell) for x, y in _homes())
    return next(home for home in free if home not in homes.values())


def _homes() -> Iterator[tuple[int, int]]:
    yield from HOMES
    for x in count(7, 5):
        yield from ((x, 0), (-x, 0))


def _free_square(picture: Points, home: Point, others: Sequence[Spot], cell: float) -> Point:
    """At the picture's lower edge, which is seldom a room, and to the left or the right as its side is."""
    (left, top), (width, height) = picture
    columns, rows = max(int(width / cell), 1), max(int(height / cell), 1)
    first = min(max(columns // 2 + round(home[0] / cell), 0), columns - 1)
    squares = ((first + x, rows - 1 + y) for x, y in _offsets(on_a_line=False) if y <= 0)
    ordered = sorted(squares, key=lambda each: not (0 <= each[0] < columns and each[1] >= 0))
    spots = [rounded(left + (x + 0.5) * cell, top + (y + 0.5) * cell) for x, y in ordered]
    return next((at for at in spots if _is_free(at, others, cell)), spots[0])


def _free_spot(
    reader: Reader,
    layout: Layout,
    home: Point,
    side: str,
    last: Spot | None,
    others: Sequence[Spot],
    cell: float,
) -> Point:
    near = [each for each in others if dist(each.at, home) < 2 * SPREAD * cell]
    if _is_free(home, near, cell):
        return home
    on_a_line = not (layout.walls or layout.places or layout.backdrop)
    x, back = _rank(home, side, last, others, cell) if on_a_line else (home[0], 1)
    place, ground = place_at(layout, home), ground_of(reader, layout)
    spots = (rounded(x + dx * back * cell, home[1] + dy * cell) for dx, dy in _offsets(on_a_line=on_a_line))
    free = (at for at in spots if _is_free(at, near, cell) and not ground.barrier(home, at))
    nearest = list(islice(free, CHOICES if layout.places else 1))
    return next((at for at in nearest if place_at(layout, at) == place), nearest[0] if nearest else home)


def _rank(
    home: Point, side: str, last: Spot | None, others: Sequence[Spot], cell: float
) -> tuple[float, int]:
    """The x of its side's rank at a spot on a line, next to any foes' there; and which way is back."""
    here = [each for each in others if each.home == home]
    foes = [each for each in others if each.side != side]
    ours = next((each.at[0] for each in here if each.side == side), home[0])
    if last and last.home[0] != home[0]:
        back = 1 if last.home[0] > home[0] else -1
    else:
        nearest = min(foes, key=lambda each: dist(each.at, home), default=None)
        back = 1 if nearest and nearest.at[0] <= ours else -1
    taken = {each.at[0] for each in here if each.side != side}
    return next(x for n in count() if (x := round(ours + n * back * cell, 2)) not in taken), back


@cache
def _offsets(*, on_a_line: bool) -> list[tuple[int, int]]:
    """In cells, the nearest first. On a line they go across it, which keeps distances true."""
    span = range(-SPREAD, SPREAD + 1)
    if on_a_line:
        return [(x, y) for x in range(2 * SPREAD) for y in sorted(range(-RANK, RANK + 1), key=abs)]
    return sorted(((x, y) for x in span for y in span), key=lambda each: (hypot(*each), abs(each[0])))
