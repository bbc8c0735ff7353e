"""The combat mandala: a sector for each character, in which dice gather from the outer ring inward."""

from collections.abc import Iterator

from affray_protocol.views import Board, Die, Marker, Sector
from affray_server.engine import Combatant, Sight
from affray_server.rulesets.lost_songs.environment import GROUND
from affray_server.rulesets.lost_songs.groups.ranks import ASSIGNED
from affray_server.rulesets.lost_songs.plan import DROP_ACTIONS, Use, plan_of, target_of
from affray_server.rulesets.lost_songs.pool import POOL

RINGS = ("Rolled", "Defence", "Attack", "Damage")
_RING_OF = {"defend": 1, "soak": 1, "attack": 2, "damage": 3}


def mandala(sight: Sight) -> Board | None:
    """For a fight with a group or with environment dice."""
    assigned, ground = sight.all(ASSIGNED), sight.get(GROUND)
    if not assigned and not ground:
        return None
    pools, fighters = sight.all(POOL), sight.fighters()
    monsters = [
        each for each in fighters if each.id in assigned or (each.id in pools and pools[each.id].monster)
    ]
    facing = {each.id: assigned.get(each.id) or target_of(plan_of(sight, each.id)) for each in monsters}
    characters = [each for each in fighters if each.id in pools and each.id not in facing]
    if not characters:
        return None
    placed = [(each, use) for each in fighters for use in plan_of(sight, each.id) if use.die]
    return Board(
        "Combat mandala",
        RINGS,
        tuple(_sector(sight, each, [m for m in monsters if facing[m.id] == each.id]) for each in characters),
        "Delayed",
        tuple(_marker(each, use, foe=each.id in facing) for each, use in placed if use.action == "delay"),
        "Drop dice",
        tuple(
            _dropped(sight, each, use, foe=each.id in facing)
            for each, use in placed
            if use.action in DROP_ACTIONS
        ),
        "Environment" * bool(ground),
        tuple(_environment(ground or (), [(each, use) for each, use in placed if use.lone])),
    )


def _sector(sight: Sight, character: Combatant, foes: list[Combatant]) -> Sector:
    markers = [
        marker for each in (character, *foes) for marker in _dice(sight, each, foe=each is not character)
    ]
    note = f"initiative {sight.need(POOL, character.id).initiative}"
    return Sector(character.name, character.id, note, tuple(foe.name for foe in foes), tuple(markers))


def _dice(sight: Sight, fighter: Combatant, *, foe: bool) -> Iterator[Marker]:
    pool, plan = sight.get(POOL, fighter.id), plan_of(sight, fighter.id)
    placed = {use.die for use in plan}
    for die in pool.dice if pool else ():
        if die.id not in placed:
            yield Marker(Die(die.face, 6, die.origin), 0, fighter.name, foe)
    yield from (_marker(fighter, use, foe=foe) for use in plan if use.action in _RING_OF and not use.lone)


def _dropped(sight: Sight, owner: Combatant, use: Use, *, foe: bool) -> Marker:
    return _marker(
        owner, use, foe=foe, note=f"{use.action} {sight.name(use.target)}" if use.target else use.action
    )


def _environment(faces: tuple[int, ...], claims: list[tuple[Combatant, Use]]) -> Iterator[Marker]:
    for face in faces:
        if claim := next((each for each in claims if each[1].face == face), None):
            claims.remove(claim)
        yield _marker(*claim, foe=True) if claim else Marker(Die(face, 6))


def _marker(owner: Combatant, use: Use, *, foe: bool, note: str = "") -> Marker:
    die = Die(use.face, 6, note or "soak" * (use.action == "soak"), spent=use.failed)
    return Marker(die, _RING_OF.get(use.action, 0), owner.name, foe)
