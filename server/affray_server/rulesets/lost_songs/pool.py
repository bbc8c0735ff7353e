"""The pool of combat dice with which every round begins."""

from collections.abc import Callable

from msgspec import Struct

from affray_server.engine import EVERYONE, Kind, Life, Reader


class PoolDie(Struct, frozen=True):
    id: str
    face: int
    origin: str = ""  # "carried" or "from Ann"; such a die serves in main actions only


class Pool(Struct, frozen=True):
    dice: tuple[PoolDie, ...]
    initiative: int
    discarded: int = 0
    bound: bool = False  # it rolled a die fewer


POOL = Kind("lost-songs.pool", Pool, audience=EVERYONE, life=Life.FIGHT)
CARRIED = Kind("lost-songs.carried", tuple[int, ...], audience=EVERYONE, life=Life.FIGHT)
BOUND = Kind("lost-songs.bound", bool, audience=EVERYONE, life=Life.FIGHT)  # it loses a die next round


def has_dice(reader: Reader, who: str) -> bool:
    pool = reader.get(POOL, who)
    return pool is not None and bool(pool.dice)


def dice_to_roll(combat_dice: int, *, exhausted: bool, bound: bool) -> int:
    return max(combat_dice - exhausted - bound, 1)


def roll_faces(count: int, roll_d6s: Callable[[int], list[int]]) -> list[int]:
    """Each six of the first roll adds a die, and an added die adds no further one."""
    first = roll_d6s(count)
    return first + roll_d6s(first.count(6))


def pool_of(faces: list[int], carried: tuple[int, ...], *, bound: bool) -> Pool:
    """Ones are discarded. Initiative is the sum of the rest, without what was carried."""
    kept = [face for face in faces if face != 1]
    rolled = (PoolDie(str(n), face) for n, face in enumerate(kept))
    brought = (PoolDie(f"c{n}", face, "carried") for n, face in enumerate(carried))
    return Pool((*rolled, *brought), sum(kept), len(faces) - len(kept), bound)
